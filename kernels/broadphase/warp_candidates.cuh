/* The broad phase on a GPU: lists the obstacles of a Table whose AABBs overlap a box in each lane.
 *
 * Where the lanes share a table and their boxes lie close, the warp searches together: it tests one box around them all
 * against a block of 16 AABBs at a time, and every lane gets the same candidates. Otherwise each lane searches by
 * itself. Either way the candidates come in the table's order, so a sphere's sums do not depend on its neighbours.
 * Every lane must make every call.
 */
#pragma once

#include "broadphase/table.h"
#include "shapes/narrow_phase.h"
#include "simd/warp.cuh"

#define NO_CANDIDATE 0xffffffffu

/* An AABB as its centre and half its size, which is minus infinity if the box is empty. */
struct ReachBox {
    Vec3 centre, half_size;
};

LW_INLINE Vec3 centre_in_world(const Spheres *sphere)
{
    return vec3_sub(sphere->start, vec3_sub(vec3_zero(), sphere->anchor)); /* unlike x + 0, x - 0 compiles to nothing */
}

/* The box that every obstacle under `bound` overlaps. It is empty in a lane that is off, or whose answer is settled. */
LW_INLINE ReachBox reach_box(const Spheres *sphere, bool swept, float bound)
{
    /* A negative reach still has to meet each AABB that holds the centre, and an infinite one no empty AABB. */
    float reach = bound > -INFINITY ? smaller(larger(bound + sphere->radius, 0.0f), 1e30f) : -INFINITY;
    ReachBox box = {centre_in_world(sphere), vec3(reach, reach, reach)};
    /* A little over half of the move, so that rounding cannot hide a touch. */
    return swept ? ReachBox{vec3_step(box.centre, sphere->move, 0.5f),
                            vec3_step(box.half_size, vec3_abs(sphere->move), 0.500001f)}
                 : box;
}

/* The search needs no stack: the blocks that remain under one block of the level above are the bits of a word. */
struct WarpCandidates {
    const AabbBlock *blocks;
    uint32_t count; /* of the table */
    uint32_t block; /* of the lowest level: the last one tested, or the first under the last middle block */
    uint32_t low_bits;
    uint32_t upper; /* the middle level's bits, plus ONE_TOP for each block of the top level that remains */
    uint32_t bits;  /* the candidates of that block that have not been handed out */
    bool together;
    /* Searching together, the second half of the warp holds the low corner of the common box, and tests the AABBs' high
     * corners against it. The first half does the opposite, with its signs turned. */
    Vec3 corner;
};

LW_INLINE float half_warp_sign()
{
    return warp_lane() < BLOCK_BOXES ? -1.0f : 1.0f;
}

LW_INLINE float common_corner(float centre, float half_size)
{
    float own = half_warp_sign() * centre - half_size, opposite = -half_warp_sign() * centre - half_size;
    return warp_least(smaller(own, __shfl_xor_sync(WHOLE_WARP, opposite, BLOCK_BOXES)), BLOCK_BOXES);
}

LW_INLINE Vec3 common_corner(ReachBox box)
{
    return {common_corner(box.centre.x, box.half_size.x), common_corner(box.centre.y, box.half_size.y),
            common_corner(box.centre.z, box.half_size.z)};
}

/* A bit for each AABB of the block that overlaps the warp's common box. */
LW_INLINE uint32_t block_overlaps_warp(const AabbBlock *block, Vec3 corner)
{
    const float *own = block->low[0] + (warp_lane() + 2 * (warp_lane() & BLOCK_BOXES)); /* or in high[0] */
    float sign = half_warp_sign();
    uint32_t bits = warp_vote((sign * lw_ldg(own) >= corner.x) & (sign * lw_ldg(own + BLOCK_BOXES) >= corner.y) &
                              (sign * lw_ldg(own + 2 * BLOCK_BOXES) >= corner.z));
    return bits & bits >> BLOCK_BOXES;
}

