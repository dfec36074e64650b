/* Robots: one configuration for each thread, or one edge for each crew. Each thread has its own scratch and
 * goes on to further rows, so the scratch does not grow with the batch. */
#include "cuda/launch.cuh"
#include "robot/tasks.h"

static_assert((int)ROBOT_BLOCK == (int)WALK_THREADS, "a block shares one walk stack");

/* A robot among primitives alone gets a kernel without the other checkers' registers. */
template <RobotTask task, bool swept, bool only_prims>
static __global__ void __launch_bounds__(ROBOT_BLOCK) robot_kernel(const __grid_constant__ RobotArgs args)
{
    __shared__ WalkStack stack;
    Walk walk = {&stack, 0.0f, 0, 0};
    Pad pad = args.scratch + (size_t)blockIdx.x * ROBOT_BLOCK * robot_scratch_floats(&args.robot) + threadIdx.x;
    const int64_t rows = task == TASK_EDGES ? 1 : CREW_SIZE, crews = (int64_t)gridDim.x * (ROBOT_BLOCK / CREW_SIZE);
    Style style = {task == TASK_EDGES ? MODE_COLLIDE : args.query.mode, swept, task == TASK_EDGES, only_prims};
    for (int64_t row = ((int64_t)blockIdx.x * ROBOT_BLOCK + threadIdx.x) / CREW_SIZE * rows; row < args.query.count;
         row += crews * rows)
        robot_task(&args, task, style, row, pad, &walk);
}

template <RobotTask task, bool swept>
static auto kernel_for(const RobotArgs *args)
{
    return args->query.checkers == 1u << CHECKER_PRIM ? robot_kernel<task, swept, true>
                                                      : robot_kernel<task, swept, false>;
}

int launch_robot(const RobotArgs *args, int64_t threads, void *stream)
{
    auto kernel = args->task == TASK_KINEMATICS ? robot_kernel<TASK_KINEMATICS, false, true>
                  : args->task == TASK_GOALS    ? robot_kernel<TASK_GOALS, false, true>
                  : args->task == TASK_EDGES    ? kernel_for<TASK_EDGES, true>(args)
                  : args->query.next_spheres    ? kernel_for<TASK_CHECK, true>(args)
                                                : kernel_for<TASK_CHECK, false>(args);
    int64_t useful = args->query.count * (args->task == TASK_EDGES ? CREW_SIZE : 1);
    return launch(kernel, ((useful < threads ? useful : threads) + ROBOT_BLOCK - 1) / ROBOT_BLOCK, ROBOT_BLOCK, *args,
                  stream);
}
