#pragma once

#include "cli/cli.h"

typedef struct RobotOptions {
    Options common;
    const char *srdf, *urdf, *joints, *joint_order, *goals, *goal_idx, *link;
    Texts locks;
    float self_activation, tolerance;
    bool write_spheres, write_poses, edges, fraction;
} RobotOptions;

/* Reads the first file, with the locks and the order of joints that the options give. */
LwStatus load_robot(const RobotOptions *options, LwDevice *device, LwRobot **robot, LwError *error);
