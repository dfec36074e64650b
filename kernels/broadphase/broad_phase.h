/* Finds the obstacles of a Table whose boxes come near a box around some spheres. */
#pragma once

#include "layout/world_params.h"
#include "simd/vec3.h"

typedef struct Probe {
    Box box;
    float reach_squared; /* a box at most this far from `box` is near */
} Probe;

/* A negative limit still has to reach every box that holds a centre; an infinite one no empty box. */
LW_INLINE float probe_reach_squared(float limit)
{
    float reach = larger(limit, 0.0f);
    return smaller(reach * reach, FLT_MAX);
}

/* Squared gaps between `box` and the block's boxes from `first` on, one in each lane. */
LW_INLINE Lanes block_gaps(const BoxBlock *block, int first, Box box)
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

/* Each back end defines these two, in cpu/blocks.h and simd/lane_group_cuda.cuh. */
/* A bit for each box of the block that is near the probe. */
LW_INLINE uint32_t block_near(const BoxBlock *block, const Probe *probe);
/* The index of the box nearest to `box` among `count` blocks, which must hold one. */
LW_INLINE uint32_t blocks_nearest(const BoxBlock *blocks, uint32_t count, Box box);

LW_INLINE const BoxBlock *table_blocks(const EnvParams *env, Table table)
{
    return AT_OFFSET(const BoxBlock, env, table.blocks);
}

LW_INLINE const Hull *table_hulls(const EnvParams *env, Table table)
{
    return AT_OFFSET(const Hull, env, table.hulls);
}

/* A walk down the levels. It needs no stack: a level's pending boxes are the bits of one word. */
typedef struct Cull {
    const BoxBlock *blocks;
    Levels levels;
    uint32_t next_top;
    uint32_t first_middle, middle_bits; /* blocks of the middle level still to test */
    uint32_t first_low, low_bits;
} Cull;

LW_INLINE Cull cull_start(const BoxBlock *blocks, uint32_t count)
{
    Cull cull = {blocks, levels_for(count), 0, 0, 0, 0, 0};
    if (!cull.levels.middle)
        cull.low_bits = (1u << cull.levels.low) - 1;
    else if (!cull.levels.top)
        cull.middle_bits = (1u << cull.levels.middle) - 1;
    return cull;
}

/* The next near obstacles, as bits counted from *first; 0 when there are no more. */
LW_INLINE uint32_t cull_next(Cull *cull, const Probe *probe, uint32_t *first)
{
    for (;;) {
        if (cull->low_bits) {
            uint32_t block = cull->first_low + lowest_bit(cull->low_bits);
            cull->low_bits &= cull->low_bits - 1;
            uint32_t bits = block_near(cull->blocks + block, probe);
            *first = block * BLOCK_BOXES;
            if (bits)
                return bits;
        } else if (cull->middle_bits) {
            uint32_t block = cull->first_middle + lowest_bit(cull->middle_bits);
            cull->middle_bits &= cull->middle_bits - 1;
            cull->first_low = block * BLOCK_BOXES;
            cull->low_bits = block_near(cull->blocks + cull->levels.low + block, probe);
        } else if (cull->next_top < cull->levels.top) {
            uint32_t block = cull->next_top++;
            cull->first_middle = block * BLOCK_BOXES;
            cull->middle_bits = block_near(cull->blocks + cull->levels.low + cull->levels.middle + block, probe);
        } else {
            return 0;
        }
    }
}

/* An obstacle that is probably near `box`, by taking the nearest box at each level. `count` is not 0. */
LW_INLINE uint32_t cull_guess(const BoxBlock *blocks, uint32_t count, Box box)
{
    Levels levels = levels_for(count);
    if (!levels.middle)
        return blocks_nearest(blocks, levels.low, box);
    const BoxBlock *middle = blocks + levels.low;
    uint32_t block = levels.top ? blocks_nearest(middle + levels.middle, levels.top, box) : 0;
    block = block * BLOCK_BOXES + blocks_nearest(middle + block, levels.top ? 1 : levels.middle, box);
    return block * BLOCK_BOXES + blocks_nearest(blocks + block, 1, box);
}
