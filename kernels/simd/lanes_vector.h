/* Lanes as a compiler vector at the instruction set's own width. See lanes.h. */
#pragma once

#include "simd/ldg.h"

#if defined(__aarch64__)
#include "simd/lanes_neon.h"
#else
#include "simd/lanes_x86.h"
#endif

// clang-format off
LW_INLINE Lanes lanes_of(float value) { return value - (Lanes){0}; }
LW_INLINE Ints ints_of(int32_t value) { return value + (Ints){0}; }
LW_INLINE float lanes_first(Lanes value) { return value[0]; }
LW_INLINE Lanes lanes_abs(Lanes value) { return (Lanes)((Ints)value & INT32_MAX); }
LW_INLINE Mask mask_not(Mask mask) { return ~mask; }
LW_INLINE bool mask_any(Mask mask) { return mask_bits(mask) != 0; }
LW_INLINE Ints ints_select(Mask mask, Ints yes, Ints no) { return (Ints)lanes_select(mask, (Lanes)yes, (Lanes)no); }
LW_INLINE Ints ints_from_lanes(Lanes value) { return __builtin_convertvector(value, Ints); }
LW_INLINE Lanes lanes_from_ints(Ints value) { return __builtin_convertvector(value, Lanes); }
LW_INLINE Ints lanes_bits(Lanes value) { return (Ints)value; }
LW_INLINE Lanes lanes_from_bits(Ints bits) { return (Lanes)bits; }
// clang-format on

LW_INLINE Lanes lanes_copysign(Lanes size, Lanes sign)
{
    return (Lanes)((Ints)lanes_abs(size) | ((Ints)sign & INT32_MIN));
}

/* Loads and stores need no alignment beyond a float's. */

LW_INLINE Lanes lanes_load(const void *from)
{
    Lanes value;
    memcpy(&value, from, sizeof value);
    return value;
}

LW_INLINE void lanes_store(void *to, Lanes value)
{
    memcpy(to, &value, sizeof value);
}

LW_INLINE Quad quad_load(const float *from)
{
    Quad value;
    memcpy(&value, from, sizeof value);
    return value;
}

/* lw_ldg for LW_LANES floats in a row. */
#define lw_ldg_lanes(pointer) lanes_load(&lw_ldg(pointer))

/* 0, 1, 2 ... */
LW_INLINE Ints lane_numbers(void)
{
    static const int32_t numbers[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return (Ints)lanes_load(numbers);
}

/* The inverse of mask_bits. */
LW_INLINE Mask mask_of_bits(uint32_t bits)
{
    return (ints_of(1) << lane_numbers() & (int32_t)bits) != 0;
}

/* Comparisons that skip the Mask, which AVX-512 would have to make from its own bits and turn back. */
// clang-format off
#if LW_LANES == 16
LW_INLINE uint32_t bits_under(Lanes a, Lanes b) { return widen_bits(_mm512_cmp_ps_mask(a, b, _CMP_LT_OQ)); }
LW_INLINE uint32_t bits_at_most(Lanes a, Lanes b) { return widen_bits(_mm512_cmp_ps_mask(a, b, _CMP_LE_OQ)); }
LW_INLINE uint32_t bits_equal(Ints a, int32_t b) { return widen_bits(_mm512_cmpeq_epi32_mask((__m512i)a, (__m512i)ints_of(b))); }
LW_INLINE Lanes lanes_select_bits(uint32_t bits, Lanes yes, Lanes no) { return _mm512_mask_blend_ps(bits, no, yes); }
LW_INLINE Lanes lanes_if_under(Lanes a, Lanes b, Lanes yes, Lanes no) { return lanes_select_bits(bits_under(a, b), yes, no); }
#else
LW_INLINE uint32_t bits_under(Lanes a, Lanes b) { return mask_bits(a < b); }
LW_INLINE uint32_t bits_at_most(Lanes a, Lanes b) { return mask_bits(a <= b); }
LW_INLINE uint32_t bits_equal(Ints a, int32_t b) { return mask_bits(a == b); }
LW_INLINE Lanes lanes_select_bits(uint32_t bits, Lanes yes, Lanes no) { return lanes_select(mask_of_bits(bits), yes, no); }
LW_INLINE Lanes lanes_if_under(Lanes a, Lanes b, Lanes yes, Lanes no) { return lanes_select(a < b, yes, no); }
#endif
// clang-format on

typedef struct Columns {
    Lanes x, y, z, w;
} Columns;

/* Transposes each group of four lanes. */
LW_INLINE Columns lanes_transpose(Lanes a, Lanes b, Lanes c, Lanes d)
{
    Lanes ac_low = lanes_zip_low(a, c), ac_high = lanes_zip_high(a, c);
    Lanes bd_low = lanes_zip_low(b, d), bd_high = lanes_zip_high(b, d);
    return (Columns){lanes_zip_low(ac_low, bd_low), lanes_zip_high(ac_low, bd_low), lanes_zip_low(ac_high, bd_high),
                     lanes_zip_high(ac_high, bd_high)};
}

/* Lane i gets the four floats at rows[i] + offset. */
LW_INLINE Columns lanes_gather(const float *const rows[LW_LANES], int offset)
{
    Lanes joined[4];
#pragma GCC unroll 4
    for (int first = 0; first < 4; first++) {
        Quad quads[LW_LANES / 4];
#pragma GCC unroll 4
        for (int group = 0; group < LW_LANES / 4; group++)
            quads[group] = quad_load(rows[4 * group + first] + offset);
        joined[first] = lanes_join(quads);
    }
    return lanes_transpose(joined[0], joined[1], joined[2], joined[3]);
}

/* Lane i gets the four floats at first + 4 * i. */
LW_INLINE Columns lanes_load_rows(const float *first)
{
    const float *rows[LW_LANES];
#pragma GCC unroll 16
    for (int lane = 0; lane < LW_LANES; lane++)
        rows[lane] = first + 4 * lane;
    return lanes_gather(rows, 0);
}

/* Each lane gets the four floats of Params from its own index on. */
LW_INLINE Columns lanes_ldg_rows(const float *floats, Ints index)
{
    const float *rows[LW_LANES];
    LW_UNROLL
    for (int lane = 0; lane < LW_LANES; lane++)
        rows[lane] = &lw_ldg(floats + index[lane]);
    return lanes_gather(rows, 0);
}

LW_INLINE Ints ints_ldg_bytes(const uint8_t *bytes, Ints index)
{
    Ints values = {0};
    LW_UNROLL
    for (int lane = 0; lane < LW_LANES; lane++)
        values[lane] = lw_ldg(bytes + index[lane]);
    return values;
}

LW_INLINE float lanes_least(Lanes value)
{
    return quad_least(lanes_least_quad(value));
}

/* The least lane of each of four vectors, for little more than the price of one. */
LW_INLINE Quad lanes_least_of_each(Lanes a, Lanes b, Lanes c, Lanes d)
{
    Lanes ac = lanes_min(lanes_zip_low(a, c), lanes_zip_high(a, c));
    Lanes bd = lanes_min(lanes_zip_low(b, d), lanes_zip_high(b, d));
    return lanes_least_quad(lanes_min(lanes_zip_low(ac, bd), lanes_zip_high(ac, bd)));
}
