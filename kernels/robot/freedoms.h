/* From wrenches to derivatives, and from derivatives to the velocities of points. layout/robot_joints.h says what a
 * freedom is. Both back ends find a gradient's column, or a Jacobian's, as the sum over the column's freedoms. */
#pragma once

#include "robot/joints.h"

/* After a column's last freedom comes one that carries nothing. */
LW_INLINE Freedom next_freedom(const RobotParams *robot, Freedom freedom)
{
    if (freedom.next)
        return lw_ldg(robot->joints.freedoms + freedom.next);
    freedom.carried = 0;
    return freedom;
}

/* Runs a statement with `freedom` at each freedom of a column. */
#define EACH_FREEDOM(freedom, robot, column)                                               \
    for (Freedom freedom = lw_ldg((robot)->joints.freedoms + (column)); (freedom).carried; \
         (freedom) = next_freedom(robot, freedom))

/* A freedom at one configuration: a turn about an axis through a point, or a slide along the axis. The axis has the
 * length of the motion's speed. */
typedef struct Screw {
    Vec3 axis, origin;
    bool slides;
} Screw;

/* For a freedom that is not FREEDOM_QUATERNION. `body` is the transform of the freedom's body. */
LW_INLINE Screw screw_of_axis(Freedom freedom, Transform body)
{
    Screw screw = {axes_combine(body.axes, vec3_of(freedom.axis)), body.origin, freedom.kind == FREEDOM_SLIDE};
    return screw;
}

LW_INLINE Screw screw_of_quaternion(Freedom freedom, Transform body, BallRotation rotation)
{
    Screw screw = {axes_combine(body.axes, quaternion_number_velocity(rotation, freedom.axis)), body.origin, false};
    return screw;
}

/* The derivative of a value by the motion, given the wrench on all that moves. */
LW_INLINE Lanes screw_derivative(Screw screw, Wrench carried)
{
    return vec3_dot(screw.axis,
                    screw.slides ? carried.force : vec3_sub(carried.torque, vec3_cross(screw.origin, carried.force)));
}

LW_INLINE bool freedom_moves(Freedom freedom, int32_t body)
{
    return (uint32_t)(body - freedom.body) < (uint32_t)freedom.carried;
}

/* 1 where the freedom moves `body` alone, -1 where it moves `other_body` alone, and else 0. */
LW_INLINE Lanes freedom_share(Freedom freedom, Ints body, Ints other_body)
{
    int32_t end = freedom.body + freedom.carried;
    return lanes_one_if((body >= freedom.body) & (body < end)) -
           lanes_one_if((other_body >= freedom.body) & (other_body < end));
}

/* The velocity of a point of a body, and the body's angular velocity: one column of a link's Jacobian. */
typedef struct Twist {
    Vec3 linear, angular;
} Twist;

LW_INLINE Twist twist_add_screw(Twist twist, Screw screw, Vec3 point)
{
    twist.linear =
        vec3_add(twist.linear, screw.slides ? screw.axis : vec3_cross(screw.axis, vec3_sub(point, screw.origin)));
    twist.angular = screw.slides ? twist.angular : vec3_add(twist.angular, screw.axis);
    return twist;
}
