/* Lists what was understood of a robot: its joints in order, its shapes, and the pairs that are checked. */
#pragma once

#include "cli/robot.h"

/* The first of the options' files is the robot. */
LwStatus list_robot(const RobotOptions *options, LwError *error);
