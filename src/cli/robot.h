#pragma once

#include "cli/cli.h"

typedef struct RobotOptions {
    Options common;
    const char *srdf, *urdf, *joints, *joint_order, *goals, *goal_idx, *link;
    const char *virtual_joint, *quaternion_order, *derivatives, *self_shapes, *up_axis;
    Texts locks;
    float self_activation, tolerance;
    bool write_spheres, write_poses, edges, fraction, per_link_pair;
} RobotOptions;

/* The options that say how a robot is read. */
// clang-format off
#define MODEL_OPTIONS \
    {"--srdf", "FILE", TEXT, offsetof(RobotOptions, srdf), "the pairs of links that are not checked"}, \
    {"--self-shapes", "FILE", TEXT, offsetof(RobotOptions, self_shapes), "check a robot of spheres against itself by the real shapes in this file"}, \
    {"--urdf", "FILE", TEXT, offsetof(RobotOptions, urdf), "the kinematics for an XRDF or a cuRobo robot file"}, \
    {"--up-axis", "y|z", CHOICE, offsetof(RobotOptions, up_axis), "of the robot's mesh files; y turns them so that z is up"}, \
    {"--joints", "A,B,...", TEXT, offsetof(RobotOptions, joints), "the joints of a configuration, in order (default the file's)"}, \
    {"--joint-order", "file|curobo", CHOICE, offsetof(RobotOptions, joint_order), "of a robot YAML or an XRDF: as it lists them (default), or as cuRobo orders them"}, \
    {"--lock", "JOINT=VALUE", TEXTS, offsetof(RobotOptions, locks), "hold a joint still; put spaces between several numbers; may be repeated"}, \
    {"--virtual-joint", "srdf|planar|floating", CHOICE, offsetof(RobotOptions, virtual_joint), "let the whole robot move, by numbers that come first"}, \
    {"--quaternion-order", "wxyz|xyzw", CHOICE, offsetof(RobotOptions, quaternion_order), "in a configuration (default wxyz; Pinocchio and ROS have xyzw)"}
// clang-format on

static inline bool has_model_options(const RobotOptions *options)
{
    return options->srdf || options->urdf || options->joints || options->joint_order || options->locks.count ||
           options->virtual_joint || options->quaternion_order || options->self_shapes || options->up_axis;
}
