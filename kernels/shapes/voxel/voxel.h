/* A trilinear field, and its continuation beyond the outer cells' centres. Lengths are metres. */
#pragma once

#include "layout/voxel_params.h"
#include "shapes/field.h"

typedef struct VoxelGrid {
    const float *values;
    int32_t nx, ny, nz;
    float size, per_metre;
    Float3 last; /* the highest index along each axis */
} VoxelGrid;

LW_INLINE VoxelGrid voxel_grid(const void *geometry)
{
    const VoxelParams *field = (const VoxelParams *)geometry;
    int32_t nx = lw_ldg(&field->nx), ny = lw_ldg(&field->ny), nz = lw_ldg(&field->nz);
    float size = lw_ldg(&field->voxel_size);
    VoxelGrid grid = {
        lw_ldg(&field->values), nx, ny, nz, size, 1.0f / size, {(float)(nx - 1), (float)(ny - 1), (float)(nz - 1)}};
    return grid;
}

/* The most that a field changes over a metre, inside the grid or beyond it, where neighbouring cells differ by at most
 * `largest_step`. */
LW_INLINE Lanes lipschitz_of_step(const VoxelGrid *grid, Lanes largest_step)
{
    return 1.0f + largest_step * (1.7321f * grid->per_metre);
}

/* The Lipschitz bound of the whole field. See local_bounds.h for a tighter one. */
LW_INLINE float voxel_lipschitz(const void *geometry)
{
    VoxelGrid grid = voxel_grid(geometry);
    float largest_step = float_of_bits(lw_ldg(&((const VoxelParams *)geometry)->largest_step));
    return lanes_first(lipschitz_of_step(&grid, lanes_of(largest_step)));
}

/* A point in the grid's coordinates: cells from the centre of the first cell. */
LW_INLINE Vec3 voxel_index(const VoxelGrid *grid, Vec3 point)
{
    return vec3_step(vec3_of(float3_scale(grid->last, 0.5f)), point, lanes_of(grid->per_metre));
}

LW_INLINE Vec3 voxel_clamp(const VoxelGrid *grid, Vec3 index)
{
    return vec3_min(vec3_max(index, vec3_zero()), vec3_of(grid->last));
}

/* The eight values around a place. Each pair lies along z, at the low or high x and y that its name gives. */
typedef struct VoxelCell {
    Vec3 corner;
    Lanes at_00[2], at_01[2], at_10[2], at_11[2];
} VoxelCell;

/* The lower index of the two cells that a coordinate within the grid lies between. */
LW_INLINE Ints voxel_lower_index(Lanes within, float last)
{
    return ints_from_lanes(lanes_min(within, lanes_of(larger(last - 1.0f, 0.0f))));
}

LW_INLINE VoxelCell voxel_cell(const VoxelGrid *grid, Vec3 within)
{
    Ints i = voxel_lower_index(within.x, grid->last.x), j = voxel_lower_index(within.y, grid->last.y),
         k = voxel_lower_index(within.z, grid->last.z);
    Ints first = (i * grid->ny + j) * grid->nz + k;
    int32_t next_x = grid->nx > 1 ? grid->ny * grid->nz : 0, next_y = grid->ny > 1 ? grid->nz : 0;
    Columns a = lanes_ldg_rows(grid->values, first), b = lanes_ldg_rows(grid->values + next_y, first);
    Columns c = lanes_ldg_rows(grid->values + next_x, first), d = lanes_ldg_rows(grid->values + next_x + next_y, first);
    bool deep = grid->nz > 1;
    VoxelCell cell = {vec3(lanes_from_ints(i), lanes_from_ints(j), lanes_from_ints(k)),
                      {a.x, deep ? a.y : a.x},
                      {b.x, deep ? b.y : b.x},
                      {c.x, deep ? c.y : c.x},
                      {d.x, deep ? d.y : d.x}};
    return cell;
}

/* Unlike low + (high - low) * t, this keeps a small value's precision beside a huge one. */
LW_INLINE Lanes voxel_mix(Lanes low, Lanes high, Lanes t)
{
    return low * (1.0f - t) + high * t;
}

/* The value at a place within the cell, and its slope for each cell along the axes. */
LW_INLINE Field voxel_blend(const VoxelCell *cell, Vec3 within)
{
    Vec3 at = vec3_sub(within, cell->corner);
    Lanes low_z0 = voxel_mix(cell->at_00[0], cell->at_10[0], at.x),
          low_z1 = voxel_mix(cell->at_00[1], cell->at_10[1], at.x);
    Lanes high_z0 = voxel_mix(cell->at_01[0], cell->at_11[0], at.x),
          high_z1 = voxel_mix(cell->at_01[1], cell->at_11[1], at.x);
    Lanes z0 = voxel_mix(low_z0, high_z0, at.y), z1 = voxel_mix(low_z1, high_z1, at.y);
    Lanes slope_x = voxel_mix(voxel_mix(cell->at_10[0] - cell->at_00[0], cell->at_11[0] - cell->at_01[0], at.y),
                              voxel_mix(cell->at_10[1] - cell->at_00[1], cell->at_11[1] - cell->at_01[1], at.y), at.z);
    Field field = {voxel_mix(z0, z1, at.z),
                   vec3(slope_x, voxel_mix(high_z0 - low_z0, high_z1 - low_z1, at.z), z1 - z0)};
    return field;
}

/* The coefficient of x y z in the cell's trilinear polynomial. */
LW_INLINE Lanes voxel_twist(const VoxelCell *cell)
{
    return ((cell->at_11[1] - cell->at_11[0]) - (cell->at_10[1] - cell->at_10[0])) -
           ((cell->at_01[1] - cell->at_01[0]) - (cell->at_00[1] - cell->at_00[0]));
}

/* The field at `beyond` metres outside the grid, where the nearest point of the grid has `value`. It rises with each.
 */
LW_INLINE Lanes voxel_continued(Lanes value, Lanes beyond)
{
    return lanes_select(value > 0.0f, lanes_sqrt(beyond * beyond + value * value), beyond + value);
}

LW_INLINE Field voxel_field(const VoxelGrid *grid, Vec3 point)
{
    Vec3 index = voxel_index(grid, point), within = voxel_clamp(grid, index);
    VoxelCell cell = voxel_cell(grid, within);
    Field inner = voxel_blend(&cell, within);
    Vec3 out = vec3_scale(vec3_sub(index, within), lanes_of(grid->size));
    Lanes beyond = vec3_length(out), distance = voxel_continued(inner.distance, beyond);
    Mask free = (inner.distance > 0.0f) & (distance > NO_LENGTH);
    Lanes per_length = 1.0f / lanes_max(lanes_select(free, distance, beyond), lanes_of(NO_LENGTH));
    Lanes by_value = lanes_select(free, inner.distance * per_length, lanes_of(1.0f)) * grid->per_metre;
    Field field = {distance, vec3(lanes_select(out.x == 0.0f, inner.gradient.x * by_value, out.x * per_length),
                                  lanes_select(out.y == 0.0f, inner.gradient.y * by_value, out.y * per_length),
                                  lanes_select(out.z == 0.0f, inner.gradient.z * by_value, out.z * per_length))};
    return field;
}

/* The values need not be distances, so nothing is assumed of them but their measured Lipschitz bound. */
LW_INLINE Lanes voxel_bound(Detail detail, Vec3 point, Lanes spread)
{
    VoxelGrid grid = voxel_grid(detail.geometry);
    return voxel_field(&grid, point).distance - spread * voxel_lipschitz(detail.geometry);
}
