/* A robot with solids, held objects and rules as plain data, and the contract for it by brute force. */
#pragma once

#include "test_robot.h"

enum { MOST_SOLIDS = 24, MOST_RULES = 12, MOST_PAIRS = 2048 };

typedef struct TestSolid {
    TestObstacle shape; /* posed in its link's frame */
    int link;
} TestSolid;

/* The obstacles of `base.scene` that have a `link` are held. Rules name links, and obstacles that have a name. */
typedef struct SolidCase {
    RobotCase base;
    TestSolid solids[MOST_SOLIDS];
    LwRuleDef rules[MOST_RULES];
    int solid_count, rule_count;
    bool spheres_for_world;
} SolidCase;

/* A random tree with a solid on each link, of these kinds in turn, and `batch` configurations. */
SolidCase *random_solid_case(const LwKind *kinds, int kind_count, int spheres_per_link, TestScene scene, int batch);
/* `count` obstacles in each environment, of these kinds in turn, named "thing0", "thing1" and so on. */
TestScene scene_of_kinds(const LwKind *kinds, int count, int env_count);
LwRobot *solid_case_robot(LwDevice *device, const SolidCase *solid_case);
LwWorld *solid_case_world(LwDevice *device, const SolidCase *solid_case);

/* ---- The brute force ---- */

/* Two things that are checked against each other, named as a list of contacts names them. */
typedef struct ExactPair {
    int links[2], shapes[2], obstacle;
    Range distance; /* solids that overlap have no least depth */
} ExactPair;

typedef struct ExactPairs {
    ExactPair pairs[MOST_PAIRS];
    int count;
} ExactPairs;

/* Lists the pairs that are nearer than `reach`, and the nearest with the world and with the robot itself; perhaps more.
 * No cylinder or ellipsoid may be checked against another. */
void exact_pairs(const SolidCase *solid_case, int32_t env, const Configuration *configuration, double reach,
                 ExactPairs *found);
/* NULL if it is not listed. */
const ExactPair *pair_named(const ExactPairs *pairs, const int32_t links[2], const int32_t shapes[2], int obstacle);

/* On every device: distance, cost, collide and contacts, with gradients and Jacobians against finite differences; and
 * edges, their fractions and the validator against dense samples. It replaces most configurations that collide. */
void check_solid_case(SolidCase *solid_case);
