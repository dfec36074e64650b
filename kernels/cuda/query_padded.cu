/* The sphere query in a world with padded obstacles. One kernel serves every checker and mode. */
#include "cuda/spheres/check.cuh"

struct PaddedLaunch {
    SphereLaunch spheres;
    Checker checker;
};

static __global__ void __launch_bounds__(WARP_SIZE, blocks_with_registers(WARP_SIZE, 255))
    padded_query_kernel(const __grid_constant__ PaddedLaunch launch)
{
    __shared__ float4 gradients[2][3 * WARP_SIZE / 4];
    const QueryArgs &args = launch.spheres.query;
    const SphereVariant variant = {
        launch.checker, args.next_rows != nullptr, {args.mode, args.limit, args.weight}, true, true};
    check_sphere<false>(launch.spheres, variant, blockIdx.x * WARP_SIZE + threadIdx.x, gradients[0], gradients[1]);
}

int launch_padded_query(const SphereLaunch &args, Checker checker, void *stream)
{
    return launch(padded_query_kernel, (args.slice.count + WARP_SIZE - 1) / WARP_SIZE, WARP_SIZE,
                  PaddedLaunch{args, checker}, stream);
}
