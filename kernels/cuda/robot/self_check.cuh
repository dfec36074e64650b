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

/* Where the listing stands: among the robot's own pairs, or among the groups before a held sphere's. */
struct PairSearch {
    uint32_t next, held;
};

LW_INLINE void queue_if_balls_near(const RobotWarp &warp, float bound, bool checked, WorkItem item, WarpQueue *queue)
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
    if (!search->held) {
        for (; search->next < robot.partner_count; search->next += step) {
            if (queue->count >= WARP_SIZE)
                return true;
            bool exists = search->next + place < robot.partner_count;
            Partner pair = lw_ldg(robot.partners + (exists ? search->next + place : 0));
            queue_if_balls_near(warp, bound, exists,
                                {item_of(pair.owner, stretch), pair.group | (uint32_t)pair.common_body << GROUP_BITS},
                                queue);
        }
        *search = {0, 1};
    }
    if (warp.variant.scope == PRIMITIVES)
        return false;
    for (; search->held <= held_count_of(warp); *search = {0, search->held + 1}) {
        for (uint32_t own = robot.group_count + search->held - 1; search->next < own; search->next += step) {
            if (queue->count >= WARP_SIZE)
                return true;
            uint32_t before = search->next + place < own ? search->next + place : 0;
            SphereGroup held = group_at(warp, own), other = group_at(warp, before);
            bool checked = search->next + place < own && held.first < held.end &&
                           held_is_checked(&warp.args, warp.env, &held, &other);
            uint32_t common = checked && moves_against_self(warp) ? common_body_of(&robot, held.body, other.body) : 0;
            queue_if_balls_near(warp, bound, checked, {item_of(own, stretch), before | common << GROUP_BITS}, queue);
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
    SphereGroup own = group_at(warp, item_group(shared.item.own)),
                other = group_at(warp, item_group(shared.item.other));
    return spheres_near_ball(warp, own, ball_seen_from(warp, own, other, other.bound, shared.item), bound, shared,
                             false);
}

/* The third step. */
LW_INLINE void check_sphere_pairs(const RobotWarp &warp, WarpQueue *queue, ContactAccumulator *accumulator)
{
    SharedItem shared = queue_pop_spread(queue);
    SphereGroup own = group_at(warp, item_group(shared.item.own)),
                other = group_at(warp, item_group(shared.item.other));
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
        RobotContact result = {own_first ? own.link : other.link,
                               own_first ? other.link : own.link,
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
