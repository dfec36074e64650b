/* A model's tables for the robot baseline. */
#pragma once

#include "baseline_kernels.h"
#include "scenario.h"

/* Fills the tables, in device memory. Returns false for a robot that is too large, or has joints other than fixed,
 * revolute and prismatic ones that follow no other. */
bool baseline_robot_make(const Scenario *scenario, BaselineRobot *robot);
void baseline_robot_release(BaselineRobot *robot);
