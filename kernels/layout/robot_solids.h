/* A robot's solids as kernels read them: the shapes other than its spheres, their bounding volumes, and the pairs to
 * check. Everything is in the frame of its body. The bounding volumes only spare the narrow phase work; they change no
 * answer, except that a swept query takes a solid's cover in its place. */
#pragma once

#include "layout/world_params.h"

/* A solid is described as an obstacle is, so proxy_detail(&solid->proxy) is its `detail`. */
typedef struct LW_ALIGN(64) RobotSolid {
    ObstacleProxy proxy;
    Detail detail;
    Float4 bound; /* a ball around it, margins not included */
    /* Likewise a capsule, from base to tip. base.w is its radius. The capsule of radius tip.w lies inside the solid;
     * that radius is -infinity if there is no such capsule. */
    Float4 base, tip;
    int32_t body, link;
    uint32_t checker;  /* CHECKER_PRIM or CHECKER_MESH */
    float lever;       /* the farthest that a point of it, or the centre of a ball of it, is from the body's origin */
    float self_margin; /* metres taken off its distances to the robot's other shapes */
    uint32_t unused[7];
} RobotSolid;

enum { COVER_BALLS = 32 };

/* Balls whose union holds a solid, inside and all. For anything at a distance d from the centre of ball i, the solid's
 * distance is at most d - inner[i]; and for some i it is at least d - outer[i]. Unused places repeat a ball. */
typedef struct LW_ALIGN(64) SolidCover {
    float x[COVER_BALLS], y[COVER_BALLS], z[COVER_BALLS];
    float outer[COVER_BALLS];
    float inner[COVER_BALLS]; /* negative if the centre lies outside the solid */
} SolidCover;

/* Two shapes that are checked against each other. `b` is a solid. `a` is a solid too, or a SphereGroup. */
typedef struct LW_ALIGN(8) SolidPair {
    uint16_t a, b;
    int32_t common_body; /* the last that both hang from */
} SolidPair;

/* Neighbouring pairs of solids whose `a` are all on one body and whose `b` are all on another, so that two balls can
 * rule them all out. */
typedef struct LW_ALIGN(16) SolidPairRun {
    Float4 a_bound, b_bound; /* self margins included */
    uint16_t a_body, b_body;
    uint32_t first, end; /* of the pairs */
    float lever;         /* the largest of any of the solids or of the two balls' centres */
} SolidPairRun;

static_assert(sizeof(RobotSolid) == 192 && sizeof(SolidCover) == 640 && sizeof(SolidPair) == 8 &&
                  sizeof(SolidPairRun) == 48,
              "kernels load these records in whole 16-byte words");

/* The arrays are on the device. All is zero for a robot of spheres alone. */
typedef struct SolidParams {
    const RobotSolid *solids; /* in the model's order: solid i is the robot's shape sphere_count + i */
    const SolidCover *covers; /* one for each solid */
    const SolidPair *pairs;   /* pair_count of two solids, then group_pair_count of a SphereGroup and a solid */
    const SolidPairRun *runs; /* they hold each pair of two solids once */
    uint32_t count, pair_count, group_pair_count, run_count;
    uint32_t spheres_for_world; /* the spheres meet only obstacles, and the solids only the robot and what it holds */
} SolidParams;
