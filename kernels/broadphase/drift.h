/* Tells when obstacles have moved so far that their table should be sorted again. Refitting keeps every answer right,
 * but the AABB over a block grows as its obstacles part, and then every query tests that block. The sign of it is that
 * the AABBs over the blocks are no longer the size that they were when they were sorted. Shrinking counts too:
 * obstacles that were parked far apart have no useful order once they are brought together. */
#pragma once

#include "broadphase/refit.h"

/* A leaf is a block of the lowest level. A group is the leaves under one block of the middle level. */
enum { GROUP_RECORDS = BLOCK_BOXES * BLOCK_BOXES };

/* The aabb_span of a group and of its leaves, when they were sorted. */
typedef struct SortedSpans {
    float leaves[BLOCK_BOXES];
    float group;
} SortedSpans;

LW_INLINE SortedSpans *sorted_spans(const EnvParams *env, int checker, uint32_t group)
{
    return AT_OFFSET(SortedSpans, env, env->sorted_spans[checker]) + group;
}

/* The sum of its sides; never 0, even if it is empty. */
LW_INLINE float aabb_span(Aabb box)
{
    Float3 size = aabb_size(box);
    return larger(size.x + size.y + size.z, 1e-9f);
}

/* A leaf whose span has grown by this factor misleads the guess at the nearest obstacle, however good the others are.
 */
#define WORST_STRETCH 3.0f

/* About how many more of `count` AABBs a query meets because one of them changed from `before` to `now`. */
LW_INLINE float extra_visits(float before, float now, uint32_t count)
{
    float ratio = larger(now / before, before / now);
    return now > WORST_STRETCH * before ? (float)count : smaller(ratio * ratio * ratio - 1.0f, (float)count);
}

/* One worker's share of a measure that, summed over `stride` workers, is above 1 if the table should be sorted. */
LW_INLINE float table_drift(const EnvParams *env, int checker, uint32_t worker, uint32_t stride)
{
    const float allowed_for_each = 0.6f, allowed_in_all = 8.0f;
    const AabbBlock *blocks = AT_OFFSET(const AabbBlock, env, env->tables[checker].blocks);
    Levels levels = levels_for(env->tables[checker].count);
    float of_leaves = 0.0f, of_groups = 0.0f;
    for (uint32_t leaf = worker; levels.middle && leaf < levels.low; leaf += stride)
        of_leaves += extra_visits(sorted_spans(env, checker, leaf / BLOCK_BOXES)->leaves[leaf % BLOCK_BOXES],
                                  aabb_span(blocks_get(blocks + levels.low, leaf)), levels.low);
    for (uint32_t group = worker; levels.top && group < levels.middle; group += stride)
        of_groups += extra_visits(sorted_spans(env, checker, group)->group,
                                  aabb_span(blocks_get(blocks + levels.low + levels.middle, group)), levels.middle);
    return of_leaves / (allowed_for_each * (float)levels.low + allowed_in_all) +
           of_groups / (2.0f * allowed_for_each * (float)levels.middle + allowed_in_all);
}
