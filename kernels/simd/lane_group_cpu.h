/* simd/lane_group.h on the CPU. */
#pragma once

#include "cpu/blocks.h"
#include "cpu/kernels.h"
#include "shapes/distance_query.h"

enum { CREW_SIZE = LW_LANES };

#define EACH_OWN_LANE(lane) for (int lane = 0; (lane) < LW_LANES; (lane)++)
#define LANE(values, lane) (values)[lane]

typedef Lanes *Pad;
typedef void CrewWalk; /* each question has its own, on the stack */

// clang-format off
LW_INLINE uint32_t crew_bits(Mask mask) { return mask_bits(mask); }
LW_INLINE Mask crew_mask(uint32_t bits) { return mask_of_bits(bits); }
LW_INLINE float crew_pick(Lanes values, int lane) { return values[lane]; }
LW_INLINE int32_t crew_pick_int(Ints values, int lane) { return values[lane]; }
LW_INLINE float crew_least(Lanes values) { return lanes_least(values); }
LW_INLINE Lanes pad_get(const Lanes *pad, int index) { return pad[index]; }
LW_INLINE void pad_set(Pad pad, int index, Lanes values) { pad[index] = values; }
// clang-format on

LW_INLINE Box crew_box(Vec3 low, Vec3 high)
{
    Quad least = lanes_least_of_each(low.x, low.y, low.z, low.z),
         most = -lanes_least_of_each(-high.x, -high.y, -high.z, -high.z);
    return (Box){{least[0], least[1], least[2]}, {most[0], most[1], most[2]}};
}

#define DECLARE_ASK(NAME, name) Answer ISA_NAME(name##_ask_one)(const Question *question, bool swept);
EACH_BULK_CHECKER(DECLARE_ASK)

LW_INLINE Answer crew_ask(Checker checker, const Question *question, bool swept, CrewWalk *walk)
{
    (void)walk;
#define ASK(NAME, name)            \
    if (checker == CHECKER_##NAME) \
        return ISA_NAME(name##_ask_one)(question, swept);
    EACH_BULK_CHECKER(ASK)
#undef ASK
    __builtin_unreachable();
}
