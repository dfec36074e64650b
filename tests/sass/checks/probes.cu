#include "probes.h"

#include <cuda_fp16.h>
#include <cuda_runtime.h>

enum : unsigned { ALL = ~0u };

/* Kernels whose right results interpreter.cpp works out. */
// clang-format off
#define INTRINSICS(F)                                                                                   \
    F(bit_counts, __popc(a) + (__clz(b) << 6) + (__ffs(c) << 12) + (__brev(a) & 0xfff00000))            \
    F(byte_permutation, __byte_perm(a, b, c))                                                           \
    F(halves, __half_as_ushort(__float2half(__half2float(__ushort_as_half(a & 0xbfff)))))               \
    F(saturated_conversion, __float2int_rz(real(a)))                                                    \
    F(shuffles, __shfl_sync(ALL, a, b, 8) + __shfl_up_sync(ALL, a, 3) + __shfl_down_sync(ALL, b, 2, 16) + __shfl_xor_sync(ALL, c, 5)) \
    F(votes_in_groups, a & 1 ? __ballot_sync(0xffu << (thread & 24), b & 1) : ~__ballot_sync(0xffu << (thread & 24), b & 1)) \
    F(matches, __match_any_sync(ALL, a % 5))                                                            \
    F(reductions, __reduce_add_sync(ALL, a) ^ __reduce_min_sync(ALL, int(b)) ^ __reduce_max_sync(ALL, c) ^ __reduce_or_sync(ALL, 1u << a % 32)) \
    F(block_votes, __syncthreads_count(a & 1) + 256 * __syncthreads_or(thread == 70) + 512 * __syncthreads_and(thread != 70)) \
    F(shared_atomics, tally(thread, a, b))                                                              \
    F(dynamic_shared, reversed(thread, a))                                                              \
    F(generic_loads, load_any(thread, a, args.b))

#define FAULTS(F)                                                                                       \
    F(load_past_the_end, args.a[thread + 1024])                                                         \
    F(load_from_the_host, *reinterpret_cast<const uint32_t *>(wide(1, a & ~3u)))                        \
    F(misaligned_load, *reinterpret_cast<const uint32_t *>(reinterpret_cast<const char *>(args.a) + 2)) \
    F(shared_overrun, load_shared(thread, a, 4 * (thread + 1)))                                         \
    F(misaligned_shared_load, load_shared(thread, a, 2 * thread))                                       \
    F(shuffle_from_outside, thread % 32 < 8 ? __shfl_sync(0xff, a, 20) : 0)                             \
    F(vote_without_a_lane, thread == 13 ? 0 : __ballot_sync(0xffu << (thread & 24), a & 1))             \
    F(barrier_for_some, thread < 40 && __syncthreads_or(a))                                             \
    F(unknown_opcode, __dp4a(a, b, c))                                                                  \
    F(unknown_modifier, bits(atomicAdd(reinterpret_cast<float *>(args.result), real(a))))
// clang-format on

/* For each of four bins, the sum of its threads' b plus the greatest of them as signed numbers. */
static __device__ uint32_t tally(uint32_t thread, uint32_t a, uint32_t b)
{
    __shared__ unsigned long long sums[4];
    __shared__ int greatest[4];
    if (thread < 4) {
        sums[thread] = 0;
        greatest[thread] = INT32_MIN;
    }
    __syncthreads();
    atomicAdd(sums + a % 4, b);
    atomicMax(greatest + a % 4, static_cast<int>(b));
    __syncthreads();
    return folded(sums[thread % 4]) + greatest[thread % 4];
}

static __device__ uint32_t reversed(uint32_t thread, uint32_t a)
{
    extern __shared__ uint32_t words[];
    words[PROBE_DYNAMIC_WORDS - 1 - thread] = a;
    __syncthreads();
    return words[PROBE_DYNAMIC_WORDS - PROBE_THREADS + thread];
}

static __device__ __noinline__ uint32_t load_through(const uint32_t *pointer)
{
    return *pointer;
}

/* From global, shared and local memory in turn: b, a + 1 and a + 2. */
static __device__ uint32_t load_any(uint32_t thread, uint32_t a, const uint32_t *b)
{
    __shared__ uint32_t shared[PROBE_THREADS];
    uint32_t local = a + 2;
    shared[thread] = a + 1;
    return load_through(thread % 3 == 0 ? b + thread : thread % 3 == 1 ? shared + thread : &local);
}

static __device__ uint32_t load_shared(uint32_t thread, uint32_t a, uint32_t byte)
{
    __shared__ uint32_t words[PROBE_THREADS];
    words[thread] = a;
    __syncthreads();
    return *reinterpret_cast<const uint32_t *>(reinterpret_cast<const char *>(words) + byte);
}

#define PROBES(F) FORMULAS(F) INTRINSICS(F) FAULTS(F)

#define KERNEL(name, result_of_thread)                                                        \
    static __global__ void probe_##name(const __grid_constant__ ProbeArgs args)               \
    {                                                                                         \
        uint32_t thread = threadIdx.x;                                                        \
        [[maybe_unused]] uint32_t a = args.a[thread], b = args.b[thread], c = args.c[thread]; \
        args.result[thread] = (result_of_thread);                                             \
    }
PROBES(KERNEL)

int launch_probe(const char *name, ProbeArgs args)
{
    void (*kernel)(ProbeArgs) = nullptr;
#define CHOOSE(candidate, result_of_thread) kernel = strcmp(name, #candidate) == 0 ? probe_##candidate : kernel;
    PROBES(CHOOSE)
    int shared_bytes = kernel == probe_dynamic_shared ? PROBE_DYNAMIC_WORDS * sizeof(uint32_t) : 0;
    if (shared_bytes)
        cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes);
    void *list[] = {&args};
    return cudaLaunchKernel(kernel, dim3(1), dim3(PROBE_THREADS), list, shared_bytes, nullptr);
}
