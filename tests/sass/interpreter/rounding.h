#pragma once

#include "instruction.h"

#include <fenv.h>

namespace sass
{

/* Calls `work` with the host rounding as the instruction's modifiers say. */
template <typename Function>
void with_rounding(const Instruction &op, Function work)
{
    int mode = op.has(RM) || op.has(FLOOR)   ? FE_DOWNWARD
               : op.has(RP) || op.has(CEIL)  ? FE_UPWARD
               : op.has(RZ) || op.has(TRUNC) ? FE_TOWARDZERO
                                             : FE_TONEAREST;
    if (mode != FE_TONEAREST)
        fesetround(mode);
    /* The compiler cannot see through this call, so it cannot move arithmetic out from between the others. */
    void (*volatile call)(Function &) = [](Function &function) { function(); };
    call(work);
    if (mode != FE_TONEAREST)
        fesetround(FE_TONEAREST);
}

/* Zero, with its sign, in place of a subnormal number. */
SASS_INLINE float flushed(float value)
{
    auto bits = same_bits<uint32_t>(value);
    return same_bits<float>(choose(bits & 0x7f800000, bits, bits & 1u << 31));
}

} // namespace sass
