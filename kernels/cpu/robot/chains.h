/* The bodies along an edge: where they are, and each one's Chain. Edges have no gradient, so the chains lie in the
 * scratch where the wrenches would. */
#pragma once

#include "robot/chord_error.h"
#include "robot/lane_batch.h"

LW_INLINE Chain chain_to(const RobotBatch *batch, int32_t body)
{
    int at = body_at(batch, 0, body) + WRENCH_AT;
    Float3 sums = vec3_first(scratch_vec3(batch, at)), origin = vec3_first(scratch_vec3(batch, at + 3));
    Chain chain = {sums.x,  sums.y, sums.z, origin.x, origin.y, lanes_first(scratch_get(batch->scratch, at + 6)),
                   origin.z};
    return chain;
}

LW_OUTLINE void measure_chains(const RobotBatch *batch, const float *start, const float *end)
{
    const RobotParams *robot = &batch->args->robot;
    for (int32_t index = 0; index < robot->body_count; index++) {
        Chain chain = {0.0f, 0.0f, 0.0f, 0.0f, 0.0f, 0.0f, 0.0f};
        if (index) {
            Body body = lw_ldg(robot->bodies + index);
            chain = chain_extend(chain_to(batch, body.parent), body, body_travel(body, start, end));
        }
        int at = body_at(batch, 0, index) + WRENCH_AT;
        scratch_set_vec3(batch, at, vec3_of(float3_of(chain.turn, chain.slide, chain.length)));
        scratch_set_vec3(batch, at + 3, vec3_of(float3_of(chain.speed, chain.acceleration, chain.origin_rounding)));
        scratch_set(batch->scratch, at + 6, lanes_of(chain.turn_rounding));
    }
}

LW_OUTLINE void turn_ball_joints_along_edge(const RobotBatch *batch, const float *start, Lanes time)
{
    const RobotParams *robot = &batch->args->robot;
    for (const Body *body = robot->bodies + 1; body < robot->bodies + robot->body_count; body++) {
        if (!body->ball)
            continue;
        Arc arc = arc_between(start + body->column, start + robot->joint_count + body->column);
        BallNumbers numbers = arc_at(&arc, time);
        for (int i = 0; i < 4; i++)
            scratch_set(batch->scratch, joint_at(batch, body->column + i), numbers.items[i]);
    }
}

/* Places the bodies at each lane's time, from 0 to 1. The edge's end follows its start. */
LW_INLINE void place_bodies_along_edge(RobotBatch *batch, int moment, const float *start, Lanes time)
{
    int32_t joints = batch->args->robot.joint_count;
    for (int32_t column = 0; column < joints; column++) {
        float from = lw_ldg(start + column), to = lw_ldg(start + joints + column);
        scratch_set(batch->scratch, joint_at(batch, column), from + time * (to - from));
    }
    if (LW_UNLIKELY(batch->args->robot.joints.ball_count))
        turn_ball_joints_along_edge(batch, start, time);
    place_bodies(batch, moment);
}

LW_INLINE ChordBound group_chord_in_world(const RobotBatch *batch, const SphereGroup *group, float width)
{
    return chord_bound_in_world(chain_to(batch, group->body), group->lever, width);
}

LW_INLINE ChordBound group_chord_seen_from(const RobotBatch *batch, const SphereGroup *group, int32_t viewer,
                                           int32_t common_body, float width)
{
    return chord_bound_seen_from(chain_to(batch, group->body), chain_to(batch, viewer), chain_to(batch, common_body),
                                 group->lever, width);
}
