/* Takes the contacts that a warp finds, one in each lane, through the query's reducer, or into an edge's verdict. */
#pragma once

#include "cuda/robot/contact_list.cuh"
#include "reduce/reducer.h"
#include "robot/input_gradients.h"

/* The contact of one of the robot's shapes with an obstacle or another shape. */
struct LW_ALIGN(16) RobotContact {
    int32_t link, other;       /* the other is a slot or a link */
    uint32_t body, other_body; /* an obstacle counts as the root */
    Contact contact;           /* less the radii */
    Vec3 start, move;          /* of a sphere's centre, or of a solid's witness point */
};

/* Against the world, or against the robot itself. An edge has one for both. */
struct ContactAccumulator {
    uint32_t self;
    float bound; /* the reducer's; the same in every lane */
    float sum;   /* of this lane's costs; on an edge, the last stretch that this lane found unsure */
    /* The witness is the contact that is named in the outputs. Its key is the least so far, and infinite if there is
     * none: the distance, or on an edge an edge_key. */
    float witness_key;
};

LW_INLINE ContactAccumulator accumulator_start(bool self, float bound)
{
    return {self, bound, 0.0f, INFINITY};
}

LW_INLINE RobotContact *witness_of(const ContactAccumulator &accumulator)
{
    __shared__ RobotContact witnesses[2];
    return witnesses + accumulator.self;
}

LW_INLINE bool is_settled(const ContactAccumulator &accumulator)
{
    return warp_any(accumulator.bound == -INFINITY);
}

/* A lane without a contact has an infinite key. Returns the least. */
LW_INLINE float offer_witness(ContactAccumulator *accumulator, float key, const RobotContact &found)
{
    float least = warp_least(key);
    uint32_t first = (uint32_t)lowest_bit(warp_vote(key == least));
    __syncwarp();
    if (least < accumulator->witness_key && warp_lane() == first)
        *witness_of(*accumulator) = found;
    __syncwarp();
    accumulator->witness_key = smaller(accumulator->witness_key, least);
    return least;
}

LW_INLINE bool wants_gradient(const RobotWarp &warp)
{
    return warp.variant.mode != MODE_COLLIDE && (warp.args.out.gradient || warp.args.out.gradient_next);
}

LW_INLINE void push_bodies(const RobotWarp &warp, bool swept, bool found, const RobotContact &pair, Term term)
{
    add_wrenches(warp, 0, found, wrench_at(pair.start, term.gradient), pair.body, pair.other_body);
    if (swept)
        add_wrenches(warp, 1, found, wrench_at(vec3_add(pair.start, pair.move), term.gradient_next), pair.body, 0);
}

/* Only the kernels that obey rules work out the gradients by other inputs, or those of one part. */
LW_INLINE bool pushes_inputs(const RobotWarp &warp)
{
    return warp.variant.ruled && wants_input_gradients(&warp.args);
}

LW_INLINE bool pushes_for(const RobotWarp &warp, const ContactAccumulator &accumulator)
{
    return !warp.variant.ruled || !gradients_ignore(&warp.args, accumulator.self);
}

/* Of the witness, if pushes_inputs. */
LW_INLINE PairShapes *witness_shapes_of(const ContactAccumulator &accumulator)
{
    __shared__ PairShapes shapes[2];
    return shapes + accumulator.self;
}

/* The lanes take turns, so there are no atomics and the bits never change. */
LW_INLINE void push_inputs(const RobotWarp &warp, bool self, bool found, const RobotContact &pair, PairShapes shapes,
                           Term term)
{
    RowTerm own = {
        vec3_first(pair.start), vec3_first(pair.move), vec3_first(term.gradient), vec3_first(term.gradient_next),
        term.by_radius,         shapes.shape,          shapes.other_shape,        self};
    LW_NO_UNROLL
    for (uint32_t waiting = warp_vote(found); waiting; waiting &= waiting - 1) {
        __syncwarp();
        if (warp_lane() == (uint32_t)lowest_bit(waiting))
            add_input_gradients(&warp.args, row_of(warp), &own);
    }
    __syncwarp();
}

