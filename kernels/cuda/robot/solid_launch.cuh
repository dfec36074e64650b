/* The kernels for robots that have solids or hold objects. Each is large, and has a file to itself. */
#pragma once

#include "cuda/robot/launch.cuh"

enum { SOLID_KERNEL_REGISTERS = 168 };

int launch_robot_solids(const RobotArgs *args, size_t work_bytes, void *stream);
int launch_robot_solid_sweeps(const RobotArgs *args, size_t work_bytes, void *stream);
int launch_robot_solid_edges(const RobotArgs *args, size_t work_bytes, void *stream);
