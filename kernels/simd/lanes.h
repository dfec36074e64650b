/* Lanes: as many floats as the target works on at once. One on the GPU; 4, 8 or 16 on the CPU.
 *
 * Arithmetic and comparisons use C's operators. A comparison gives a Mask; combine masks with & and |,
 * and negate them with mask_not, because ~ is always true on the GPU's bool. Write constants as floats.
 */
#pragma once

#include "simd/lanes_width.h"
#include "simd/ldg.h"

#if LW_LANES == 1
#include "simd/lanes_scalar.h"
#else
#include "simd/lanes_vector.h"
#endif

/* Added to a divisor that may be zero; far below any length or squared length that matters. */
#define TINY 1e-30f

LW_INLINE Lanes lanes_clamp(Lanes value, Lanes low, Lanes high)
{
    return lanes_min(lanes_max(value, low), high);
}

LW_INLINE Lanes lanes_positive(Lanes value)
{
    return lanes_max(value, lanes_of(0.0f));
}

LW_INLINE Lanes lanes_unit_clamp(Lanes value)
{
    return lanes_clamp(value, lanes_of(0.0f), lanes_of(1.0f));
}

LW_INLINE Lanes lanes_one_if(Mask mask)
{
    return lanes_select(mask, lanes_of(1.0f), lanes_of(0.0f));
}

/* To 1e-5 rad, and odd in y down to the sign of zero. CUDA's atan2f is longer and has slow paths. */
LW_INLINE Lanes lanes_atan2(Lanes y, Lanes x)
{
    Lanes rise = lanes_abs(y), run = lanes_abs(x);
    Lanes least = lanes_min(rise, run), most = lanes_max(lanes_max(rise, run), lanes_of(FLT_MIN));
    /* From the nearer of 0 and 45 degrees the tangent is under 0.42, where five terms of the Taylor series do. */
    Mask steep = least > 0.41421356f * most;
    Lanes t = lanes_select(steep, least - most, least) / lanes_select(steep, least + most, most), u = t * t;
    Lanes angle = lanes_select(steep, lanes_of(0.785398163f), lanes_of(0.0f)) +
                  t * (1.0f + u * (-1.0f / 3 + u * (1.0f / 5 + u * (-1.0f / 7 + u * (1.0f / 9)))));
    angle = lanes_select(rise > run, 1.57079633f - angle, angle);
    return lanes_copysign(lanes_select(x < 0.0f, 3.14159265f - angle, angle), y);
}

/* a * b - c * d with a small relative error, so that its sign is exact. */
LW_INLINE float difference_of_products(float a, float b, float c, float d)
{
#if LW_CUDA
    float rounded = __fmul_rn(c, d);
    return __fmaf_rn(a, b, -rounded) + __fmaf_rn(-c, d, rounded);
#else
    return (float)((double)a * b - (double)c * d);
#endif
}

LW_INLINE Lanes lanes_difference_of_products(Lanes a, Lanes b, Lanes c, Lanes d)
{
#if LW_LANES == 1
    return difference_of_products(a, b, c, d);
#else
    typedef double Wide __attribute__((vector_size(8 * LW_LANES)));
    Wide first = __builtin_convertvector(a, Wide) * __builtin_convertvector(b, Wide);
    Wide second = __builtin_convertvector(c, Wide) * __builtin_convertvector(d, Wide);
    return __builtin_convertvector(first - second, Lanes);
#endif
}
