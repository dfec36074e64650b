/* Each body's Chain along an edge. Edges have no gradient, so the chains lie in the scratch where the wrenches would.
 */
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
            chain = chain_extend(chain_to(batch, body.parent), body, lw_ldg(start + body.column),
                                 lw_ldg(end + body.column));
        }
        int at = body_at(batch, 0, index) + WRENCH_AT;
        scratch_set_vec3(batch, at, vec3_of(float3_of(chain.turn, chain.slide, chain.length)));
        scratch_set_vec3(batch, at + 3, vec3_of(float3_of(chain.speed, chain.acceleration, chain.origin_rounding)));
        scratch_set(batch->scratch, at + 6, lanes_of(chain.turn_rounding));
    }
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
