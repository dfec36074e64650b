/* simd/lane_group.h, and the block tests of broadphase/broad_phase.h, on the GPU. */
#pragma once

#include "broadphase/broad_phase.h"
#include "shapes/cloud/cloud.h"
#include "shapes/mesh/sweep.h"
#include "shapes/voxel/sweep.h"

enum { CREW_SIZE = 8 };

#define EACH_OWN_LANE(lane) for (int lane = eight_lane(), lane##_end = (lane) + 1; (lane) < lane##_end; (lane)++)
#define LANE(values, lane) (values)

/* A block's threads take turns, so that a warp reads whole lines. The compiler keeps __ldca in order with
 * __stwb, but not with a plain store. */
using Pad = float *;
using CrewWalk = Walk;

// clang-format off
LW_INLINE uint32_t crew_bits(Mask mask) { return eight_vote(mask); }
LW_INLINE Mask crew_mask(uint32_t bits) { return bits >> eight_lane() & 1; }
LW_INLINE float crew_pick(Lanes values, int lane) { return eight_pick(values, lane); }
LW_INLINE int32_t crew_pick_int(Ints values, int lane) { return eight_pick(values, lane); }
LW_INLINE float crew_least(Lanes values) { return eight_least(values); }
LW_INLINE Lanes pad_get(const float *pad, int index) { return __ldca(pad + (ptrdiff_t)index * WALK_THREADS); }
LW_INLINE void pad_set(Pad pad, int index, Lanes values) { __stwb(pad + (ptrdiff_t)index * WALK_THREADS, values); }
// clang-format on

LW_INLINE Box crew_box(Vec3 low, Vec3 high)
{
    return {{eight_least(low.x), eight_least(low.y), eight_least(low.z)},
            {-eight_least(-high.x), -eight_least(-high.y), -eight_least(-high.z)}};
}

LW_INLINE Answer crew_ask(Checker checker, const Question *question, bool swept, Walk *walk)
{
    Answer answer = ANSWER_FAR;
#define ASK(NAME, name)            \
    if (checker == CHECKER_##NAME) \
        answer = name##_ask(question, swept, walk);
    EACH_BULK_CHECKER(ASK)
#undef ASK
    return answer;
}

LW_INLINE uint32_t block_near(const BoxBlock *block, const Probe *probe)
{
    uint32_t bits = 0;
    LW_UNROLL
    for (int first = 0; first < BLOCK_BOXES; first += CREW_SIZE)
        bits |= eight_vote(block_gaps(block, first + eight_lane(), probe->box) <= probe->reach_squared) << first;
    return bits;
}

LW_INLINE uint32_t blocks_nearest(const BoxBlock *blocks, uint32_t count, Box box)
{
    float least = INFINITY;
    uint32_t nearest = 0;
    for (uint32_t index = eight_lane(); index < count * BLOCK_BOXES; index += CREW_SIZE) {
        float gap = block_gaps(blocks + index / BLOCK_BOXES, (int)(index % BLOCK_BOXES), box);
        nearest = gap < least ? index : nearest;
        least = fminf(gap, least);
    }
    return eight_pick(nearest, lowest_bit(eight_vote(least == eight_least(least))));
}
