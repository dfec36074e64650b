/* The cover comes from cutting the solid into boxes. What lies in one box is within the convex hull of the surface in
 * that box and of the box's corners that are inside the solid, so a ball around those points holds it. */
#include "robot/solid_bounds.h"

#include "geometry/hull.h"
#include "robot/balls.h"
#include "robot/surface_piece.h"
#include "shapes/mesh/sweep.h"

/* The solid that is covered. For an open mesh it is the convex hull, since the inside has no triangles at a hole. */
typedef struct Covered {
    const RobotSolid *solid;
    const LwMesh *mesh; /* NULL for a primitive */
    float slack;        /* metres: for rounding, and for a round primitive's sag */
} Covered;

/* The signed distance from a point in the proxy's frame, and its gradient. */
static DistanceResult distance_to(const Covered *covered, Float3 point)
{
    if (!covered->mesh) {
        Primitive primitive = primitive_of(covered->solid->proxy);
        Field field = primitive_field(&primitive, vec3_of(point));
        return (DistanceResult){lanes_first(field.distance), 0.0f, vec3_first(field.gradient)};
    }
    const Detail *detail = &covered->solid->detail;
    DistanceQuery query = {covered->mesh->params, float3_scale(point, detail->per_metre), .reach = INFINITY,
                           .solid = detail->solid != 0};
    BvhTraversal traversal;
    DistanceResult result = mesh_distance(&query, false, &traversal);
    result.distance *= detail->scale;
    return result;
}

/* A piece of the surface, and the corners of its box that are inside the solid. */
typedef struct Cell {
    SurfacePiece piece;
    Float3 inside[8];
    int inside_count;
} Cell;

/* Finds the corners that are inside, and shrinks the box around what the cell holds. */
static void settle_cell(const Covered *covered, Cell *cell)
{
    Aabb box = cell->piece.box, shrunk = aabb_empty();
    cell->inside_count = 0;
    for (int i = 0; i < 8; i++) {
        Float3 corner = {i & 1 ? box.high.x : box.low.x, i & 2 ? box.high.y : box.low.y,
                         i & 4 ? box.high.z : box.low.z};
        if (distance_to(covered, corner).distance > covered->slack)
            continue;
        cell->inside[cell->inside_count++] = corner;
        shrunk = aabb_join(shrunk, (Aabb){corner, corner});
    }
    for (size_t i = 0; i < cell->piece.corners.count; i++)
        shrunk = aabb_join(shrunk, (Aabb){cell->piece.corners.items[i], cell->piece.corners.items[i]});
    cell->piece.box = shrunk;
}

static float cell_width(const Cell *cell)
{
    return float3_length(aabb_size(cell->piece.box));
}

/* Halves the widest cell until there are enough. Returns how many there are; 0 if memory ran out. */
static int cut_cells(const Covered *covered, Cell cells[COVER_BALLS])
{
    int count = 1;
    settle_cell(covered, cells);
    for (int cuts = 0; count < COVER_BALLS && cuts < 2 * COVER_BALLS; cuts++) {
        int widest = 0;
        for (int i = 1; i < count; i++)
            widest = cell_width(cells + i) > cell_width(cells + widest) ? i : widest;
        SurfacePiece halves[2] = {0};
        bool ready = piece_split(&cells[widest].piece, halves);
        free(cells[widest].piece.corners.items);
        cells[widest] = cells[--count];
        cells[count] = (Cell){0};
        for (int half = 0; half < 2; half++) {
            cells[count].piece = halves[half];
            settle_cell(covered, cells + count);
            count += cells[count].inside_count || cells[count].piece.corners.items;
        }
        if (!ready)
            return 0;
    }
    return count;
}

