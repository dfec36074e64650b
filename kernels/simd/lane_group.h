/* A lane group: lanes that go through the code together and may ask each other. On the CPU it is one vector; on
 * the GPU it is eight neighbouring threads, all of which must reach each of these calls.
 *
 *     LANE_GROUP_SIZE
 *     lane_group_vote(mask), lane_group_mask(bits)    between a Mask and a bit for each lane
 *     lane_group_pick(values, lane)             one lane's value, for all; lane_group_pick_int likewise
 *     lane_group_least(values)
 *     lane_group_aabb(low, high)                 the box around every lane's
 *
 * And for what each lane does by itself:
 *
 *     EACH_OWN_LANE(lane) ... LANE(values, lane)
 *     scratch_get(scratch, index), scratch_set(scratch, index, values)     scratch with a float for each lane
 */
#pragma once

#include "simd/compiler.h"

#if LW_CUDA
#include "simd/lane_group_cuda.cuh"
#else
#include "simd/lane_group_cpu.h"
#endif

#define WHOLE_LANE_GROUP ((1u << LANE_GROUP_SIZE) - 1)

LW_INLINE Float3 lane_group_pick_vec3(Vec3 v, int lane)
{
    return float3_of(lane_group_pick(v.x, lane), lane_group_pick(v.y, lane), lane_group_pick(v.z, lane));
}

/* Takes the lanes that are in the same environment as the lowest of *waiting out of it, and returns them. */
LW_INLINE uint32_t lane_group_next_env(Ints envs, uint32_t *waiting, int32_t *env)
{
    *env = lane_group_pick_int(envs, lowest_bit(*waiting));
    uint32_t members = lane_group_vote(envs == *env) & *waiting;
    *waiting &= ~members;
    return members;
}
