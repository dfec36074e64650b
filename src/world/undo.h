/* The undo log of a world. Between lw_world_begin_edits and its end, each edit first saves what it will overwrite. At
 * any other time these functions save nothing. Saving for an edit that then fails does no harm. */
#pragma once

#include "world/env.h"

typedef struct Undo Undo;

typedef struct SavedPose {
    int32_t env, slot;
    float pose[7];
} SavedPose;

typedef struct UndoLog {
    LIST(Undo) steps;
    LIST(SavedPose) poses;
    LIST(Env) envs; /* what replaced environments held */
    size_t depth;   /* the lw_world_begin_edits that have not been ended */
} UndoLog;

/* Before a slot is filled, replaced, switched or emptied. */
LwStatus undo_save_slot(LwWorld *world, int32_t env, int32_t slot, LwError *error);
/* Before poses are set. `envs` and `slots` must be in host memory; those that do not exist are passed over. */
LwStatus undo_save_poses(LwWorld *world, const LwPosesDef *def, LwError *error);
/* Before the rules of `count` environments are replaced, in this order. The second takes over the caller's reference to
 * the old rules of an environment, or for ALL_ENVS to the world's old link_rules. */
LwStatus undo_reserve_rules(LwWorld *world, size_t count, LwError *error);
void undo_take_rules(LwWorld *world, int32_t env, RuleSet *old);
/* Before environments are replaced, in this order. The second takes their obstacles and leaves them empty. */
LwStatus undo_reserve_envs(LwWorld *world, size_t first, size_t end, LwError *error);
void undo_take_envs(LwWorld *world, size_t first, size_t end);

void undo_release(UndoLog *log);
