/* The surface of an octree's occupied cells. It is made of the sides of the smallest cells, also on a large leaf, so
 * that it is closed and needs no mending. */
#include "io/sensor/octomap.h"

/* A node or a leaf: its lowest corner and its side, in cells. */
typedef struct Cube {
    int32_t low[3], side;
    int32_t content; /* as a child of an OctreeNode */
} Cube;

typedef struct Tracer {
    const Octree *tree;
    double resolution;
    int64_t squares; /* so far */
    Float3 *corners; /* six for each square; NULL while they are only counted */
} Tracer;

static Cube child_of(const Octree *tree, Cube cube, int child)
{
    cube.side /= 2;
    for (int axis = 0; axis < 3; axis++)
        cube.low[axis] += child >> axis & 1 ? cube.side : 0;
    cube.content = cube.content < 0 ? cube.content : tree->nodes.items[cube.content].children[child];
    return cube;
}

/* Adds the low side of `cube` along an axis. It faces up that axis if `upward`. */
static void add_squares(Tracer *tracer, Cube cube, int axis, bool upward)
{
    static const int steps[2][6][2] = {{{0, 0}, {1, 1}, {1, 0}, {0, 0}, {0, 1}, {1, 1}},
                                       {{0, 0}, {1, 0}, {1, 1}, {0, 0}, {1, 1}, {0, 1}}};
    int64_t count = (int64_t)cube.side * cube.side;
    for (int64_t corner = 0; tracer->corners && corner < 6 * count; corner++) {
        int32_t at[3] = {cube.low[0], cube.low[1], cube.low[2]}, square = (int32_t)(corner / 6);
        at[(axis + 1) % 3] += square / cube.side + steps[upward][corner % 6][0];
        at[(axis + 2) % 3] += square % cube.side + steps[upward][corner % 6][1];
        tracer->corners[6 * tracer->squares + corner] =
            float3_of((float)(at[0] * tracer->resolution), (float)(at[1] * tracer->resolution),
                      (float)(at[2] * tracer->resolution));
    }
    tracer->squares += count;
}

/* Adds the surface between two cubes of one size, of which `high` follows `low` along an axis. */
static void trace_between(Tracer *tracer, Cube low, Cube high, int axis)
{
    if (low.content < 0 && high.content < 0) {
        if (low.content != high.content)
            add_squares(tracer, high, axis, low.content == OCTREE_OCCUPIED);
        return;
    }
    for (int child = 0; child < 8; child++)
        if (!(child >> axis & 1))
            trace_between(tracer, child_of(tracer->tree, low, child | 1 << axis), child_of(tracer->tree, high, child),
                          axis);
}

static void trace_within(Tracer *tracer, Cube cube)
{
    for (int child = 0; cube.content >= 0 && child < 8; child++) {
        Cube part = child_of(tracer->tree, cube, child);
        trace_within(tracer, part);
        for (int axis = 0; axis < 3; axis++)
            if (!(child >> axis & 1))
                trace_between(tracer, part, child_of(tracer->tree, cube, child | 1 << axis), axis);
    }
}

static void trace_all(Tracer *tracer)
{
    const int32_t side = 1 << OCTREE_DEPTH;
    Cube root = {{-side / 2, -side / 2, -side / 2}, side, tracer->tree->root};
    tracer->squares = 0;
    trace_within(tracer, root);
    for (int axis = 0; axis < 3; axis++) {
        Cube before = root, after = root;
        before.content = after.content = OCTREE_EMPTY;
        before.low[axis] -= side;
        after.low[axis] += side;
        trace_between(tracer, before, root, axis);
        trace_between(tracer, root, after, axis);
    }
}

LwStatus octree_to_mesh(const Octree *tree, const OctomapData *data, LwMesh **mesh, LwError *error)
{
    Tracer tracer = {tree, data->resolution};
    trace_all(&tracer);
    *mesh = NULL;
    if (!tracer.squares)
        return LW_OK;
    if (2 * tracer.squares > data->most_triangles)
        return FAIL_INPUT(error,
                          "the surface of its occupied cells has %lld triangles, over the limit of %lld; crop the map "
                          "or use larger cells",
                          (long long)(2 * tracer.squares), (long long)data->most_triangles);
    if (!(tracer.corners = NEW_ARRAY(Float3, 6 * tracer.squares)))
        return FAIL_MEMORY(error);
    trace_all(&tracer);
    Surface surface = {0};
    bool ready = surface_weld(LW_DEF(LwMeshDef, .vertices = (const float *)tracer.corners,
                                     .vertex_count = 6 * tracer.squares, .face_count = 2 * tracer.squares),
                              &surface);
    free(tracer.corners);
    return mesh_finish(&surface, ready, 0, mesh, error);
}
