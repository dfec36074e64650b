/* Edits of single obstacles. */
#include "base/def.h"
#include "world/kinds.h"
#include "world/world.h"

static LwStatus check_slot(const LwWorld *world, int32_t env, int32_t slot, LwError *error)
{
    TRY(world_check_env(world, env, error));
    if (slot == -1)
        return fail_missing(error, "the slot");
    return slot < 0 ? FAIL_ARGUMENT(error, "slot %d is negative", slot) : LW_OK;
}

static LwStatus find_obstacle(const LwWorld *world, int32_t env, int32_t slot, size_t *index, LwError *error)
{
    TRY(check_slot(world, env, slot, error));
    ptrdiff_t found = env_find_slot(world->envs.items + env, slot);
    *index = (size_t)found;
    return found < 0 ? FAIL_ARGUMENT(error, "environment %d has no obstacle in slot %d", env, slot) : LW_OK;
}

static LwStatus check_room(const LwWorld *world, int32_t env, int32_t slot, LwError *error)
{
    if (env_count(world->envs.items + env) < MOST_OBSTACLES || env_find_slot(world->envs.items + env, slot) >= 0)
        return LW_OK;
    return FAIL_ARGUMENT(error, "environment %d has %d obstacles, which is the most that one can hold (2^24)", env,
                         MOST_OBSTACLES);
}

LwStatus lw_obstacle_set(LwWorld *world, int32_t env, int32_t slot, const LwObstacleDef *given, LwError *error)
{
    LwObstacleDef def;
    TRY(check_slot(world, env, slot, error));
    TRY(obstacle_def_read(given, &def, error));
    TRY(check_room(world, env, slot, error));
    TRY(undo_save_slot(world, env, slot, error));
    LwStatus status = env_define(world->envs.items + env, &world->geometries, slot, &def, error);
    const char *kind = kind_of(def.kind) ? kind_of(def.kind)->name : "obstacle";
    if (status == LW_OK)
        world_mark_changed(world, env);
    else if (def.name)
        error_add_place(error, "environment %d: %s \"%s\"", env, kind, def.name);
    else
        error_add_place(error, "environment %d: %s in slot %d", env, kind, slot);
    return status;
}

int32_t lw_obstacle_add(LwWorld *world, int32_t env, const LwObstacleDef *def, LwError *error)
{
    LwStatus status = world_check_env(world, env, error);
    int64_t slot = status == LW_OK ? world->envs.items[env].next_slot : 0;
    if (slot > INT32_MAX)
        status =
            FAIL_ARGUMENT(error, "environment %d has used its last slot; name a free one with lw_obstacle_set", env);
    if (status == LW_OK)
        status = lw_obstacle_set(world, env, (int32_t)slot, def, error);
    return index_or_none(status, (int32_t)slot, error);
}

int32_t lw_obstacle_find(const LwWorld *world, int32_t env, const char *name, LwError *error)
{
    LwStatus status = world_check_env(world, env, error);
    ptrdiff_t index = status == LW_OK && name ? env_find_name(world->envs.items + env, name) : -1;
    if (status == LW_OK && index < 0)
        status = FAIL_ARGUMENT(error, "environment %d has no obstacle named \"%s\"", env, name ? name : "(NULL)");
    return index_or_none(status, index < 0 ? -1 : world->envs.items[env].obstacles.items[index].slot, error);
}

int32_t lw_obstacle_next(const LwWorld *world, int32_t env, int32_t slot)
{
    if (world_check_env(world, env, NULL) != LW_OK)
        return -1;
    const Env *found = world->envs.items + env;
    ptrdiff_t index = env_find_from(found, (int64_t)slot + 1);
    return index >= 0 ? found->obstacles.items[index].slot : -1;
}

LwStatus lw_obstacle_get(LwWorld *world, int32_t env, int32_t slot, LwObstacleDef *out, LwError *error)
{
    size_t index = 0;
    TRY(find_obstacle(world, env, slot, &index, error));
    if (!out)
        return FAIL_ARGUMENT(error, "pass an LwObstacleDef whose size is set to sizeof(LwObstacleDef)");
    TRY(def_check_size(DEF_TYPE(LwObstacleDef), out->size, error));
    if (out->size < sizeof *out && obstacle_is_marked(world->envs.items[env].obstacles.items + index))
        return FAIL_ARGUMENT(error,
                             "environment %d: the obstacle in slot %d is held or padded, which this program's "
                             "LwObstacleDef cannot say; compile it against leeway %s",
                             env, slot, lw_version());
    TRY(world_refresh_pose(world, env, index, error));
    obstacle_def(world->envs.items + env, index, out);
    return LW_OK;
}

LwStatus lw_obstacle_move(LwWorld *world, int32_t env, int32_t slot, const float pose[7], LwError *error)
{
    size_t index = 0;
    TRY(find_obstacle(world, env, slot, &index, error));
    LwStatus status = pose ? check_pose(pose, error) : FAIL_ARGUMENT(error, "the pose is NULL");
    if (status != LW_OK) {
        error_add_place(error, "environment %d: slot %d", env, slot);
        return status;
    }
    TRY(undo_save_poses(world, LW_DEF(LwPosesDef, .envs = &env, .slots = &slot, .env_count = 1, .slot_count = 1),
                        error));
    env_move(world->envs.items + env, index, pose);
    world_mark_changed(world, env);
    return LW_OK;
}

LwStatus lw_obstacle_enable(LwWorld *world, int32_t env, int32_t slot, int enabled, LwError *error)
{
    size_t index = 0;
    TRY(find_obstacle(world, env, slot, &index, error));
    if (!enabled == !(world->envs.items[env].obstacles.items[index].flags & LW_OBSTACLE_DISABLED)) {
        TRY(undo_save_slot(world, env, slot, error));
        env_enable(world->envs.items + env, index, enabled);
        world_mark_changed(world, env);
    }
    return LW_OK;
}

LwStatus lw_obstacle_remove(LwWorld *world, int32_t env, int32_t slot, LwError *error)
{
    size_t index = 0;
    TRY(find_obstacle(world, env, slot, &index, error));
    TRY(undo_save_slot(world, env, slot, error));
    Env *edited = world->envs.items + env;
    env_remove(edited, index);
    /* Undoing a removal is quick while the obstacle's entry is still there. */
    if (edited->removed_count > env_count(edited) && !world->undo.depth)
        env_compact(edited);
    world_mark_changed(world, env);
    return LW_OK;
}
