/* How each column of a gradient or a Jacobian moves the bodies that a warp has placed. */
#pragma once

#include "cuda/robot/warp.cuh"
#include "robot/freedoms.h"

/* The kernels for the commonest case leave them out; see scope_needed. */
LW_INLINE bool takes_ball_joints(const RobotWarp &warp)
{
    return warp.variant.scope != PRIMITIVES;
}

/* The warp's configuration; at moment 1 of a sweep, the next step's if there is a next step. */
LW_INLINE const float *configuration_at(const RobotWarp &warp, uint32_t moment)
{
    const Slice &slice = warp.launch.slice;
    bool moves = moment && cycle_place(slice.entries, blockIdx.x) < slice.moving;
    return (moves ? warp.args.query.next_rows : warp.args.query.rows) +
           (size_t)blockIdx.x * (uint32_t)warp.args.robot.joint_count;
}

LW_INLINE Screw screw_of(const RobotWarp &warp, uint32_t moment, Freedom freedom)
{
    Transform body = body_transform(warp, freedom.body, moment);
    if (!takes_ball_joints(warp) || freedom.kind != FREEDOM_QUATERNION)
        return screw_of_axis(freedom, body);
    BallNumbers numbers = ball_numbers_at(configuration_at(warp, moment) + freedom.column);
    return screw_of_quaternion(freedom, body, ball_rotation(&warp.args.robot, numbers));
}

/* One column of the derivative of a value whose wrench acts on `body`, and the opposite way on `other_body`. For an
 * obstacle, that is 0 or less. Each lane may ask by itself. */
LW_INLINE float pair_derivative(const RobotWarp &warp, uint32_t column, int32_t body, int32_t other_body, Wrench wrench)
{
    float sum = 0.0f;
    EACH_FREEDOM(freedom, &warp.args.robot, column)
        sum += freedom_share(freedom, body, other_body) * screw_derivative(screw_of(warp, 0, freedom), wrench);
    return sum;
}