/* Clears the bit of each of four AABBs that does not overlap a box along one axis. */
LW_INLINE uint32_t keep_overlaps(uint32_t bits, const float *lows, const float *highs, float centre, float half_size)
{
    float from = centre - half_size, to = centre + half_size;
    Float4 low = lw_ldg((const Float4 *)lows), high = lw_ldg((const Float4 *)highs);
    return bits &
           ((uint32_t)((low.x <= to) & (high.x >= from)) | (uint32_t)((low.y <= to) & (high.y >= from)) << 1 |
            (uint32_t)((low.z <= to) & (high.z >= from)) << 2 | (uint32_t)((low.w <= to) & (high.w >= from)) << 3);
}

/* A bit for each AABB of the block that overlaps this lane's box. */
LW_INLINE uint32_t block_overlaps_lane(const AabbBlock *block, ReachBox box)
{
    uint32_t bits = 0;
    LW_NO_UNROLL
    for (int first = 0; first < BLOCK_BOXES; first += 4) {
        uint32_t four = keep_overlaps(15, block->low[0] + first, block->high[0] + first, box.centre.x, box.half_size.x);
        if (four)
            four = keep_overlaps(four, block->low[1] + first, block->high[1] + first, box.centre.y, box.half_size.y);
        if (four)
            four = keep_overlaps(four, block->low[2] + first, block->high[2] + first, box.centre.z, box.half_size.z);
        bits |= four << first;
    }
    return bits;
}

enum : uint32_t { MIDDLE_SPAN = BLOCK_BOXES, TOP_SPAN = BLOCK_BOXES * BLOCK_BOXES }; /* low blocks under one block */

enum : uint32_t { ONE_TOP = 1u << BLOCK_BOXES };

/* `shared_table` says that every lane has the same one. */
LW_INLINE WarpCandidates candidates_start(const EnvParams *env, Table table, bool shared_table, ReachBox box)
{
    WarpCandidates search = {table_blocks(env, table), table.count, 0, 0, 0, 0, shared_table, vec3_zero()};
    if (shared_table)
        search.corner = common_corner(box);
    bool large = table.count > FLAT_BOXES;
    search.low_bits = large ? 0 : (1u << blocks_for(table.count)) - 1;
    if (!warp_any(large))
        return search;
    if (shared_table) {
        Vec3 extent = vec3_negate(vec3_add(search.corner, warp_pick(search.corner, warp_lane() ^ BLOCK_BOXES)));
        search.together = warp_any(vec3_largest(extent) <= 2.0f * table.packet_extent);
    }
    Levels levels = levels_for(table.count);
    search.upper = levels.top ? levels.top * ONE_TOP : (1u << levels.middle) - 1;
    return search;
}

/* How the search goes on. With `shrinking`, the box may be smaller than at the start, and a large table is culled with
 * the new one. */
struct SearchStep {
    bool together, shrinking;
    ReachBox box;
};

/* Searching together, either every lane wants the block or none does. */
LW_INLINE uint32_t block_overlaps(WarpCandidates *search, bool wanted, uint32_t block, const SearchStep &step)
{
    if (!step.together) {
        uint32_t bits = wanted ? block_overlaps_lane(search->blocks + block, step.box) : 0;
        __syncwarp();
        return bits;
    }
    if (step.shrinking && warp_any(search->count > FLAT_BOXES))
        search->corner = common_corner(step.box);
    return block_overlaps_warp(search->blocks + block, search->corner);
}

/* In a large table, tests the next block of the middle level, or if there is none, of the top level. */
LW_INLINE void descend(WarpCandidates *search, bool wanted, const SearchStep &step)
{
    Levels levels = levels_for(search->count);
    uint32_t top = levels.top - search->upper / ONE_TOP, middle_bits = search->upper % ONE_TOP;
    uint32_t middle = search->block / TOP_SPAN * BLOCK_BOXES + lowest_bit(middle_bits | ONE_TOP);
    uint32_t bits = block_overlaps(search, wanted, levels.low + (middle_bits ? middle : levels.middle + top), step);
    if (wanted && middle_bits) {
        search->block = middle * MIDDLE_SPAN;
        search->upper &= search->upper - 1;
        search->low_bits = bits;
    } else if (wanted) {
        search->block = top * TOP_SPAN;
        search->upper += bits - ONE_TOP;
    }
    __syncwarp();
}

