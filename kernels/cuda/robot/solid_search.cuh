/* The first step for solids: lists the pairs whose balls are near. */
#pragma once

#include "cuda/robot/self_check.cuh"
#include "cuda/robot/solid_check.cuh"

/* ---- Against the world ---- */

/* With spheres against the world, only the held objects meet obstacles. */
LW_INLINE uint32_t first_solid_in_world(const SolidCheck &check)
{
    const SolidParams &solids = check.warp.args.robot.solids;
    return solids.spheres_for_world ? solids.count : 0;
}

LW_INLINE uint32_t solid_ball_count(const SolidCheck &check)
{
    return (solid_count_of(check) - first_solid_in_world(check)) << stretch_bits_of(check.warp);
}

LW_INLINE LaneBall solid_ball_in_lane(const SolidCheck &check, uint32_t first)
{
    const RobotWarp &warp = check.warp;
    const uint32_t place = first + warp_lane(), stretch = place % (1u << stretch_bits_of(warp));
    const bool exists = place < solid_ball_count(check);
    /* From the tips inward: those collide most often, which ends a collide query soonest. */
    const uint32_t index = solid_count_of(check) - 1 - (exists ? place >> stretch_bits_of(warp) : 0);
    const SolidShape shape = solid_at(check, index);
    const RobotSolid &solid = shape.solid;
    float margin = most_length_in_world(check.rules, party_of_solid(check, shape));
    LaneBall own = {ball_on_body(warp, solid.bound, solid.body, solid.lever, stretch, moves_in_world(warp)),
                    item_of(index, stretch), exists && shape.enabled ? reach_of(check, false, margin) : -INFINITY};
    __syncwarp();
    return own;
}

/* Queues solids with the obstacles of one checker that are near them, or with `guessing` one likely obstacle each,
 * until the queue holds a warp's worth. Returns whether more may follow. */
LW_INLINE bool list_solids_near_obstacles(const SolidCheck &check, Checker checker, bool guessing, BallSearch *search,
                                          WarpQueue *queue)
{
    const RobotWarp &warp = check.warp;
    const bool swept = moves_in_world(warp), shrinking = warp.variant.mode == MODE_DISTANCE;
    const Table table = lw_ldg(check.env->tables + checker);
    for (; warp_any(table.count && search->next_ball < solid_ball_count(check));
         search->next_ball += WARP_SIZE, search->started = false) {
        if (queue->count >= WARP_SIZE)
            return true;
        const LaneBall own = solid_ball_in_lane(check, search->next_ball);
        const uint32_t item = own.item | checker << GROUP_BITS;
        if (guessing) {
            queue_push(queue, own.bound > -INFINITY, {item, candidates_guess(check.env, table, &own.ball)});
            continue;
        }
        const ReachBox box = reach_box(&own.ball, swept, own.bound);
        if (!search->started)
            search->candidates = candidates_start(check.env, table, true, box);
        search->started = true;
        for (uint32_t index;
             candidates_next(&search->candidates, {search->candidates.together, shrinking, box}, &index);) {
            bool near = index != NO_CANDIDATE && path_bound(checker, table_proxies(check.env, table) + index, &own.ball,
                                                            swept, own.ball.radius, own.bound) < own.bound;
            queue_push(queue, near, {item, index});
            if (queue->count >= WARP_SIZE)
                return true;
        }
    }
    return false;
}

/* ---- Within the robot ---- */

/* The pairs of a solid with another, or with a group of spheres. The robot lists most of them. Held things, and a rule
 * that forbids two links to touch, make more: for each solid in turn, a range of partners. */
struct SolidPairSearch {
    uint32_t next;
    uint32_t solid; /* one more than the solid whose range is under way, or 0 during the robot's list */
};

struct IndexRange {
    uint32_t first, end;
};

/* `unlisted(solid)` gives that range, and `offer(exists, partner, solid, stretch, kind)` queues a pair if it is near.
 * Returns whether more may follow. */
template <typename Unlisted, typename Offer>
LW_INLINE bool list_solid_pairs(const SolidCheck &check, IndexRange listed, SolidPairSearch *search, WarpQueue *queue,
                                Unlisted unlisted, Offer offer)
{
    const RobotWarp &warp = check.warp;
    const uint32_t stretch_bits = stretch_bits_of(warp);
    const bool lists_all = !check.rules && !held_count_of(warp);
    for (; warp_any(search->solid <= (lists_all ? 0 : solid_count_of(check))); *search = {0, search->solid + 1}) {
        const IndexRange range = search->solid ? unlisted(search->solid - 1) : listed;
        for (; warp_any(range.first + search->next < range.end); search->next += WARP_SIZE >> stretch_bits) {
            if (queue->count >= WARP_SIZE)
                return true;
            uint32_t place = range.first + search->next + (warp_lane() >> stretch_bits);
            const bool exists = place < range.end;
            uint32_t partner = exists ? place : range.first, solid = search->solid - 1;
            if (!search->solid) {
                SolidPair pair = lw_ldg(warp.args.robot.solids.pairs + partner);
                partner = pair.a, solid = pair.b;
            }
            offer(exists, partner, solid, warp_lane() % (1u << stretch_bits),
                  search->solid ? UNLISTED_PAIR : LISTED_PAIR);
        }
    }
    return false;
}

LW_INLINE Spheres ball_against_self(const RobotWarp &warp, const RobotSolid &solid, uint32_t stretch)
{
    Spheres ball = ball_on_body(warp, solid.bound, solid.body, solid.lever, stretch, moves_against_self(warp));
    ball.radius += solid.self_margin;
    return ball;
}

LW_INLINE bool balls_are_near(const SolidCheck &check, const Spheres &a, const Spheres &b)
{
    Path relative = {a.start, vec3_sub(a.move, b.move)};
    return gap_is_under(path_gap(&relative, moves_against_self(check.warp), b.start),
                        reach_of(check, true, most_length_in_self(check.rules)) + a.radius + b.radius);
}

LW_INLINE bool list_solids_near_solids(const SolidCheck &check, SolidPairSearch *search, WarpQueue *queue)
{
    const SolidParams &solids = check.warp.args.robot.solids;
    return list_solid_pairs(
        check, {0, solids.pair_count}, search, queue,
        [&](uint32_t solid) LW_INLINED {
            return IndexRange{0, solid >= solids.count || forbidden_link_count(check.rules) ? solid : 0};
        },
        [&](bool exists, uint32_t partner, uint32_t solid, uint32_t stretch, PairKind kind) LW_INLINED {
            SolidShape a = solid_at(check, partner), b = solid_at(check, solid);
            bool near = exists && a.enabled && b.enabled &&
                        balls_are_near(check, ball_against_self(check.warp, a.solid, stretch),
                                       ball_against_self(check.warp, b.solid, stretch));
            /* As on the CPU, a held object is named first. */
            queue_push(queue, near,
                       kind == LISTED_PAIR ? pair_item(partner, stretch, kind, solid)
                                           : pair_item(solid, stretch, kind, partner));
        });
}
