/* A voxel field as kernels read it. */
#pragma once

#include "layout/world_params.h"

/* Followed by its values: floats, [nx, ny, nz], all finite. */
typedef struct LW_ALIGN(64) VoxelParams {
    int32_t nx, ny, nz;
    float voxel_size;
    /* The bits of a float: no two neighbouring cells differ by more. A whole number, for atomicMax. */
    uint32_t largest_step;
} VoxelParams;

/* Replaces a field's values. Here the field is State. */
typedef struct VoxelsArgs {
    VoxelParams *field;
    const void *values;
    int32_t nx, ny, nz;
    uint32_t half; /* they are float16 */
    float unobserved;
} VoxelsArgs;
