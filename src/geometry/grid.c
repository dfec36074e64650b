/* Fills the coarse grid that shapes/mesh/grid.h reads. */
#include "geometry/mesh.h"
#include "shapes/mesh/mesh.h"

static float distance_to_segment(Float3 point, Float3 start, Float3 end)
{
    Float3 edge = float3_sub(end, start), offset = float3_sub(point, start);
    float along = smaller(larger(float3_dot(offset, edge) / (float3_dot(edge, edge) + TINY), 0.0f), 1.0f);
    return float3_length(float3_step(offset, edge, -along));
}

/* Away from the surface, the winding number's gradient is the field of a current along the boundary. This
 * bounds it within `reach` of `point`, in steradians for each unit, and stops early once it is over `most`. */
static float steepest_winding(const BvhBlock *blocks, uint32_t link, Float3 point, float reach, float most)
{
    const BvhBlock *block = link_block(blocks, link);
    float slope = 0.0f;
    for (int child = 0; child < BVH_WIDTH && slope <= most; child++) {
        Float3 start = vec3_first(child_vec3(block, ROW_START, child)),
               end = vec3_first(child_vec3(block, ROW_END, child));
        float radius = block->rows[ROW_RADIUS][child], chord = float3_length(float3_sub(end, start));
        float gap = radius > 0.0f ? float3_length(float3_sub(vec3_first(child_vec3(block, ROW_CENTRE, child)), point)) -
                                        radius - reach
                                  : distance_to_segment(point, start, end) - reach;
        if (radius > 0.0f && gap < 2.0f * radius)
            slope += steepest_winding(blocks, block->links[child], point, reach, most - slope);
        else if (gap > 0.0f)
            slope += smaller(chord / gap, 2.0f) / gap +
                     2.0f * block->rows[ROW_UNSIGNED_AREA][child] / (gap * gap * gap + TINY);
        else if (chord > 0.0f)
            return INFINITY;
    }
    return slope;
}

/* Whether the winding number stays on its side of a half within `reach` of where it was taken. */
static bool side_holds(const MeshParams *mesh, Float3 point, Estimate winding, float reach)
{
    float most = (fabsf(winding.value - 0.5f) - winding.error - 1e-3f) / (TURNS_PER_STERADIAN * reach);
    return !mesh->boundary ||
           steepest_winding(AT_OFFSET(const BvhBlock, mesh, mesh->boundary), 0, point, reach, most) < most;
}

static uint32_t cell_side(const MeshParams *mesh, Float3 centre, BvhTraversal *traversal)
{
    Estimate winding = mesh_winding(mesh, centre, traversal);
    if (!side_holds(mesh, centre, winding, 0.87f * mesh->grid.cell_size)) /* to the cell's corners */
        return SIDE_UNKNOWN;
    return (winding.value > 0.5f ? SIDE_INSIDE : SIDE_OUTSIDE) |
           (side_holds(mesh, centre, winding, SIDE_REACH * mesh->grid.cell_size) ? SIDE_REACHES : 0);
}

void grid_fill(MeshParams *mesh)
{
    GridCell *cell = AT_OFFSET(GridCell, mesh, mesh->cells);
    MeshGrid grid = mesh->grid;
    BvhTraversal traversal;
    for (int i = 0; i < grid.nx; i++) {
        for (int j = 0; j < grid.ny; j++) {
            float clearance_below = 0.0f;
            for (int k = 0; k < grid.nz; k++, cell++) {
                Float3 centre = grid_centre(grid, i, j, k);
                Search search = search_within(mesh, centre, float3_of(0.0f, 0.0f, 0.0f), INFINITY, 0.0f);
                search_run(&search, false, &traversal);
                Nearest nearest = search_result(&search, false);
                bool like_below = k && !mesh->boundary && clearance_below + nearest.distance > 1.01f * grid.cell_size;
                *cell = (GridCell){float3_sub(centre, nearest.offset),
                                   like_below ? cell[-1].side : cell_side(mesh, centre, &traversal)};
                clearance_below = nearest.distance;
            }
        }
    }
}
