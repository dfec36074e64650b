/* What nvcc gives a .cu file, for the host's C++ compiler. It is included before anything else. */
#pragma once

#include "fibers.h"

#include <math.h>
#include <string.h>
#include <vector_functions.h>

// NOLINTBEGIN(bugprone-reserved-identifier): the names are CUDA's
#undef __device__
#undef __host__
#undef __global__
#undef __shared__
#undef __forceinline__
#undef __launch_bounds__
#undef __grid_constant__
#define __device__
#define __host__
#define __global__
#define __shared__ thread_local /* one block runs at a time, all on one host thread */
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __grid_constant__

#define SIM_INLINE static inline __attribute__((always_inline))

namespace sim
{

template <typename To, typename From>
SIM_INLINE To same_bits(From from)
{
    static_assert(sizeof(To) == sizeof(From));
    To to;
    memcpy(&to, &from, sizeof to);
    return to;
}

template <typename T>
SIM_INLINE T *global(T *pointer)
{
    uintptr_t address = reinterpret_cast<uintptr_t>(pointer);
    if (address - arena_start >= arena_bytes || address % alignof(T))
        fault("a kernel used %p, which is misaligned or not device memory", static_cast<const void *>(pointer));
    return pointer;
}

template <typename T>
SIM_INLINE T shuffle(unsigned mask, T value, unsigned source_lane)
{
    return same_bits<T>(meet(arrive_in_warp(SHUFFLE, mask, same_bits<uint32_t>(value), source_lane)));
}

SIM_INLINE unsigned lane()
{
    return threadIdx.x % 32;
}

} // namespace sim

// clang-format off
template <typename T> SIM_INLINE T __ldg(const T *pointer) { return *sim::global(pointer); }
template <typename T> SIM_INLINE T __ldcg(const T *pointer) { return *sim::global(pointer); }
template <typename T> SIM_INLINE T __ldca(const T *pointer) { return *sim::global(pointer); }
template <typename T> SIM_INLINE T __ldcs(const T *pointer) { return *sim::global(pointer); }
template <typename T> SIM_INLINE void __stcs(T *pointer, T value) { *sim::global(pointer) = value; }
template <typename T> SIM_INLINE void __stwb(T *pointer, T value) { *sim::global(pointer) = value; }
template <typename T> SIM_INLINE void __stcg(T *pointer, T value) { *sim::global(pointer) = value; }

template <typename T> SIM_INLINE T atomicAdd(T *at, T value) { T old = *at; *at = old + value; return old; }
template <typename T> SIM_INLINE T atomicOr(T *at, T value) { T old = *at; *at = old | value; return old; }
template <typename T> SIM_INLINE T atomicMax(T *at, T value) { T old = *at; *at = value > old ? value : old; return old; }

SIM_INLINE void *dynamic_shared_memory() { return sim::dynamic_shared; }

SIM_INLINE int __ffs(int bits) { return __builtin_ffs(bits); }
SIM_INLINE int __clz(int bits) { return bits ? __builtin_clz(static_cast<unsigned>(bits)) : 32; }
SIM_INLINE unsigned __umulhi(unsigned a, unsigned b) { return static_cast<unsigned>(uint64_t{a} * b >> 32); }
SIM_INLINE int __popc(unsigned bits) { return __builtin_popcount(bits); }
SIM_INLINE unsigned __float_as_uint(float value) { return sim::same_bits<unsigned>(value); }
SIM_INLINE float __uint_as_float(unsigned bits) { return sim::same_bits<float>(bits); }
SIM_INLINE float __fmaf_rn(float a, float b, float c) { return __builtin_fmaf(a, b, c); }
SIM_INLINE float __fmul_rn(float a, float b) { volatile float never_fused = a * b; return never_fused; }

/* The C library's are calls on x86. */
SIM_INLINE float sim_fminf(float a, float b) { return b != b ? a : a < b ? a : b; }
SIM_INLINE float sim_fmaxf(float a, float b) { return b != b ? a : a > b ? a : b; }
#define fminf sim_fminf
#define fmaxf sim_fmaxf

SIM_INLINE void __syncthreads(int line = __builtin_LINE()) { sim::meet(sim::arrive_in_block(false, line)); }
SIM_INLINE int __syncthreads_or(int vote, int line = __builtin_LINE()) { return static_cast<int>(sim::meet(sim::arrive_in_block(vote, line))); }
SIM_INLINE void __syncwarp(unsigned mask = ~0u) { sim::meet(sim::arrive_in_warp(sim::WARP_BARRIER, mask, 0, sim::lane())); }
SIM_INLINE unsigned __ballot_sync(unsigned mask, int vote) { return sim::meet(sim::arrive_in_warp(sim::VOTE, mask, vote != 0, sim::lane())); }
SIM_INLINE int __any_sync(unsigned mask, int vote) { return __ballot_sync(mask, vote) != 0; }
SIM_INLINE int __all_sync(unsigned mask, int vote) { return __ballot_sync(mask, vote) == mask; }
// clang-format on

template <typename T>
SIM_INLINE T __shfl_sync(unsigned mask, T value, int source, int width = 32)
{
    return sim::shuffle(mask, value, (sim::lane() & -width) | (source & (width - 1)));
}

/* A lane can read from its own and earlier groups of `width`, and keeps its value in place of a later one's. */
template <typename T>
SIM_INLINE T __shfl_xor_sync(unsigned mask, T value, int flip, int width = 32)
{
    unsigned source = sim::lane() ^ flip;
    return sim::shuffle(mask, value, source > (sim::lane() | (width - 1)) ? sim::lane() : source);
}
// NOLINTEND(bugprone-reserved-identifier)

template <typename Args>
cudaError_t cudaLaunchKernel(void (*kernel)(Args), dim3 grid, dim3 block, void **args, size_t shared_bytes = 0,
                             cudaStream_t stream = nullptr)
{
    auto call = [](void (*function)(), const void *copy) {
        reinterpret_cast<void (*)(Args)>(function)(*static_cast<const Args *>(copy));
    };
    return sim::launch({call, reinterpret_cast<void (*)()>(kernel), sizeof(Args)}, grid, block, args[0], shared_bytes,
                       stream);
}

template <typename Args>
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *attributes, void (*kernel)(Args))
{
    return cudaFuncGetAttributes(attributes, reinterpret_cast<const void *>(kernel));
}
