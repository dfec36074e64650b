/* A voxel field as kernels read it. */
#pragma once

#include "layout/world_params.h"

/* A summary of a cube of cells. Each level of bricks groups BRICK_SIDE^3 items of the level below. */
typedef struct LW_ALIGN(8) Brick {
    float least;        /* of its cells' values */
    float largest_step; /* between one of its cells and the next cell along any axis */
} Brick;

enum { BRICK_SHIFT = 2, BRICK_SIDE = 1 << BRICK_SHIFT, BRICK_LEVELS = 3 };

/* Its address never changes. On the CPU, setting the field points it at other arrays. */
typedef struct LW_ALIGN(64) VoxelParams {
    int32_t nx, ny, nz;
    float voxel_size;
    const float *values; /* [nx, ny, nz], all finite */
    /* The bits of a float: no two neighbouring cells differ by more. A whole number, for atomicMax. */
    uint32_t largest_step;
    uint32_t unused;
    const Brick *bricks[BRICK_LEVELS]; /* each is ordered as the values are */
} VoxelParams;

static_assert(sizeof(VoxelParams) == 64, "a query loads one cache line before the values");

/* The number of bricks of a level along an axis of `cells`. Level -1 is the cells themselves. */
LW_ANYWHERE int32_t bricks_along(int32_t cells, int level)
{
    return ((cells - 1) >> (BRICK_SHIFT * (level + 1))) + 1;
}

/* Replaces a field's values. Here the field is State. */
typedef struct VoxelsArgs {
    const void *values;
    int32_t nx, ny, nz;
    uint32_t half; /* the values are float16 */
    float unobserved;
    /* Where the field keeps each part. */
    float *cells;
    Brick *bricks[BRICK_LEVELS];
    uint32_t *largest_step;
} VoxelsArgs;

LW_ANYWHERE int64_t brick_count(const VoxelsArgs *args, int level)
{
    return (int64_t)bricks_along(args->nx, level) * bricks_along(args->ny, level) * bricks_along(args->nz, level);
}
