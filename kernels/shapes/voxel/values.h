/* The steps of replacing a voxel field's values, for one cell. All cells finish one before any starts the next. */
#pragma once

#include "layout/voxel_params.h"

/* Metres. Infinite values would turn into NaN when they are blended. */
#define LARGEST_VOXEL_VALUE 1e9f

LW_INLINE float float_of_half(uint32_t half)
{
    uint32_t size = half & 0x7fffu;
    float value = size < 0x400u ? (float)size * 5.9604645e-8f
                                : float_of_bits((size << 13) + (size < 0x7c00u ? 112u << 23 : 224u << 23));
    return half & 0x8000u ? -value : value;
}

LW_INLINE void voxels_store(const VoxelsArgs *args, int64_t cell)
{
    float value = args->half ? float_of_half(lw_ldg((const uint16_t *)args->values + cell))
                             : lw_ldg((const float *)args->values + cell);
    value = value != value ? args->unobserved : value;
    ((float *)(args->field + 1))[cell] = smaller(larger(value, -LARGEST_VOXEL_VALUE), LARGEST_VOXEL_VALUE);
}

/* The largest difference from the cell at (i, j, k) to those that follow it along each axis. */
LW_INLINE float voxels_step(const VoxelsArgs *args, int32_t i, int32_t j, int32_t k)
{
    const float *cell = (const float *)(args->field + 1) + ((int64_t)i * args->ny + j) * args->nz + k;
    float along_x = cell[i + 1 < args->nx ? args->ny * args->nz : 0], along_y = cell[j + 1 < args->ny ? args->nz : 0];
    return larger(larger(fabsf(along_x - *cell), fabsf(along_y - *cell)), fabsf(cell[k + 1 < args->nz] - *cell));
}
