/* From a bound buffer and a query's options to a kernel's arguments. */
#pragma once

#include "robot/buffer.h"

/* Checks the options, and fills in all of `args` but the world. */
LwStatus robot_query_args(const LwRobotBuffer *buffer, RobotTask task, Mode mode, const LwRobotQueryDef *def,
                          RobotArgs *args, LwError *error);
