#include "world/undo.h"

#include "world/world.h"

typedef enum UndoKind { UNDO_NOTHING, UNDO_BEGIN, UNDO_SLOT, UNDO_POSES, UNDO_ENV, UNDO_RULES } UndoKind;

struct Undo {
    UndoKind kind;
    int32_t env;
    union {
        size_t env_count;      /* UNDO_BEGIN: the world's at that time */
        size_t first_pose;     /* UNDO_POSES: its poses run from here to the next such step's */
        RuleSet *rules;        /* UNDO_RULES */
        struct {               /* UNDO_SLOT */
            Obstacle obstacle; /* with a kind of 0 if the slot was empty */
            float pose[7];
            int64_t next_slot;
        };
    };
};

static void drop_last_step(UndoLog *log)
{
    Undo *step = log->steps.items + --log->steps.count;
    if (step->kind == UNDO_SLOT)
        obstacle_release(&step->obstacle);
    if (step->kind == UNDO_RULES)
        rule_set_release(step->rules);
    if (step->kind == UNDO_ENV)
        env_replace(log->envs.items + --log->envs.count, NULL);
}

static void drop_all_steps(UndoLog *log)
{
    while (log->steps.count)
        drop_last_step(log);
}

void undo_release(UndoLog *log)
{
    drop_all_steps(log);
    free(log->steps.items);
    free(log->poses.items);
    free(log->envs.items);
}

/* ---- Saving ---- */

LwStatus undo_save_slot(LwWorld *world, int32_t env, int32_t slot, LwError *error)
{
    UndoLog *log = &world->undo;
    if (!log->depth)
        return LW_OK;
    const Env *edited = world->envs.items + env;
    Undo step = {UNDO_SLOT, env, .obstacle = {.slot = slot}, .next_slot = edited->next_slot};
    ptrdiff_t index = env_find_slot(edited, slot);
    if (index >= 0) {
        TRY(world_refresh_pose(world, env, (size_t)index, error));
        memcpy(step.pose, edited->poses.items[index].pose, sizeof step.pose);
    }
    if (!LIST_RESERVE(&log->steps, log->steps.count + 1) ||
        (index >= 0 && !obstacle_copy(&step.obstacle, edited->obstacles.items + index)))
        return FAIL_MEMORY(error);
    log->steps.items[log->steps.count++] = step;
    return LW_OK;
}

LwStatus undo_save_poses(LwWorld *world, const LwPosesDef *def, LwError *error)
{
    UndoLog *log = &world->undo;
    if (!log->depth)
        return LW_OK;
    if (!LIST_RESERVE(&log->poses, log->poses.count + (size_t)def->env_count * (size_t)def->slot_count) ||
        !LIST_PUSH(&log->steps, (Undo){UNDO_POSES, .first_pose = log->poses.count}))
        return FAIL_MEMORY(error);
    bool one = def->env_count == 1 && def->slot_count == 1;
    bool most = !one && (size_t)def->env_count * COPY_OVERHEAD_BYTES > world->arena.used;
    if (most)
        TRY(world_refresh_poses(world, ALL_ENVS, error));
    for (int32_t row = 0; row < def->env_count; row++) {
        int32_t env = index_at(def->envs, row);
        if (env < 0 || (size_t)env >= world->envs.count)
            continue;
        if (!one && !most)
            TRY(world_refresh_poses(world, env, error));
        for (int32_t column = 0; column < def->slot_count; column++) {
            ptrdiff_t index = env_find_slot(world->envs.items + env, index_at(def->slots, column));
            if (index < 0)
                continue;
            if (one)
                TRY(world_refresh_pose(world, env, (size_t)index, error));
            SavedPose *saved = log->poses.items + log->poses.count++;
            *saved = (SavedPose){env, index_at(def->slots, column)};
            memcpy(saved->pose, world->envs.items[env].poses.items[index].pose, sizeof saved->pose);
        }
    }
    return LW_OK;
}

LwStatus undo_reserve_rules(LwWorld *world, size_t count, LwError *error)
{
    UndoLog *log = &world->undo;
    return !log->depth || LIST_RESERVE(&log->steps, log->steps.count + count) ? LW_OK : FAIL_MEMORY(error);
}

