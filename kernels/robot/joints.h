/* One joint's part in kinematics: forward to its body's transform, and the wrenches that lead back to its gradient.
 *
 * Transforms have the world's axes, but their origin is an anchor near the robot, so that a robot far from the world's
 * origin keeps its precision. The anchor starts at the base. Torques are about it.
 */
#pragma once

#include "robot/ball_joint.h"

LW_INLINE Lanes joint_value(Body body, Lanes configuration_value)
{
    return configuration_value * body.multiplier + body.offset;
}

LW_INLINE Mask joint_value_is_usable(Lanes value)
{
    return lanes_abs(value) < LARGEST_JOINT_VALUE;
}

LW_INLINE Mask joint_is_outside_limits(const RobotParams *robot, int32_t column, Lanes value)
{
    const float *limits = robot->limits + 2 * (ptrdiff_t)column;
    return mask_not((value >= lw_ldg(limits)) & (value <= lw_ldg(limits + 1)));
}

/* Turns a body's frame at rest about its z axis, or slides it along that axis. */
LW_INLINE Transform joint_move(Transform rest, bool slides, Lanes value)
{
    if (slides) {
        rest.origin = vec3_step(rest.origin, rest.axes.z, value);
        return rest;
    }
    Turn turn = turn_by(value);
    Vec3 x = rest.axes.x;
    rest.axes.x = vec3_step(vec3_scale(x, turn.cosine), rest.axes.y, turn.sine);
    rest.axes.y = vec3_step(vec3_scale(rest.axes.y, turn.cosine), x, -turn.sine);
    return rest;
}

/* The derivatives of a value by a body's translation and rotation. */
typedef struct Wrench {
    Vec3 force, torque;
} Wrench;

LW_INLINE Wrench wrench_at(Vec3 point, Vec3 force)
{
    Wrench wrench = {force, vec3_cross(point, force)};
    return wrench;
}

LW_INLINE Wrench wrench_add(Wrench a, Wrench b)
{
    Wrench sum = {vec3_add(a.force, b.force), vec3_add(a.torque, b.torque)};
    return sum;
}

/* The last body that both hang from. */
LW_INLINE int32_t common_body_of(const RobotParams *robot, int32_t a, int32_t b)
{
    while (a != b) {
        int32_t later = a > b ? a : b, parent = lw_ldg(&robot->bodies[later].parent);
        LW_ASSERT(parent >= 0 && parent < later);
        b = a > b ? b : a;
        a = parent;
    }
    return a;
}
