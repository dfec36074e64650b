/* How far a sphere's true path along an edge can stray from the chord between two moments.
 *
 * A path whose acceleration is at most a stays within a * h * h / 8 of its chord over a time h. A vector that
 * joints turn by W radians in all has an acceleration of at most W * W times its length, and a slide of S
 * adds 2 * W * S. Time runs from 0 to 1 over the edge. Edges have no gradient, so these sums over the chain
 * from the root lie where the wrenches would.
 */
#pragma once

#include "robot/kinematics.h"

typedef struct Chain {
    float turn, slide, length; /* W, S, and the longest that the chain gets */
    float speed, acceleration; /* of the body's origin */
} Chain;

LW_INLINE Chain chain_to(const RobotBatch *batch, int32_t body)
{
    int at = body_at(batch, 0, body) + WRENCH_AT;
    Float3 sums = vec3_first(scratch_vec3(batch, at));
    Chain chain = {sums.x, sums.y, sums.z, lanes_first(scratch_get(batch->scratch, at + 3)),
                   lanes_first(scratch_get(batch->scratch, at + 4))};
    return chain;
}

LW_OUTLINE void measure_chains(const RobotBatch *batch, const float *start, const float *end)
{
    const RobotParams *robot = &batch->args->robot;
    for (int32_t index = 0; index < robot->body_count; index++) {
        Chain chain = {0.0f, 0.0f, 0.0f, 0.0f, 0.0f};
        if (index) {
            Body body = lw_ldg(robot->bodies + index);
            float from = lw_ldg(start + body.column) * body.multiplier + body.offset,
                  to = lw_ldg(end + body.column) * body.multiplier + body.offset;
            float slide = body.slides ? fabsf(to - from) : 0.0f,
                  length = body.length + (body.slides ? larger(fabsf(from), fabsf(to)) : 0.0f);
            chain = chain_to(batch, body.parent);
            chain.speed += chain.turn * length + slide;
            chain.acceleration += chain.turn * (chain.turn * length + 2.0f * slide);
            chain.turn += body.slides ? 0.0f : fabsf(to - from);
            chain.slide += slide;
            chain.length += length;
        }
        int at = body_at(batch, 0, index) + WRENCH_AT;
        scratch_set_vec3(batch, at, vec3_of(float3_of(chain.turn, chain.slide, chain.length)));
        scratch_set(batch->scratch, at + 3, lanes_of(chain.speed));
        scratch_set(batch->scratch, at + 4, lanes_of(chain.acceleration));
    }
}

/* Metres; covers the rounding of the kinematics. */
#define EDGE_ROUNDING 2e-6f

/* Of a stretch of the edge: how far a sphere strays from its chord, and how far it goes. */
typedef struct ChordBound {
    float error, travel;
} ChordBound;

LW_INLINE ChordBound chord_bound_in_world(const RobotBatch *batch, const SphereGroup *group, float width)
{
    Chain chain = chain_to(batch, group->body);
    ChordBound chord = {(chain.acceleration + chain.turn * chain.turn * group->lever) * (0.125f * width * width) +
                            EDGE_ROUNDING,
                        (chain.speed + chain.turn * group->lever) * width};
    return chord;
}

/* As seen from another body, where only the joints between the two count. */
LW_INLINE ChordBound chord_bound_seen_from(const RobotBatch *batch, const SphereGroup *group, int32_t seat,
                                           int32_t common_body, float width)
{
    Chain a = chain_to(batch, group->body), b = chain_to(batch, seat), common = chain_to(batch, common_body);
    float turn = a.turn + b.turn - 2.0f * common.turn, slide = a.slide + b.slide - 2.0f * common.slide;
    float length = a.length + b.length - 2.0f * common.length + group->lever;
    ChordBound chord = {turn * (turn * length + 2.0f * slide) * (0.125f * width * width) + EDGE_ROUNDING,
                        (turn * length + slide) * width};
    return chord;
}
