/* What C's operators cannot say, in NEON. See lanes_vector.h. */
#pragma once

#include "simd/lanes_types.h"

#include <arm_neon.h>

// clang-format off
LW_INLINE Lanes lanes_min(Lanes a, Lanes b) { return vminnmq_f32(a, b); }
LW_INLINE Lanes lanes_max(Lanes a, Lanes b) { return vmaxnmq_f32(a, b); }
LW_INLINE Lanes lanes_sqrt(Lanes value) { return vsqrtq_f32(value); }
LW_INLINE Lanes lanes_zip_low(Lanes a, Lanes b) { return vzip1q_f32(a, b); }
LW_INLINE Lanes lanes_zip_high(Lanes a, Lanes b) { return vzip2q_f32(a, b); }
LW_INLINE Lanes lanes_select(Mask mask, Lanes yes, Lanes no) { return vbslq_f32((uint32x4_t)mask, yes, no); }
LW_INLINE uint32_t mask_bits(Mask mask) { return (uint32_t)vaddvq_s32(mask & (Ints){1, 2, 4, 8}); }
LW_INLINE Lanes lanes_join(const Quad *quads) { return quads[0]; }
LW_INLINE Quad lanes_least_quad(Lanes value) { return value; }
LW_INLINE float quad_least(Quad value) { return vminnmvq_f32(value); }
// clang-format on
