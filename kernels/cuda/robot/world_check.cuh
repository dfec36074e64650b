/* The robot against an environment: the balls around its groups of spheres first, then their spheres. WorkItem.other
 * is an obstacle's index in its table. */
#pragma once

#include "broadphase/warp_candidates.cuh"
#include "cuda/narrow_phase.cuh"
#include "cuda/robot/pipeline.cuh"
#include "layout/robot_masks.h"
#include "shapes/voxel/local_bounds.h"

/* One checker's obstacles. */
struct Obstacles {
    Checker checker;
    const EnvParams *env;
};

LW_INLINE Table table_of(const RobotWarp &warp, const Obstacles &obstacles)
{
    return lw_ldg((is_short_of_registers(warp) ? loaded_anew(obstacles.env) : obstacles.env)->tables +
                  obstacles.checker);
}

LW_INLINE const ObstacleProxy *proxy_of(const RobotWarp &warp, const Obstacles &obstacles, uint32_t index)
{
    return table_proxies(obstacles.env, table_of(warp, obstacles)) + index;
}

LW_INLINE bool moves_in_world(const RobotWarp &warp)
{
    return warp.variant.motion != STILL;
}

LW_INLINE Party party_of_group(const RobotWarp &warp, const SphereGroup &group)
{
    return group_party(rules_of(warp), &warp.args.robot, &group);
}

/* Where the broad phase stands. It takes a warp's worth of balls at a time, each at one stretch. */
struct BallSearch {
    WarpCandidates candidates;
    uint32_t next_ball;
    bool started;
};

/* A group's ball over one stretch. A lane past the last, or with a held sphere that is off, has no bound. */
struct LaneBall {
    Spheres ball;
    uint32_t item;
    float bound;
};

LW_INLINE uint32_t ball_count_of(const RobotWarp &warp)
{
    return group_count_of(warp) << stretch_bits_of(warp);
}

LW_INLINE LaneBall ball_in_lane(const RobotWarp &warp, uint32_t first, float bound)
{
    uint32_t index = first + warp_lane(), stretch = index % (1u << stretch_bits_of(warp));
    uint32_t group = index < ball_count_of(warp) ? index >> stretch_bits_of(warp) : 0;
    Float4 now = group_ball(warp, group, stretch),
           next = moves_in_world(warp) ? group_ball(warp, group, stretch + 1) : now;
    Vec3 start = vec3_of(float4_xyz(now));
    float radius = now.w;
    if (warp.variant.ruled)
        radius += most_length_in_world(rules_of(warp), party_of_group(warp, group_at(warp, group)));
    return {{start, vec3_sub(vec3_of(float4_xyz(next)), start), radius, warp.anchor, 0.0f},
            item_of(group, stretch),
            index < ball_count_of(warp) && now.w >= 0.0f ? bound : -INFINITY};
}

LW_INLINE bool is_enabled(const RobotWarp &warp, const ObstacleProxy *proxy)
{
    return !warp.args.query.enable_obs_env ||
           query_enables(&warp.args.query, warp.env, lw_ldg(&proxy_detail(proxy)->slot));
}

/* The first step of the pipeline. */
LW_INLINE bool list_near_balls(const RobotWarp &warp, const Obstacles &obstacles, float bound, BallSearch *search,
                               WarpQueue *queue)
{
    const bool swept = moves_in_world(warp), shrinking = warp.variant.mode == MODE_DISTANCE;
    for (; search->next_ball < ball_count_of(warp); search->next_ball += WARP_SIZE, search->started = false) {
        const LaneBall own = ball_in_lane(warp, search->next_ball, bound);
        const ReachBox box = reach_box(&own.ball, swept, own.bound);
        if (!search->started)
            search->candidates = candidates_start(obstacles.env, table_of(warp, obstacles), true, box);
        search->started = true;
        for (uint32_t index;
             candidates_next(&search->candidates, {search->candidates.together, shrinking, box}, &index);) {
            const ObstacleProxy *proxy = proxy_of(warp, obstacles, index);
            bool near =
                index != NO_CANDIDATE &&
                path_bound(obstacles.checker, proxy, &own.ball, swept, own.ball.radius, own.bound) < own.bound &&
                is_enabled(warp, proxy);
            queue_push(queue, near, {own.item, index});
            if (queue->count >= WARP_SIZE)
                return true;
        }
    }
    return false;
}

