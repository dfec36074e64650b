/* For each PTX gate, a kernel of its name that breaks it; and one that breaks none. */
#include "layout/world_params.h"

struct Args {
    const Hull *hulls;
    float *out;
    int index;
};

static __device__ __forceinline__ float sum(Float4 v)
{
    return v.x + v.y + v.z + v.w;
}

static __device__ __forceinline__ float read_hull(const Args &args)
{
    Hull hull = lw_ldg(args.hulls + threadIdx.x);
    return sum(hull.x_axis) + sum(hull.y_axis) + sum(hull.z_axis) + hull.size.x;
}

extern "C" __global__ void clean(Args args)
{
    args.out[threadIdx.x] = read_hull(args) + __ldcg(args.out + args.index);
}

extern "C" __global__ void plain_load(Args args)
{
    args.out[threadIdx.x] = read_hull(args) + args.hulls[args.index].size.y;
}

extern "C" __global__ void narrow_records(Args args)
{
    struct Unaligned {
        float words[16];
    };
    Unaligned hull = lw_ldg(reinterpret_cast<const Unaligned *>(args.hulls) + threadIdx.x);
    float total = 0.0f;
    for (float word : hull.words)
        total += word;
    args.out[threadIdx.x] = total;
}

extern "C" __global__ void local_memory(Args args)
{
    float stack[64];
    for (int i = 0; i < 64; i++)
        stack[i] = __ldcg(args.out + i);
    args.out[threadIdx.x] = read_hull(args) + stack[args.index & 63];
}

extern "C" __global__ void doubles(Args args)
{
    args.out[threadIdx.x] = read_hull(args) * 0.1;
}

__device__ float last_answer;

extern "C" __global__ void module_variable(Args args)
{
    last_answer = read_hull(args);
}

/* More values stay live than a thread of so large a block has registers. */
extern "C" __global__ void __launch_bounds__(1024, 1) spills(Args args)
{
    float live[96];
#pragma unroll
    for (int i = 0; i < 96; i++)
        live[i] = __ldcg(args.out + threadIdx.x + 32 * i);
#pragma unroll 1
    for (int round = 0; round < args.index; round++)
#pragma unroll
        for (int i = 0; i < 96; i++)
            live[i] = live[i] * live[(i + 1) % 96] + 1.0f;
#pragma unroll
    for (int i = 0; i < 96; i++)
        args.out[threadIdx.x + 32 * i] = live[i];
    args.out[96] = read_hull(args);
}
