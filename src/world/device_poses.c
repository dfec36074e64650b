/* Waits for the work on a GPU, and brings the host up to date with the poses that were set from device memory. */
#define LW_MOST_LANES 1

#include "geometry/voxels.h"
#include "world/sections.h"
#include "world/world.h"

static bool may_be_behind(const LwWorld *world)
{
    return world->posed_on_device && !world->device_is_stale;
}

LwStatus world_wait_for_readers(LwWorld *world, LwError *error)
{
    LwDevice *device = world->device;
    if (!device_has_own_memory(device) || !world->used_on_streams)
        return LW_OK;
    TRY(device->backend->wait_for(device, world->readers, error));
    /* The promise of one stream is about queries only. */
    return world->readers.on_one_stream ? device_wait_for_edits(device, world->posed_in_graphs, error) : LW_OK;
}

LwStatus world_wait_for_edits(const LwWorld *world, LwError *error)
{
    TRY(device_wait_for_edits(world->device, world->posed_in_graphs, error));
    for (const Geometry *geometry = world->geometries.fields; geometry; geometry = geometry->next_field) {
        const LwVoxels *field = (const LwVoxels *)geometry->bulk;
        if (field->bulk.device != world->device || field->set_in_graphs)
            TRY(device_wait_for_edits(field->bulk.device, field->set_in_graphs, error));
    }
    return LW_OK;
}

LwStatus world_copy_from_device(const LwWorld *world, void *to, const void *from, size_t bytes, LwError *error)
{
    LwDevice *device = world->device;
    if (!device_has_own_memory(device) || !bytes)
        return LW_OK;
    TRY(device->backend->start_copy(device, to, from, bytes, error));
    return device->backend->finish_copies(device, error);
}

/* Refreshes some bytes of the arena's copy on the host. */
static LwStatus download(const LwWorld *world, void *part, size_t bytes, LwError *error)
{
    return world_copy_from_device(world, part, world->arena.device + ((char *)part - world->arena.host), bytes, error);
}

/* A pose that the host has set since the last commit outranks the device's. */
static void take_pose(Posed *posed, const EnvParams *params)
{
    const LocalPose *local_pose = posed->record == NO_RECORD ? NULL : record_local_pose(params, posed->record);
    if (local_pose && !posed->moved && local_pose->set_on_device)
        memcpy(posed->pose, local_pose->pose, sizeof posed->pose);
}

static void take_poses(const LwWorld *world, Env *env)
{
    if (!env->packed.room || !env_params(world, env)->device_flags)
        return;
    env->packed.has_device_poses = true;
    for (size_t index = 0; index < env->poses.count; index++)
        take_pose(env->poses.items + index, env_params(world, env));
}

LwStatus world_fetch_poses(LwWorld *world, int32_t index, LwError *error)
{
    if (!may_be_behind(world))
        return LW_OK;
    if (index == ALL_ENVS) {
        TRY(download(world, world->arena.host, world->arena.used, error));
        for (size_t i = 0; i < world->envs.count; i++)
            take_poses(world, world->envs.items + i);
        return LW_OK;
    }
    Env *env = world->envs.items + index;
    if (!env->packed.room)
        return LW_OK;
    EnvParams *params = env_params(world, env);
    bool large = env->packed.bytes > COPY_OVERHEAD_BYTES;
    TRY(download(world, params, large ? sizeof *params : env->packed.bytes, error));
    if (large && params->device_flags)
        TRY(download(world, params, env->packed.bytes, error));
    take_poses(world, env);
    return LW_OK;
}

LwStatus world_refresh_poses(LwWorld *world, int32_t env, LwError *error)
{
    if (may_be_behind(world))
        TRY(world_wait_for_readers(world, error));
    return world_fetch_poses(world, env, error);
}

LwStatus world_pull_poses(LwWorld *world, int32_t env, LwError *error)
{
    TRY(world_refresh_poses(world, env, error));
    for (size_t i = 0; i < world->envs.count; i++)
        if (env == ALL_ENVS || i == (size_t)env)
            env_compact(world->envs.items + i);
    return LW_OK;
}

LwStatus world_refresh_pose(LwWorld *world, int32_t env, size_t index, LwError *error)
{
    Posed *posed = world->envs.items[env].poses.items + index;
    if (!may_be_behind(world) || posed->record == NO_RECORD)
        return LW_OK;
    const EnvParams *params = env_params(world, world->envs.items + env);
    TRY(world_wait_for_readers(world, error));
    TRY(download(world, record_local_pose(params, posed->record), sizeof(LocalPose), error));
    take_pose(posed, params);
    return LW_OK;
}

LwStatus world_mark_drifted(LwWorld *world, LwError *error)
{
    if (!may_be_behind(world) || !world->has_sorted_table)
        return LW_OK;
    /* This runs at every commit, so it does not wait for the whole GPU. The mark of a graph that is still being
     * replayed is found by a later commit. */
    if (device_has_own_memory(world->device)) {
        TRY(device_wait_for_edits(world->device, false, error));
        TRY(world_copy_from_device(world, &world->header.drifted, &world->device_header->drifted,
                                   sizeof world->header.drifted, error));
    }
    if (!world->header.drifted)
        return LW_OK;
    TRY(world_refresh_poses(world, ALL_ENVS, error));
    for (size_t i = 0; i < world->envs.count; i++)
        if (world->envs.items[i].packed.room && env_params(world, world->envs.items + i)->device_flags & ENV_DRIFTED)
            world_mark_changed(world, (int32_t)i);
    return LW_OK;
}
