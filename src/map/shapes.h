/* The shapes that are taken out of frames or cleared from a map. Points and cells are tested against them by ordinary
 * sphere queries, in a world of the map's own that holds each shape as an obstacle. */
#pragma once

#include "map/map.h"

/* ---- shape_set.c ---- */

/* A shape, and the index of the link that it is fixed to if it is a robot's. */
typedef struct Shape {
    LwObstacleDef def; /* with nothing but its geometry and its pose */
    int64_t link;
} Shape;

typedef LIST(Shape) Shapes;

/* One robot with what it holds, or one obstacle. Its shapes never change, so a captured graph may go on using it. */
struct ShapeSet {
    LwRobot *robot; /* NULL for an obstacle */
    Shapes shapes;
    LwWorld *world;
    LwCollisionBuffer *buffer;
    LwRobotBuffer *kinematics;
    Area area;        /* holds the arrays below */
    MapMounts mounts; /* one for each shape */
    float *link_poses, *staged_config, *staged_base_pose;
    uint64_t last_change; /* that used it */
    bool in_graphs;
};

/* Finds the map's set with exactly these shapes, or makes it. No set serves twice in one change. */
LwStatus shape_set_get(Change *change, LwRobot *robot, const Shapes *shapes, ShapeSet **set, LwError *error);
void shape_set_free(LwDevice *device, ShapeSet *set);

/* ---- shapes.c ---- */

enum { MOST_CHAINED_SHAPES = 16 };

typedef struct ShapeSets {
    ShapeSet *sets[2 * MOST_CHAINED_SHAPES];
    int count;
} ShapeSets;

/* Checks a chain of the caller's shapes, which may be NULL, and puts each where it is now. No cell changes. */
LwStatus shapes_prepare(Change *change, const LwMapShapes *chain, ShapeSets *sets, LwError *error);

/* How points or cells are tested against shapes. */
typedef struct Sieve {
    MapStep probe, finish; /* the steps before the test and after it */
    size_t count;
} Sieve;

/* Gets the memory for shapes_sieve. */
LwStatus shapes_reserve(LwMap *map, const ShapeSets *sets, size_t count, LwError *error);
/* Takes the items through the test, a run at a time. change->args.probes has the padding. */
LwStatus shapes_sieve(Change *change, const ShapeSets *sets, Sieve sieve, LwError *error);
