/* The block tests of broadphase/broad_phase.h on the CPU: one box in each lane. */
#pragma once

#include "broadphase/broad_phase.h"

LW_INLINE uint32_t block_near(const BoxBlock *block, const Probe *probe)
{
    uint32_t bits = 0;
#pragma GCC unroll 4
    for (int first = 0; first < BLOCK_BOXES; first += LW_LANES)
        bits |= bits_at_most(block_gaps(block, first, probe->box), lanes_of(probe->reach_squared)) << first;
    return bits;
}

LW_INLINE uint32_t blocks_nearest(const BoxBlock *blocks, uint32_t count, Box box)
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
