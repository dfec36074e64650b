/* A robot's spheres as the CPU's sample kernel reads them: a tree of balls, two levels deep, for each body. */
#pragma once

#include "simd/float3.h"

enum { CLUSTER_SPHERES = 32, BUNCH_SPHERES = 4, CLUSTER_BUNCHES = CLUSTER_SPHERES / BUNCH_SPHERES };

/* Neighbouring spheres of one body, in that body's frame. Each run of BUNCH_SPHERES is a bunch of close neighbours.
 * The places after `count` repeat the last sphere. */
typedef struct LW_ALIGN(16) Cluster {
    Float4 bound; /* a ball around all of the spheres, self margins included */
    int32_t body;
    uint16_t count, bunch_count;
    float lever;  /* the farthest that a centre, or the centre of a bound, is from the body's origin */
    float spread; /* likewise from the centre of `bound` */
    Float4 bunch_bounds[CLUSTER_BUNCHES];
    float x[CLUSTER_SPHERES], y[CLUSTER_SPHERES], z[CLUSTER_SPHERES], radius[CLUSTER_SPHERES];
    float self_radius[CLUSTER_SPHERES]; /* against the robot itself: with the link's self margin */
    uint32_t index[CLUSTER_SPHERES];    /* in RobotParams.spheres */
    uint16_t link[CLUSTER_SPHERES];
    uint32_t first_of_links; /* a bit for each sphere that is the first of its link */
    uint32_t unused[3];
} Cluster;

#define DISTANT_PAIR_GAP 1.0f /* metres */

/* Two clusters with spheres that are checked against each other. `small` has no more spheres than `large`. */
typedef struct LW_ALIGN(16) ClusterPair {
    uint16_t small, large;
    int32_t common_body;               /* the last body that both hang from */
    uint8_t bunches[CLUSTER_BUNCHES];  /* for each bunch of `small`, a bit for each bunch of `large` to check */
    uint32_t spheres[CLUSTER_SPHERES]; /* likewise for spheres */
} ClusterPair;

static_assert(sizeof(Cluster) == 1008 && sizeof(ClusterPair) == 144, "the records have no hidden padding");

/* The sample kernel's scratch: each body's transform, each cluster's ball, and then each body's Chain or each number
 * of the configuration. A body has at most four numbers. */
enum { SAMPLE_BODY_FLOATS = 12 + 4, SAMPLE_CLUSTER_FLOATS = 5 };
