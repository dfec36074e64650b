/* A made-up humanoid with as many joints and spheres as cuRobo's model of the Unitree G1. */
#pragma once

#include <leeway/leeway.h>

enum { HUMANOID_JOINTS = 49, HUMANOID_SPHERES = 674 };

/* It stands with its pelvis 0.3 m from the origin, facing along x. */
LwModel *humanoid_model(void);