/* The offset from `centre` to the farthest of the points, or `farthest` if that is longer. */
static Float3 farthest_of(const Float3 *points, size_t count, Float3 centre, Float3 farthest)
{
    float most = float3_dot(farthest, farthest);
    for (size_t i = 0; i < count; i++) {
        Float3 offset = float3_sub(points[i], centre);
        if (float3_dot(offset, offset) > most) {
            most = float3_dot(offset, offset);
            farthest = offset;
        }
    }
    return farthest;
}

/* Steps down the slope of outer - inner, the most by which the ball can bulge out of the solid. */
static void cover_cell(const Covered *covered, const Cell *cell, SolidCover *cover, int ball)
{
    enum { STEPS = 20 };
    Float3 centre = aabb_centre(cell->piece.box);
    for (int step = 0; step < STEPS; step++) {
        Float3 farthest = farthest_of(cell->inside, (size_t)cell->inside_count, centre, float3_of(0.0f, 0.0f, 0.0f));
        farthest = farthest_of(cell->piece.corners.items, cell->piece.corners.count, centre, farthest);
        DistanceResult surface = distance_to(covered, centre);
        float outer = float3_length(farthest) + 2.0f * covered->slack, inner = -surface.distance - covered->slack;
        if (step == 0 || outer - inner < cover->outer[ball] - cover->inner[ball]) {
            cover->x[ball] = centre.x, cover->y[ball] = centre.y, cover->z[ball] = centre.z;
            cover->outer[ball] = outer, cover->inner[ball] = inner;
        }
        Float3 downhill = float3_sub(float3_scale(farthest, 1.0f / (outer + TINY)), surface.gradient);
        centre = float3_step(centre, downhill, cell_width(cell) / (float)(4 + step));
    }
}

/* The least capsule around the points, among those whose axis is this line. `axis` has unit length. */
static void capsule_along(const SurfacePiece *surface, Float3 through, Float3 axis, Float4 ends[2])
{
    const Float3 *points = surface->corners.items;
    float squared_radius = 0.0f, low = INFINITY, high = -INFINITY;
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < surface->corners.count; i++) {
            Float3 offset = float3_sub(points[i], through), across = float3_cross(offset, axis);
            squared_radius = larger(squared_radius, float3_dot(across, across));
            if (!pass)
                continue;
            float in_cap = sqrtf(larger(squared_radius - float3_dot(across, across), 0.0f));
            low = smaller(low, float3_dot(offset, axis) + in_cap);
            high = larger(high, float3_dot(offset, axis) - in_cap);
        }
    }
    for (int end = 0; end < 2; end++) {
        Float3 at = float3_step(through, axis, end ? larger(low, high) : low);
        ends[end] = (Float4){at.x, at.y, at.z, sqrtf(squared_radius)};
    }
}

static Float3 cover_centre_of(const SolidCover *cover, int ball)
{
    return float3_of(cover->x[ball], cover->y[ball], cover->z[ball]);
}

/* Tries the proxy's axes, and the line between the cover's two farthest centres. */
static void find_capsule(const SurfacePiece *surface, float slack, SolidBounds *bounds)
{
    Float3 longest = {0.0f, 0.0f, NO_LENGTH};
    for (int a = 0; a < COVER_BALLS; a++) {
        for (int b = 0; b < a; b++) {
            Float3 between = float3_sub(cover_centre_of(&bounds->cover, a), cover_centre_of(&bounds->cover, b));
            longest = float3_length(between) > float3_length(longest) ? between : longest;
        }
    }
    const Float3 axes[] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, float3_scale(longest, 1.0f / float3_length(longest))};
    float least = INFINITY;
    for (size_t i = 0; i < COUNT_OF(axes); i++) {
        Float4 ends[2];
        capsule_along(surface, float4_xyz(bounds->bound), axes[i], ends);
        float mean_width = 4.0f * ends[0].w + float3_length(float3_sub(float4_xyz(ends[1]), float4_xyz(ends[0])));
        if (i == 0 || mean_width < least)
            least = mean_width, bounds->base = ends[0], bounds->tip = ends[1];
    }
    bounds->base.w += 2.0f * slack;
    bounds->tip.w = -INFINITY;
}

