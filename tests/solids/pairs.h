/* Pairs of solids, as the narrow phase is asked about them, and the contract's checks on its answers. */
#pragma once

#include "shapes/solid/query.h"
#include "solids/brute_force.h"

/* Metres: how far under the truth the contract lets a distance between solids be. */
#define SOLID_SLACK 1e-4

/* A test of `count` cases runs LEEWAY_TEST_ROUNDS times as many, if that is set. */
int cases(int count);

static inline Point point_of(Float3 v)
{
    return (Point){v.x, v.y, v.z};
}

typedef struct TestSolid {
    TestObstacle is; /* only its pose may change */
    ObstacleProxy proxy;
    LocalPose local_pose;
    Detail detail;
    Checker checker;
    LwWorld *world; /* these two keep its geometry */
    LwMesh *enveloped;
} TestSolid;

/* A link's mesh has an envelope, and an obstacle's has none. */
TestSolid solid_create(TestObstacle obstacle, bool with_envelope);
void solid_release(TestSolid *solid);

void solid_move(TestSolid *solid, Point by);
void solid_turn_to(TestSolid *solid, Motion turn);
Point random_direction(void);
Motion random_turn(void);
/* Spread evenly in its logarithm. */
double random_size(double least, double most);
/* From a tenth of a micron to ten centimetres. */
double random_gap(void);

/* Moves `a` so that its lowest point along a unit direction is this far over the highest point of `b`. That is then
 * their distance, whatever their shapes. */
void place_over(TestSolid *a, const TestSolid *b, Point direction, double gap);
/* Moves `a` about that far from `b`, by the library's own normals. Only the brute force knows how far it really is. */
void place_near(TestSolid *a, const TestSolid *b, double gap);

/* On the best instruction set. */
SolidContact distance_of(const TestSolid *a, const TestSolid *b);

/* Holds every kind of query to the true distance, which is zero for an overlap, on every instruction set. Some
 * cases also go through a robot on each back end. */
void check_pair(const TestSolid *a, const TestSolid *b, double truth);
/* Likewise for a least value in `a` that lies in a range, and may be answered `slack` too low. */
void check_pair_within(const TestSolid *a, const TestSolid *b, Range truth, double slack);
/* Whether every instruction set proves that `a` stays `reach` from `b`, or any does, on its way to the pose of `end`.
 */
typedef struct Proofs {
    bool all, any;
} Proofs;
Proofs sweep_proofs(const TestSolid *a, const TestSolid *end, const TestSolid *b, double chord_error, double reach);
