/* Makes rules from their public definitions, for a world or for an environment that a scene is building. */
#pragma once

#include "world/names.h"

#include <leeway/rules.h>

typedef LIST(Rule) RuleList;

/* Refuses a definition that makes no sense in any environment. */
LwStatus rule_def_check(const LwRuleDef *def, LwError *error);
/* Settles whether each name of LW_NAME_ANY is a link's or an obstacle's, and refuses one that is unknown or both.
 * `links` may be NULL; any name that no obstacle of these environments has then passes for a link's. */
LwStatus rule_def_resolve(LwRuleDef *def, const Env *envs, size_t env_count, const LwRobotInfo *links, LwError *error);
/* Appends the changes that a resolved definition makes to an environment's RuleSet; they borrow its names. It leaves
 * out the padding of an obstacle, which is the obstacle's own. Returns false if memory ran out. */
bool rule_def_changes(const LwRuleDef *def, const Env *env, RuleList *changes);
/* The inverse, for a live rule. */
LwRuleDef rule_def_of(const Env *env, const Rule *rule);

static inline bool rule_def_pads(const LwRuleDef *def)
{
    return def->padding != 0.0f || def->flags & LW_RULE_PADDING_GIVEN;
}

/* The environments that an edit is for: those listed, or all. */
typedef struct EnvChoice {
    const int32_t *listed;
    size_t count;
} EnvChoice;

LwStatus world_choose_envs(const LwWorld *world, const int32_t *envs, int64_t count, EnvChoice *choice, LwError *error);
/* Fails unless every listed environment has an obstacle of this name, or with no list, unless one has. */
LwStatus world_need_obstacle(const LwWorld *world, EnvChoice choice, const char *name, LwError *error);
/* Ends the group of edits that makes a call all or nothing. Returns `status`. */
LwStatus world_end_call(LwWorld *world, LwStatus status);

/* lw_world_set_rule, given the robot's links or NULL. */
LwStatus world_set_rule(LwWorld *world, LwRuleDef def, const LwRobotInfo *links, LwError *error);
