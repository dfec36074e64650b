/* Certifies an edge. Each round checks a stretch of it in every lane: the chords of the spheres' paths,
 * exactly, with room for how far the paths bend. That room falls with the square of a stretch's width, so
 * the stretches that stay unsure are soon settled by narrower ones. */
#pragma once

#include "robot/check.h"

/* An edge that needs more is called blocked. It takes thousands of turns of a joint. */
enum { MOST_ROUNDS = 1 << 16 };
#define NARROWEST_STRETCH 1e-7f

typedef struct Verdict {
    bool blocked;
    float fraction;
    int lane; /* that holds the contact */
} Verdict;

LW_INLINE void place_along_edge(Rows *rows, int moment, const float *start, Lanes time)
{
    int32_t joints = rows->args->robot.joint_count;
    for (int32_t column = 0; column < joints; column++) {
        float from = lw_ldg(start + column), to = lw_ldg(start + joints + column);
        pad_set(rows->pad, joint_at(rows, column), from + time * (to - from));
    }
    place_bodies(rows, moment);
}

LW_INLINE Verdict certify_edge(Rows *rows, Style style, const float *start, Finding *world, Finding *self)
{
    const RobotArgs *args = rows->args;
    Lanes steps = lanes_of(0.0f);
    EACH_OWN_LANE(lane)
        LANE(steps, lane) = (float)lane;
    measure_chains(rows, start, start + args->robot.joint_count);

    /* It is known to be free before `from` and after `to`. */
    float from = 0.0f, to = 1.0f, width = 1.0f;
    Verdict verdict = {true, 0.0f, 0};
    for (int round = 0; round < MOST_ROUNDS; round++) {
        bool reaches_end = width * CREW_SIZE >= to - from;
        width = reaches_end ? (to - from) / CREW_SIZE : width;
        Lanes starts = from + steps * width, ends = from + (steps + 1.0f) * width;
        for (int moment = 0; moment < 2; moment++)
            place_along_edge(rows, moment, start, moment ? ends : starts);
        *world = finding_start(args->query.limit);
        *self = finding_start(args->self_limit);
        if (!crew_bits(rows->bad)) /* else the bending may be NaN, which culling cannot take */
            check_robot(rows, style, width, world, self);
        if (crew_bits(rows->bad))
            break;

        uint32_t unsure = crew_bits(world->unsure | self->unsure), blocked = crew_bits(world->blocked | self->blocked);
        verdict.lane = unsure ? lowest_bit(blocked && !args->out.fraction ? blocked : unsure) : 0;
        verdict.fraction = from = unsure ? crew_pick(starts, verdict.lane) : crew_pick(ends, CREW_SIZE - 1);
        if (!unsure && (reaches_end || from >= to)) {
            Verdict free = {false, 1.0f, 0};
            return free;
        }
        bool here = crew_bits(world->blocked_here | self->blocked_here) >> verdict.lane & 1;
        if (unsure && (here || (blocked && !args->out.fraction) || width <= NARROWEST_STRETCH))
            break;
        /* A check that stopped early has not vouched for the later lanes, but then it has ended the edge. */
        if (unsure && reaches_end)
            to = smaller(to, crew_pick(ends, highest_bit(unsure)));
        width *= !unsure ? 2.0f : blocked >> verdict.lane & 1 ? 1.0f / CREW_SIZE : 0.25f;
        width = larger(width, NARROWEST_STRETCH);
    }
    return verdict;
}
