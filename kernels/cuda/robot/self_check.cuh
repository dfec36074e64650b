/* The robot against itself: pairs of balls, then one group's spheres against the other's ball, then pairs of spheres.
 * WorkItem.other holds the second group, and the last body that both hang from. A sweep is checked at its start only.
 */
#pragma once

#include "cuda/robot/pipeline.cuh"
#include "robot/pairs.h"

LW_INLINE bool moves_against_self(const RobotWarp &warp)
{
    return warp.variant.motion == EDGES;
}

/* Where the listing stands: among the robot's own pairs while `own` is 0, and then among the groups before group
 * `own` - 1. */
struct PairSearch {
    uint32_t next, own;
};

LW_INLINE Ruling ruling_for_item(const RobotWarp &warp, WorkItem item)
{
    SphereGroup a = group_at(warp, item_group(item.own)), b = group_at(warp, item_group(item.other));
    return ruling_for_groups(rules_of(warp), &warp.args.robot, &a, &b);
}

/* The item's first group, whose self margin takes in the pair's margin. */
LW_INLINE SphereGroup own_group_of(const RobotWarp &warp, WorkItem item)
{
    SphereGroup own = group_at(warp, item_group(item.own));
    if (warp.variant.ruled)
        own.self_margin += ruling_for_item(warp, item).length;
    return own;
}

/* Under rules, a pair is queued only if it has this verdict. */
LW_INLINE void queue_if_balls_near(const RobotWarp &warp, float bound, bool checked, RuleVerdict verdict, WorkItem item,
                                   WarpQueue *queue)
{
    const bool moves = moves_against_self(warp);
    uint32_t first = item_group(item.own), second = item_group(item.other), stretch = item_stretch(warp, item.own);
    Float4 a = group_ball(warp, first, stretch), b = group_ball(warp, second, stretch);
    Path path = {vec3_of(float3_sub(float4_xyz(a), float4_xyz(b))), vec3_zero()};
    if (moves)
        path.move = vec3_sub(vec3_of(float3_sub(float4_xyz(group_ball(warp, first, stretch + 1)),
                                                float4_xyz(group_ball(warp, second, stretch + 1)))),
                             path.start);
    bool near = checked & gap_is_under(path_gap(&path, moves, vec3_zero()), bound + a.w + b.w);
    if (!warp_any(near))
        return;
    if (warp.variant.ruled)
        near &= ruling_for_item(warp, item).verdict == verdict;
    /* The next step tests the first group's spheres against the second's ball, which culls best if that is the smaller.
     */
    uint32_t swap = a.w < b.w ? first ^ second : 0;
    queue_push(queue, near, {item.own ^ swap, item.other ^ swap});
}

/* The first step of the pipeline. */
LW_INLINE bool list_near_pairs(const RobotWarp &warp, float bound, PairSearch *search, WarpQueue *queue)
{
    const RobotParams &robot = warp.args.robot;
    const uint32_t stretch_bits = stretch_bits_of(warp), step = WARP_SIZE >> stretch_bits;
    const uint32_t place = warp_lane() >> stretch_bits, stretch = warp_lane() % (1u << stretch_bits);
    if (warp.variant.ruled)
        bound += most_length_in_self(rules_of(warp));
    if (!search->own) {
        for (; search->next < robot.partner_count; search->next += step) {
            if (queue->count >= WARP_SIZE)
                return true;
            bool exists = search->next + place < robot.partner_count;
            Partner pair = lw_ldg(robot.partners + (exists ? search->next + place : 0));
            queue_if_balls_near(warp, bound, exists, RULE_DEFAULT,
                                {item_of(pair.owner, stretch), pair.group | (uint32_t)pair.common_body << GROUP_BITS},
                                queue);
        }
        /* A rule may forbid any two of the robot's links to touch. */
        bool any_forbidden = forbidden_link_count(rules_of(warp)) && !robot.solids.spheres_for_world;
        *search = {0, 1 + (any_forbidden ? 0 : (uint32_t)robot.group_count)};
    }
    if (warp.variant.scope == PRIMITIVES)
        return false;
    for (; search->own <= group_count_of(warp); *search = {0, search->own + 1}) {
        for (uint32_t own = search->own - 1; search->next < own; search->next += step) {
            if (queue->count >= WARP_SIZE)
                return true;
            uint32_t before = search->next + place < own ? search->next + place : 0;
            SphereGroup group = group_at(warp, own), other = group_at(warp, before);
            bool held = !warp.variant.ruled || own >= (uint32_t)robot.group_count;
            bool checked = search->next + place < own && group.first < group.end &&
                           (!held || held_is_checked(&warp.args, warp.env, &group, &other));
            uint32_t common = checked && moves_against_self(warp) ? common_body_of(&robot, group.body, other.body) : 0;
            queue_if_balls_near(warp, bound, checked, held ? RULE_DEFAULT : RULE_FORBID,
                                {item_of(own, stretch), before | common << GROUP_BITS}, queue);
        }
    }
    return false;
}

/* A ball that moves with one group, in the frame of another, where that group's spheres stand still. */
struct SeenBall {
    Path path;
    float radius;
    ChordBound chord;
};

