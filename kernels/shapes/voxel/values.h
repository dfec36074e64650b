/* The steps of replacing a voxel field's values: store every cell, then summarise each level of bricks in turn. */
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
    args->cells[cell] = smaller(larger(value, -LARGEST_VOXEL_VALUE), LARGEST_VOXEL_VALUE);
}

/* The cell at (i, j, k), as a brick of one. */
LW_INLINE Brick brick_of_cell(const VoxelsArgs *args, int32_t i, int32_t j, int32_t k)
{
    const float *cell = args->cells + ((int64_t)i * args->ny + j) * args->nz + k;
    float along_x = cell[i + 1 < args->nx ? args->ny * args->nz : 0], along_y = cell[j + 1 < args->ny ? args->nz : 0];
    Brick brick = {
        *cell, larger(larger(fabsf(along_x - *cell), fabsf(along_y - *cell)), fabsf(cell[k + 1 < args->nz] - *cell))};
    return brick;
}

/* Writes one brick from the level below it, and returns the brick's largest step. */
LW_INLINE float voxels_summarise(const VoxelsArgs *args, int level, uint32_t index)
{
    uint32_t rows = (uint32_t)bricks_along(args->ny, level), columns = (uint32_t)bricks_along(args->nz, level);
    int32_t first_i = (int32_t)(index / columns / rows) * BRICK_SIDE,
            first_j = (int32_t)(index / columns % rows) * BRICK_SIDE, first_k = (int32_t)(index % columns) * BRICK_SIDE;
    int32_t nx = bricks_along(args->nx, level - 1), ny = bricks_along(args->ny, level - 1),
            nz = bricks_along(args->nz, level - 1);
    Brick all = {LARGEST_VOXEL_VALUE, 0.0f};
    for (int32_t i = first_i; i < first_i + BRICK_SIDE && i < nx; i++) {
        for (int32_t j = first_j; j < first_j + BRICK_SIDE && j < ny; j++) {
            for (int32_t k = first_k; k < first_k + BRICK_SIDE && k < nz; k++) {
                Brick part = level ? args->bricks[level - 1][(i * ny + j) * nz + k] : brick_of_cell(args, i, j, k);
                all.least = smaller(all.least, part.least);
                all.largest_step = larger(all.largest_step, part.largest_step);
            }
        }
    }
    args->bricks[level][index] = all;
    return all.largest_step;
}
