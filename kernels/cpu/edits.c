/* The kernels that change what queries read. */
#define LW_MOST_LANES 1

#include "broadphase/set_poses.h"
#include "cpu/kernels.h"
#include "shapes/voxel/values.h"

void cpu_set_poses(const PosesArgs *args, int64_t row)
{
    EnvParams *env = poses_env(args, (int32_t)row);
    if (!env)
        return;
    bool stray = env_set_poses(env, args, row, 0, 1);
    env_refit(env, false, 0, 1);
    env_refit(env, true, 0, 1);
    env_finish_poses(env, args, stray || env_has_lost_proxy(env, 0, 1), env_drift(env, 0, 1));
}

void cpu_set_voxels(const VoxelsArgs *given)
{
    VoxelsArgs args = *given;
    for (int64_t cell = 0; cell < (int64_t)args.nx * args.ny * args.nz; cell++)
        voxels_store(&args, cell);
    float largest = 0.0f;
    LW_UNROLL
    for (int level = 0; level < BRICK_LEVELS; level++)
        for (uint32_t brick = 0; brick < brick_count(&args, level); brick++)
            largest = larger(largest, voxels_summarise(&args, level, brick));
    *args.largest_step = bits_of_float(largest);
}
