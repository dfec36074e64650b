#include "planted.h"

struct PlantedArgs {
    Planted which;
    unsigned *out;
};

static __device__ unsigned sum_in_group(unsigned mask, unsigned value)
{
    for (int flip = 4; flip; flip /= 2)
        value += __shfl_xor_sync(mask, value, flip, 8);
    return value;
}

static __device__ unsigned pass_up(unsigned thread, bool with_barrier)
{
    __shared__ unsigned numbers[PLANTED_THREADS];
    numbers[thread] = 0;
    __syncthreads();
    numbers[thread] = thread;
    if (with_barrier)
        __syncthreads();
    return thread ? numbers[thread - 1] : 0;
}

static __device__ unsigned answer(PlantedArgs args, unsigned thread, unsigned group)
{
    switch (args.which) {
    case COUNT_UP:
        return thread;
    case SUM_IN_GROUPS:
        return thread & 8 ? 0 : sum_in_group(group, thread);
    case VOTE_IN_GROUPS:
        return __ballot_sync(group, thread % 3 == 0);
    case VOTE_IN_ONE_GROUP:
        return __shfl_sync(~0u, thread % 32 < 8 ? __ballot_sync(group, thread % 3 == 0) : 0, 0);
    case VOTE_IN_BLOCK: {
        bool some = __syncthreads_or(thread == 40);
        return 2 * some + (__syncthreads_or(thread == 400) != 0);
    }
    case PASS_UP:
    case PASS_UP_WITHOUT_BARRIER:
        return pass_up(thread, args.which == PASS_UP);
    case BARRIER_FOR_SOME:
        return thread < 40 && __syncthreads_or(1);
    case TWO_BARRIERS:
        if (thread < 32)
            return __syncthreads_or(0);
        return __syncthreads_or(1);
    case VOTE_WITHOUT_A_LANE:
        return thread == 13 ? 0 : __ballot_sync(group, 1);
    case SHUFFLE_FROM_OUTSIDE:
        return __shfl_sync(group, thread, 31);
    case LOAD_FIRST:
        return __ldg(args.out);
    case LOAD_MISALIGNED:
        return __ldg(reinterpret_cast<const uint4 *>(args.out + 1)).x;
    }
    return 0;
}

static __global__ void planted(const __grid_constant__ PlantedArgs args)
{
    args.out[threadIdx.x] = answer(args, threadIdx.x, 0xffu << (threadIdx.x & 24));
}

int launch_planted(Planted which, unsigned *out, void *stream)
{
    PlantedArgs args = {which, out};
    void *list[] = {&args};
    return cudaLaunchKernel(planted, dim3(1), dim3(PLANTED_THREADS), list, 0, static_cast<cudaStream_t>(stream));
}
