/* Takes a robot's solids and held objects through the steps that solid_check.cuh describes. */
#pragma once

#include "cuda/robot/solid_spheres.cuh"

/* What the first step lists, in order: a stage for each checker to guess, and again to search, and then the robot's own
 * pairs. Only a distance query guesses, so that the search proper has a bound to cull with. */
enum Stage : uint32_t { GUESSES = 0, OBSTACLES = CHECKER_COUNT, OWN_PAIRS = 2 * CHECKER_COUNT, ALL_LISTED };

LW_INLINE void check_pairs_of_solids(SolidCheck &check)
{
    WarpQueue near = {queue_memory(0), 0, 0};
    BallSearch balls = {};
    SolidPairSearch pairs = {0, 0};
    for (uint32_t stage = check.warp.variant.mode == MODE_DISTANCE ? GUESSES : OBSTACLES; stage != ALL_LISTED;) {
        const bool more = stage == OWN_PAIRS ? list_solids_near_solids(check, &pairs, &near)
                                             : list_solids_near_obstacles(check, (Checker)(stage % CHECKER_COUNT),
                                                                          stage < OBSTACLES, &balls, &near);
        if (!more)
            stage++, balls = {};
        const bool guessed = !more && stage == OBSTACLES, drains = guessed || stage == ALL_LISTED;
        while (near.count >= WARP_SIZE || (drains && (near.count || check.doubt_count))) {
            if (near.count)
                bound_solid_pairs(check, queue_pop_spread(&near));
            if (guessed && warp_any(check.world_ceiling < INFINITY)) /* the search will come to them again */
                check.doubt_count = 0;
            if (check.doubt_count > WARP_SIZE || (drains && !near.count))
                settle_doubts(check);
            if (is_settled(check))
                return;
        }
    }
}

/* The `check_more` of check_row and certify_row. */
struct WithSolids {
    __device__ __forceinline__ void operator()(RobotWarp &warp, const EnvParams *env, ContactAccumulator *world,
                                               ContactAccumulator *self) const
    {
        SolidCheck check = {warp, env, env_rules(env), *world, *self, INFINITY, INFINITY, 0};
        if (warp_any(group_count_of(warp) && solid_count_of(check)) && !is_settled(check))
            check_groups_against_solids(check);
        if (warp_any(solid_count_of(check)) && !is_settled(check))
            check_pairs_of_solids(check);
        *world = check.world, *self = check.self;
    }
};
