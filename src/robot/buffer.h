/* A robot buffer: a query's arrays, bound and checked once. */
#pragma once

#include "collision/arrays.h"
#include "robot/robot.h"

enum { ROBOT_ARRAYS = sizeof(RobotOutput) / sizeof(void *) };

struct LwRobotBuffer {
    LwRobot *robot;
    LwMemory memory;
    RobotArgs args; /* all but what a query and its world bring */
    Scratch *scratch;
    LwRobotOutput output;
    Owned owned[ROBOT_ARRAYS];
};
