/* The second step for solids: applies the masks and rules to a pair, and bounds its distance from both sides. */
#pragma once

#include "cuda/robot/kinematics.cuh"
#include "cuda/robot/solid_doubts.cuh"

/* Whether a pair within the robot is checked. `holders` are the links that the two move with. */
LW_INLINE bool is_checked_in_self(const SolidCheck &check, uint32_t kind, bool has_held, TwoLinks holders,
                                  Ruling ruling)
{
    if (has_held)
        return held_object_is_checked(&check.warp.args.robot, holders.a, holders.b, ruling);
    return ruling.verdict == (kind == LISTED_PAIR ? RULE_DEFAULT : RULE_FORBID);
}

/* Metres to take off the pair's distance, or a negative number if the pair is not checked. */
LW_INLINE float margin_of_pair(const SolidCheck &check, WorkItem item)
{
    const RobotWarp &warp = check.warp;
    const SolidShape own = solid_at(check, item_group(item.own));
    if (is_within_robot(item)) {
        const SolidShape other = solid_at(check, item.other);
        Ruling ruling = ruling_in_self(check.rules, party_of_solid(check, own), party_of_solid(check, other));
        bool checked = is_checked_in_self(check, item_sphere(item.own), own.number == NO_SHAPE,
                                          {own.holder, other.holder}, ruling);
        return checked ? ruling.length + own.solid.self_margin + other.solid.self_margin : -1.0f;
    }
    const PairOther obstacle = other_of(check, item);
    uint32_t mask = UINT32_MAX;
    if (warp.args.query.masks.items && own.number != NO_SHAPE)
        mask = lw_ldg_at(warp.args.query.masks, first_mask_of(&warp.args, row_of(warp)) + (uint32_t)own.number);
    Ruling ruling = ruling_in_world(check.rules, party_of_solid(check, own), obstacle.name);
    bool checked = mask & lw_ldg(&proxy_detail(obstacle.params)->groups) && is_enabled(warp, obstacle.params) &&
                   ruling.verdict != RULE_ALLOW;
    return checked ? ruling.length : -1.0f;
}

/* For a pair within the robot. It sets the doubt's direction, and puts a mesh before a primitive, since the balls of a
 * cover have exact distances only to a primitive. */
LW_INLINE DistanceBounds bounds_by_capsules(const SolidCheck &check, Doubt *doubt)
{
    const RobotWarp &warp = check.warp;
    const WorkItem item = doubt->item;
    const uint32_t stretch = item_stretch(warp, item.own);
    const RobotSolid a = solid_at(check, item_group(item.own)).solid, b = solid_at(check, item.other).solid;
    const Transform viewer = body_transform(warp, b.body, stretch);
    RelativeMotion motion = {transform_relative(&viewer, body_transform(warp, a.body, stretch)),
                             {},
                             moves_against_self(warp),
                             chord_between(warp, a.body, a.lever, b.body).error};
    if (motion.moves) {
        const Transform later = body_transform(warp, b.body, stretch + 1);
        motion.end = transform_relative(&later, body_transform(warp, a.body, stretch + 1));
    }
    Vec3 direction;
    DistanceBounds bounds = capsule_bounds(&a, &b, &motion, &direction);
    const bool swaps = a.checker == CHECKER_PRIM && b.checker != CHECKER_PRIM;
    doubt->direction = vec3_first(vec3_scale(axes_combine(viewer.axes, direction), swaps ? -1.0f : 1.0f));
    if (swaps)
        doubt->item = pair_item(item.other, stretch, item_sphere(item.own), item_group(item.own));
    return bounds;
}

