#define LW_LANES 1

#include "cpu/kernels.h"
#include "shapes/placement.h"

void cpu_set_poses(const PosesArgs *args, int64_t row)
{
    EnvParams *env = (EnvParams *)world_env(lw_ldg(args->world), args->envs ? args->envs[row] : (int32_t)row);
    if (!env)
        return;
    env_set_poses(env, args, row, 0, 1);
    env_refit(env, false, 0, 1);
    env_refit(env, true, 0, 1);
    env_mark_broken(env, env_has_lost_hull(env, 0, 1));
}
