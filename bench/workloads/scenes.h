/* The worlds of the workloads, and their bulk data. Worlds come committed. */
#pragma once

#include "workloads/support.h"

typedef enum Surface {
    SURFACE_RING, /* closed */
    SURFACE_LUMP, /* closed */
    SURFACE_CUP,  /* open at one end */
    SURFACE_SCAN  /* a lump with small holes all over: one boundary edge for every four triangles */
} Surface;

/* A bumpy surface within 1.2 m of the origin. */
typedef struct Triangles {
    float *vertices;
    int32_t *faces;
    int64_t vertex_count, face_count;
} Triangles;

/* It has at least `count` triangles, and not many more. */
Triangles triangles_make(Surface surface, int64_t count);
LwMesh *triangles_to_mesh(const Triangles *triangles);
void triangles_release(Triangles *triangles);
LwMesh *surface_mesh(Surface surface, int64_t count);

/* Rolling ground, 4 m across: [cells + 1, cells + 1] heights. The caller frees `heights`. */
LwHeightsDef terrain_heights(int32_t cells);
/* [count, 3] points, spread evenly over the boxes and cylinders of an environment. */
float *surface_points(LwWorld *world, int32_t env, int64_t count);

/* The direction from the arm in which an environment of shelves_world has its shelves. */
double shelves_bearing(int32_t env);
/* With `obstacles` 0, each environment has 7 to 21. */
LwWorld *shelves_world(LwDevice *device, int32_t envs, int32_t obstacles);
LwWorld *clutter_world(LwDevice *device, int32_t envs, int32_t obstacles);
/* With `triangles` 0, its meshes have 500 to 24,000. */
LwWorld *meshes_world(LwDevice *device, int32_t envs, int32_t obstacles, int32_t triangles);
/* The same single obstacle in every environment. */
LwWorld *world_of(LwDevice *device, int32_t envs, const LwObstacleDef *obstacle);
