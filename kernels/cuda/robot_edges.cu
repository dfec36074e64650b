/* The edges of a robot of spheres. */
#include "cuda/robot/edges.cuh"

template <Scope scope, bool ruled = false>
static __global__ void __launch_bounds__(WARP_SIZE,
                                         blocks_with_registers(WARP_SIZE, registers_for(EDGES, scope, ruled)))
    edges_kernel(const __grid_constant__ RobotLaunch launch)
{
    certify_row(launch, {EDGES, MODE_COLLIDE, scope, ruled}, SpheresOnly());
}

int launch_robot_edges(const RobotArgs *args, size_t work_bytes, void *stream)
{
    RobotLaunch launch = robot_launch_of(args);
    auto kernel = args->query.extras                   ? edges_kernel<EVERYTHING, RULED>
                  : scope_needed(launch) == EVERYTHING ? edges_kernel<EVERYTHING>
                                                       : edges_kernel<ATTACHMENTS>;
    return launch_warps(kernel, launch, work_bytes, stream);
}
