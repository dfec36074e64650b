/* Robots: one configuration for each thread, or one edge for each lane group. Each thread has its own scratch and
 * goes on to further rows, so the scratch does not grow with the batch. */
#include "cuda/launch.cuh"
#include "cuda/robot/tasks.h"

static_assert((int)ROBOT_BLOCK == (int)BVH_THREADS, "a block shares one walk stack");

enum Among { AMONG_PRIMS, AMONG_ALL };

template <RobotTask task, Motion motion, Among among, Modes modes>
static __global__ void __launch_bounds__(ROBOT_BLOCK, 1) robot_kernel(const __grid_constant__ RobotArgs args)
{
    __shared__ BvhStack stack;
    BvhTraversal traversal = {&stack, 0.0f, 0, 0};
    LaneScratch scratch =
        args.scratch + (size_t)blockIdx.x * ROBOT_BLOCK * robot_scratch_floats(&args.robot) + threadIdx.x;
    const int64_t rows = task == TASK_EDGES ? 1 : LANE_GROUP_SIZE,
                  lane_groups = (int64_t)gridDim.x * (ROBOT_BLOCK / LANE_GROUP_SIZE);
    KernelVariant variant = {mode_among(modes, args.query.mode), motion == SWEPT, task == TASK_EDGES,
                             among == AMONG_PRIMS};
    for (int64_t row = ((int64_t)blockIdx.x * ROBOT_BLOCK + threadIdx.x) / LANE_GROUP_SIZE * rows;
         row < args.query.count; row += lane_groups * rows)
        robot_task(&args, task, variant, row, scratch, &traversal);
}

/* A kernel that does less needs fewer registers. One for every mode of a sweep among all kinds would spill. */
static auto kernel_for(const RobotArgs *args)
{
    bool prims = args->query.checkers == 1u << CHECKER_PRIM;
    Mode mode = args->query.mode;
    if (args->task == TASK_KINEMATICS)
        return robot_kernel<TASK_KINEMATICS, STILL, AMONG_PRIMS, ONLY_COST>;
    if (args->task == TASK_GOALS)
        return robot_kernel<TASK_GOALS, STILL, AMONG_PRIMS, ONLY_COST>;
    if (args->task == TASK_EDGES)
        return prims ? robot_kernel<TASK_EDGES, SWEPT, AMONG_PRIMS, ONLY_COLLIDE>
                     : robot_kernel<TASK_EDGES, SWEPT, AMONG_ALL, ONLY_COLLIDE>;
    if (args->query.next_rows)
        return prims                   ? robot_kernel<TASK_CHECK, SWEPT, AMONG_PRIMS, ANY_MODE>
               : mode == MODE_DISTANCE ? robot_kernel<TASK_CHECK, SWEPT, AMONG_ALL, ONLY_DISTANCE>
                                       : robot_kernel<TASK_CHECK, SWEPT, AMONG_ALL, COST_OR_COLLIDE>;
    return !prims                 ? robot_kernel<TASK_CHECK, STILL, AMONG_ALL, ANY_MODE>
           : mode == MODE_COLLIDE ? robot_kernel<TASK_CHECK, STILL, AMONG_PRIMS, ONLY_COLLIDE>
                                  : robot_kernel<TASK_CHECK, STILL, AMONG_PRIMS, ANY_MODE>;
}

int launch_robot(const RobotArgs *args, int64_t threads, void *stream)
{
    int64_t useful = args->query.count * (args->task == TASK_EDGES ? LANE_GROUP_SIZE : 1);
    return launch(kernel_for(args), ((useful < threads ? useful : threads) + ROBOT_BLOCK - 1) / ROBOT_BLOCK,
                  ROBOT_BLOCK, *args, stream);
}
