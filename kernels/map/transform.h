/* The exact Euclidean distance transform of a map, and the field that is made from it.
 *
 * The field's values stand at the cells' corners, so that no measured point lies beyond the outermost values, where a
 * field's continuation would overstate the distance to it. A corner's squared distance to the solid cells, as cubes, is
 * found one axis at a time. Along an axis, the cells n + k and n - 1 - k are both k away from corner n. Each pass takes
 * the least over k up to the map's reach, which needs no branches and keeps every lane busy. */
#pragma once

#include "map/sight.h"
#include "shapes/voxel/values.h"
#include "simd/lanes.h"

/* In cells: the most that interpolation can add to the distance d from a cube. By Jensen's inequality the interpolated
 * distance is at most sqrt(d^2 + s), where s sums t (1 - t) over the axes on which the point lies outside the cube and
 * t is its place between two corners. For d under 1, d^2 + s <= sqrt(3) d, so the excess is at most sqrt(3) / 4. For a
 * larger d, s <= 3 / 4 makes it smaller still. */
#define FIELD_LOWERING 0.4331f

#if LW_LANES == 1
typedef uint8_t CellLanes;
enum { RUN = 1 };
#else
typedef uint8_t CellLanes __attribute__((vector_size(sizeof(Lanes))));
enum {
    RUN = 3
}; /* vectors that share one loop's counting; three cover the 2^n + 1 corners of a row with little waste */
#endif

enum { CELL_LANES = sizeof(CellLanes), RUN_FLOATS = RUN * LW_LANES };

LW_INLINE CellLanes cells_load(const uint8_t *cells)
{
#if LW_LANES == 1
    return lw_ldg(cells);
#else
    return (CellLanes)lanes_load(cells);
#endif
}

LW_INLINE Lanes squares_load(const float *squares)
{
#if LW_LANES == 1
    return *squares;
#else
    return lanes_load(squares);
#endif
}

/* The first pass: along x, from the corners at `i` to the nearest solid cell, for the cells of a plane from `in_plane`
 * on. An index beyond the grid is clamped, which only repeats a cell at a greater distance. */
LW_INLINE CellLanes gaps_along_x(const MapGrid *grid, int32_t i, int32_t in_plane)
{
    const uint8_t *cells = grid->cells + in_plane;
    int32_t plane = grid->ny * grid->nz;
    CellLanes gap = {0}, open = gap + 1;
    for (int32_t k = 0; k < grid->reach; k++) {
        open &= (CellLanes)((cells_load(cells + least_int(i + k, grid->nx - 1) * plane) >= grid->solid_under) &
                            (cells_load(cells + most_int(i - 1 - k, 0) * plane) >= grid->solid_under));
        gap += open;
#if LW_LANES == 1
        if (!open)
            break;
#endif
    }
    return gap;
}

/* Squared distances for RUN_FLOATS neighbours along z. */
typedef struct Squares {
    Lanes run[RUN];
} Squares;

/* Squared distances so far along the axis of a pass: item n is at first[n * stride], for n from `low` to `high`. */
typedef struct Line {
    const float *first;
    int32_t stride, low, high;
} Line;

/* The second or third pass: the least over k of k^2 + the line's items k away from corner `n`. */
LW_INLINE Squares squares_along(Line line, int32_t n, int32_t reach)
{
    Squares best;
    LW_UNROLL
    for (int part = 0; part < RUN; part++)
        best.run[part] = lanes_of((float)(reach * reach));
    for (int32_t k = 0; k < reach; k++) {
        const float *after = line.first + least_int(n + k, line.high) * line.stride,
                    *before = line.first + most_int(n - 1 - k, line.low) * line.stride;
        Lanes square = lanes_of((float)(k * k)), worst = square;
        LW_UNROLL
        for (int part = 0; part < RUN; part++) {
            Lanes nearer = lanes_min(squares_load(after + part * LW_LANES), squares_load(before + part * LW_LANES));
            best.run[part] = lanes_min(best.run[part], nearer + square);
            worst = lanes_max(worst, best.run[part]);
        }
        if ((LW_LANES == 1 || k % 4 == 0) && !mask_any(worst > square))
            break;
    }
    return best;
}

