/* The sweeps of a robot that has solids or holds objects. */
#include "cuda/robot/check.cuh"
#include "cuda/robot/solids.cuh"

static __global__ void __launch_bounds__(WARP_SIZE, blocks_with_registers(WARP_SIZE, SOLID_KERNEL_REGISTERS))
    solid_sweeps_kernel(const __grid_constant__ RobotLaunch launch)
{
    check_row(launch, {SWEPT, mode_among(ANY_MODE, launch.args.query.mode), EVERYTHING, RULED, SOLIDS}, WithSolids());
}

int launch_robot_solid_sweeps(const RobotArgs *args, size_t work_bytes, void *stream)
{
    return launch_warps(solid_sweeps_kernel, robot_launch_of(args), work_bytes, stream);
}
