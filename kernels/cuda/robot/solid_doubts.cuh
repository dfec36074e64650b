/* The last step for solids. The pairs in doubt, with the world and within the robot alike, gather in one list. The
 * narrow phase takes them four at a time, eight lanes to each, and the nearest first, since its result often rules out
 * the rest. */
#pragma once

#include "cuda/robot/self_check.cuh"
#include "cuda/robot/solid_check.cuh"
#include "shapes/solid/solid.h"

struct LW_ALIGN(16) Doubt {
    WorkItem item;
    float lower; /* bounds the distance less the margin; infinity once the pair is taken */
    float margin;
    Float3 direction; /* see SolidQuery */
    float ceiling;    /* distance mode: the one that this pair's upper bound gives */
};

/* No more than a warp's worth wait before each addition. */
enum : uint32_t { DOUBT_ROOM = 2 * WARP_SIZE, PAIRS_AT_ONCE = WARP_SIZE / 8, NO_DOUBT = DOUBT_ROOM };

LW_INLINE Doubt *doubt_list()
{
    __shared__ Doubt doubts[DOUBT_ROOM];
    return doubts;
}

LW_INLINE void add_doubts(SolidCheck &check, bool adds, const Doubt &doubt)
{
    const uint32_t lanes = warp_vote(adds);
    if (adds)
        doubt_list()[check.doubt_count + warp_rank(lanes)] = doubt;
    __syncwarp();
    check.doubt_count += (uint32_t)__popc(lanes);
    LW_ASSERT(check.doubt_count <= DOUBT_ROOM);
}

/* Infinite if the pair no longer matters. */
LW_INLINE float doubt_key(const SolidCheck &check, uint32_t place)
{
    if (place >= check.doubt_count)
        return INFINITY;
    const Doubt &doubt = doubt_list()[place];
    return doubt.lower + doubt.margin < reach_of(check, is_within_robot(doubt.item), doubt.margin) ? doubt.lower
                                                                                                   : INFINITY;
}

/* Gives each group of eight lanes the place of one of the nearest doubts, or NO_DOUBT. */
LW_INLINE uint32_t take_doubts(const SolidCheck &check)
{
    float low = doubt_key(check, warp_lane()), high = doubt_key(check, WARP_SIZE + warp_lane());
    __syncwarp();
    uint32_t taken = NO_DOUBT;
    LW_NO_UNROLL
    for (uint32_t group = 0; group < PAIRS_AT_ONCE; group++) {
        const float least = warp_least(smaller(low, high));
        if (!warp_any(least < INFINITY))
            break;
        const uint32_t lane = (uint32_t)lowest_bit(warp_vote(smaller(low, high) == least));
        const uint32_t own = warp_lane() + (low == least ? 0 : (uint32_t)WARP_SIZE), place = warp_pick(own, lane);
        low = place == warp_lane() ? INFINITY : low;
        high = place == warp_lane() + WARP_SIZE ? INFINITY : high;
        taken = warp_lane() / 8 == group ? place : taken;
        if (warp_lane() == lane)
            doubt_list()[place].lower = INFINITY;
        __syncwarp();
    }
    return taken;
}

LW_INLINE float chord_error_of(const RobotWarp &warp, WorkItem item, const RobotSolid &own, const PairOther &other)
{
    if (warp.variant.motion != EDGES)
        return 0.0f;
    return is_within_robot(item) ? chord_between(warp, own.body, own.lever, other.body).error
                                 : chord_bound_in_world(chain_to(warp, own.body), own.lever, warp.width).error;
}

LW_INLINE RobotContact contact_of_item(const SolidCheck &check, WorkItem item)
{
    return contact_between(solid_at(check, item_group(item.own)), other_of(check, item));
}

/* ---- The narrow phase ---- */

struct PairQuery {
    SolidQuery query;
    SolidMotion motion;
    SolidScratch scratch;
};

/* That of this lane's group of eight. */
LW_INLINE PairQuery &pair_query()
{
    __shared__ PairQuery queries[PAIRS_AT_ONCE];
    return queries[warp_lane() / 8];
}

LW_OUTLINE SolidContact pair_distance()
{
    BvhTraversal traversal = {bvh_stack(), 0.0f, 0, 0};
    return solid_distance(&pair_query().query, &pair_query().scratch, &traversal);
}

LW_OUTLINE bool pair_sweep_is_free()
{
    BvhTraversal traversal = {bvh_stack(), 0.0f, 0, 0};
    PairQuery &pair = pair_query();
    return solid_sweep_bound(&pair.query, &pair.motion, &pair.scratch, &traversal) >= pair.query.reach;
}

/* Poses the pair from the anchor, along the world's axes. */
LW_INLINE void pose_pair(const SolidCheck &check, const Doubt &doubt, float reach)
{
    const RobotWarp &warp = check.warp;
    const uint32_t stretch = item_stretch(warp, doubt.item.own);
    const SolidShape own = solid_at(check, item_group(doubt.item.own));
    const PairOther other = other_of(check, doubt.item);
    const Transform body = body_transform(warp, own.solid.body, stretch),
                    frame = other_frame(warp, doubt.item, other, stretch);
    pair_query().query = {{proxy_moved(&body, own.solid.proxy), proxy_detail(own.proxy), (Checker)own.solid.checker},
                          {proxy_moved(&frame, other.proxy), proxy_detail(other.params), other.checker},
                          reach,
                          warp.variant.mode == MODE_COLLIDE,
                          doubt.direction};
    if (!moves_in_world(warp))
        return;
    Transform end = body_transform(warp, own.solid.body, stretch + 1);
    if (is_within_robot(doubt.item)) { /* as if the other's body stayed where it starts */
        const Transform viewer = body_transform(warp, other.body, stretch + 1);
        end = transform_compose(&frame, transform_relative(&viewer, end));
    }
    pair_query().motion = {proxy_moved(&end, own.solid.proxy), chord_error_of(warp, doubt.item, own.solid, other)};
}

