/* simd/lane_group.h on the CPU. */
#pragma once

#include "simd/vec3.h"

enum { LANE_GROUP_SIZE = LW_LANES };

#define EACH_OWN_LANE(lane) for (int lane = 0; (lane) < LW_LANES; (lane)++)
#define LANE(values, lane) (values)[lane]

typedef Lanes *LaneScratch;

// clang-format off
LW_INLINE uint32_t lane_group_vote(Mask mask) { return mask_bits(mask); }
LW_INLINE Mask lane_group_mask(uint32_t bits) { return mask_of_bits(bits); }
LW_INLINE float lane_group_pick(Lanes values, int lane) { return values[lane]; }
LW_INLINE int32_t lane_group_pick_int(Ints values, int lane) { return values[lane]; }
LW_INLINE float lane_group_least(Lanes values) { return lanes_least(values); }
LW_INLINE Lanes scratch_get(const Lanes *scratch, int index) { return scratch[index]; }
LW_INLINE void scratch_set(LaneScratch scratch, int index, Lanes values) { scratch[index] = values; }
// clang-format on

LW_INLINE Aabb lane_group_aabb(Vec3 low, Vec3 high)
{
    Quad least = lanes_least_of_each(low.x, low.y, low.z, low.z),
         most = -lanes_least_of_each(-high.x, -high.y, -high.z, -high.z);
    return (Aabb){{least[0], least[1], least[2]}, {most[0], most[1], most[2]}};
}
