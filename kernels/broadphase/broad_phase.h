/* The broad phase on the CPU: finds the obstacles of a Table whose AABBs come near an AABB around some spheres. */
#pragma once

#include "broadphase/table.h"
#include "simd/vec3.h"

/* Squared gaps between `box` and the block's AABBs from `first` on, one in each lane. */
LW_INLINE Lanes block_gaps(const AabbBlock *block, int first, Aabb box)
{
#define LOAD(row) lw_ldg_lanes(block->row + first)
    Vec3 below = vec3_sub(vec3(LOAD(low[0]), LOAD(low[1]), LOAD(low[2])), vec3_of(box.high));
    Vec3 above = vec3_sub(vec3_of(box.low), vec3(LOAD(high[0]), LOAD(high[1]), LOAD(high[2])));
#undef LOAD
    Vec3 gap = vec3_max(vec3_max(below, above), vec3_zero());
    return vec3_dot(gap, gap);
}

typedef struct Probe {
    Aabb box;
    float reach_squared; /* an AABB is near if its squared gap to `box` is at most this */
} Probe;

/* The reach for a limit on the distance. A negative limit must still find every AABB that overlaps the probe, and an
 * infinite limit must not find the empty AABBs of unused places, whose gap is infinite. */
LW_INLINE float probe_reach_squared(float limit)
{
    float reach = larger(limit, 0.0f);
    return smaller(reach * reach, FLT_MAX);
}

/* A bit for each AABB of the block that is near the probe. */
LW_INLINE uint32_t block_near(const AabbBlock *block, const Probe *probe)
{
    uint32_t bits = 0;
    LW_UNROLL
    for (int first = 0; first < BLOCK_BOXES; first += LW_LANES)
        bits |= bits_at_most(block_gaps(block, first, probe->box), lanes_of(probe->reach_squared)) << first;
    return bits;
}

/* As block_near for a probe whose AABB is one point, in fewer instructions. */
LW_INLINE uint32_t block_near_point(const AabbBlock *block, Float3 point, float reach_squared)
{
    uint32_t bits = 0;
    LW_UNROLL
    for (int first = 0; first < BLOCK_BOXES; first += LW_LANES) {
#define ROWS(rows) \
    vec3(lw_ldg_lanes((rows)[0] + first), lw_ldg_lanes((rows)[1] + first), lw_ldg_lanes((rows)[2] + first))
        Vec3 gap = vec3_sub(vec3_min(vec3_max(vec3_of(point), ROWS(block->low)), ROWS(block->high)), vec3_of(point));
#undef ROWS
        bits |= bits_at_most(vec3_dot(gap, gap), lanes_of(reach_squared)) << first;
    }
    return bits;
}

/* A search down a table's levels. It needs no stack: the blocks still to test in a level are the bits of one word. */
typedef struct BroadPhase {
    const AabbBlock *blocks;
    Levels levels;
    uint32_t next_top;                  /* the next block of the top level to test */
    uint32_t first_middle, middle_bits; /* the blocks of the middle level still to test, counted from the first */
    uint32_t first_low, low_bits;       /* likewise in the lowest level */
} BroadPhase;

LW_INLINE BroadPhase broad_phase_start(const AabbBlock *blocks, uint32_t count)
{
    BroadPhase search = {blocks, levels_for(count), 0, 0, 0, 0, 0};
    if (!search.levels.middle)
        search.low_bits = (1u << search.levels.low) - 1;
    else if (!search.levels.top)
        search.middle_bits = (1u << search.levels.middle) - 1;
    return search;
}

/* Returns a bit for each near obstacle of the next block that has any, and sets *first to the index of that block's
 * first obstacle. Returns 0 when there are no more. */
LW_INLINE uint32_t broad_phase_next(BroadPhase *search, const Probe *probe, uint32_t *first)
{
    for (;;) {
        if (search->low_bits) {
            uint32_t block = search->first_low + lowest_bit(search->low_bits);
            search->low_bits &= search->low_bits - 1;
            uint32_t bits = block_near(search->blocks + block, probe);
            *first = block * BLOCK_BOXES;
            if (bits)
                return bits;
        } else if (search->middle_bits) {
            uint32_t block = search->first_middle + lowest_bit(search->middle_bits);
            search->middle_bits &= search->middle_bits - 1;
            search->first_low = block * BLOCK_BOXES;
            search->low_bits = block_near(search->blocks + search->levels.low + block, probe);
        } else if (search->next_top < search->levels.top) {
            uint32_t block = search->next_top++;
            search->first_middle = block * BLOCK_BOXES;
            search->middle_bits =
                block_near(search->blocks + search->levels.low + search->levels.middle + block, probe);
        } else {
            return 0;
        }
    }
}

/* The index of the AABB nearest to `box` among `count` blocks, which must hold one. */
LW_INLINE uint32_t blocks_nearest(const AabbBlock *blocks, uint32_t count, Aabb box)
{
    Lanes least = lanes_of(INFINITY);
    Ints nearest = ints_of(0);
    for (uint32_t first = 0; first < count * BLOCK_BOXES; first += LW_LANES) {
        Lanes gaps = block_gaps(blocks + first / BLOCK_BOXES, (int)(first % BLOCK_BOXES), box);
        nearest = ints_select(gaps < least, lane_numbers() + (int32_t)first, nearest);
        least = lanes_min(gaps, least);
    }
    return (uint32_t)nearest[lowest_bit(mask_bits(least == lanes_least(least)))];
}

/* An obstacle that is probably near `box`, by taking the nearest box at each level. `count` is not 0. */
LW_INLINE uint32_t broad_phase_guess(const AabbBlock *blocks, uint32_t count, Aabb box)
{
    Levels levels = levels_for(count);
    if (!levels.middle)
        return blocks_nearest(blocks, levels.low, box);
    const AabbBlock *middle = blocks + levels.low;
    uint32_t block = levels.top ? blocks_nearest(middle + levels.middle, levels.top, box) : 0;
    block = block * BLOCK_BOXES + blocks_nearest(middle + block, levels.top ? 1 : levels.middle, box);
    return block * BLOCK_BOXES + blocks_nearest(blocks + block, 1, box);
}
