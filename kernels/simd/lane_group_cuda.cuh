/* simd/lane_group.h, on the GPU. */
#pragma once

#include "simd/eight.cuh"
#include "simd/vec3.h"

enum { LANE_GROUP_SIZE = 8, SCRATCH_THREADS = 64 };

#define EACH_OWN_LANE(lane) for (int lane = eight_lane(), lane##_end = (lane) + 1; (lane) < lane##_end; (lane)++)
#define LANE(values, lane) (values)

/* A block's threads take turns, so that a warp reads whole lines. The compiler keeps __ldca in order with
 * __stwb, but not with a plain store. */
using LaneScratch = float *;

// clang-format off
LW_INLINE uint32_t lane_group_vote(Mask mask) { return eight_vote(mask); }
LW_INLINE Mask lane_group_mask(uint32_t bits) { return bits >> eight_lane() & 1; }
LW_INLINE float lane_group_pick(Lanes values, int lane) { return eight_pick(values, lane); }
LW_INLINE int32_t lane_group_pick_int(Ints values, int lane) { return eight_pick(values, lane); }
LW_INLINE float lane_group_least(Lanes values) { return eight_least(values); }
LW_INLINE Lanes scratch_get(const float *scratch, int index) { return __ldca(scratch + (ptrdiff_t)index * SCRATCH_THREADS); }
LW_INLINE void scratch_set(LaneScratch scratch, int index, Lanes values) { __stwb(scratch + (ptrdiff_t)index * SCRATCH_THREADS, values); }
// clang-format on

LW_INLINE Aabb lane_group_aabb(Vec3 low, Vec3 high)
{
    return {{eight_least(low.x), eight_least(low.y), eight_least(low.z)},
            {-eight_least(-high.x), -eight_least(-high.y), -eight_least(-high.z)}};
}
