/* Goal costs. They take few instructions and the same in every lane, so each thread has a configuration. It has its own
 * scratch and goes on to further rows, so the scratch does not grow with the batch. */
#include "cuda/launch.cuh"
#include "robot/goals.h"

enum { MOST_GOAL_BLOCKS = 2048 }; /* enough to fill a large GPU */

static __global__ void __launch_bounds__(SCRATCH_THREADS, blocks_with_registers(SCRATCH_THREADS, 128))
    goals_kernel(const __grid_constant__ RobotArgs args)
{
    LaneScratch scratch =
        args.scratch + (size_t)blockIdx.x * SCRATCH_THREADS * robot_scratch_floats(&args.robot) + threadIdx.x;
    for (int64_t first = (int64_t)blockIdx.x * SCRATCH_THREADS + threadIdx.x - eight_lane(); first < args.query.count;
         first += (int64_t)gridDim.x * SCRATCH_THREADS) {
        RobotBatch batch = {&args, scratch, first, args.query.count - 1, 0, 1.0f, false, vec3_zero(), 0.0f};
        batch.envs = load_by_entry(&batch, args.query.batch_env_idx);
        batch.bad = batch.envs < 0;
        place_root(&batch, 1);
        place_rows(&batch, 0);
        store_goal_costs(&batch);
    }
}

size_t goal_block_bytes(const RobotArgs *args)
{
    return SCRATCH_THREADS * robot_scratch_floats(&args->robot) * sizeof(float);
}

int64_t goal_blocks(int64_t rows)
{
    return fewer((rows + SCRATCH_THREADS - 1) / SCRATCH_THREADS, MOST_GOAL_BLOCKS);
}

int launch_robot_goals(const RobotArgs *args, size_t work_bytes, void *stream)
{
    LW_ASSERT(work_bytes >= goal_block_bytes(args));
    return launch(goals_kernel, fewer(goal_blocks(args->query.count), (int64_t)(work_bytes / goal_block_bytes(args))),
                  SCRATCH_THREADS, *args, stream);
}
