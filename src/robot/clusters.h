/* Builds what layout/robot_clusters.h describes. */
#pragma once

#include "robot/robot.h"

/* Adds clusters and their pairs to parts that have their bodies and groups. A robot that the sample kernel cannot take
 * gets none. False if memory ran out. */
bool clusters_build(const LwModel *model, const Layout *layout, Parts *parts);
