#include "geometry/hull.h"

#include "geometry/envelope.h"

#include <libqhull_r/qhull_ra.h>

/* Qhull starts from a tetrahedron, so fewer points are repeated up to this many. */
enum { LEAST_POINTS = 4 };

typedef struct HullRun {
    const Float3 *points;
    size_t count;
    coordT *coordinates; /* [padded_count, 3]: the points as Qhull takes them */
    int padded_count;
    qhT *qh;
    FILE *log; /* in memory; without one, Qhull writes to stderr */
    char log_text[256];
    LIST(Float3) corners; /* the result: three for each triangle */
} HullRun;

static bool copy_triangles(HullRun *run)
{
    qhT *qh = run->qh;
    for (const facetT *facet = qh->facet_list; facet && facet->next; facet = facet->next) {
        LW_ASSERT(qh_setsize(qh, facet->vertices) == 3);
        for (int corner = 0; corner < 3; corner++) {
            /* A facet's vertices run clockwise, seen from outside, if it is `toporient`. */
            const vertexT *vertex = SETelemt_(facet->vertices, facet->toporient ? 2 - corner : corner, vertexT);
            if (!LIST_PUSH(&run->corners, run->points[(size_t)qh_pointid(qh, vertex->point) % run->count]))
                return false;
        }
    }
    return true;
}

/* Returns Qhull's exit code. qh_new_qhull catches its own failures, so it never ends the process. */
static int run_qhull(HullRun *run, char *command)
{
    for (size_t i = 0; i < (size_t)run->padded_count; i++) {
        Float3 point = run->points[i % run->count];
        memcpy(run->coordinates + 3 * i, (coordT[]){point.x, point.y, point.z}, 3 * sizeof(coordT));
    }
    qh_zero(run->qh, run->log);
    int code = qh_new_qhull(run->qh, 3, run->padded_count, run->coordinates, False, command, NULL, run->log);
    if (code == qh_ERRnone && !copy_triangles(run))
        code = qh_ERRmem;
    int blocks_left, bytes_left;
    qh_freeqhull(run->qh, !qh_ALL);
    qh_memfreeshort(run->qh, &blocks_left, &bytes_left);
    return code;
}

static LwStatus build_hull(HullRun *run, Surface *surface, LwError *error)
{
    /* Qt cuts facets into triangles, but needs points that span a volume. QJ takes any points: it finds the triangles
     * for a copy that it moves by about 1e-11 of their size, which float32 cannot see. */
    int code = run_qhull(run, (char[]){"qhull Qt"});
    if (code != qh_ERRnone && code != qh_ERRmem)
        code = run_qhull(run, (char[]){"qhull QJ"});
    if (code == qh_ERRmem)
        return FAIL_MEMORY(error);
    if (code != qh_ERRnone)
        return FAIL_ARGUMENT(error, "Qhull cannot make a convex hull of these %zu points (its error %d)", run->count,
                             code);
    LwMeshDef def = {sizeof def, (const float *)run->corners.items, .vertex_count = (int64_t)run->corners.count,
                     .face_count = (int64_t)run->corners.count / 3};
    return surface_weld(&def, surface) ? LW_OK : FAIL_MEMORY(error);
}

LwStatus hull_surface(const Float3 *points, size_t count, Surface *surface, LwError *error)
{
    if (count > MOST_HULL_POINTS)
        return FAIL_ARGUMENT(error, "the convex hull has %zu points; the most is %d", count, MOST_HULL_POINTS);
    bool has_extent = false;
    for (size_t i = 0; i < count; i++) {
        Float3 point = points[i];
        if (!(fabsf(point.x) + fabsf(point.y) + fabsf(point.z) < LARGEST_COORDINATE))
            return FAIL_ARGUMENT(error, "point %zu is (%g, %g, %g); coordinates must be finite and under 1e9", i,
                                 point.x, point.y, point.z);
        has_extent |= point.x != points->x || point.y != points->y || point.z != points->z;
    }
    if (!has_extent)
        return FAIL_ARGUMENT(error, "a convex hull needs two different points at least; for one, use a sphere");

    HullRun run = {points, count, .padded_count = count < LEAST_POINTS ? LEAST_POINTS : (int)count, .qh = NEW(qhT)};
    run.coordinates = NEW_ARRAY(coordT, 3 * (size_t)run.padded_count);
    run.log = fmemopen(run.log_text, sizeof run.log_text, "w");
    LwStatus status = run.qh && run.coordinates && run.log ? build_hull(&run, surface, error) : FAIL_MEMORY(error);
    if (run.log)
        fclose(run.log);
    free(run.corners.items);
    free(run.coordinates);
    free(run.qh);
    return status;
}

LwStatus hull_of_points(const Float3 *points, size_t count, LwMesh **hull, LwError *error)
{
    Surface surface = {0};
    LwStatus status = hull_surface(points, count, &surface, error);
    if (status == LW_OK)
        return mesh_finish(&surface, true, 0, hull, error);
    surface_free(&surface);
    return status;
}

LwStatus hull_of_mesh(const LwMesh *mesh, Float3 factors, LwMesh **hull, LwError *error)
{
    size_t count = (size_t)mesh->info.vertex_count;
    Float3 *points = NEW_ARRAY(Float3, count);
    if (!points)
        return FAIL_MEMORY(error);
    for (size_t i = 0; i < count; i++) {
        const float *vertex = mesh->info.vertices + 3 * i;
        points[i] = float3_of(vertex[0] * factors.x, vertex[1] * factors.y, vertex[2] * factors.z);
    }
    LwMesh *bare = NULL;
    LwStatus status = hull_of_points(points, count, &bare, error);
    free(points);
    if (status == LW_OK) {
        bare->params->convex = 1;
        status = mesh_with_envelope(bare, hull, error);
    }
    lw_mesh_release(bare);
    return status;
}

LwMesh *lw_mesh_convex_hull(const float *points, int64_t point_count, LwError *error)
{
    LwMesh *hull = NULL;
    LwStatus status = points && point_count > 0
                          ? hull_of_points((const Float3 *)points, (size_t)point_count, &hull, error)
                          : FAIL_ARGUMENT(error, "the convex hull has no points");
    return handle_or_null(status, hull, error);
}
