/* Where a Table's arrays are, and the gap between its AABBs and another. */
#pragma once

#include "layout/world_params.h"
#include "simd/vec3.h"

LW_INLINE const AabbBlock *table_blocks(const EnvParams *env, Table table)
{
    return AT_OFFSET(const AabbBlock, env, table.blocks);
}

LW_INLINE const ObstacleProxy *table_proxies(const EnvParams *env, Table table)
{
    return AT_OFFSET(const ObstacleProxy, env, table.proxies);
}

/* Squared gaps between `box` and the block's AABBs from `first` on, one in each lane. */
LW_INLINE Lanes block_gaps(const AabbBlock *block, int first, Aabb box)
{
#if LW_LANES == 1
#define LOAD(row) lw_ldg(block->row + first)
#else
#define LOAD(row) lw_ldg_lanes(block->row + first)
#endif
    Vec3 below = vec3_sub(vec3(LOAD(low[0]), LOAD(low[1]), LOAD(low[2])), vec3_of(box.high));
    Vec3 above = vec3_sub(vec3_of(box.low), vec3(LOAD(high[0]), LOAD(high[1]), LOAD(high[2])));
#undef LOAD
    Vec3 gap = vec3_max(vec3_max(below, above), vec3_zero());
    return vec3_dot(gap, gap);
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
#if LW_LANES == 1
    return (uint32_t)nearest;
#else
    return (uint32_t)nearest[lowest_bit(mask_bits(least == lanes_least(least)))];
#endif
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
