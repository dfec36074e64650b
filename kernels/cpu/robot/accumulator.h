/* Accumulates each lane's contacts with the world, or with the robot itself, as the mode asks. */
#pragma once

#include "cpu/robot/chains.h"
#include "cpu/robot/contact_lists.h"
#include "reduce/reducer.h"
#include "robot/groups.h"
#include "robot/spread.h"

typedef struct ContactAccumulator {
    /* Only a distance under this matters: the least so far, or the activation distance. In collide mode, minus
     * infinity once there is a collision. */
    Lanes limit;
    Lanes cost, deepest;
    Ints link, other; /* of the contact to report; `other` is an obstacle's slot or a second link */
    /* Distance mode: the nearest contact. Its gradient acts on `body`, and the opposite way on `other_body`. */
    Ints body, other_body;
    Vec3 start, move, gradient;
    Lanes time;
    /* Edges: what is known of each lane's stretch. */
    Mask unsure;         /* it is not proved free */
    Mask blocked;        /* it comes within the tolerance of a collision */
    Mask blocked_here;   /* it does so at its start already */
    ContactLists *lists; /* contacts mode: the same for the world and the robot itself */
} ContactAccumulator;

LW_INLINE ContactAccumulator accumulator_start(float limit)
{
    Mask none = lanes_of(0.0f) < 0.0f;
    ContactAccumulator accumulator = {
        lanes_of(limit), lanes_of(0.0f), lanes_of(INFINITY), ints_of(-1),    ints_of(-1), ints_of(-1), ints_of(-1),
        vec3_zero(),     vec3_zero(),    vec3_zero(),        lanes_of(0.0f), none,        none,        none};
    return accumulator;
}

/* The bodies are placed at that many moments. */
LW_OUTLINE Lanes measure_spread(const RobotBatch *batch, int moments)
{
    const RobotParams *robot = &batch->args->robot;
    Lanes spread = lanes_of(0.0f);
    for (int moment = 0; moment < moments; moment++)
        for (int32_t body = 0; body < robot->body_count; body++)
            spread = lanes_max(spread, body_spread(robot, body, body_transform(batch, moment, body).origin));
    return spread;
}

/* Sets the batch's allowance, and raises both limits by it. */
LW_INLINE void allow_for_spread(RobotBatch *batch, int moments, ContactAccumulator *world, ContactAccumulator *self)
{
    if (LW_UNLIKELY(robot_may_spread(&batch->args->robot))) {
        batch->allowance = spread_allowance(&batch->args->robot, measure_spread(batch, moments));
        world->limit += batch->allowance;
        self->limit += batch->allowance;
    }
}

LW_INLINE void name_pair(ContactAccumulator *accumulator, Mask lanes, const PairContact *pair)
{
    accumulator->link = ints_select(lanes, ints_of(pair->link), accumulator->link);
    accumulator->other = ints_select(lanes, ints_of(pair->other), accumulator->other);
}

LW_INLINE void reduce_stretch(const RobotBatch *batch, ContactAccumulator *accumulator, Mask lanes,
                              const PairContact *pair)
{
    float tolerance = batch->args->tolerance;
    Mask blocked = lanes & (pair->contact.time >= 0.0f) &
                   chord_blocks(pair->chord, pair->contact.distance - accumulator->limit, tolerance);
    Mask here = lanes & lane_group_mask(chord_blocks_from_start(pair->chord, tolerance) ? WHOLE_LANE_GROUP : 0);
    name_pair(accumulator,
              here | (mask_not(accumulator->blocked_here) & (blocked | (lanes & mask_not(accumulator->unsure)))), pair);
    accumulator->unsure = accumulator->unsure | lanes;
    accumulator->blocked = accumulator->blocked | blocked | here;
    accumulator->blocked_here = accumulator->blocked_here | here;
}

LW_OUTLINE void reduce_cost(const RobotBatch *batch, KernelVariant variant, ContactAccumulator *accumulator, Mask lanes,
                            const PairContact *pair)
{
    const RobotArgs *args = batch->args;
    Contact contact = pair->contact;
    contact.distance = lanes_select(lanes, contact.distance - batch->allowance, lanes_of(LARGEST_LENGTH));
    name_pair(accumulator, lanes & (contact.distance < accumulator->deepest), pair);
    accumulator->deepest = lanes_min(accumulator->deepest, contact.distance);

    Reducer reducer = {MODE_COST, pair->other_body < 0 ? args->query.limit : args->self_limit, args->query.weight};
    Term term = reducer_term(reducer, contact);
    if (variant.swept && args->query.dt)
        term = term_times_speed(term, pair->move, batch->dt);
    accumulator->cost = accumulator->cost + term.value;
    if (!args->out.gradient)
        return;
    add_force(batch, 0, pair->body, pair->start, term.gradient);
    if (pair->other_body >= 0) /* the two forces are on one line, so one point serves for both */
        add_force(batch, 0, pair->other_body, pair->start, vec3_negate(term.gradient));
    if (variant.swept)
        add_force(batch, 1, pair->body, vec3_add(pair->start, pair->move), term.gradient_next);
}

/* `lanes` are those where the distance is under the limit, or on an edge within the chord error of it. */
LW_INLINE void reduce_pair(const RobotBatch *batch, KernelVariant variant, ContactAccumulator *accumulator, Mask lanes,
                           const PairContact *pair)
{
    if (variant.edge) {
        reduce_stretch(batch, accumulator, lanes, pair);
    } else if (variant.mode == MODE_COST) {
        reduce_cost(batch, variant, accumulator, lanes, pair);
    } else if (variant.mode == MODE_CONTACTS) {
        ISA_NAME(list_contacts)(accumulator->lists, lane_group_vote(lanes), pair);
    } else {
        name_pair(accumulator, lanes, pair);
        accumulator->limit = lanes_select(
            lanes, reducer_bound_after(variant.mode, lanes_of(INFINITY), pair->contact.distance), accumulator->limit);
    }
    if (variant.mode != MODE_DISTANCE)
        return;
    accumulator->body = ints_select(lanes, ints_of(pair->body), accumulator->body);
    accumulator->other_body = ints_select(lanes, ints_of(pair->other_body), accumulator->other_body);
    accumulator->start = vec3_select(lanes, pair->start, accumulator->start);
    accumulator->gradient = vec3_select(lanes, pair->contact.gradient, accumulator->gradient);
    if (variant.swept) {
        accumulator->move = vec3_select(lanes, pair->move, accumulator->move);
        accumulator->time = lanes_select(lanes, pair->contact.time, accumulator->time);
    }
}

/* Distance mode: turns the nearest contact into wrenches, in these lanes. */
LW_OUTLINE void pull_on_bodies(const RobotBatch *batch, bool swept, const ContactAccumulator *accumulator, Mask lanes)
{
    for (int32_t body = 1; body < batch->args->robot.body_count; body++) {
        Lanes share =
            lanes_one_if(lanes & (accumulator->body == body)) - lanes_one_if(lanes & (accumulator->other_body == body));
        if (!mask_any(share != 0.0f))
            continue;
        add_force(batch, 0, body, accumulator->start,
                  vec3_scale(accumulator->gradient, share * (1.0f - accumulator->time)));
        if (swept)
            add_force(batch, 1, body, vec3_add(accumulator->start, accumulator->move),
                      vec3_scale(accumulator->gradient, share * accumulator->time));
    }
}
