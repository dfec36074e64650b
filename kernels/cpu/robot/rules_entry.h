/* The general kernel's steps for the robot's spheres in a world with rules. They take the place of check_in_world,
 * check_all_held and check_self, so that those need not test for rules. */
#pragma once

#include "cpu/robot/accumulator.h"
#include "robot/rules.h"

/* What the shared loops need in order to obey rules. Where a pointer to this is NULL, their code for rules is dropped.
 */
typedef struct Ruled {
    const RulesParams *rules; /* NULL for an environment that has none */
    uint32_t lanes;           /* those under these rules */
    Party own;                /* against the world: of the group at work */
} Ruled;

/* The bodies must be placed. On an edge, `width` is the share of the edge that each lane's stretch covers. */
void ISA_NAME(check_ruled_in_world)(RobotBatch *batch, KernelVariant variant, float width,
                                    ContactAccumulator *accumulator);
void ISA_NAME(check_ruled_in_self)(const RobotBatch *batch, KernelVariant variant, float width,
                                   ContactAccumulator *accumulator);
