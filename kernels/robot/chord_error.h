/* How far a sphere's true path along an edge can be from the chord between two moments, and what follows for a
 * stretch of the edge.
 *
 * A path whose acceleration is at most a stays within a * h * h / 8 of its chord over a time h. A vector that
 * joints turn by W radians in all has an acceleration of at most W * W times its length, and a slide of S
 * adds 2 * W * S. Time runs from 0 to 1 over the edge.
 */
#pragma once

#include "robot/joints.h"

/* Sums over the joints from the root to one body. The root's are zero. */
typedef struct LW_ALIGN(16) Chain {
    float turn, slide, length; /* W, S, and the longest that the chain gets */
    float speed, acceleration; /* of the body's origin */
    /* How far the rounding of joint values along the edge can turn the body, and move its origin. */
    float turn_rounding, origin_rounding;
} Chain;

/* What a joint does along an edge, in radians or metres: how far it moves, and the largest that its value gets. */
typedef struct JointTravel {
    float moved, largest;
} JointTravel;

/* `from` and `to` are the configuration's values in the body's column at the ends of the edge. */
LW_INLINE JointTravel joint_travel(Body body, float from, float to)
{
    JointTravel travel = {fabsf((to - from) * body.multiplier),
                          larger(fabsf(from), fabsf(to)) * fabsf(body.multiplier) + fabsf(body.offset)};
    return travel;
}

/* A ball turns about a fixed axis at a steady rate, as a hinge does. The margin covers the error of the arc's angle,
 * and its quaternions are rounded no worse than an angle of 2 pi. */
LW_INLINE JointTravel ball_joint_travel(const Arc *arc)
{
    JointTravel travel = {2.002f * arc->half_angle, 6.3f};
    return travel;
}

LW_INLINE Chain chain_extend(Chain chain, Body body, JointTravel travel)
{
    float moved = travel.moved, rounding = 2.0f * FLT_EPSILON * travel.largest;
    float slide = body.slides ? moved : 0.0f, length = body.length + (body.slides ? travel.largest : 0.0f);
    chain.speed += chain.turn * length + slide;
    chain.acceleration += chain.turn * (chain.turn * length + 2.0f * slide);
    chain.origin_rounding += chain.turn_rounding * length + (body.slides ? rounding : 0.0f);
    chain.turn += body.slides ? 0.0f : moved;
    chain.turn_rounding += body.slides ? 0.0f : rounding;
    chain.slide += slide;
    chain.length += length;
    return chain;
}

LW_OUTLINE JointTravel ball_joint_travel_between(const float *start, const float *end)
{
    Arc arc = arc_between(start, end);
    return ball_joint_travel(&arc);
}

/* For a body of any kind. `start` and `end` are the configurations at the ends of the edge. */
LW_INLINE JointTravel body_travel(Body body, const float *start, const float *end)
{
    return LW_UNLIKELY(body.ball) ? ball_joint_travel_between(start + body.column, end + body.column)
                                  : joint_travel(body, lw_ldg(start + body.column), lw_ldg(end + body.column));
}

/* Metres; covers the rounding of the kinematics near the anchor. */
#define EDGE_ROUNDING 2e-6f

/* Of a stretch of the edge, in metres: how far a sphere can be from its chord, and how far it goes. */
typedef struct ChordBound {
    float error, travel;
} ChordBound;

/* For centres within `lever` of the origin of the chain's last body, over a stretch of this width. */
LW_INLINE ChordBound chord_bound_in_world(Chain chain, float lever, float width)
{
    float rounding = EDGE_ROUNDING + chain.origin_rounding + chain.turn_rounding * lever;
    ChordBound chord = {(chain.acceleration + chain.turn * chain.turn * lever) * (0.125f * width * width) + rounding,
                        (chain.speed + chain.turn * lever) * width};
    return chord;
}

/* Likewise as seen from the body of `viewer`, where only the joints after the `common` part of the two chains count. */
LW_INLINE ChordBound chord_bound_seen_from(Chain own, Chain viewer, Chain common, float lever, float width)
{
    float turn = own.turn + viewer.turn - 2.0f * common.turn, slide = own.slide + viewer.slide - 2.0f * common.slide;
    float length = own.length + viewer.length - 2.0f * common.length + lever;
    float rounding = EDGE_ROUNDING + (own.origin_rounding + viewer.origin_rounding - 2.0f * common.origin_rounding) +
                     (own.turn_rounding + viewer.turn_rounding - 2.0f * common.turn_rounding) * length;
    ChordBound chord = {turn * (turn * length + 2.0f * slide) * (0.125f * width * width) + rounding,
                        (turn * length + slide) * width};
    return chord;
}

/* A chord that comes within its error of the activation distance leaves its stretch unsure. These say what more it
 * proves. Half of the tolerance is kept back for the distance's own error. */

/* The true path comes within the tolerance of a collision. `clearance` is the chord's distance less the activation. */
LW_INLINE Mask chord_blocks(ChordBound chord, Lanes clearance, float tolerance)
{
    return clearance + chord.error < 0.5f * tolerance;
}

/* It does so at the start of the stretch already. */
LW_INLINE bool chord_blocks_from_start(ChordBound chord, float tolerance)
{
    return 2.0f * chord.error + chord.travel < 0.5f * tolerance;
}

/* An edge that needs more rounds, or narrower stretches, is called blocked. It takes thousands of turns of a joint. */
enum { MOST_EDGE_ROUNDS = 1 << 16 };
#define NARROWEST_STRETCH 1e-7f
