#include "workloads/scenes.h"

#include <stdlib.h>

/* `around` and `along` run from 0 to 1. */
static void surface_point(Surface surface, double around, double along, float *into)
{
    double u = 2 * M_PI * around, v = 2 * M_PI * along, bump = 1.0 + 0.1 * sin(5 * u) * sin(3 * v);
    double radius, height;
    if (surface == SURFACE_RING) {
        radius = 0.7 + 0.3 * bump * cos(v);
        height = 0.3 * bump * sin(v);
    } else {
        double latitude = (surface == SURFACE_CUP ? 0.35 : 0.5) * v;
        radius = 0.6 * bump * sin(latitude);
        height = -cos(latitude);
    }
    /* Adding zero turns -0 into 0, so that the vertices at a pole are equal. */
    radius = radius < 1e-9 ? 0.0 : radius;
    into[0] = (float)(radius * cos(u) + 0.0);
    into[1] = (float)(radius * sin(u) + 0.0);
    into[2] = (float)height;
}

static void add_face(Triangles *triangles, int32_t a, int32_t b, int32_t c)
{
    int32_t *face = triangles->faces + 3 * triangles->face_count++;
    face[0] = a;
    face[1] = b;
    face[2] = c;
}

Triangles triangles_make(Surface surface, int64_t count)
{
    /* A scan lacks one triangle in twelve, and a pole costs a row of them. */
    int32_t side = 2 + (int32_t)sqrt((double)count * (surface == SURFACE_SCAN ? 6.0 / 11.0 : 0.5));
    int32_t rows = surface == SURFACE_RING ? side : side + 1;
    Triangles triangles = {.vertex_count = (int64_t)rows * side};
    triangles.vertices = allocate(triangles.vertex_count, sizeof(float[3]));
    triangles.faces = allocate(2 * triangles.vertex_count, sizeof(int32_t[3]));
    for (int64_t i = 0; i < triangles.vertex_count; i++) {
        int64_t row = i / side, column = i % side;
        surface_point(surface, (double)column / side, (double)row / side, triangles.vertices + 3 * i);
    }
    for (int32_t row = 0; row < side; row++) {
        int32_t here = row * side, above = (row + 1) % rows * side;
        bool on_low_pole = surface != SURFACE_RING && row == 0;
        bool on_high_pole = surface != SURFACE_RING && surface != SURFACE_CUP && row == side - 1;
        for (int32_t column = 0; column < side; column++) {
            int32_t next = (column + 1) % side;
            bool hole = surface == SURFACE_SCAN && row % 2 == 1 && column % 3 == 1;
            if (!on_low_pole && !hole)
                add_face(&triangles, here + column, here + next, above + next);
            if (!on_high_pole)
                add_face(&triangles, here + column, above + next, above + column);
        }
    }
    return triangles;
}

LwMesh *triangles_to_mesh(const Triangles *triangles)
{
    const LwMeshDef *def = LW_DEF(LwMeshDef, .vertices = triangles->vertices, .faces = triangles->faces,
                                  .vertex_count = triangles->vertex_count, .face_count = triangles->face_count);
    return must_have(lw_mesh_create(def, &last_error));
}

void triangles_release(Triangles *triangles)
{
    free(triangles->vertices);
    free(triangles->faces);
}

LwMesh *surface_mesh(Surface surface, int64_t count)
{
    Triangles triangles = triangles_make(surface, count);
    LwMesh *mesh = triangles_to_mesh(&triangles);
    triangles_release(&triangles);
    return mesh;
}

LwHeightsDef terrain_heights(int32_t cells)
{
    int32_t side = cells + 1;
    double cell_size = 4.0 / cells;
    float *heights = allocate((int64_t)side * side, sizeof(float));
    for (int64_t i = 0; i < side; i++) {
        for (int64_t j = 0; j < side; j++) {
            double x = (double)i * cell_size, y = (double)j * cell_size;
            heights[i * side + j] = (float)(0.2 * sin(3 * x) * cos(2 * y) + 0.02 * sin(23 * x + 17 * y));
        }
    }
    return *LW_DEF(LwHeightsDef, .heights = heights, .nx = side, .ny = side, .cell_size = cell_size);
}

/* Of a cylinder, only the side counts. */
static double surface_area(const LwObstacleDef *obstacle)
{
    const float *dims = obstacle->dims;
    if (obstacle->kind == LW_CUBOID)
        return 2.0 * (dims[0] * dims[1] + dims[1] * dims[2] + dims[2] * dims[0]);
    return obstacle->kind == LW_CYLINDER ? 2 * M_PI * obstacle->radius * obstacle->height : 0.0;
}

static void point_on(const LwObstacleDef *obstacle, Random *random, float *into)
{
    const float *dims = obstacle->dims;
    double p[3];
    for (int axis = 0; axis < 3; axis++)
        p[axis] = random_between(random, -0.5, 0.5);
    Pose pose = pose_from_floats(obstacle->pose);
    if (obstacle->kind == LW_CYLINDER) {
        place_point(pose_times(pose, pose_about_z(2 * M_PI * p[0])), obstacle->radius, 0, p[2] * obstacle->height,
                    into);
        return;
    }
    double pick = random_between(random, 0.0, surface_area(obstacle) / 2);
    int face = pick < dims[1] * dims[2] ? 0 : pick < (dims[0] + dims[1]) * dims[2] ? 1 : 2;
    p[face] = copysign(0.5, p[face]);
    place_point(pose, p[0] * dims[0], p[1] * dims[1], p[2] * dims[2], into);
}

static LwObstacleDef obstacle_at(LwWorld *world, int32_t env, int32_t slot)
{
    LwObstacleDef obstacle = {.size = sizeof obstacle};
    must(lw_obstacle_get(world, env, slot, &obstacle, &last_error));
    return obstacle;
}

float *surface_points(LwWorld *world, int32_t env, int64_t count)
{
    double total = 0.0, covered = 0.0;
    for (int32_t slot = -1; (slot = lw_obstacle_next(world, env, slot)) >= 0;) {
        LwObstacleDef obstacle = obstacle_at(world, env, slot);
        total += surface_area(&obstacle);
    }
    if (total <= 0.0)
        quit(2, "environment %d has no box or cylinder to make a point cloud from", env);
    Random random = {5};
    float *points = allocate(count, sizeof(float[3]));
    int64_t made = 0;
    for (int32_t slot = -1; (slot = lw_obstacle_next(world, env, slot)) >= 0;) {
        LwObstacleDef obstacle = obstacle_at(world, env, slot);
        covered += surface_area(&obstacle);
        for (; made < llround((double)count * covered / total); made++)
            point_on(&obstacle, &random, points + 3 * made);
    }
    return points;
}
