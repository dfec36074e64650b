#pragma once

#include "cli/cli.h"

typedef struct RobotOptions {
    Options common;
    const char *srdf, *urdf, *joints, *joint_order, *goals, *goal_idx, *link;
    Texts locks;
    float self_activation, tolerance;
    bool write_spheres, write_poses, edges, fraction, per_link_pair;
} RobotOptions;
