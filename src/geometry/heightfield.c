/* A heightfield as a closed mesh, which needs no mending. */
#include "base/def.h"
#include "geometry/mesh.h"

#define FLOOR_DEPTH 1.0f /* metres under the lowest height */

/* With its sides and floor, a heightfield has at most six triangles for each height. */
enum { MOST_HEIGHTS = 1 << 26 };
static_assert(6 * (int64_t)MOST_HEIGHTS <= MOST_FACES, "a heightfield must fit in a mesh");

static void add_face(Surface *surface, int32_t a, int32_t b, int32_t c)
{
    surface->faces[surface->face_count++] = (Face){a, b, c};
}

/* The grid points around the edge, anticlockwise from above. */
static int32_t rim_point(int32_t nx, int32_t ny, int32_t step)
{
    int32_t across = nx - 1, up = ny - 1;
    step %= 2 * (across + up);
    if (step < across + up)
        return step < across ? step * ny : across * ny + step - across;
    step -= across + up;
    return step < across ? (across - step) * ny + up : up - (step - across);
}

/* Joins a side's many edges to the floor's one with faces that have no area. A fan from the floor's middle
 * would do the same with thousands of long slivers, which no BVH can tell apart. */
static void seal(Surface *surface, int32_t floor, int32_t rim, int32_t from, int32_t to)
{
    if (to - from < 2)
        return;
    int32_t middle = (from + to) / 2;
    add_face(surface, floor + from, floor + to % rim, floor + middle);
    seal(surface, floor, rim, from, middle);
    seal(surface, floor, rim, middle, to);
}

static void add_sides_and_floor(Surface *surface, int32_t nx, int32_t ny, float lowest)
{
    int32_t floor = nx * ny, rim = 2 * (nx + ny - 2);
    for (int32_t step = 0; step < rim; step++) {
        int32_t top = rim_point(nx, ny, step), next = floor + (step + 1) % rim;
        surface->vertices[floor + step] =
            float3_of(surface->vertices[top].x, surface->vertices[top].y, lowest - FLOOR_DEPTH);
        add_face(surface, top, floor + step, next);
        add_face(surface, top, next, rim_point(nx, ny, step + 1));
    }
    const int32_t corners[] = {0, nx - 1, rim / 2, rim / 2 + nx - 1, rim};
    for (int side = 0; side < 4; side++)
        seal(surface, floor, rim, corners[side], corners[side + 1]);
    add_face(surface, floor, floor + corners[2], floor + corners[1]);
    add_face(surface, floor, floor + corners[3], floor + corners[2]);
}

LwStatus heights_check_shape(int64_t nx, int64_t ny, LwError *error)
{
    if (nx < 2 || ny < 2)
        return FAIL_ARGUMENT(error, "the heights are %lld x %lld; give at least 2 x 2", (long long)nx, (long long)ny);
    if (nx > MOST_HEIGHTS / ny)
        return FAIL_ARGUMENT(error,
                             "the heights are %lld x %lld, over the limit of %d (8192 x 8192); use larger cells or "
                             "several heightfields",
                             (long long)nx, (long long)ny, MOST_HEIGHTS);
    return LW_OK;
}

static LwStatus check_def(const LwHeightsDef *def, float *lowest, LwError *error)
{
    TRY(heights_check_shape(def->nx, def->ny, error));
    if (!def->heights)
        return FAIL_ARGUMENT(error, "nx and ny are given, but heights is NULL");
    if (!(def->cell_size >= 1e-6 && def->cell_size * (def->nx + def->ny) < 1e8))
        return FAIL_ARGUMENT(error, "cell_size is %g; it must be at least 1e-6, and leave the grid under 1e8 across",
                             def->cell_size);
    *lowest = INFINITY;
    for (int32_t i = 0; i < def->nx * def->ny; i++) {
        if (!(fabsf(def->heights[i]) < 1e6f))
            return FAIL_ARGUMENT(error, "the height at [%d, %d] is %g; heights must be finite and under 1e6",
                                 i / def->ny, i % def->ny, def->heights[i]);
        *lowest = smaller(*lowest, def->heights[i]);
    }
    return LW_OK;
}

static LwStatus create(const LwHeightsDef *given, LwMesh **mesh, LwError *error)
{
    LwHeightsDef def;
    float lowest = 0.0f;
    TRY(DEF_READ(LwHeightsDef, &def, given, error));
    TRY(check_def(&def, &lowest, error));
    int32_t nx = def.nx, ny = def.ny;
    size_t points = (size_t)nx * (size_t)ny, vertices = points + 2 * (size_t)(nx + ny - 2);
    Surface surface = {NEW_ARRAY(Float3, vertices), NEW_ARRAY(Face, 2 * vertices), vertices, 0};
    bool ready = surface.vertices && surface.faces;
    for (int32_t i = 0, at = 0; ready && i < nx; i++) {
        for (int32_t j = 0; j < ny; j++, at++) {
            surface.vertices[at] = float3_of((float)((i - 0.5 * (nx - 1)) * def.cell_size),
                                             (float)((j - 0.5 * (ny - 1)) * def.cell_size), def.heights[at]);
            if (i + 1 < nx && j + 1 < ny) {
                add_face(&surface, at, at + ny, at + ny + 1);
                add_face(&surface, at, at + ny + 1, at + 1);
            }
        }
    }
    if (ready)
        add_sides_and_floor(&surface, nx, ny, lowest);
    TRY(mesh_finish(&surface, ready, points, mesh, error));
    (*mesh)->heights = def;
    (*mesh)->heights.heights = memcpy(*mesh + 1, def.heights, points * sizeof(float));
    return LW_OK;
}

LwMesh *lw_mesh_from_heights(const LwHeightsDef *def, LwError *error)
{
    LwMesh *mesh = NULL;
    LwStatus status = create(def, &mesh, error);
    return handle_or_null(status, mesh, error);
}
