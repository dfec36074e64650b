/* An arm of seven joints and 59 spheres, with about a metre of reach. */
#pragma once

#include "workloads/support.h"

enum { ARM_JOINTS = 7, ARM_SPHERES = 59, ARM_STEPS = 32 };

typedef struct ArmConfig {
    float joints[ARM_JOINTS];
} ArmConfig;

ArmConfig arm_anywhere(Random *random);
/* With the hand forward, roughly along this bearing. */
ArmConfig arm_reaching(Random *random, double bearing);
/* Writes [ARM_STEPS, ARM_SPHERES, 4]. */
void arm_trajectory(const ArmConfig *start, const ArmConfig *end, float *spheres);
LwModel *arm_model(void);
/* The same joints, with a solid for each link: a box for the hand, and else meshes and convex hulls of 300 triangles.
 */
LwModel *solid_arm_model(void);
