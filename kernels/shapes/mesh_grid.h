/* What a mesh's coarse grid knows about a point, for the price of one load. */
#pragma once

#include "shapes/winding.h"

typedef struct Hint {
    float at_least, at_most; /* the distance to the surface */
    Side side;               /* holds once the point is known to be further than `clear_by` from the surface */
    float clear_by;
} Hint;

LW_INLINE int grid_index(float coordinate, float cells_per_unit, int32_t count)
{
    return (int)smaller(larger(coordinate * cells_per_unit + 0.5f * (float)count, 0.0f), (float)(count - 1));
}

LW_INLINE Float3 grid_centre(MeshGrid grid, int i, int j, int k)
{
    Float3 cells = {(float)(2 * i + 1 - grid.nx), (float)(2 * j + 1 - grid.ny), (float)(2 * k + 1 - grid.nz)};
    return float3_scale(cells, 0.5f * grid.cell_size);
}

LW_INLINE Hint mesh_hint(const MeshParams *mesh, Float3 point)
{
    MeshGrid grid = lw_ldg(&mesh->grid);
    Float3 within = float3_max(float3_min(point, grid.half_size), float3_scale(grid.half_size, -1.0f));
    int i = grid_index(within.x, grid.cells_per_unit, grid.nx);
    int j = grid_index(within.y, grid.cells_per_unit, grid.ny);
    int k = grid_index(within.z, grid.cells_per_unit, grid.nz);
    GridCell cell = lw_ldg(AT_OFFSET(const GridCell, mesh, lw_ldg(&mesh->cells)) + ((i * grid.ny + j) * grid.nz + k));

    /* A ball around the cell's centre is free of triangles. If the point's own free ball overlaps it, none
     * parts the two. */
    Float3 centre = grid_centre(grid, i, j, k), beyond = float3_sub(point, within);
    float rounding = 4.0f * mesh_rounding(mesh), beyond_squared = float3_dot(beyond, beyond);
    float depth_in_ball =
        float3_length(float3_sub(cell.nearest, centre)) - float3_length(float3_sub(within, centre)) - rounding;
    float clear = larger(depth_in_ball, 0.0f);
    bool boxed = beyond_squared == 0.0f;

    Hint hint = {sqrtf(beyond_squared + clear * clear), float3_length(float3_sub(point, cell.nearest)) + rounding,
                 boxed ? cell.side : SIDE_OUTSIDE, boxed ? -depth_in_ball : -1.0f};
    return hint;
}

/* For a point known to be at least `clearance` from the surface. */
LW_INLINE Side hint_side(Hint hint, float clearance)
{
    return clearance > hint.clear_by ? hint.side : SIDE_UNKNOWN;
}

LW_INLINE bool mesh_holds(const MeshParams *mesh, Float3 point, Side known, Walk *walk)
{
    return known == SIDE_UNKNOWN ? mesh_winding(mesh, point, walk).value > 0.5f : known == SIDE_INSIDE;
}
