/* The general kernel's steps for a robot's solids and held objects. solid_check.h describes them. */
#pragma once

#include "cpu/robot/accumulator.h"

/* The bodies must be placed. On an edge, `width` is the share of the edge that each lane's stretch covers. */
void ISA_NAME(check_solids_in_world)(RobotBatch *batch, KernelVariant variant, float width,
                                     ContactAccumulator *accumulator);
/* Every pair of the robot's shapes and held things that has a solid or a held object in it. */
void ISA_NAME(check_solids_in_self)(const RobotBatch *batch, KernelVariant variant, float width,
                                    ContactAccumulator *accumulator);
