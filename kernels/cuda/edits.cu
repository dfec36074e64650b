/* The kernels that change what queries read: poses and voxel values from device memory. */
#include "broadphase/refit.h"
#include "cuda/launch.cuh"
#include "shapes/voxel/values.h"
#include "simd/eight.cuh"

enum { POSES_THREADS = 64, VOXEL_THREADS = 256, MOST_VOXEL_BLOCKS = 2048 };

/* One block for each environment. */
static __global__ void __launch_bounds__(POSES_THREADS) poses_kernel(const __grid_constant__ PosesArgs args)
{
    int32_t row = (int32_t)blockIdx.x;
    EnvParams *env = const_cast<EnvParams *>(world_env(lw_ldg(args.world), args.envs ? lw_ldg(args.envs + row) : row));
    if (!env)
        return;
    env_set_poses(env, &args, row, threadIdx.x, POSES_THREADS);
    __syncthreads();
    env_refit(env, false, threadIdx.x, POSES_THREADS);
    __syncthreads();
    env_refit(env, true, threadIdx.x, POSES_THREADS);
    bool broken = __syncthreads_or(env_has_lost_proxy(env, threadIdx.x, POSES_THREADS));
    if (threadIdx.x == 0)
        env_mark_broken(env, broken);
}

int launch_poses(const PosesArgs *args, void *stream)
{
    return launch(poses_kernel, args->env_count, POSES_THREADS, *args, stream);
}

#define EACH_CELL(cell, args)                                      \
    for (uint32_t cell = blockIdx.x * VOXEL_THREADS + threadIdx.x; \
         (cell) < (uint32_t)((args).nx * (args).ny * (args).nz); (cell) += gridDim.x * VOXEL_THREADS)

static __global__ void __launch_bounds__(VOXEL_THREADS) voxels_store_kernel(const __grid_constant__ VoxelsArgs args)
{
    if (blockIdx.x == 0 && threadIdx.x == 0)
        args.field->largest_step = 0;
    EACH_CELL(cell, args)
        voxels_store(&args, cell);
}

static __global__ void __launch_bounds__(VOXEL_THREADS) voxels_measure_kernel(const __grid_constant__ VoxelsArgs args)
{
    uint32_t ny = (uint32_t)args.ny, nz = (uint32_t)args.nz;
    float largest = 0.0f;
    EACH_CELL(cell, args)
        largest = larger(
            largest, voxels_step(&args, (int32_t)(cell / nz / ny), (int32_t)(cell / nz % ny), (int32_t)(cell % nz)));
    largest = -eight_least(-largest);
    /* Floats that are not negative order as their bits do. */
    if (eight_lane() == 0 && largest > 0.0f)
        atomicMax(&args.field->largest_step, bits_of_float(largest));
}

int launch_voxels(const VoxelsArgs *args, void *stream)
{
    int64_t blocks = ((int64_t)args->nx * args->ny * args->nz + VOXEL_THREADS - 1) / VOXEL_THREADS;
    blocks = blocks < MOST_VOXEL_BLOCKS ? blocks : (int64_t)MOST_VOXEL_BLOCKS;
    int status = launch(voxels_store_kernel, blocks, VOXEL_THREADS, *args, stream);
    return status == cudaSuccess ? launch(voxels_measure_kernel, blocks, VOXEL_THREADS, *args, stream) : status;
}