/* `ball` is in the frame of the body of `mover`. */
LW_INLINE SeenBall ball_seen_from(const RobotWarp &warp, const SphereGroup &viewer, const SphereGroup &mover,
                                  Float4 ball, WorkItem item)
{
    SeenBall seen = {{vec3_zero(), vec3_zero()}, ball.w, {0.0f, 0.0f}};
    const uint32_t stretch = item_stretch(warp, item.own);
    /* The end of the stretch, then its start. Unrolled, it would hold four transforms in registers. */
    LW_NO_UNROLL
    for (int later = moves_against_self(warp); later >= 0; later--) {
        Transform from = body_transform(warp, viewer.body, stretch + later),
                  own = body_transform(warp, mover.body, stretch + later);
        Vec3 centre = axes_project(from.axes, vec3_sub(transform_point(&own, vec3_of(float4_xyz(ball))), from.origin));
        seen.path = {centre, vec3_sub(seen.path.start, centre)};
    }
    if (moves_against_self(warp))
        seen.chord = chord_bound_seen_from(chain_to(warp, mover.body), chain_to(warp, viewer.body),
                                           chain_to(warp, item.other >> GROUP_BITS), mover.lever, warp.width);
    return seen;
}

/* A bit for each sphere, in this lane's share of the group, that the ball comes within `bound` of; or with
 * `nearest_only`, for the nearest of those. */
LW_INLINE uint32_t spheres_near_ball(const RobotWarp &warp, const SphereGroup &group, const SeenBall &ball, float bound,
                                     SharedItem shared, bool nearest_only)
{
    float reach = bound + ball.radius + ball.chord.error + group.self_margin;
    uint32_t near = 0;
    LW_NO_UNROLL
    for (uint32_t place = first_place(shared); place < group.end - group.first; place += shared.parts) {
        Float4 sphere = sphere_of(warp, group, place);
        Vec3 gap = path_gap(&ball.path, moves_against_self(warp), vec3_of(float4_xyz(sphere)));
        if (!gap_is_under(gap, reach + sphere.w))
            continue;
        near = (nearest_only ? 0 : near) | 1u << place;
        reach = nearest_only ? vec3_length(gap) - sphere.w : reach;
    }
    return near;
}

/* The second step. */
LW_INLINE uint32_t spheres_near_partner(const RobotWarp &warp, float bound, SharedItem shared)
{
    SphereGroup own = own_group_of(warp, shared.item), other = group_at(warp, item_group(shared.item.other));
    return spheres_near_ball(warp, own, ball_seen_from(warp, own, other, other.bound, shared.item), bound, shared,
                             false);
}

/* The third step. */
LW_INLINE void check_sphere_pairs(const RobotWarp &warp, WarpQueue *queue, ContactAccumulator *accumulator)
{
    SharedItem shared = queue_pop_spread(queue);
    SphereGroup own = own_group_of(warp, shared.item), other = group_at(warp, item_group(shared.item.other));
    Float4 sphere = sphere_of(warp, own, item_sphere(shared.item.own));
    sphere.w += own.self_margin;
    SeenBall seen = ball_seen_from(warp, other, own, sphere, shared.item);
    uint32_t near =
        spheres_near_ball(warp, other, seen, accumulator->bound, shared, warp.variant.mode == MODE_DISTANCE);

    for (; warp_any(near) && !is_settled(*accumulator); near &= near - 1) {
        uint32_t place = near ? (uint32_t)lowest_bit(near) : 0;
        Float4 partner = sphere_of(warp, other, place);
        Contact contact = pair_contact(path_gap(&seen.path, moves_against_self(warp), vec3_of(float4_xyz(partner))),
                                       seen.radius + partner.w + other.self_margin);
        Transform viewer = body_transform(warp, other.body, 0);
        contact.gradient = axes_combine(viewer.axes, contact.gradient);
        /* As on the CPU, a held sphere's link is named first, and otherwise that of the earlier group. */
        bool own_first = warp.variant.mode == MODE_CONTACTS ||
                         (is_held(warp, own) || is_held(warp, other)) == (own.first > other.first);
        RobotContact result = {own_first ? name_of(warp, own) : name_of(warp, other),
                               own_first ? name_of(warp, other) : name_of(warp, own),
                               (uint32_t)own.body,
                               (uint32_t)other.body,
                               contact,
                               transform_point(&viewer, seen.path.start),
                               vec3_zero()};
        PairShapes shapes = {sphere_shape(&warp.args, own.first + item_sphere(shared.item.own)),
                             sphere_shape(&warp.args, other.first + place), seen.radius};
        if (moves_against_self(warp))
            reduce_stretches(warp, accumulator, near, result, item_stretch(warp, shared.item.own), seen.chord);
        else
            reduce_contacts(warp, accumulator, near && contact.distance < accumulator->bound, result, shapes);
    }
}

/* The balls are placed. */
LW_INLINE void check_self(const RobotWarp &warp, ContactAccumulator *accumulator)
{
    PairSearch search = {0, 0};
    run_pipeline(
        *accumulator, {WARP_SIZE, false},
        [&](WarpQueue *queue) LW_INLINED { return list_near_pairs(warp, accumulator->bound, &search, queue); },
        [&](SharedItem pair) LW_INLINED { return spheres_near_partner(warp, accumulator->bound, pair); },
        [&](WarpQueue *queue) LW_INLINED { check_sphere_pairs(warp, queue, accumulator); });
}
