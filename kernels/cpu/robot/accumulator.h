/* Accumulates each lane's contacts with the world, or with the robot itself, as the mode asks. */
#pragma once

#include "cpu/robot/chains.h"
#include "cpu/robot/contact_lists.h"
#include "reduce/reducer.h"
#include "robot/groups.h"
#include "robot/input_gradients.h"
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
    Mask unsure;             /* it is not proved free */
    Mask blocked;            /* it comes within the tolerance of a collision */
    Mask blocked_here;       /* it does so at its start already */
    ContactLists *lists;     /* contacts mode: the same for the world and the robot itself */
    Ints shape, other_shape; /* distance mode, for held_gradient alone: of the nearest contact */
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

/* Whether a PairContact needs its shapes. */
LW_INLINE bool needs_shapes(const RobotBatch *batch, KernelVariant variant)
{
    return variant.mode == MODE_CONTACTS ||
           (!variant.only_prims && variant.mode != MODE_COLLIDE && LW_UNLIKELY(batch->args->out.held_gradient));
}

/* The lanes that have a row of their own, among these. */
LW_INLINE uint32_t rows_among(const RobotBatch *batch, Mask lanes)
{
    int64_t count = batch->last - batch->first + 1;
    return lane_group_vote(lanes) & (count < LANE_GROUP_SIZE ? (1u << count) - 1 : WHOLE_LANE_GROUP);
}

/* A contact's term, with what add_input_gradients needs of it. */
typedef struct InputPull {
    Term term;
    Vec3 start, move;
    Ints shape, other_shape;
    bool self;
} InputPull;

LW_OUTLINE void pull_on_inputs(const RobotBatch *batch, Mask lanes, const InputPull *pull)
{
    EACH_BIT(bit, rows_among(batch, lanes)) {
        int lane = (int)bit;
        RowTerm term = {lane_group_pick_vec3(pull->start, lane),
                        lane_group_pick_vec3(pull->move, lane),
                        lane_group_pick_vec3(pull->term.gradient, lane),
                        lane_group_pick_vec3(pull->term.gradient_next, lane),
                        pull->term.by_radius[lane],
                        pull->shape[lane],
                        pull->other_shape[lane],
                        pull->self};
        add_input_gradients(batch->args, batch->first + lane, &term);
    }
}

LW_INLINE void add_cost(const RobotBatch *batch, KernelVariant variant, ContactAccumulator *accumulator, Mask lanes,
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
    bool self = pair->other_body >= 0;
    if (!args->out.gradient || (!variant.only_prims && gradients_ignore(args, self)))
        return;
    if (!variant.only_prims && LW_UNLIKELY(wants_input_gradients(args)))
        pull_on_inputs(batch, lanes,
                       &(InputPull){term, pair->start, pair->move, ints_of(pair->shapes.shape),
                                    ints_of(pair->shapes.other_shape), self});
    add_force(batch, 0, pair->body, pair->start, term.gradient);
    if (self) /* the two forces are on one line, so one point serves for both */
        add_force(batch, 0, pair->other_body, pair->start, vec3_negate(term.gradient));
    if (variant.swept)
        add_force(batch, 1, pair->body, vec3_add(pair->start, pair->move), term.gradient_next);
}

LW_OUTLINE void reduce_cost(const RobotBatch *batch, KernelVariant variant, ContactAccumulator *accumulator, Mask lanes,
                            const PairContact *pair)
{
    add_cost(batch, variant, accumulator, lanes, pair);
}

LW_OUTLINE void reduce_plain_cost(const RobotBatch *batch, ContactAccumulator *accumulator, Mask lanes,
                                  const PairContact *pair)
{
    add_cost(batch, (KernelVariant){.mode = MODE_COST, .only_prims = true}, accumulator, lanes, pair);
}

/* `lanes` are those where the distance is under the limit, or on an edge within the chord error of it. */
LW_INLINE void reduce_pair(const RobotBatch *batch, KernelVariant variant, ContactAccumulator *accumulator, Mask lanes,
                           const PairContact *pair)
{
    if (variant.edge) {
        reduce_stretch(batch, accumulator, lanes, pair);
    } else if (variant.mode == MODE_COST && variant.only_prims) {
        reduce_plain_cost(batch, accumulator, lanes, pair);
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
    if (needs_shapes(batch, variant)) {
        accumulator->shape = ints_select(lanes, ints_of(pair->shapes.shape), accumulator->shape);
        accumulator->other_shape = ints_select(lanes, ints_of(pair->shapes.other_shape), accumulator->other_shape);
    }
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

/* As pull_on_bodies, for add_input_gradients. */
LW_OUTLINE void pull_nearest_on_inputs(const RobotBatch *batch, bool self, const ContactAccumulator *nearest,
                                       Mask lanes)
{
    Term term = distance_term((Contact){nearest->limit, nearest->gradient, nearest->time});
    pull_on_inputs(batch, lanes & (nearest->body >= 0),
                   &(InputPull){term, nearest->start, nearest->move, nearest->shape, nearest->other_shape, self});
}

LW_OUTLINE void clear_input_rows(const RobotBatch *batch, Mask lanes)
{
    EACH_BIT(lane, rows_among(batch, lanes))
        clear_input_gradients(batch->args, batch->first + lane);
}
