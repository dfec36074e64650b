/* Kernel headers are C11 on the CPU and C++ under nvcc or the simulator. This hides the difference. */
#pragma once

#include <assert.h>
#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __cplusplus
#define LW_CUDA 1
#define LW_ANYWHERE static __host__ __device__ inline
#define LW_INLINE static __device__ __forceinline__
#define LW_INLINED __attribute__((always_inline)) /* for a lambda */
#else
#define LW_CUDA 0
#define LW_ANYWHERE static inline
#define LW_INLINE static inline __attribute__((always_inline))
#endif

/* For long functions, where a call costs little beside the time to compile every copy. A call on the GPU needs a stack
 * in local memory, so a .cu file gets calls only if it defines LW_CALLS first. */
#if !LW_CUDA
#define LW_OUTLINE static __attribute__((noinline, unused))
#elif defined(LW_CALLS)
#define LW_OUTLINE static __device__ __attribute__((noinline, unused))
#else
#define LW_OUTLINE LW_INLINE
#endif

#ifdef __CUDACC__
#define LW_UNROLL _Pragma("unroll")
#define LW_UNROLL_TWICE _Pragma("unroll 2")
#define LW_NO_UNROLL _Pragma("unroll 1")
#else
#define LW_UNROLL _Pragma("GCC unroll 16")
#define LW_UNROLL_TWICE
#define LW_NO_UNROLL /* the host's compiler unrolls little by itself */
#endif

/* CPU kernels are compiled once for each instruction set, LW_ISA, which ends up in their exported names. */
#define ISA_PASTE(name, isa) name##_##isa
#define ISA_EXPAND(name, isa) ISA_PASTE(name, isa)
#define ISA_NAME(name) ISA_EXPAND(name, LW_ISA)

/* States an invariant. It is checked in debug and sanitizer builds, on the host and in the simulator, and costs nothing
 * in any other. The condition must have no side effect. */
#if defined(LW_CHECK_INVARIANTS) && !defined(__CUDACC__)
#include <stdio.h>
#include <stdlib.h>
#define LW_ASSERT(condition) \
    ((condition) ? (void)0   \
                 : (fprintf(stderr, "%s:%d: broken invariant: %s\n", __FILE__, __LINE__, #condition), abort()))
#else
#define LW_ASSERT(condition) ((void)sizeof(!(condition)))
#endif

#define LW_ALIGN(bytes) __attribute__((aligned(bytes)))
#define LW_UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/* `bits` must not be zero. */
LW_INLINE int lowest_bit(uint32_t bits)
{
#if LW_CUDA
    return __ffs((int)bits) - 1;
#else
    return __builtin_ctz(bits);
#endif
}

LW_INLINE int highest_bit(uint32_t bits)
{
#if LW_CUDA
    return 31 - __clz((int)bits);
#else
    return 31 - __builtin_clz(bits);
#endif
}

/* Runs a statement with `index` at each set bit, lowest first. */
#define EACH_BIT(index, bits)                                                                                   \
    for (uint32_t index##_left = (bits), index = 0; index##_left && ((index) = lowest_bit(index##_left), true); \
         index##_left &= index##_left - 1)

LW_INLINE uint32_t bits_of_float(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

LW_INLINE float float_of_bits(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* One instruction on every target, unlike fminf on x86. What a NaN gives is unspecified. */
LW_INLINE float smaller(float a, float b)
{
#if LW_CUDA
    return fminf(a, b);
#else
    return a < b ? a : b;
#endif
}

LW_INLINE float larger(float a, float b)
{
#if LW_CUDA
    return fmaxf(a, b);
#else
    return a > b ? a : b;
#endif
}
