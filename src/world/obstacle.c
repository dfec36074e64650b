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

LwStatus lw_obstacle_set(LwWorld *world, int32_t env, int32_t slot, const LwObstacleDef *given, LwError *error)
{
    LwObstacleDef def;
    TRY(check_slot(world, env, slot, error));
    TRY(DEF_READ(LwObstacleDef, &def, given, error));
    if ((def.kind == LW_MESH && !def.mesh) || (def.kind == LW_VOXELS && !def.voxels) ||
        (def.kind == LW_CLOUD && !def.cloud))
        return fail_missing(error, "the obstacle's mesh, voxels or cloud");
    LwStatus status = env_define(world->envs.items + env, &world->geometries, slot, &def, error);
    const char *kind = kind_of(def.kind) ? kind_of(def.kind)->name : "obstacle";
    if (status == LW_OK)
        world_mark(world, env, RESHAPED);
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
    size_t index = env_index_from(found, (int64_t)slot + 1);
    return index < found->obstacles.count ? found->obstacles.items[index].slot : -1;
}

LwStatus lw_obstacle_get(LwWorld *world, int32_t env, int32_t slot, LwObstacleDef *out, LwError *error)
{
    size_t index = 0;
    TRY(find_obstacle(world, env, slot, &index, error));
    if (!out || out->size < sizeof out->size)
        return FAIL_ARGUMENT(error, "pass an LwObstacleDef whose size is set to sizeof(LwObstacleDef)");
    TRY(world_pull_poses(world, env, error));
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
    env_move(world->envs.items + env, index, pose);
    world_mark(world, env, MOVED);
    return LW_OK;
}

LwStatus lw_obstacle_enable(LwWorld *world, int32_t env, int32_t slot, int enabled, LwError *error)
{
    size_t index = 0;
    TRY(find_obstacle(world, env, slot, &index, error));
    uint32_t *flags = &world->envs.items[env].obstacles.items[index].flags;
    if (!enabled == !(*flags & LW_OBSTACLE_DISABLED)) {
        *flags ^= LW_OBSTACLE_DISABLED;
        world_mark(world, env, RESHAPED);
    }
    return LW_OK;
}

LwStatus lw_obstacle_remove(LwWorld *world, int32_t env, int32_t slot, LwError *error)
{
    size_t index = 0;
    TRY(find_obstacle(world, env, slot, &index, error));
    env_remove(world->envs.items + env, index);
    world_mark(world, env, RESHAPED);
    return LW_OK;
}
