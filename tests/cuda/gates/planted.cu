/* For each PTX gate, a kernel of its name that breaks it; and one that breaks none. */
#include "layout/world_params.h"

struct Args {
    const ObstacleProxy *proxies;
    float *out;
    int index;
};

static __device__ __forceinline__ float sum(Float4 v)
{
    return v.x + v.y + v.z + v.w;
}

static __device__ __forceinline__ float read_proxy(const Args &args)
{
    ObstacleProxy proxy = lw_ldg(args.proxies + threadIdx.x);
    return sum(proxy.x_axis) + sum(proxy.y_axis) + sum(proxy.z_axis) + proxy.size.x;
}

extern "C" __global__ void clean(Args args)
{
    args.out[threadIdx.x] = read_proxy(args) + __ldcg(args.out + args.index);
}

extern "C" __global__ void plain_load(Args args)
{
    args.out[threadIdx.x] = read_proxy(args) + args.proxies[args.index].size.y;
}

extern "C" __global__ void narrow_records(Args args)
{
    struct Unaligned {
        float words[16];
    };
    Unaligned proxy = lw_ldg(reinterpret_cast<const Unaligned *>(args.proxies) + threadIdx.x);
    float total = 0.0f;
    for (float word : proxy.words)
        total += word;
    args.out[threadIdx.x] = total;
}

extern "C" __global__ void local_memory(Args args)
{
    float stack[64];
    for (int i = 0; i < 64; i++)
        stack[i] = __ldcg(args.out + i);
    args.out[threadIdx.x] = read_proxy(args) + stack[args.index & 63];
}

extern "C" __global__ void doubles(Args args)
{
    args.out[threadIdx.x] = read_proxy(args) * 0.1;
}

__device__ float last_answer;

extern "C" __global__ void module_variable(Args args)
{
    last_answer = read_proxy(args);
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
    args.out[96] = read_proxy(args);
}
