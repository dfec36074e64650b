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
        (const float *)(field + 1), nx, ny, nz, size, 1.0f / size, {(float)(nx - 1), (float)(ny - 1), (float)(nz - 1)}};
    return grid;
}

/* The most that the field changes over a metre, inside the grid or beyond it. */
LW_INLINE float voxel_lipschitz(const void *geometry)
{
    const VoxelParams *field = (const VoxelParams *)geometry;
    return 1.0f + 1.7321f * float_of_bits(lw_ldg(&field->largest_step)) / lw_ldg(&field->voxel_size);
}

/* In cells from the first one's centre. */
LW_INLINE Vec3 voxel_index(const VoxelGrid *grid, Vec3 point)
{
    return vec3_step(vec3_of(float3_scale(grid->last, 0.5f)), point, lanes_of(grid->per_metre));
}

LW_INLINE Vec3 voxel_clamp(const VoxelGrid *grid, Vec3 index)
{
    return vec3_min(vec3_max(index, vec3_zero()), vec3_of(grid->last));
}

/* The eight values around a place, as one * 1 + x * X + ... + xyz * X Y Z in the offset from `corner`. */
typedef struct VoxelCell {
    Vec3 corner;
    Lanes one, x, y, z, xy, xz, yz, xyz;
} VoxelCell;

LW_INLINE Ints voxel_step(Lanes within, float last)
{
    return ints_from_lanes(lanes_min(within, lanes_of(larger(last - 1.0f, 0.0f))));
}

LW_INLINE VoxelCell voxel_cell(const VoxelGrid *grid, Vec3 within)
{
    Ints i = voxel_step(within.x, grid->last.x), j = voxel_step(within.y, grid->last.y),
         k = voxel_step(within.z, grid->last.z);
    Ints first = (i * grid->ny + j) * grid->nz + k;
    int32_t next_x = grid->nx > 1 ? grid->ny * grid->nz : 0, next_y = grid->ny > 1 ? grid->nz : 0;
    Columns a = lanes_ldg_rows(grid->values, first), b = lanes_ldg_rows(grid->values + next_y, first);
    Columns c = lanes_ldg_rows(grid->values + next_x, first), d = lanes_ldg_rows(grid->values + next_x + next_y, first);
    float deep = grid->nz > 1 ? 1.0f : 0.0f;
    Lanes az = (a.y - a.x) * deep, bz = (b.y - b.x) * deep, cz = (c.y - c.x) * deep, dz = (d.y - d.x) * deep;
    VoxelCell cell = {vec3(lanes_from_ints(i), lanes_from_ints(j), lanes_from_ints(k)),
                      a.x,
                      c.x - a.x,
                      b.x - a.x,
                      az,
                      (d.x - c.x) - (b.x - a.x),
                      cz - az,
                      bz - az,
                      (dz - cz) - (bz - az)};
    return cell;
}

/* The value and its slope for each cell along the axes. */
LW_INLINE Field voxel_blend(const VoxelCell *cell, Vec3 within)
{
    Vec3 at = vec3_sub(within, cell->corner);
    Lanes xy = cell->xy + cell->xyz * at.z, x = cell->x + cell->xz * at.z + xy * at.y, y = cell->y + cell->yz * at.z;
    Field field = {cell->one + cell->z * at.z + y * at.y + x * at.x,
                   vec3(x, y + xy * at.x, cell->z + cell->yz * at.y + (cell->xz + cell->xyz * at.y) * at.x)};
    return field;
}

/* It rises with both. */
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