/* In place of that step: one likely obstacle for each of the next balls. */
LW_INLINE bool list_guesses(const RobotWarp &warp, const Obstacles &obstacles, float bound, BallSearch *search,
                            WarpQueue *queue)
{
    const LaneBall own = ball_in_lane(warp, search->next_ball, bound);
    uint32_t index = candidates_guess(obstacles.env, table_of(warp, obstacles), &own.ball);
    queue_push(queue, own.bound > -INFINITY && is_enabled(warp, proxy_of(warp, obstacles, index)), {own.item, index});
    *search = {{}, search->next_ball + WARP_SIZE, false};
    return search->next_ball < ball_count_of(warp);
}

/* A group of spheres, and its body over one stretch. */
struct PlacedGroup {
    SphereGroup group;
    Transform now, next;
    ChordBound chord;
    Ruling ruling; /* for the group and one obstacle; the spheres grow by its length */
};

LW_INLINE PlacedGroup place_group(const RobotWarp &warp, WorkItem item, const ObstacleProxy *proxy)
{
    uint32_t stretch = item_stretch(warp, item.own);
    SphereGroup group = group_at(warp, item_group(item.own));
    Transform now = body_transform(warp, group.body, stretch);
    return {group, now, moves_in_world(warp) ? body_transform(warp, group.body, stretch + 1) : now,
            warp.variant.motion == EDGES ? chord_bound_in_world(chain_to(warp, group.body), group.lever, warp.width)
                                         : ChordBound{0.0f, 0.0f},
            warp.variant.ruled
                ? ruling_in_world(rules_of(warp), party_of_group(warp, group), lw_ldg(&proxy_detail(proxy)->slot))
                : Ruling{RULE_DEFAULT, 0.0f}};
}

LW_INLINE Spheres sphere_in_world(const RobotWarp &warp, const PlacedGroup &placed, uint32_t place)
{
    Float4 local = sphere_of(warp, placed.group, place);
    Vec3 start = transform_point(&placed.now, vec3_of(float4_xyz(local)));
    Vec3 move = vec3_sub(transform_point(&placed.next, vec3_of(float4_xyz(local))), start);
    return {start, moves_in_world(warp) ? move : vec3_zero(),
            warp.variant.ruled ? local.w + placed.ruling.length : local.w, warp.anchor, placed.chord.error};
}

/* The second step. */
LW_INLINE uint32_t spheres_near_obstacle(const RobotWarp &warp, const Obstacles &obstacles, float bound,
                                         SharedItem shared)
{
    const ObstacleProxy *proxy = proxy_of(warp, obstacles, shared.item.other);
    PlacedGroup placed = place_group(warp, shared.item, proxy);
    /* A still sphere's bound against a primitive is its distance, so a distance query needs only the least. */
    const bool nearest_only = warp.variant.mode == MODE_DISTANCE && obstacles.checker == CHECKER_PRIM &&
                              !moves_in_world(warp) && !warp.args.query.masks.items;
    uint32_t near = 0;
    LW_NO_UNROLL
    for (uint32_t place = first_place(shared); place < placed.group.end - placed.group.first; place += shared.parts) {
        Spheres sphere = sphere_in_world(warp, placed, place);
        float reach = bound + sphere.radius;
        float at_least = path_bound(obstacles.checker, proxy, &sphere, moves_in_world(warp), placed.chord.error, reach);
        if (!(at_least < reach))
            continue;
        near = (nearest_only ? 0 : near) | 1u << place;
        bound = nearest_only ? at_least - sphere.radius : bound;
    }
    return placed.ruling.verdict == RULE_ALLOW ? 0 : near;
}

/* What is needed again after the narrow phase. */
struct WaitingPair {
    uint32_t leads; /* it is the first of the pair's lanes */
    uint32_t item;  /* its group, sphere and stretch */
    int32_t link;
    uint32_t body;
    Vec3 start, move;
    float radius;
    ChordBound chord;
    ContactAccumulator accumulator;
    RowState row;
};

