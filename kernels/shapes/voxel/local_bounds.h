/* Bounds on a voxel field near a path, for certifying edges. A field need not be a distance: one large value makes it
 * steep, but only around that cell. */
#pragma once

#include "shapes/primitive/primitive.h"
#include "shapes/voxel/voxel.h"

/* Both hold throughout one region. */
typedef struct LocalBounds {
    Lanes least;     /* metres; the field is never under this */
    Lanes lipschitz; /* the most that the field changes over a metre */
} LocalBounds;

/* A field of true distances has a Lipschitz bound of 2.73. Up to this one, the whole field's bound serves everywhere.
 */
#define GENTLE_LIPSCHITZ 4.0f

/* A box in the grid's coordinates, clamped to the grid. */
typedef struct CellBox {
    Vec3 low, high;
} CellBox;

/* Joins the 2 x 2 x 2 bricks of a level that hold every cell around the box, which must be narrower than a brick by at
 * least one cell. The result's `lipschitz` is still a step between cells. */
LW_INLINE LocalBounds bricks_around(const VoxelParams *field, const VoxelGrid *grid, int level, CellBox box)
{
    const float *bricks = (const float *)lw_ldg(field->bricks + level);
    int shift = BRICK_SHIFT * (level + 1);
    int32_t rows = bricks_along(grid->ny, level), columns = bricks_along(grid->nz, level);
    Vec3 beyond_high = voxel_clamp(grid, vec3_add(box.high, vec3_of(float3_of(1.0f, 1.0f, 1.0f))));
    LocalBounds bounds = {lanes_of(INFINITY), lanes_of(0.0f)};
    for (int corner = 0; corner < 8; corner++) {
        Ints i = ints_from_lanes(corner & 4 ? beyond_high.x : box.low.x) >> shift,
             j = ints_from_lanes(corner & 2 ? beyond_high.y : box.low.y) >> shift,
             k = ints_from_lanes(corner & 1 ? beyond_high.z : box.low.z) >> shift;
        Columns brick = lanes_ldg_rows(bricks, ((i * rows + j) * columns + k) * 2);
        bounds.least = lanes_min(bounds.least, brick.x);
        bounds.lipschitz = lanes_max(bounds.lipschitz, brick.y);
    }
    return bounds;
}

/* The low side of a box, the plane of cell centres that cuts the box if one does, or the high side. */
LW_INLINE Lanes side_or_cut(Lanes low, Lanes high, int which)
{
    return which == 0 ? low : which == 1 ? lanes_max(lanes_from_ints(ints_from_lanes(high)), low) : high;
}

/* The exact least value in a box that is at most one cell wide. The planes of cell centres cut it into at most eight
 * boxes, and a trilinear function is least at a corner of each. */
LW_INLINE Lanes least_in_small_box(const VoxelGrid *grid, CellBox box)
{
    Lanes least = lanes_of(INFINITY);
    for (int corner = 0; corner < 27; corner++) {
        Vec3 at =
            vec3(side_or_cut(box.low.x, box.high.x, corner / 9), side_or_cut(box.low.y, box.high.y, corner / 3 % 3),
                 side_or_cut(box.low.z, box.high.z, corner % 3));
        VoxelCell cell = voxel_cell(grid, at);
        least = lanes_min(least, voxel_blend(&cell, at).distance);
    }
    return least;
}

/* Tightens `bounds` to those of the box of `half_size` metres around `middle`, in the field's frame. */
LW_INLINE LocalBounds bounds_in_box(const VoxelParams *field, Vec3 middle, Vec3 half_size, LocalBounds bounds)
{
    VoxelGrid grid = voxel_grid(field);
    Vec3 index = voxel_index(&grid, middle);
    Vec3 rounding = vec3_scale(vec3_add(vec3_abs(index), vec3_of(grid.last)), lanes_of(FLT_EPSILON));
    Vec3 half = vec3_step(rounding, half_size, lanes_of(grid.per_metre));
    CellBox box = {voxel_clamp(&grid, vec3_sub(index, half)), voxel_clamp(&grid, vec3_add(index, half))};
    Lanes width = vec3_largest(vec3_sub(box.high, box.low)), least = lanes_of(-INFINITY);

    Mask waiting = width >= 0.0f;
    for (int level = 0; level < BRICK_LEVELS; level++) {
        Mask fits = waiting & (width < (float)((BRICK_SIDE << (BRICK_SHIFT * level)) - 1) - 0.25f);
        waiting = waiting & mask_not(fits);
        if (!mask_any(fits))
            continue;
        LocalBounds near = bricks_around(field, &grid, level, box);
        least = lanes_select(fits, near.least, least);
        bounds.lipschitz = lanes_select(fits, lipschitz_of_step(&grid, near.lipschitz), bounds.lipschitz);
    }
    Mask needs_exact = (width <= 1.0f) & (bounds.lipschitz > GENTLE_LIPSCHITZ);
    if (mask_any(needs_exact))
        least = lanes_select(needs_exact, least_in_small_box(&grid, box), least);

    Vec3 gap = vec3_max(vec3_sub(vec3_abs(vec3_sub(index, voxel_clamp(&grid, index))), half), vec3_zero());
    bounds.least = voxel_continued(least, vec3_length(gap) * grid.size);
    return bounds;
}

/* Bounds that hold within `spread` metres of the move from `start` to `start + move`, in the world's frame. As the move
 * and the spread shrink, `least` closes in on the field's value however steep the field is. */
LW_OUTLINE LocalBounds voxel_bounds_along(const ObstacleProxy *proxy, Vec3 start, Vec3 move, Lanes spread)
{
    Primitive frame = primitive_of(lw_ldg(proxy));
    const VoxelParams *field = (const VoxelParams *)lw_ldg(&proxy_detail(proxy)->geometry);
    VoxelGrid grid = voxel_grid(field);
    Vec3 half_move = vec3_scale(axes_project(frame.axes, move), lanes_of(0.5f));
    Vec3 middle = vec3_add(primitive_local(&frame, start), half_move);
    const float with_rounding = 1.00002f;

    LocalBounds bounds = {lanes_of(-INFINITY), lanes_of(voxel_lipschitz(field))};
    if (voxel_lipschitz(field) > GENTLE_LIPSCHITZ)
        bounds = bounds_in_box(field, middle,
                               vec3_step(vec3(spread, spread, spread), vec3_abs(half_move), lanes_of(with_rounding)),
                               bounds);
    Lanes radius = spread + with_rounding * vec3_length(half_move);
    bounds.least = lanes_max(bounds.least, voxel_field(&grid, middle).distance - radius * bounds.lipschitz);
    return bounds;
}
