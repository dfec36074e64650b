/* What a mesh's coarse grid knows about a point, for the price of one load. */
#pragma once

#include "shapes/mesh/winding.h"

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

typedef struct PlacedCell {
    GridCell cell;
    Float3 centre;
} PlacedCell;

LW_INLINE PlacedCell cell_nearest_to(const MeshParams *mesh, MeshGrid grid, Float3 point)
{
    int i = grid_index(point.x, grid.cells_per_unit, grid.nx);
    int j = grid_index(point.y, grid.cells_per_unit, grid.ny);
    int k = grid_index(point.z, grid.cells_per_unit, grid.nz);
    PlacedCell placed = {
        lw_ldg(AT_OFFSET(const GridCell, mesh, lw_ldg(&mesh->cells)) + ((i * grid.ny + j) * grid.nz + k)),
        grid_centre(grid, i, j, k)};
    return placed;
}

LW_INLINE Hint mesh_hint(const MeshParams *mesh, Float3 point)
{
    MeshGrid grid = lw_ldg(&mesh->grid);
    Float3 within = float3_max(float3_min(point, grid.half_size), float3_scale(grid.half_size, -1.0f));
    PlacedCell placed = cell_nearest_to(mesh, grid, within);
    GridCell cell = placed.cell;

    /* A ball around the cell's centre is free of triangles. If the point's own free ball overlaps that ball,
     * no triangle lies between the point and the centre. */
    Float3 centre = placed.centre, beyond = float3_sub(point, within);
    float rounding = 4.0f * mesh_rounding(mesh), beyond_squared = float3_dot(beyond, beyond);
    float depth_in_ball =
        float3_length(float3_sub(cell.nearest, centre)) - float3_length(float3_sub(within, centre)) - rounding;
    float clear = larger(depth_in_ball, 0.0f);
    bool boxed = beyond_squared == 0.0f;

    Hint hint = {sqrtf(beyond_squared + clear * clear), float3_length(float3_sub(point, cell.nearest)) + rounding,
                 boxed ? (Side)(cell.side & SIDE_BITS) : SIDE_OUTSIDE, boxed ? -depth_in_ball : -1.0f};
    return hint;
}

/* For a point known to be at least `clearance` from the surface. */
LW_INLINE Side hint_side(Hint hint, float clearance)
{
    return clearance > hint.clear_by ? hint.side : SIDE_UNKNOWN;
}

/* For a point whose own cell says nothing, `clearance` from the surface in the direction `away`. Cells further out
 * have larger free balls, and one that overlaps the point's will do. */
LW_INLINE Side side_from_further_out(const MeshParams *mesh, Float3 point, Float3 away, float clearance)
{
    MeshGrid grid = lw_ldg(&mesh->grid);
    clearance -= 8.0f * mesh_rounding(mesh);
    for (int step = 1; step <= 2; step++) {
        PlacedCell placed = cell_nearest_to(mesh, grid, float3_step(point, away, 0.8f * (float)step * grid.cell_size));
        float ball = float3_length(float3_sub(placed.cell.nearest, placed.centre));
        float apart = float3_length(float3_sub(point, placed.centre));
        if (apart < smaller(ball + clearance, SIDE_REACH * grid.cell_size) && placed.cell.side & SIDE_REACHES)
            return (Side)(placed.cell.side & SIDE_BITS);
    }
    return SIDE_UNKNOWN;
}

LW_INLINE bool mesh_holds(const MeshParams *mesh, Float3 point, Side known, BvhTraversal *traversal)
{
    return known == SIDE_UNKNOWN ? mesh_winding(mesh, point, traversal).value > 0.5f : known == SIDE_INSIDE;
}