/* Each group of eight lanes has a pair, but it is another group's unless it is `present`. */
struct TakenPair {
    Doubt doubt;
    bool present, leads; /* it is also the first of its eight lanes */
};

LW_INLINE void settle_stretches(SolidCheck &check, const TakenPair &pair)
{
    const Doubt &doubt = pair.doubt;
    if (pair.leads)
        pose_pair(check, doubt, solid_reach(bound_of(check, is_within_robot(doubt.item)), doubt.margin));
    __syncwarp();
    const bool unsure = pair.present && !pair_sweep_is_free();
    if (!warp_any(unsure))
        return;
    __syncwarp();
    if (pair.leads)
        pair_query().query.reach += solid_blocking_gap(check.warp.args.tolerance);
    __syncwarp();
    const bool blocked = unsure && !(pair_distance().distance >= pair_query().query.reach);
    __syncwarp();
    reduce_verdicts(check, unsure && pair.leads, doubt.item, contact_of_item(check, doubt.item),
                    blocked ? STRETCH_BLOCKED_AT_START : STRETCH_UNSURE);
}

LW_INLINE bool body_moves(const RobotWarp &warp, uint32_t body)
{
    bool moves = false;
    LW_NO_UNROLL
    for (uint32_t i = 0; i < 12; i++)
        moves |= workspace_get<float>(warp, 4 * transform_at(warp, body, 0) + i) !=
                 workspace_get<float>(warp, 4 * transform_at(warp, body, 1) + i);
    return moves;
}

/* A swept query takes the balls of a moving solid's cover in its place. This gives *result their nearest contact under
 * `limit`, in the lane for which it returns true. */
LW_INLINE bool sweep_cover(const SolidCheck &check, const Doubt &doubt, float limit, RobotContact *result)
{
    const RobotWarp &warp = check.warp;
    const SolidShape own = solid_at(check, item_group(doubt.item.own));
    const PairOther other = other_of(check, doubt.item);
    const bool together = pair_spread(other.checker);
    LW_NO_UNROLL
    for (uint32_t index = together ? 0 : (uint32_t)eight_lane(); index < COVER_BALLS; index += together ? 1 : 8) {
        const CoverBalls cover = cover_ball(check, own, index);
        const Float4 local = {cover.centre.x, cover.centre.y, cover.centre.z, cover.outer + doubt.margin};
        const Spheres ball = ball_on_body(warp, local, own.solid.body, 0.0f, 0, true);
        const float reach = limit + ball.radius;
        if (!(path_bound(other.checker, other.params, &ball, true, 0.0f, reach) < reach))
            continue;
        Contact contact = pair_narrow_phase(other.checker, other.params, &ball, true, reach, false);
        contact.distance -= ball.radius;
        if (contact.distance < limit) {
            limit = contact.distance;
            result->contact = contact, result->start = ball.start, result->move = ball.move;
        }
    }
    return eight_lane() == lowest_bit(eight_vote(limit == eight_least(limit)));
}

LW_INLINE void settle_pairs(SolidCheck &check, const TakenPair &pair)
{
    const RobotWarp &warp = check.warp;
    const Doubt &doubt = pair.doubt;
    const bool self = is_within_robot(doubt.item), collides = warp.variant.mode == MODE_COLLIDE;
    const bool sweeps = warp.variant.motion == SWEPT && pair.present && !self &&
                        body_moves(warp, solid_at(check, item_group(doubt.item.own)).solid.body);
    /* The pair that set the ceiling must give a contact, even if the narrow phase finds it a little farther. */
    const float ceiling = doubt.ceiling > ceiling_of(check, self) ? ceiling_of(check, self) : INFINITY;
    const float limit = smaller(bound_of(check, self), ceiling),
                reach = sweeps ? solid_reach(limit, doubt.margin) : limit + doubt.margin;
    if (pair.leads)
        pose_pair(check, doubt, reach);
    __syncwarp();
    SolidContact found = {INFINITY};
    if (pair.present && !sweeps)
        found = pair_distance();
    __syncwarp();

    RobotContact result = contact_of_item(check, doubt.item);
    result.contact = {found.distance >= reach ? INFINITY : found.distance - doubt.margin,
                      vec3_of(float3_scale(found.normal, found.slope)), 0.0f};
    result.start = vec3_of(float3_step(found.point_a, found.normal, -doubt.margin));
    bool reports = pair.leads;
    if (sweeps && !(collides && pair_sweep_is_free()))
        reports = sweep_cover(check, doubt, limit, &result);
    __syncwarp();
    const PairShapes shapes = {solid_at(check, item_group(doubt.item.own)).number, other_of(check, doubt.item).number,
                               0.0f};
    __syncwarp();
    reduce_both(check, reports && result.contact.distance < limit, self,
                [&](ContactAccumulator *accumulator, bool own)
                    LW_INLINED { reduce_contacts(warp, accumulator, own, result, shapes); });
}

/* Empties the list. */
LW_INLINE void settle_doubts(SolidCheck &check)
{
    for (uint32_t place; warp_any((place = take_doubts(check)) != NO_DOUBT);) {
        const bool present = place != NO_DOUBT;
        const uint32_t first = warp_pick(place, 0);
        const TakenPair pair = {doubt_list()[present ? place : first], present, present && eight_lane() == 0};
        if (check.warp.variant.motion == EDGES)
            settle_stretches(check, pair);
        else
            settle_pairs(check, pair);
    }
    __syncwarp();
    check.doubt_count = 0;
}