void undo_take_rules(LwWorld *world, int32_t env, RuleSet *old)
{
    UndoLog *log = &world->undo;
    if (log->depth)
        log->steps.items[log->steps.count++] = (Undo){UNDO_RULES, env, .rules = old};
    else
        rule_set_release(old);
}

LwStatus undo_reserve_envs(LwWorld *world, size_t first, size_t end, LwError *error)
{
    UndoLog *log = &world->undo;
    if (!log->depth)
        return LW_OK;
    for (size_t env = first; env < end; env++)
        TRY(world_refresh_poses(world, (int32_t)env, error));
    return LIST_RESERVE(&log->steps, log->steps.count + (end - first)) &&
                   LIST_RESERVE(&log->envs, log->envs.count + (end - first))
               ? LW_OK
               : FAIL_MEMORY(error);
}

void undo_take_envs(LwWorld *world, size_t first, size_t end)
{
    UndoLog *log = &world->undo;
    for (size_t env = first; log->depth && env < end; env++) {
        log->steps.items[log->steps.count++] = (Undo){UNDO_ENV, (int32_t)env};
        log->envs.items[log->envs.count] = (Env){0};
        env_swap(world->envs.items + env, log->envs.items + log->envs.count++);
    }
}

/* ---- Undoing, which cannot fail ---- */

static void restore_slot(Env *env, Undo *step)
{
    ptrdiff_t index = env_find_slot(env, step->obstacle.slot);
    if (step->obstacle.kind)
        env_put(env, step->obstacle, step->pose);
    else if (index >= 0)
        env_remove(env, (size_t)index);
    env->next_slot = step->next_slot;
    step->kind = UNDO_NOTHING; /* the environment has taken over the obstacle */
}

static void restore_poses(LwWorld *world, size_t first)
{
    while (world->undo.poses.count > first) {
        const SavedPose *saved = world->undo.poses.items + --world->undo.poses.count;
        Env *env = world->envs.items + saved->env;
        ptrdiff_t index = env_find_slot(env, saved->slot);
        LW_ASSERT(index >= 0);
        env_move(env, (size_t)index, saved->pose);
        world_mark_changed(world, saved->env);
    }
}

static void undo_step(LwWorld *world, Undo *step)
{
    if (step->kind == UNDO_SLOT || step->kind == UNDO_ENV)
        world_mark_changed(world, step->env);
    if (step->kind == UNDO_SLOT)
        restore_slot(world->envs.items + step->env, step);
    else if (step->kind == UNDO_ENV)
        env_swap(world->envs.items + step->env, world->undo.envs.items + world->undo.envs.count - 1);
    else if (step->kind == UNDO_RULES)
        step->rules = world_swap_rules(world, step->env, step->rules);
    else if (step->kind == UNDO_POSES)
        restore_poses(world, step->first_pose);
    else if (step->kind == UNDO_BEGIN)
        world_shrink(world, step->env_count);
}

/* ---- The public calls ---- */

LwStatus lw_world_begin_edits(LwWorld *world, LwError *error)
{
    if (!world)
        return fail_missing(error, "the world");
    if (!LIST_PUSH(&world->undo.steps, (Undo){UNDO_BEGIN, .env_count = world->envs.count}))
        return FAIL_MEMORY(error);
    world->undo.depth++;
    return LW_OK;
}

static LwStatus end_edits(LwWorld *world, bool keep, LwError *error)
{
    if (!world)
        return fail_missing(error, "the world");
    UndoLog *log = &world->undo;
    if (!log->depth)
        return FAIL_ARGUMENT(error, "there are no edits to end; call lw_world_begin_edits first");
    size_t begin = log->steps.count - 1;
    while (log->steps.items[begin].kind != UNDO_BEGIN)
        begin--;
    for (; !keep && log->steps.count > begin; drop_last_step(log))
        undo_step(world, log->steps.items + log->steps.count - 1);
    if (keep) /* its steps now belong to the next lw_world_begin_edits out */
        log->steps.items[begin].kind = UNDO_NOTHING;
    if (--log->depth == 0) {
        drop_all_steps(log);
        log->poses.count = 0;
    }
    return LW_OK;
}

LwStatus lw_world_keep_edits(LwWorld *world, LwError *error)
{
    return end_edits(world, true, error);
}

LwStatus lw_world_undo_edits(LwWorld *world, LwError *error)
{
    return end_edits(world, false, error);
}
