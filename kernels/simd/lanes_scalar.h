/* Lanes as one float: a CUDA thread, or host code that handles one thing at a time. See lanes.h. */
#pragma once

#include "simd/ldg.h"

typedef float Lanes;
typedef int32_t Ints;
typedef bool Mask;

// clang-format off
LW_INLINE Lanes lanes_of(float value) { return value; }
LW_INLINE Ints ints_of(int32_t value) { return value; }
LW_INLINE float lanes_first(Lanes value) { return value; }
LW_INLINE Lanes lanes_min(Lanes a, Lanes b) { return smaller(a, b); }
LW_INLINE Lanes lanes_max(Lanes a, Lanes b) { return larger(a, b); }
LW_INLINE Lanes lanes_abs(Lanes value) { return fabsf(value); }
LW_INLINE Lanes lanes_sqrt(Lanes value) { return sqrtf(value); }
LW_INLINE Lanes lanes_copysign(Lanes size, Lanes sign) { return copysignf(size, sign); }
LW_INLINE Lanes lanes_select(Mask mask, Lanes yes, Lanes no) { return mask ? yes : no; }
LW_INLINE Mask mask_not(Mask mask) { return !mask; }
LW_INLINE bool mask_any(Mask mask) { return mask; }
LW_INLINE Ints ints_select(Mask mask, Ints yes, Ints no) { return mask ? yes : no; }
LW_INLINE Ints ints_from_lanes(Lanes value) { return (Ints)value; }
LW_INLINE Lanes lanes_from_ints(Ints value) { return (Lanes)value; }
LW_INLINE Ints lanes_bits(Lanes value) { return (Ints)bits_of_float(value); }
LW_INLINE Lanes lanes_from_bits(Ints bits) { return float_of_bits((uint32_t)bits); }
LW_INLINE Ints ints_ldg_bytes(const uint8_t *bytes, Ints index) { return lw_ldg(bytes + index); }
// clang-format on

typedef struct Columns {
    Lanes x, y, z, w;
} Columns;

LW_INLINE Columns lanes_ldg_rows(const float *floats, Ints index)
{
    Columns row = {lw_ldg(floats + index), lw_ldg(floats + index + 1), lw_ldg(floats + index + 2),
                   lw_ldg(floats + index + 3)};
    return row;
}