LW_INLINE ContactRow contact_row_of(const RobotContact &pair, PairShapes shapes, bool self)
{
    Float3 gradient = vec3_first(pair.contact.gradient);
    ContactRow row = {pair.contact.distance,
                      pair.link,
                      self ? ~pair.other : pair.other,
                      shapes.shape,
                      float3_step(vec3_first(pair.start), contact_normal(gradient), -shapes.radius),
                      shapes.other_shape,
                      gradient,
                      (uint16_t)pair.body,
                      (uint16_t)pair.other_body};
    return self && pair.other < pair.link ? contact_row_reversed(row) : row;
}

/* For a configuration or a sweep. A lane has `found` a contact if its distance is under the bound. In contacts mode,
 * pair.link must be the link of pair.body, which is the one that the gradient pushes. */
LW_INLINE void reduce_contacts(const RobotWarp &warp, ContactAccumulator *accumulator, bool found,
                               const RobotContact &pair, PairShapes shapes = {})
{
    const RobotArgs &args = warp.args;
    const Mode mode = warp.variant.mode;
    if (!warp_any(found))
        return;
    if (mode == MODE_CONTACTS)
        return list_contacts(warp, found, contact_row_of(pair, shapes, accumulator->self));
    if (mode == MODE_DISTANCE && pushes_inputs(warp)) { /* the lane that offer_witness picks */
        float key = found ? pair.contact.distance : INFINITY, least = warp_least(key);
        if ((uint32_t)lowest_bit(warp_vote(key == least)) == warp_lane() && least < accumulator->witness_key)
            *witness_shapes_of(*accumulator) = shapes;
    }
    if (!reducer_adds(mode) || (accumulator->self ? args.out.self_contact : args.out.world_contact))
        accumulator->bound = reducer_bound_after(
            mode, accumulator->bound, offer_witness(accumulator, found ? pair.contact.distance : INFINITY, pair));
    if (!reducer_adds(mode))
        return;
    bool swept = warp.variant.motion == SWEPT && !accumulator->self;
    Term term = reducer_term({mode, accumulator->bound, args.query.weight}, pair.contact);
    if (swept && args.query.dt)
        term = term_times_speed(term, pair.move, lw_ldg(args.query.dt + entry_of(warp.launch)));
    accumulator->sum += found ? term.value : 0.0f;
    accumulator->witness_key = smaller(accumulator->witness_key, FLT_MAX); /* there is a contact, even if unnamed */
    if (!wants_gradient(warp) || !pushes_for(warp, *accumulator))
        return;
    push_bodies(warp, swept, found, pair, term);
    if (pushes_inputs(warp))
        push_inputs(warp, accumulator->self, found, pair, shapes, term);
}

/* ---- Edges ---- */

/* What a contact says of its stretch, the strongest first; see robot/chord_error.h. */
enum Evidence : uint32_t { BLOCKED_FROM_START, BLOCKED, UNSURE };

enum : uint32_t { MOST_STRETCH_BITS = 3, KEY_STEP = 1 << MOST_STRETCH_BITS };

/* Any proof that the edge is blocked will do, unless the caller wants to know where it first is. */
LW_INLINE float edge_key(const RobotWarp &warp, Evidence evidence, uint32_t stretch)
{
    return (float)(warp.args.out.fraction ? stretch * KEY_STEP + evidence : evidence * KEY_STEP + stretch);
}

/* A lane has `found` a contact if its chord comes within the chord error of the bound. */
LW_INLINE void reduce_stretches(const RobotWarp &warp, ContactAccumulator *accumulator, bool found,
                                const RobotContact &pair, uint32_t stretch, ChordBound chord)
{
    if (!warp_any(found))
        return;
    const float tolerance = warp.args.tolerance;
    bool blocked =
        pair.contact.time >= 0.0f && chord_blocks(chord, pair.contact.distance - accumulator->bound, tolerance);
    Evidence evidence = chord_blocks_from_start(chord, tolerance) ? BLOCKED_FROM_START : blocked ? BLOCKED : UNSURE;
    float least = offer_witness(accumulator, found ? edge_key(warp, evidence, stretch) : INFINITY, pair);
    accumulator->sum = larger(accumulator->sum, found ? (float)stretch : 0.0f);
    if (least < edge_key(warp, warp.args.out.fraction ? BLOCKED : UNSURE, 0))
        accumulator->bound = -INFINITY;
}
