/* How far apart a robot's shapes can get; kernels/robot/spread.h says why that matters. */
#pragma once

#include "robot/robot.h"

/* Fills in each body's reach, and the parts' spread_rounding and sample_reach. `poses` are the links' in their bodies.
 * False if memory ran out. */
bool branches_measure(const LwModel *model, const Layout *layout, const Pose *poses, Parts *parts);
