/* A ball joint: its body turns by a quaternion, which is four numbers of a configuration and may have any length. */
#pragma once

#include "robot/transform.h"

/* A quaternion has a direction that floats can hold if the sum of its numbers' magnitudes is between these. */
#define LEAST_QUATERNION 1e-30f
#define LARGEST_QUATERNION 1e30f

/* A quaternion's numbers in the order of a configuration. */
typedef struct BallNumbers {
    Lanes items[4];
} BallNumbers;

LW_INLINE BallNumbers ball_numbers_at(const float *numbers)
{
    BallNumbers ball = {{lanes_of(lw_ldg(numbers)), lanes_of(lw_ldg(numbers + 1)), lanes_of(lw_ldg(numbers + 2)),
                         lanes_of(lw_ldg(numbers + 3))}};
    return ball;
}

/* The quaternion divided by `size`, so that its squares neither overflow nor vanish. */
typedef struct BallRotation {
    Quaternion quaternion; /* no rotation where it is not usable */
    Lanes size;
    Mask usable;
} BallRotation;

LW_INLINE BallRotation ball_rotation(const RobotParams *robot, BallNumbers numbers)
{
    const Lanes *q = numbers.items;
    Lanes size = lanes_abs(q[0]) + lanes_abs(q[1]) + lanes_abs(q[2]) + lanes_abs(q[3]);
    Mask usable = (size > LEAST_QUATERNION) & (size < LARGEST_QUATERNION);
    size = lanes_select(usable, size, lanes_of(1.0f));
    Lanes w = robot->joints.w_last ? q[3] : q[0], scale = 1.0f / size;
    Vec3 v = robot->joints.w_last ? vec3(q[0], q[1], q[2]) : vec3(q[1], q[2], q[3]);
    BallRotation rotation = {
        {lanes_select(usable, w * scale, lanes_of(1.0f)), vec3_select(usable, vec3_scale(v, scale), vec3_zero())},
        size,
        usable};
    return rotation;
}

/* Turns a body's frame at rest. */
LW_INLINE Transform ball_joint_move(Transform rest, Quaternion turn)
{
    Axes own = axes_of_quaternion(turn.v.x, turn.v.y, turn.v.z, turn.w);
    Transform moved = {{axes_combine(rest.axes, own.x), axes_combine(rest.axes, own.y), axes_combine(rest.axes, own.z)},
                       rest.origin};
    return moved;
}

/* The angular velocity, in the turned frame, when one number of the quaternion q grows at a rate of 1. It is the vector
 * part of 2 conj(q) dq / |q|^2. `along` is the vector part of dq, and is zero if the number is w. */
LW_INLINE Vec3 quaternion_number_velocity(BallRotation rotation, Float3 along)
{
    Quaternion q = rotation.quaternion;
    Vec3 velocity = vec3_sub(vec3_scale(vec3_of(along), q.w), vec3_cross(q.v, vec3_of(along)));
    velocity = vec3_step(velocity, q.v, lanes_of(along.x + along.y + along.z - 1.0f));
    return vec3_scale(velocity, 2.0f / (rotation.size * (q.w * q.w + vec3_dot(q.v, q.v))));
}

/* A ball's Body.offset is the squared cosine of half of the largest angle that it may turn by. */
LW_OUTLINE bool ball_joints_are_outside_limits(const RobotParams *robot, const float *configuration)
{
    bool outside = false;
    for (const Body *body = robot->bodies + 1; body < robot->bodies + robot->body_count; body++) {
        if (!lw_ldg(&body->ball))
            continue;
        BallRotation rotation = ball_rotation(robot, ball_numbers_at(configuration + lw_ldg(&body->column)));
        Quaternion q = rotation.quaternion;
        Lanes spare = q.w * q.w - lw_ldg(&body->offset) * (q.w * q.w + vec3_dot(q.v, q.v));
        outside |= lanes_first(lanes_select(rotation.usable, spare, lanes_of(-1.0f))) < 0.0f;
    }
    return outside;
}

/* ---- Edges ---- */

/* The short way between two quaternions, the same in every lane. The body turns by twice half_angle, about an axis
 * that is fixed in its parent. */
typedef struct Arc {
    BallNumbers from, to; /* of unit length; zeros if either end is unusable */
    float half_angle;
    bool usable;
} Arc;

LW_INLINE Lanes ball_numbers_dot(BallNumbers a, BallNumbers b)
{
    return a.items[0] * b.items[0] + a.items[1] * b.items[1] + a.items[2] * b.items[2] + a.items[3] * b.items[3];
}

LW_INLINE BallNumbers ball_numbers_mix(BallNumbers a, Lanes a_share, BallNumbers b, Lanes b_share)
{
    LW_UNROLL
    for (int i = 0; i < 4; i++)
        a.items[i] = a.items[i] * a_share + b.items[i] * b_share;
    return a;
}

/* Of unit length, or zeros if the quaternion is unusable. */
LW_INLINE BallNumbers ball_numbers_unit(BallNumbers numbers)
{
    Lanes *q = numbers.items, size = lanes_abs(q[0]) + lanes_abs(q[1]) + lanes_abs(q[2]) + lanes_abs(q[3]);
    Mask usable = (size > LEAST_QUATERNION) & (size < LARGEST_QUATERNION);
    LW_UNROLL
    for (int i = 0; i < 4; i++)
        q[i] = lanes_select(usable, q[i] / size, lanes_of(0.0f));
    return ball_numbers_mix(numbers, 1.0f / lanes_sqrt(ball_numbers_dot(numbers, numbers) + TINY), numbers,
                            lanes_of(0.0f));
}

LW_OUTLINE Arc arc_between(const float *start, const float *end)
{
    BallNumbers from = ball_numbers_unit(ball_numbers_at(start)), to = ball_numbers_unit(ball_numbers_at(end));
    /* Half a turn has no short way. Rounding must not choose one, so there the signs stay as they were given. */
    Lanes rounding = lanes_of(0.0f);
    LW_UNROLL
    for (int i = 0; i < 4; i++)
        rounding = rounding + HALF_TURN_ROUNDING * lanes_abs(from.items[i] * to.items[i]);
    bool usable = lanes_first(ball_numbers_dot(from, from) * ball_numbers_dot(to, to)) > 0.5f;
    Lanes one = lanes_of(usable ? 1.0f : 0.0f), zero = lanes_of(0.0f);
    to = ball_numbers_mix(to, lanes_select(ball_numbers_dot(from, to) < -rounding, -one, one), to, zero);
    from = ball_numbers_mix(from, one, from, zero);
    BallNumbers apart = ball_numbers_mix(from, one, to, -one), sum = ball_numbers_mix(from, one, to, one);
    Lanes quarter_angle =
        lanes_atan2(lanes_sqrt(ball_numbers_dot(apart, apart)), lanes_sqrt(ball_numbers_dot(sum, sum)));
    Arc arc = {from, to, 2.0f * lanes_first(quarter_angle), usable};
    return arc;
}

/* The quaternion at a time from 0 to 1, not of unit length. */
LW_INLINE BallNumbers arc_at(const Arc *arc, Lanes time)
{
    float angle = larger(arc->half_angle, 1e-4f); /* under this, the sines are the angles anyway */
    return ball_numbers_mix(arc->from, turn_by((1.0f - time) * angle).sine, arc->to, turn_by(time * angle).sine);
}
