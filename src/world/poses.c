/* Setting many poses in one call. */
#define LW_MOST_LANES 1

#include "base/def.h"
#include "broadphase/refit.h"
#include "world/kinds.h"
#include "world/world.h"

static int32_t index_at(const int32_t *indices, int32_t place)
{
    return indices ? indices[place] : place;
}

static const float *pose_at(const LwPosesDef *def, int32_t row, int32_t column)
{
    return def->poses + 7 * ((int64_t)row * def->slot_count + column);
}

static LwStatus check_host_poses(const LwWorld *world, const LwPosesDef *def, LwError *error)
{
    for (int32_t row = 0; row < def->env_count; row++) {
        int32_t env = index_at(def->envs, row);
        if (env < 0 || (size_t)env >= world->envs.count)
            return FAIL_ARGUMENT(error, "row %d of the poses is for environment %d, but the world has %zu", row, env,
                                 world->envs.count);
        for (int32_t column = 0; column < def->slot_count; column++) {
            int32_t slot = index_at(def->slots, column);
            if (pose_is_usable(pose_at(def, row, column)) || env_find_slot(world->envs.items + env, slot) < 0)
                continue;
            check_pose(pose_at(def, row, column), error);
            error_add_place(error, "poses[%d][%d], for environment %d, slot %d", row, column, env, slot);
            return LW_ERROR_ARGUMENT;
        }
    }
    return LW_OK;
}

static void set_host_poses(LwWorld *world, const LwPosesDef *def)
{
    for (int32_t row = 0; row < def->env_count; row++) {
        Env *env = world->envs.items + index_at(def->envs, row);
        if (row + 2 < def->env_count) {
            const Env *later = world->envs.items + index_at(def->envs, row + 2);
            size_t count = later->poses.count < (size_t)def->slot_count ? later->poses.count : (size_t)def->slot_count;
            prefetch_bytes(later->poses.items, count * sizeof(Posed));
        }
        /* Then a slot is its own index, and the obstacles themselves need not be read. */
        bool no_gaps = env->next_slot == (int64_t)env->obstacles.count;
        for (int32_t column = 0; column < def->slot_count; column++) {
            int32_t slot = index_at(def->slots, column);
            ptrdiff_t index = no_gaps ? (slot < env->next_slot ? slot : -1) : env_find_slot(env, slot);
            if (index >= 0)
                env_move(env, (size_t)index, pose_at(def, row, column));
        }
        world_mark(world, index_at(def->envs, row), MOVED);
    }
}

LwStatus lw_world_set_poses(LwWorld *world, const LwPosesDef *given, LwError *error)
{
    LwPosesDef def;
    if (!world)
        return fail_missing(error, "the world");
    TRY(DEF_READ(LwPosesDef, &def, given, error));
    if (def.memory > LW_MEMORY_DEVICE)
        return FAIL_ARGUMENT(error, "memory must be LW_MEMORY_HOST or LW_MEMORY_DEVICE");
    if (!def.poses || def.env_count <= 0 || def.slot_count <= 0)
        return FAIL_ARGUMENT(error, "give poses, and a positive env_count and slot_count for their shape");
    LwDevice *device = world->device;
    TRY(device_check_array(device, def.poses, sizeof(float), (LwMemory)def.memory, "poses", error));
    TRY(device_check_array(device, def.envs, sizeof(int32_t), (LwMemory)def.memory, "envs", error));
    TRY(device_check_array(device, def.slots, sizeof(int32_t), (LwMemory)def.memory, "slots", error));
    if (def.memory == LW_MEMORY_HOST) {
        TRY(check_host_poses(world, &def, error));
        set_host_poses(world, &def);
        return LW_OK;
    }
    if (!world->params)
        return FAIL_ARGUMENT(error, "poses in device memory move committed obstacles; call lw_world_commit first");
    if (!def.envs && def.env_count > world->header.env_count)
        return FAIL_ARGUMENT(error, "there are poses for %d environments, but the world has %d", def.env_count,
                             world->header.env_count);
    world->used_on_streams = world->posed_on_device = true;
    PosesArgs args = {world->params, def.poses, def.envs, def.slots, def.env_count, def.slot_count};
    return device->backend->set_poses(device, &args, def.stream, error);
}