/* Gives each lane the candidates of its next block that has any. Returns whether any lane got some. */
LW_INLINE bool candidates_refill(WarpCandidates *search, const SearchStep &step)
{
    search->bits = 0;
    for (bool wanted; warp_any(wanted = !search->bits && (search->low_bits | search->upper));) {
        wanted |= step.together;
        if (warp_any(wanted && !search->low_bits)) {
            descend(search, wanted && !search->low_bits, step);
            continue;
        }
        search->block = wanted ? (search->block & ~(MIDDLE_SPAN - 1)) + lowest_bit(search->low_bits) : search->block;
        search->low_bits &= search->low_bits - wanted;
        search->bits |= block_overlaps(search, wanted, search->block, step);
        if (step.together && warp_any(search->bits))
            return true;
    }
    return !step.together && warp_any(search->bits);
}

/* The index in the table of this lane's next candidate, or NO_CANDIDATE if it has none until the next refill. */
LW_INLINE uint32_t take_candidate(WarpCandidates *search, bool together)
{
    uint32_t bits = search->bits;
    search->bits &= bits - 1;
    return together || bits ? search->block * BLOCK_BOXES + lowest_bit(bits) : NO_CANDIDATE;
}

/* Both steps in one. Returns whether any lane got a candidate. */
LW_INLINE bool candidates_next(WarpCandidates *search, const SearchStep &step, uint32_t *index)
{
    if (!warp_any(search->bits) && !(step.together ? candidates_refill(search, {true, step.shrinking, step.box})
                                                   : candidates_refill(search, {false, step.shrinking, step.box})))
        return false;
    *index = take_candidate(search, false);
    return true;
}

/* Adds the squared gaps along one axis between a point and four AABBs. */
LW_INLINE void add_gaps(float gaps[4], const float *lows, const float *highs, float point)
{
    Float4 low = lw_ldg((const Float4 *)lows), high = lw_ldg((const Float4 *)highs);
    float beyond[] = {larger(low.x - point, point - high.x), larger(low.y - point, point - high.y),
                      larger(low.z - point, point - high.z), larger(low.w - point, point - high.w)};
    LW_UNROLL
    for (int i = 0; i < 4; i++)
        gaps[i] += larger(beyond[i], 0.0f) * larger(beyond[i], 0.0f);
}

/* The index of the AABB nearest to the point, among the first `count` from `blocks` on. */
LW_INLINE uint32_t nearest_box(const AabbBlock *blocks, uint32_t count, Vec3 point)
{
    float least = INFINITY;
    uint32_t nearest = 0;
    LW_NO_UNROLL
    for (uint32_t first = 0; first < count; first += 4) {
        const AabbBlock *block = blocks + first / BLOCK_BOXES;
        const uint32_t place = first % BLOCK_BOXES;
        float gaps[4] = {-0.0f, -0.0f, -0.0f, -0.0f};
        add_gaps(gaps, block->low[0] + place, block->high[0] + place, point.x);
        add_gaps(gaps, block->low[1] + place, block->high[1] + place, point.y);
        add_gaps(gaps, block->low[2] + place, block->high[2] + place, point.z);
        LW_UNROLL
        for (uint32_t i = 0; i < 4; i++) {
            nearest = gaps[i] < least && first + i < count ? first + i : nearest;
            least = smaller(gaps[i], least);
        }
    }
    return nearest;
}

/* An obstacle that is probably the nearest to this lane's sphere, by taking the nearest AABB at each level. A distance
 * query tries it first, for a bound. The table is not empty. */
LW_INLINE uint32_t candidates_guess(const EnvParams *env, Table table, const Spheres *sphere)
{
    const Levels levels = levels_for(table.count);
    uint32_t index = 0;
    LW_NO_UNROLL
    for (int level = levels.top ? 2 : levels.middle ? 1 : 0, highest = level; level >= 0; level--) {
        uint32_t first_block = level == 2 ? levels.low + levels.middle : level == 1 ? levels.low : 0;
        uint32_t boxes = (level == 2 ? levels.middle : level == 1 ? levels.low : table.count) - index * BLOCK_BOXES;
        index =
            index * BLOCK_BOXES + nearest_box(table_blocks(env, table) + first_block + index,
                                              level == highest || boxes < BLOCK_BOXES ? boxes : (uint32_t)BLOCK_BOXES,
                                              centre_in_world(sphere));
    }
    return index;
}
