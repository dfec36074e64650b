/* A world as plain data, from which both the library's world and the brute force are made. */
#pragma once

#include "support/triangles.h"

typedef struct TestObstacle {
    LwObstacleDef def; /* its size and handles are filled in on the way to the library */
    int32_t env, slot;

    Triangles mesh;              /* what the obstacle is */
    Triangles given;             /* what the library is given in its place, if anything */
    const LwHeightsDef *heights; /* likewise */
    LwVoxelsDef grid;            /* with float32 values */
    const float *points;
    int point_count;
} TestObstacle;

typedef struct TestScene {
    TestObstacle *obstacles;
    int count, capacity;
    int32_t env_count; /* at least 1, and grows to hold the obstacles */
} TestScene;

/* Gives it the slot after the last of its environment. */
TestObstacle *add_to_scene(TestScene *scene, TestObstacle obstacle);
TestScene scene_of(TestObstacle obstacle);
/* Committed. */
LwWorld *scene_world(LwDevice *device, const TestScene *scene);
/* The mesh that the library is given for a mesh or a hull; NULL for other kinds. */
LwMesh *obstacle_mesh(const TestObstacle *obstacle);
/* Puts the obstacle in its slot. */
void obstacle_set(LwDevice *device, LwWorld *world, const TestObstacle *obstacle);

TestObstacle mesh_obstacle(Triangles mesh);
/* The convex hull of `points`, [count, 3], whose faces are found by trying every three of them. */
TestObstacle hull_obstacle(const float *points, int count);
/* It takes `values`, [nx, ny, nz]. */
TestObstacle voxel_obstacle(int nx, int ny, int nz, float voxel_size, const float *values);
TestObstacle cloud_obstacle(const float *points, int count, float radius);
/* Within `reach` of the origin along each axis, and about `size` across. */
TestObstacle random_obstacle(LwKind kind, double reach, double size);
/* `count` obstacles in each environment, of the kinds from LW_CUBOID to `last_kind` in turn. A plane is a floor,
 * and only one is made. */
TestScene random_scene(int env_count, int count, LwKind last_kind, double reach, double size);
