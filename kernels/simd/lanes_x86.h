/* What C's operators cannot say, in SSE2 (4 lanes), AVX2 (8) and AVX-512 (16). See lanes_vector.h. */
#pragma once

#include "simd/lanes_types.h"

#include <immintrin.h>

// clang-format off
#if LW_LANES == 4

#define X86(operation) _mm_##operation##_ps
LW_INLINE uint32_t mask_bits(Mask mask) { return (uint32_t)_mm_movemask_ps((Lanes)mask); }
LW_INLINE Lanes lanes_join(const Quad *quads) { return quads[0]; }
LW_INLINE Quad lanes_least_quad(Lanes value) { return value; }

#elif LW_LANES == 8

#define X86(operation) _mm256_##operation##_ps
LW_INLINE uint32_t mask_bits(Mask mask) { return (uint32_t)_mm256_movemask_ps((Lanes)mask); }
LW_INLINE Lanes lanes_join(const Quad *quads) { return _mm256_set_m128(quads[1], quads[0]); }
LW_INLINE Quad lanes_least_quad(Lanes value)
{
    return _mm_min_ps(_mm256_castps256_ps128(value), _mm256_extractf128_ps(value, 1));
}

#else

#define X86(operation) _mm512_##operation##_ps
/* GCC 12 can spill a comparison's 16 bits and reload them as 32, unless the two are kept apart. */
LW_INLINE uint32_t widen_bits(__mmask16 bits) { __asm__("" : "+k"(bits)); return bits; }
LW_INLINE uint32_t mask_bits(Mask mask) { return widen_bits(_mm512_movepi32_mask((__m512i)mask)); }
LW_INLINE Lanes lanes_join(const Quad *quads)
{
    Lanes joined = _mm512_insertf32x4(_mm512_castps128_ps512(quads[0]), quads[1], 1);
    return _mm512_insertf32x4(_mm512_insertf32x4(joined, quads[2], 2), quads[3], 3);
}
LW_INLINE Quad lanes_least_quad(Lanes value)
{
    return _mm_min_ps(_mm_min_ps(_mm512_extractf32x4_ps(value, 0), _mm512_extractf32x4_ps(value, 1)),
                      _mm_min_ps(_mm512_extractf32x4_ps(value, 2), _mm512_extractf32x4_ps(value, 3)));
}

#endif

LW_INLINE Lanes lanes_min(Lanes a, Lanes b) { return X86(min)(a, b); }
LW_INLINE Lanes lanes_max(Lanes a, Lanes b) { return X86(max)(a, b); }
LW_INLINE Lanes lanes_sqrt(Lanes value) { return X86(sqrt)(value); }
LW_INLINE Lanes lanes_zip_low(Lanes a, Lanes b) { return X86(unpacklo)(a, b); }
LW_INLINE Lanes lanes_zip_high(Lanes a, Lanes b) { return X86(unpackhi)(a, b); }
// clang-format on

LW_INLINE Lanes lanes_select(Mask mask, Lanes yes, Lanes no)
{
#if LW_LANES == 8
    return _mm256_blendv_ps(no, yes, (Lanes)mask);
#else
    return (Lanes)((mask & (Ints)yes) | (~mask & (Ints)no));
#endif
}

LW_INLINE float quad_least(Quad value)
{
    Quad pair = _mm_min_ps(value, _mm_movehl_ps(value, value));
    return _mm_cvtss_f32(_mm_min_ps(pair, _mm_shuffle_ps(pair, pair, 1)));
}
