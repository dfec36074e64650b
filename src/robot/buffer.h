/* A robot buffer: the arrays of a query of configurations, bound and checked once. */
#pragma once

#include "collision/batch.h"
#include "robot/robot.h"

struct LwRobotBuffer {
    Batch batch;
    LwRobot *robot;
    RobotArgs args; /* all but what a query and its world bring */
    LwRobotOutput output;
};