/* The second pass, for the corners (i, j) and the cells from `k` on. `plane` holds the squares of the first at i. */
LW_INLINE Squares squares_along_y(const MapGrid *grid, const float *plane, int32_t j, int32_t k)
{
    Line line = {plane + k, grid->nz, 0, grid->ny - 1};
    return squares_along(line, j, grid->reach);
}

/* The third pass, for the corners from `k` on. `row` holds the squares of the second, and has infinities for the map's
 * reach on both sides, since the lanes cannot be clamped one by one. */
LW_INLINE Squares squares_along_z(const MapGrid *grid, const float *row, int32_t k)
{
    Line line = {row, 1, INT32_MIN, INT32_MAX};
    return squares_along(line, k, grid->reach);
}

/* The field in metres at the corners (i, j, k). Where unobserved space is solid, so is all that lies outside the grid.
 */
LW_INLINE Lanes field_value(const MapGrid *grid, Lanes square, int32_t i, int32_t j, Lanes k)
{
    Lanes distance = lanes_sqrt(square);
    if (grid->solid_under > CELL_UNOBSERVED) {
        float to_side = (float)least_int(least_int(i, grid->nx - i), least_int(j, grid->ny - j));
        distance = lanes_min(lanes_min(distance, lanes_of(to_side)), lanes_min(k, (float)grid->nz - k));
    }
    if (lw_ldg((const uint32_t *)&grid->state->blind))
        distance = lanes_of(0.0f);
    return lanes_min((distance - FIELD_LOWERING) * grid->voxel_size, lanes_of(grid->max_distance));
}

/* A distance changes by at most one cell from corner to corner. The rest allows for rounding. */
LW_INLINE float field_largest_step(const MapGrid *grid)
{
    return 1.001f * grid->voxel_size;
}

LW_INLINE void map_begin_field(const MapArgs *args, uint32_t only)
{
    (void)only;
    MapState *state = args->grid.state;
    state->blind = state->skipped_since_field;
    state->skipped_since_field = 0;
    *args->field.largest_step = bits_of_float(field_largest_step(&args->grid));
}

/* Writes a brick of args->level. The steps between values are known, so the lowest level needs only its least value. */
LW_INLINE void map_write_brick(const MapArgs *args, uint32_t index)
{
    const VoxelsArgs *field = &args->field;
    LW_UNROLL
    for (int level = 1; level < BRICK_LEVELS; level++)
        if (level == args->level)
            voxels_summarise(field, level, index);
    if (args->level)
        return;
    uint32_t rows = (uint32_t)bricks_along(field->ny, 0), columns = (uint32_t)bricks_along(field->nz, 0);
    int32_t first_i = (int32_t)(index / columns / rows) * BRICK_SIDE,
            first_j = (int32_t)(index / columns % rows) * BRICK_SIDE, first_k = (int32_t)(index % columns) * BRICK_SIDE;
    int32_t last = least_int(field->nz - 1 - first_k, BRICK_SIDE - 1);
    Brick brick = {INFINITY, field_largest_step(&args->grid)};
    for (int32_t i = first_i; i < least_int(first_i + BRICK_SIDE, field->nx); i++) {
        for (int32_t j = first_j; j < least_int(first_j + BRICK_SIDE, field->ny); j++) {
            const float *values = field->cells + (i * field->ny + j) * field->nz + first_k;
            brick.least = smaller(brick.least, smaller(smaller(values[0], values[least_int(1, last)]),
                                                       smaller(values[least_int(2, last)], values[last])));
        }
    }
    field->bricks[0][index] = brick;
}