/* The third step. */
LW_INLINE void check_spheres_in_world(RobotWarp &warp, const Obstacles &obstacles, WarpQueue *queue,
                                      ContactAccumulator *accumulator)
{
    const bool edge = warp.variant.motion == EDGES;
    SharedItem pair = queue_pop(queue, pair_spread(obstacles.checker));
    const ObstacleProxy *proxy = proxy_of(warp, obstacles, pair.item.other);
    PlacedGroup placed = place_group(warp, pair.item, proxy);
    uint32_t index = placed.group.first + item_sphere(pair.item.own);
    Spheres sphere = sphere_in_world(warp, placed, item_sphere(pair.item.own));
    bool wanted = pair.present;
    if (warp.args.query.masks.items)
        wanted &= (sphere_mask_from(&warp.args, first_mask_of(&warp.args, row_of(warp)), index) &
                   lw_ldg(&proxy_detail(proxy)->groups)) != 0;

    ChordBound chord = placed.chord;
    if (edge && obstacles.checker == CHECKER_VOXEL) { /* a field may change faster than a distance does */
        LocalBounds near = voxel_bounds_along(proxy, vec3_add(sphere.start, sphere.anchor), sphere.move,
                                              chord.error + FLT_EPSILON * vec3_largest(vec3_abs(sphere.anchor)));
        wanted &= near.least < accumulator->bound + sphere.radius;
        chord = {chord.error * near.lipschitz, chord.travel * near.lipschitz};
    }
    float reach = accumulator->bound + sphere.radius + chord.error;
    Contact contact = {INFINITY, vec3_zero(), 0.0f};
    WaitingPair own = {pair.part == 0,
                       pair.item.own,
                       name_of(warp, placed.group),
                       (uint32_t)placed.group.body,
                       sphere.start,
                       sphere.move,
                       sphere.radius,
                       chord,
                       *accumulator,
                       warp};
    with_parked(is_short_of_registers(warp), &own, [&]() LW_INLINED {
        if (wanted)
            contact = pair_narrow_phase(obstacles.checker, proxy, &sphere, moves_in_world(warp), reach,
                                        warp.variant.mode == MODE_COLLIDE && !edge);
        __syncwarp();
    });
    *accumulator = {false, own.accumulator.bound, own.accumulator.sum, own.accumulator.witness_key};
    (RowState &)warp = own.row;
    contact.distance -= own.radius;

    bool found = own.leads && contact.distance < accumulator->bound + own.chord.error;
    RobotContact result = {own.link, lw_ldg(&proxy_detail(proxy)->slot), own.body, 0, contact, own.start, own.move};
    int32_t shape = sphere_shape(&warp.args, group_at(warp, item_group(own.item)).first + item_sphere(own.item));
    if (edge)
        reduce_stretches(warp, accumulator, found, result, item_stretch(warp, own.item), own.chord);
    else
        reduce_contacts(warp, accumulator, found, result, {shape, NO_SHAPE, own.radius});
}

/* A distance query first settles a guess for each ball, so that the search proper has a bound to cull with. */
LW_INLINE void check_obstacles(RobotWarp &warp, const Obstacles &obstacles, ContactAccumulator *accumulator)
{
    const bool parks = is_short_of_registers(warp);
    for (bool guessing = warp.variant.mode == MODE_DISTANCE;; guessing = false) {
        BallSearch search = {};
        run_pipeline(
            *accumulator, {WARP_SIZE >> pair_spread(obstacles.checker), parks},
            [&](WarpQueue *queue) LW_INLINED {
                return guessing ? list_guesses(warp, obstacles, accumulator->bound, &search, queue)
                                : list_near_balls(warp, obstacles, accumulator->bound, &search, queue);
            },
            [&](SharedItem group) LW_INLINED {
                uint32_t near;
                with_parked(parks, &search, [&]() LW_INLINED {
                    near = spheres_near_obstacle(warp, obstacles, accumulator->bound, group);
                });
                return near;
            },
            [&](WarpQueue *queue) LW_INLINED {
                with_parked(parks, &search,
                            [&]() LW_INLINED { check_spheres_in_world(warp, obstacles, queue, accumulator); });
            });
        if (!guessing)
            return;
    }
}

/* The balls are placed. */
LW_INLINE void check_in_world(RobotWarp &warp, const EnvParams *env, ContactAccumulator *accumulator)
{
    LW_NO_UNROLL
    for (uint32_t checker = 0;
         checker < (warp.variant.scope == EVERYTHING ? (uint32_t)CHECKER_COUNT : 1) && !is_settled(*accumulator);
         checker++) {
        Obstacles obstacles = {(Checker)checker, env};
        if (warp_any(table_of(warp, obstacles).count && group_count_of(warp)))
            check_obstacles(warp, obstacles, accumulator);
    }
}
