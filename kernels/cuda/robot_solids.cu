/* The kernels for a robot that has solids or holds objects. Unlike the others, they call their long functions. With
 * those inlined, each kernel is a megabyte of code and takes minutes to compile. */
#define LW_CALLS

#include "cuda/robot/check.cuh"
#include "cuda/robot/edges.cuh"
#include "cuda/robot/solids.cuh"

/* Their shared memory leaves room for only eight or nine warps on a multiprocessor, so registers are not rationed. */
template <Motion motion>
static __global__ void __launch_bounds__(WARP_SIZE, blocks_with_registers(WARP_SIZE, 255))
    solids_kernel(const __grid_constant__ RobotLaunch launch)
{
    const Mode mode = launch.args.query.mode;
    if constexpr (motion == EDGES)
        certify_row(launch, {EDGES, MODE_COLLIDE, EVERYTHING, RULED, SOLIDS}, WithSolids());
    else
        check_row(launch, {motion, motion == STILL ? mode : mode_among(ANY_MODE, mode), EVERYTHING, RULED, SOLIDS},
                  WithSolids());
}

int launch_robot_solids(const RobotArgs *args, size_t work_bytes, void *stream)
{
    auto kernel = args->task == TASK_EDGES ? solids_kernel<EDGES>
                  : args->query.next_rows  ? solids_kernel<SWEPT>
                                           : solids_kernel<STILL>;
    return launch_warps(kernel, robot_launch_of(args), work_bytes, stream);
}
