#pragma once

#include "baseline_kernels.h"
#include "simd/float3.h"
#include "simd/ldg.h"

#include <cuda_runtime.h>

/* By the quaternion (w, axis). */
LW_INLINE Float3 rotate(float w, Float3 axis, Float3 v)
{
    Float3 twice = float3_scale(float3_cross(axis, v), 2.0f);
    return float3_add(float3_step(v, twice, w), float3_cross(axis, twice));
}

LW_INLINE void store(float *three, Float3 v)
{
    three[0] = v.x;
    three[1] = v.y;
    three[2] = v.z;
}

LW_INLINE void add_atomically(float *three, Float3 v)
{
    atomicAdd(three, v.x);
    atomicAdd(three + 1, v.y);
    atomicAdd(three + 2, v.z);
}

static inline cudaError_t launch(void (*kernel)(BaselineArgs), unsigned blocks, unsigned threads,
                                 const BaselineArgs *args, void *stream)
{
    void *list[] = {const_cast<BaselineArgs *>(args)};
    return cudaLaunchKernel(kernel, dim3(blocks), dim3(threads), list, 0, static_cast<cudaStream_t>(stream));
}
