/* Certifies an edge in the general kernel. In each round, every lane takes a stretch of the edge and sweeps the chords
 * of the spheres' paths exactly, allowing for the chord error. That error falls with the square of a stretch's width,
 * so narrower stretches soon settle those that stay unsure. */
#pragma once

#include "cpu/robot/check.h"

typedef struct Verdict {
    bool blocked;
    float fraction;
    int lane; /* the lane whose contact blocks the edge */
} Verdict;

LW_INLINE Verdict certify_edge(RobotBatch *batch, KernelVariant variant, const float *start, ContactAccumulator *world,
                               ContactAccumulator *self)
{
    const RobotArgs *args = batch->args;
    Lanes steps = lanes_of(0.0f);
    EACH_OWN_LANE(lane)
        LANE(steps, lane) = (float)lane;
    measure_chains(batch, start, start + args->robot.joint_count);

    /* The edge is known to be free before `from` and after `to`. */
    float from = 0.0f, to = 1.0f, width = 1.0f;
    Verdict verdict = {true, 0.0f, 0};
    for (int round = 0; round < MOST_EDGE_ROUNDS; round++) {
        bool reaches_end = width * LANE_GROUP_SIZE >= to - from;
        width = reaches_end ? (to - from) / LANE_GROUP_SIZE : width;
        Lanes starts = from + steps * width, ends = from + (steps + 1.0f) * width;
        for (int moment = 0; moment < 2; moment++)
            place_bodies_along_edge(batch, moment, start, moment ? ends : starts);
        *world = accumulator_start(args->query.limit);
        *self = accumulator_start(args->self_limit);
        allow_for_spread(batch, 2, world, self);
        if (!lane_group_vote(batch->bad)) /* else the chord error may be NaN, which the broad phase cannot take */
            check_robot(batch, variant, width, world, self);
        if (lane_group_vote(batch->bad))
            break;

        uint32_t unsure = lane_group_vote(world->unsure | self->unsure),
                 blocked = lane_group_vote(world->blocked | self->blocked);
        verdict.lane = unsure ? lowest_bit(blocked && !args->out.fraction ? blocked : unsure) : 0;
        verdict.fraction = from =
            unsure ? lane_group_pick(starts, verdict.lane) : lane_group_pick(ends, LANE_GROUP_SIZE - 1);
        if (!unsure && (reaches_end || from >= to)) {
            Verdict free = {false, 1.0f, 0};
            return free;
        }
        bool here = lane_group_vote(world->blocked_here | self->blocked_here) >> verdict.lane & 1;
        if (unsure && (here || (blocked && !args->out.fraction) || width <= NARROWEST_STRETCH))
            break;
        /* The lanes after the last unsure one are free: a check only skips lanes once the edge is blocked. */
        if (unsure && reaches_end)
            to = smaller(to, lane_group_pick(ends, highest_bit(unsure)));
        width *= !unsure ? 2.0f : blocked >> verdict.lane & 1 ? 1.0f / LANE_GROUP_SIZE : 0.25f;
        width = larger(width, NARROWEST_STRETCH);
    }
    return verdict;
}
