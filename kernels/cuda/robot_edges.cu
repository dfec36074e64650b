/* The edges of a robot of spheres. */
#include "cuda/robot/edges.cuh"

template <Scope scope>
static __global__ void __launch_bounds__(WARP_SIZE, blocks_with_registers(WARP_SIZE, registers_for(EDGES, scope)))
    edges_kernel(const __grid_constant__ RobotLaunch launch)
{
    certify_row(launch, {EDGES, MODE_COLLIDE, scope}, SpheresOnly());
}

int launch_robot_edges(const RobotArgs *args, size_t work_bytes, void *stream)
{
    RobotLaunch launch = robot_launch_of(args);
    return launch_warps(scope_needed(launch) == EVERYTHING ? edges_kernel<EVERYTHING> : edges_kernel<ATTACHMENTS>,
                        launch, work_bytes, stream);
}
