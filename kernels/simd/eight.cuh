/* Votes and shuffles among eight neighbouring threads. The four such groups of a warp diverge freely. */
#pragma once

#include "simd/lanes.h"

// clang-format off
LW_INLINE int eight_lane() { return (int)(threadIdx.x & 7); }
LW_INLINE unsigned eight_first() { return threadIdx.x & 24; }
LW_INLINE unsigned eight_members() { return 0xffu << eight_first(); }
LW_INLINE uint32_t eight_vote(bool yes) { return __ballot_sync(eight_members(), yes) >> eight_first() & 0xff; }
// clang-format on

template <typename T>
LW_INLINE T eight_pick(T value, int lane)
{
    return __shfl_sync(eight_members(), value, lane, 8);
}

LW_INLINE float eight_least(float value)
{
    LW_UNROLL
    for (int step = 4; step; step /= 2)
        value = fminf(value, __shfl_xor_sync(eight_members(), value, step, 8));
    return value;
}

/* Every thread gets the same bits, since each step adds the same two numbers. */
LW_INLINE float eight_sum(float value)
{
    LW_UNROLL
    for (int step = 4; step; step /= 2)
        value += __shfl_xor_sync(eight_members(), value, step, 8);
    return value;
}
