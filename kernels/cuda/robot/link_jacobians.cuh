/* The output link_jacobians has a kernel of its own, in robot_jacobians.cu. */
#pragma once

#include "layout/robot_params.h"

/* As launch_robot, for that output alone. */
int launch_link_jacobians(const RobotArgs *args, size_t work_bytes, void *stream);
