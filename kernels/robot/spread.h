/* A robot whose shapes lie far apart, such as two that share a hall. One anchor cannot be near them all, and the places
 * of the far ones are rounded coarsely. Every distance of such a row is lowered by an allowance for that rounding, so
 * that an overlap never reads as free: the checks run with their limits raised by it. */
#pragma once

#include "robot/joints.h"

LW_INLINE bool robot_may_spread(const RobotParams *robot)
{
    return robot->joints.spread_rounding > 0.0f;
}

/* How far the shapes of a body can be from the anchor, along any axis; negative if it has none. */
LW_INLINE Lanes body_spread(const RobotParams *robot, int32_t body, Vec3 origin)
{
    return vec3_largest(vec3_abs(origin)) + lw_ldg(&robot->bodies[body].reach);
}

/* Metres, for the largest body_spread of a row. */
LW_INLINE Lanes spread_allowance(const RobotParams *robot, Lanes spread)
{
    return robot->joints.spread_rounding * lanes_positive(spread - ANCHOR_REACH);
}