static bool bound_surface(const Covered *covered, const SurfacePiece *surface, SolidBounds *bounds)
{
    Cell cells[COVER_BALLS] = {{{.box = surface->box}}};
    size_t corners = surface->corners.count;
    if (!LIST_RESERVE(&cells->piece.corners, corners))
        return false;
    memcpy(cells->piece.corners.items, surface->corners.items, corners * sizeof(Float3));
    cells->piece.corners.count = corners;
    int count = cut_cells(covered, cells);
    Float4 balls[COVER_BALLS];
    for (int ball = 0; count && ball < COVER_BALLS; ball++) {
        const Cell *cell = cells + ball % count;
        cover_cell(covered, cell, &bounds->cover, ball);
        Float3 middle = aabb_centre(cell->piece.box);
        balls[ball] = (Float4){middle.x, middle.y, middle.z, 0.5f * cell_width(cell)};
    }
    for (int i = 0; i < COVER_BALLS; i++)
        free(cells[i].piece.corners.items);
    if (!count)
        return false;
    bounds->bound = ball_around(balls, COVER_BALLS);
    Float3 farthest = farthest_of(surface->corners.items, corners, float4_xyz(bounds->bound), (Float3){0});
    bounds->bound.w = float3_length(farthest) + 2.0f * covered->slack;
    find_capsule(surface, covered->slack, bounds);
    return true;
}

static void bound_capsule(Float3 size, float slack, SolidBounds *bounds)
{
    float spacing = 2.0f * size.z / (COVER_BALLS - 1);
    *bounds = (SolidBounds){.bound = {0.0f, 0.0f, 0.0f, size.x + size.z + slack},
                            .base = {0.0f, 0.0f, -size.z, size.x + slack},
                            .tip = {0.0f, 0.0f, size.z, size.x - slack}};
    for (int ball = 0; ball < COVER_BALLS; ball++) {
        bounds->cover.z[ball] = (float)ball * spacing - size.z;
        bounds->cover.outer[ball] = hypotf(size.x, 0.5f * spacing) + slack;
        bounds->cover.inner[ball] = size.x - slack;
    }
}

/* Through a hole, a ball that is clear of the triangles may leave the solid; all that is sure is where they are. */
static void measure_to_triangles(const Covered *covered, SolidCover *cover)
{
    for (int ball = 0; ball < COVER_BALLS; ball++)
        cover->inner[ball] = -fabsf(distance_to(covered, cover_centre_of(cover, ball)).distance) - covered->slack;
}

LwStatus solid_bounds_build(const RobotSolid *solid, const LwMesh *mesh, SolidBounds *bounds, LwError *error)
{
    Covered covered = {solid, mesh, 4e-6f * float3_largest(solid->proxy.size)};
    if ((solid->proxy.link & PROXY_SHAPE_BITS) == SHAPE_CAPSULE) {
        bound_capsule(solid->proxy.size, covered.slack, bounds);
        return LW_OK;
    }
    LwMesh *hull = NULL;
    if (mesh && solid->detail.solid && mesh_is_open(mesh->params)) {
        TRY(hull_of_mesh(mesh, float3_of(1.0f, 1.0f, 1.0f), &hull, error));
        covered.mesh = hull;
    }
    SurfacePiece surface = {0};
    float sag = 0.0f;
    bool ready = mesh ? piece_of_mesh(&covered.mesh->info, mesh->params->centre, solid->detail.scale, &surface)
                      : piece_of_primitive(&solid->proxy, &surface, &sag);
    covered.slack += sag;
    ready = ready && bound_surface(&covered, &surface, bounds);
    if (ready && hull)
        measure_to_triangles(&(Covered){solid, mesh, covered.slack}, &bounds->cover);
    free(surface.corners.items);
    lw_mesh_release(hull);
    return ready ? LW_OK : FAIL_MEMORY(error);
}
