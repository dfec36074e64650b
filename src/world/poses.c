/* Setting many poses in one call. */
#define LW_MOST_LANES 1

#include "base/def.h"
#include "broadphase/refit.h"
#include "world/kinds.h"
#include "world/world.h"

static const float *pose_at(const LwPosesDef *def, int32_t row, int32_t column)
{
    return def->poses + 7 * ((int64_t)row * def->slot_count + column);
}

/* Environments differ in size, so one array may have rows for slots that only other environments use. A pose for a slot
 * that none of them has used is a mistake, unless it is no pose at all but padding. `slot_count` grows as environments
 * are consulted, and `next_env` is the first that has not been. */
typedef struct SlotSearch {
    int64_t slot_count;
    size_t next_env;
} SlotSearch;

static bool some_env_has_used(const LwWorld *world, int32_t slot, SlotSearch *search)
{
    for (; (slot < 0 || slot >= search->slot_count) && search->next_env < world->envs.count; search->next_env++) {
        int64_t count = world->envs.items[search->next_env].next_slot;
        search->slot_count = count > search->slot_count ? count : search->slot_count;
    }
    return slot >= 0 && slot < search->slot_count;
}

/* Poses from device memory need not be usable: one that is not marks its environment instead. */
static LwStatus check_poses(const LwWorld *world, const LwPosesDef *def, LwError *error)
{
    SlotSearch search = {0};
    for (int32_t row = 0; row < def->env_count; row++) {
        int32_t env = index_at(def->envs, row);
        if (env < 0 || (size_t)env >= world->envs.count)
            return FAIL_ARGUMENT(error, "row %d of the poses is for environment %d, but the world has %zu", row, env,
                                 world->envs.count);
        int64_t own_slots = world->envs.items[env].next_slot;
        for (int32_t column = 0; column < def->slot_count; column++) {
            int32_t slot = index_at(def->slots, column);
            if (pose_is_usable(pose_at(def, row, column))) {
                if ((slot >= 0 && slot < own_slots) || some_env_has_used(world, slot, &search))
                    continue;
                error_write(error, LW_ERROR_ARGUMENT,
                            "there is no such slot: no environment has used more than %lld; to pad the poses, use NaN",
                            (long long)search.slot_count);
            } else if (def->memory == LW_MEMORY_DEVICE || env_find_slot(world->envs.items + env, slot) < 0) {
                continue;
            } else {
                check_pose(pose_at(def, row, column), error);
            }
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
        /* With no gaps a slot is its own index, and the obstacles themselves need not be read. */
        bool no_gaps = env_has_no_gaps(env) && !env->removed_count;
        for (int32_t column = 0; column < def->slot_count; column++) {
            int32_t slot = index_at(def->slots, column);
            ptrdiff_t index = no_gaps ? (slot < env->end_slot ? slot : -1) : env_find_slot(env, slot);
            if (index >= 0)
                env_move(env, (size_t)index, pose_at(def, row, column));
        }
        world_mark_changed(world, index_at(def->envs, row));
    }
}

/* Saves the poses that a kernel is about to overwrite. That takes the indices, and so a wait for the stream. */
static LwStatus save_poses_on_gpu(LwWorld *world, LwPosesDef def, LwError *error)
{
    if (!world->undo.depth)
        return LW_OK;
    TRY(world->device->backend->wait_for(world->device, (Readers){true, def.stream}, error));
    int32_t *envs = NEW_ARRAY(int32_t, (size_t)def.env_count + (size_t)def.slot_count);
    if (!envs)
        return FAIL_MEMORY(error);
    int32_t *slots = envs + def.env_count;
    LwStatus status =
        world_copy_from_device(world, envs, def.envs, def.envs ? (size_t)def.env_count * sizeof *envs : 0, error);
    if (status == LW_OK && def.slots)
        status = world_copy_from_device(world, slots, def.slots, (size_t)def.slot_count * sizeof *slots, error);
    def.envs = def.envs ? envs : NULL;
    def.slots = def.slots ? slots : NULL;
    if (status == LW_OK)
        status = undo_save_poses(world, &def, error);
    free(envs);
    return status;
}

static LwStatus set_device_poses(LwWorld *world, const LwPosesDef *def, LwError *error)
{
    LwDevice *device = world->device;
    if (!world->params)
        return FAIL_ARGUMENT(error, "poses in device memory move committed obstacles; call lw_world_commit first");
    if (!def->envs && def->env_count > world->header.params.env_count)
        return FAIL_ARGUMENT(error, "there are poses for %d environments, but the world has %d", def->env_count,
                             world->header.params.env_count);
    bool capturing = false;
    TRY(device_is_capturing(device, def->stream, &capturing, error));
    if (capturing) { /* nothing moves now, so there is nothing to undo */
        world->posed_in_graphs = true;
    } else if (device_has_own_memory(device)) {
        TRY(save_poses_on_gpu(world, *def, error));
    } else {
        TRY(check_poses(world, def, error));
        TRY(undo_save_poses(world, def, error));
    }
    world->used_on_streams = world->posed_on_device = true;
    PosesArgs args = {world->params, def->poses, def->envs, def->slots, def->env_count, def->slot_count};
    gate_close(world->gate);
    LwStatus status = device->backend->set_poses(device, &args, def->stream, error);
    gate_open(world->gate);
    return status;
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
    if (def.memory == LW_MEMORY_DEVICE)
        return set_device_poses(world, &def, error);
    TRY(check_poses(world, &def, error));
    TRY(undo_save_poses(world, &def, error));
    set_host_poses(world, &def);
    return LW_OK;
}
