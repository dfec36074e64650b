/* A lane group of spheres against one checker's obstacles: lists the candidates for the narrow phase. */
#pragma once

#include "broadphase/broad_phase.h"
#include "shapes/narrow_phase.h"

typedef struct Candidates {
    Table table;
    const EnvParams *env;
    uint32_t waiting, members; /* the lanes not yet served, and those being served */
    BroadPhase broad_phase;
    Probe probe;
    uint32_t first, bits;
} Candidates;

LW_INLINE Candidates candidates_start(const EnvParams *env, Checker checker, uint32_t lanes)
{
    Table table = lw_ldg(env->tables + checker);
    Candidates candidates = {
        table, env, table.count ? lanes : 0, 0, broad_phase_start(table_blocks(env, table), 0), {aabb_empty(), 0.0f},
        0,     0};
    return candidates;
}

LW_INLINE Aabb spheres_box(const Spheres *spheres, bool swept, uint32_t lanes)
{
    Lanes radius = lanes_select(lane_group_mask(lanes), spheres->radius, lanes_of(-INFINITY));
    Vec3 start = vec3_add(spheres->start, spheres->anchor), end = swept ? vec3_add(start, spheres->move) : start;
    Vec3 all = vec3(radius, radius, radius);
    return lane_group_aabb(vec3_sub(vec3_min(start, end), all), vec3_add(vec3_max(start, end), all));
}

/* The next obstacle that may be under `limit` for candidates->members; NULL at the end. Lanes far apart in a large
 * table are served one by one. `falling` says that each contact will lower the limit; an obstacle that is probably
 * the nearest then comes first, and may come a second time. */
LW_INLINE const ObstacleProxy *candidates_next(Candidates *candidates, const Spheres *spheres, bool swept, Lanes limit,
                                               bool falling)
{
    bool large = candidates->table.count > FLAT_BOXES;
    while (!candidates->bits) {
        if (candidates->broad_phase.low_bits | candidates->broad_phase.middle_bits |
            (candidates->broad_phase.levels.top - candidates->broad_phase.next_top)) {
            candidates->probe.reach_squared = probe_reach_squared(
                -lane_group_least(lanes_select(lane_group_mask(candidates->members), -limit, lanes_of(0.0f))));
            candidates->bits = broad_phase_next(&candidates->broad_phase, &candidates->probe, &candidates->first);
            continue;
        }
        if (!candidates->waiting)
            return NULL;
        candidates->members = candidates->waiting;
        candidates->probe.box = spheres_box(spheres, swept, candidates->members);
        if (large && float3_largest(aabb_size(candidates->probe.box)) > candidates->table.packet_extent) {
            candidates->members &= ~candidates->members + 1;
            candidates->probe.box = spheres_box(spheres, swept, candidates->members);
        }
        candidates->waiting &= ~candidates->members;
        candidates->broad_phase = broad_phase_start(candidates->broad_phase.blocks, candidates->table.count);
        if (falling) {
            candidates->first =
                broad_phase_guess(candidates->broad_phase.blocks, candidates->table.count, candidates->probe.box);
            candidates->bits = 1;
        }
    }
    uint32_t index = candidates->first + (uint32_t)lowest_bit(candidates->bits);
    candidates->bits &= candidates->bits - 1;
    return table_proxies(candidates->env, candidates->table) + index;
}
