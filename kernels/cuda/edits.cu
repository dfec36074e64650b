/* The kernels that change what queries read: poses and voxel values from device memory. */
#include "broadphase/set_poses.h"
#include "cuda/launch.cuh"
#include "shapes/voxel/values.h"

enum { POSES_THREADS = 64, VOXEL_THREADS = 256, MOST_VOXEL_BLOCKS = 2048 };

/* One block for each environment. */
static __global__ void __launch_bounds__(POSES_THREADS) poses_kernel(const __grid_constant__ PosesArgs args)
{
    __shared__ float drifts[POSES_THREADS];
    int32_t row = (int32_t)blockIdx.x;
    EnvParams *env = poses_env(&args, row);
    if (!env)
        return;
    bool stray = env_set_poses(env, &args, row, threadIdx.x, POSES_THREADS);
    __syncthreads();
    env_refit(env, false, threadIdx.x, POSES_THREADS);
    __syncthreads();
    env_refit(env, true, threadIdx.x, POSES_THREADS);
    __syncthreads();
    drifts[threadIdx.x] = env_drift(env, threadIdx.x, POSES_THREADS);
    bool broken = __syncthreads_or(stray || env_has_lost_proxy(env, threadIdx.x, POSES_THREADS));
    if (threadIdx.x != 0)
        return;
    float drift = 0.0f;
    for (int thread = 0; thread < POSES_THREADS; thread++)
        drift += drifts[thread];
    env_finish_poses(env, &args, broken, drift);
}

int launch_poses(const PosesArgs *args, void *stream)
{
    return launch(poses_kernel, args->env_count, POSES_THREADS, *args, stream);
}

#define EACH_INDEX(index, count)                                                       \
    for (uint32_t index = blockIdx.x * VOXEL_THREADS + threadIdx.x; (index) < (count); \
         (index) += gridDim.x * VOXEL_THREADS)

static __global__ void __launch_bounds__(VOXEL_THREADS) voxels_store_kernel(const __grid_constant__ VoxelsArgs args)
{
    if (blockIdx.x == 0 && threadIdx.x == 0)
        *args.largest_step = 0;
    EACH_INDEX(cell, (uint32_t)(args.nx * args.ny * args.nz))
    voxels_store(&args, cell);
}

template <int level>
static __global__ void __launch_bounds__(VOXEL_THREADS) voxels_summary_kernel(const __grid_constant__ VoxelsArgs args)
{
    float largest = 0.0f;
    EACH_INDEX(brick, (uint32_t)brick_count(&args, level))
    largest = larger(largest, voxels_summarise(&args, level, brick));
    /* Floats that are not negative order as their bits do. */
    if (level == BRICK_LEVELS - 1 && largest > 0.0f)
        atomicMax(args.largest_step, bits_of_float(largest));
}

int launch_voxels(const VoxelsArgs *args, void *stream)
{
    void (*const kernels[1 + BRICK_LEVELS])(VoxelsArgs) = {voxels_store_kernel, voxels_summary_kernel<0>,
                                                           voxels_summary_kernel<1>, voxels_summary_kernel<2>};
    int status = cudaSuccess;
    for (int level = -1; level < BRICK_LEVELS && status == cudaSuccess; level++) {
        int64_t blocks = (brick_count(args, level) + VOXEL_THREADS - 1) / VOXEL_THREADS;
        blocks = blocks < MOST_VOXEL_BLOCKS ? blocks : (int64_t)MOST_VOXEL_BLOCKS;
        status = launch(kernels[level + 1], blocks, VOXEL_THREADS, *args, stream);
    }
    return status;
}