/* From this lane's share of the balls of the solid's cover. */
LW_INLINE DistanceBounds bounds_by_cover(const SolidCheck &check, WorkItem item, SharedItem shared, float reach)
{
    const RobotWarp &warp = check.warp;
    const SolidShape own = solid_at(check, item_group(item.own));
    const PairOther other = other_of(check, item);
    const bool self = is_within_robot(item);
    if (self && other.checker != CHECKER_PRIM)
        return {-INFINITY, INFINITY};
    RelativeMotion motion = {{}, {}, self ? moves_against_self(warp) : moves_in_world(warp), 0.0f};
    motion.chord_error = chord_error_of(warp, item, own.solid, other);
    LW_NO_UNROLL
    for (int later = moves_in_world(warp); later >= 0; later--) {
        const uint32_t moment = item_stretch(warp, item.own) + later;
        Transform frame = other_frame(warp, item, other, moment),
                  pose = transform_compose(&frame, proxy_transform(other.proxy));
        motion.end = motion.start;
        motion.start = transform_relative(&pose, body_transform(warp, own.solid.body, moment));
    }
    DistanceBounds least = {INFINITY, INFINITY};
    LW_NO_UNROLL
    for (uint32_t ball = shared.part; ball < COVER_BALLS; ball += shared.parts) {
        DistanceBounds one = cover_bounds(cover_ball(check, own, ball), &motion, other.checker, other.params, reach);
        least = {smaller(least.lower, one.lower), smaller(least.upper, one.upper)};
    }
    return least;
}

/* In a distance query, an upper bound on a pair that stands still rules out the pairs that are farther. */
LW_INLINE void lower_ceilings(SolidCheck &check, bool checked, Doubt *doubt, float upper)
{
    if (check.warp.variant.mode != MODE_DISTANCE)
        return;
    const bool self = is_within_robot(doubt->item), still = self || !moves_in_world(check.warp);
    doubt->ceiling = (checked && still ? solid_ceiling(upper, doubt->margin) : INFINITY) + allowance_of(check.warp);
    check.self_ceiling = smaller(check.self_ceiling, warp_least(self ? doubt->ceiling : INFINITY));
    check.world_ceiling = smaller(check.world_ceiling, warp_least(self ? INFINITY : doubt->ceiling));
}

/* Adds the pairs that stay in doubt to those that wait for the narrow phase. */
LW_INLINE void bound_solid_pairs(SolidCheck &check, SharedItem shared)
{
    const RobotWarp &warp = check.warp;
    const bool self = is_within_robot(shared.item);
    Doubt doubt = {shared.item, 0.0f, margin_of_pair(check, shared.item), {0.0f, 0.0f, 0.0f}, INFINITY};
    const bool checked = shared.present && doubt.margin >= 0.0f;
    DistanceBounds bounds = {-FLT_MAX, INFINITY};
    if (checked && self)
        bounds = bounds_by_capsules(check, &doubt);
    __syncwarp();
    lower_ceilings(check, checked, &doubt, bounds.upper);

    const float reach = reach_of(check, self, doubt.margin);
    DistanceBounds cover = {-INFINITY, INFINITY};
    if (checked && bounds.lower < reach)
        cover = bounds_by_cover(check, doubt.item, shared, reach);
    __syncwarp();
    LW_NO_UNROLL
    for (uint32_t step = shared.parts / 2; warp_any(step); step /= 2)
        cover = {smaller(cover.lower, warp_pick(cover.lower, warp_lane() ^ step)),
                 smaller(cover.upper, warp_pick(cover.upper, warp_lane() ^ step))};
    bounds.upper = smaller(bounds.upper, cover.upper);
    /* Whatever the rounding, the pair that sets a ceiling must stay under it. */
    bounds.lower = smaller(larger(bounds.lower, cover.lower), bounds.upper);
    lower_ceilings(check, checked, &doubt, bounds.upper);

    bool open = checked && shared.part == 0;
    if (warp.variant.mode == MODE_COLLIDE) {
        const float gap = warp.variant.motion == EDGES ? solid_blocking_gap(warp.args.tolerance) : 0.0f;
        const bool blocked = open && bounds.upper < bound_of(check, self) + (doubt.margin + gap);
        if (warp_any(blocked))
            reduce_verdicts(check, blocked, doubt.item, contact_of_item(check, doubt.item), STRETCH_BLOCKED);
        open &= !blocked;
    }
    doubt.lower = bounds.lower - doubt.margin;
    add_doubts(check, open && bounds.lower < reach_of(check, self, doubt.margin), doubt);
}
