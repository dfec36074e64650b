/* A crew: lanes that go through the code together and may ask each other. On the CPU it is one vector; on
 * the GPU it is eight neighbouring threads, all of which must reach each of these calls.
 *
 *     CREW_SIZE
 *     crew_bits(mask), crew_mask(bits)    between a Mask and a bit for each lane
 *     crew_pick(values, lane)             one lane's value, for all; crew_pick_int likewise
 *     crew_least(values)
 *     crew_box(low, high)                 the box around every lane's
 *     crew_ask(checker, question, swept, walk)
 *
 * And for what each lane does by itself:
 *
 *     EACH_OWN_LANE(lane) ... LANE(values, lane)
 *     pad_get(pad, index), pad_set(pad, index, values)     scratch with a float for each lane
 */
#pragma once

#include "simd/compiler.h"

#if LW_CUDA
#include "simd/lane_group_cuda.cuh"
#else
#include "simd/lane_group_cpu.h"
#endif

#define WHOLE_CREW ((1u << CREW_SIZE) - 1)

LW_INLINE Float3 crew_pick_vec3(Vec3 v, int lane)
{
    return float3_of(crew_pick(v.x, lane), crew_pick(v.y, lane), crew_pick(v.z, lane));
}

/* Takes the lanes that are in the same environment as the lowest of *waiting out of it, and returns them. */
LW_INLINE uint32_t crew_next_env(Ints envs, uint32_t *waiting, int32_t *env)
{
    *env = crew_pick_int(envs, lowest_bit(*waiting));
    uint32_t members = crew_bits(envs == *env) & *waiting;
    *waiting &= ~members;
    return members;
}
