/* What the coarse grid over a mesh or a cloud says in every lane. */
#pragma once

#include "layout/cloud_params.h"
#include "simd/vec3.h"

typedef struct GridPlace {
    Ints index;
    Vec3 centre;          /* of the cell */
    Vec3 within;          /* the point of the bounding box that is nearest */
    Lanes beyond_squared; /* from there to the point */
} GridPlace;

LW_INLINE Ints grid_step(Lanes coordinate, MeshGrid grid, int32_t count)
{
    Lanes cells = coordinate * grid.cells_per_unit + 0.5f * (float)count;
    return ints_from_lanes(lanes_clamp(cells, lanes_of(0.0f), lanes_of((float)(count - 1))));
}

LW_INLINE Lanes grid_middle(Ints step, MeshGrid grid, int32_t count)
{
    return (lanes_from_ints(step) + 0.5f * (float)(1 - count)) * grid.cell_size;
}

LW_INLINE GridPlace grid_place(MeshGrid grid, Vec3 point)
{
    Vec3 half_size = vec3_of(grid.half_size), within = vec3_max(vec3_min(point, half_size), vec3_negate(half_size));
    Vec3 beyond = vec3_sub(point, within);
    Ints i = grid_step(within.x, grid, grid.nx), j = grid_step(within.y, grid, grid.ny),
         k = grid_step(within.z, grid, grid.nz);
    GridPlace place = {
        (i * grid.ny + j) * grid.nz + k,
        vec3(grid_middle(i, grid, grid.nx), grid_middle(j, grid, grid.ny), grid_middle(k, grid, grid.nz)), within,
        vec3_dot(beyond, beyond)};
    return place;
}

/* A ball around each cell's centre is free of triangles. See distance_query.h. */
LW_INLINE Lanes mesh_bound(Detail detail, Vec3 point, Lanes spread)
{
    const MeshParams *mesh = (const MeshParams *)detail.geometry;
    GridPlace place = grid_place(lw_ldg(&mesh->grid), point);
    Columns cell = lanes_ldg_rows(AT_OFFSET(const float, mesh, lw_ldg(&mesh->cells)), place.index * 4);
    Lanes ball = vec3_length(vec3_sub(vec3(cell.x, cell.y, cell.z), place.centre)) - 4.0f * mesh_rounding(mesh);
    Lanes clear = lanes_positive(ball - vec3_length(vec3_sub(place.within, place.centre)));
    Lanes bound = lanes_sqrt(place.beyond_squared + clear * clear) - spread;
    if (!detail.solid)
        return bound;
    Mask outside = (place.beyond_squared > 0.0f) | ((lanes_bits(cell.w) & (int32_t)SIDE_BITS) == (int32_t)SIDE_OUTSIDE);
    if (mesh_is_open(mesh)) /* through a hole, the inside is reached with no triangle in the way */
        outside = outside & (spread == 0.0f);
    return lanes_select(outside & (bound > 0.0f), bound, lanes_of(-LARGEST_LENGTH));
}

LW_INLINE Lanes cloud_bound(Detail detail, Vec3 point, Lanes spread)
{
    const CloudParams *cloud = (const CloudParams *)detail.geometry;
    MeshGrid grid = lw_ldg(&cloud->grid);
    GridPlace place = grid_place(grid, point);
    Lanes gap = lanes_from_ints(ints_ldg_bytes(AT_OFFSET(const uint8_t, cloud, lw_ldg(&cloud->gaps)), place.index));
    return lanes_sqrt(place.beyond_squared + gap * (grid.cell_size * grid.cell_size)) -
           (spread + 1e-3f * grid.cell_size);
}
