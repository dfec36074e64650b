/* The edges of a robot that has solids or holds objects. */
#include "cuda/robot/edges.cuh"
#include "cuda/robot/solids.cuh"

static __global__ void __launch_bounds__(WARP_SIZE, blocks_with_registers(WARP_SIZE, SOLID_KERNEL_REGISTERS))
    solid_edges_kernel(const __grid_constant__ RobotLaunch launch)
{
    certify_row(launch, {EDGES, MODE_COLLIDE, EVERYTHING, RULED, SOLIDS}, WithSolids());
}

int launch_robot_solid_edges(const RobotArgs *args, size_t work_bytes, void *stream)
{
    return launch_warps(solid_edges_kernel, robot_launch_of(args), work_bytes, stream);
}
