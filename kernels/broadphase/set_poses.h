/* The steps of setting one environment's poses from device memory: env_set_poses, env_refit twice, then env_drift and
 * env_has_lost_proxy, then env_finish_poses. `stride` workers share each step but the last, and all must finish a step
 * before any starts the next. */
#pragma once

#include "broadphase/drift.h"
#include "layout/query_args.h"

LW_INLINE WorldHeader *poses_world(const PosesArgs *args)
{
    return (WorldHeader *)args->world;
}

/* The environment of a row of the poses; NULL if there is no such environment. */
LW_INLINE EnvParams *poses_env(const PosesArgs *args, int32_t row)
{
    return (EnvParams *)world_env(lw_ldg(args->world), args->envs ? lw_ldg(args->envs + row) : row);
}

/* Returns whether this worker met a pose for a slot that no environment has had. */
LW_INLINE bool env_set_poses(EnvParams *env, const PosesArgs *args, int64_t row, uint32_t worker, uint32_t stride)
{
    bool stray = false;
    for (uint32_t column = worker; column < (uint32_t)args->slot_count; column += stride) {
        uint32_t slot = args->slots ? (uint32_t)lw_ldg(args->slots + column) : column, index = 0;
        float pose[7];
        LW_UNROLL
        for (int i = 0; i < 7; i++)
            pose[i] = lw_ldg(args->poses + ((row * args->slot_count + column) * 7 + i));
        uint32_t found = map_find(env_slot_map(env), slot)->value;
        if (!found) {
            stray |= slot >= poses_world(args)->slot_count && pose_is_usable(pose);
            continue;
        }
        LocalPose *local_pose = AT_OFFSET(LocalPose, env, env->local_poses) + (found - 1);
        LW_UNROLL
        for (int i = 0; i < 7; i++)
            local_pose->pose[i] = pose[i];
        local_pose->set_on_device = 1;
        env_place(env, found - 1, pose, false, &index);
    }
    return stray;
}

LW_INLINE float env_drift(const EnvParams *env, uint32_t worker, uint32_t stride)
{
    float drift = 0.0f;
    for (int checker = 0; checker < CHECKER_COUNT; checker++)
        drift += table_drift(env, checker, worker, stride);
    return drift;
}

/* Leaves word for the next commit, which does any sorting. `drift` is the sum over the workers. */
LW_INLINE void env_finish_poses(EnvParams *env, const PosesArgs *args, bool broken, float drift)
{
    env_mark_broken(env, broken);
    env->device_flags = ENV_POSED_ON_DEVICE | (drift > 1.0f ? ENV_DRIFTED : 0);
    if (drift > 1.0f)
        poses_world(args)->drifted = 1;
}
