/* A world as plain data, from which both the library's world and the brute force are made. */
#pragma once

#include "support/triangles.h"

typedef struct Thing {
    LwObstacleDef def; /* its size and handles are filled in on the way to the library */
    int32_t env, slot;

    Triangles mesh;              /* what the obstacle is */
    Triangles given;             /* what the library is given in its place, if anything */
    const LwHeightsDef *heights; /* likewise */
    LwVoxelsDef grid;            /* with float32 values */
    const float *points;
    int point_count;
} Thing;

typedef struct Room {
    Thing *things;
    int count, capacity;
    int32_t env_count; /* at least 1, and grows to hold the things */
} Room;

/* Gives it the slot after the last of its environment. */
Thing *room_add(Room *room, Thing thing);
Room room_of(Thing thing);
/* Committed. */
LwWorld *room_world(LwDevice *device, const Room *room);
/* Puts the thing in its slot. */
void thing_set(LwDevice *device, LwWorld *world, const Thing *thing);

Thing mesh_thing(Triangles mesh);
/* It takes `values`, [nx, ny, nz]. */
Thing voxel_thing(int nx, int ny, int nz, float voxel_size, const float *values);
Thing cloud_thing(const float *points, int count, float radius);
/* Within `reach` of the origin along each axis, and about `size` across. */
Thing random_thing(LwKind kind, double reach, double size);
/* `count` things in each environment, of the kinds from LW_CUBOID to `last_kind` in turn. A plane is a floor,
 * and only one is made. */
Room random_room(int env_count, int count, LwKind last_kind, double reach, double size);
