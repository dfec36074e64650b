/* Appends to lists of 32-bit numbers without a branch. A list needs room for a vector's length past its end. */
#pragma once

#include "simd/lanes.h"

/* Writes first + i for each bit i of `bits`, which has at most `width` of them. Returns how many that is. */
LW_INLINE int append_bits(void *end, uint32_t first, uint32_t bits, int width)
{
    LW_ASSERT(width <= 16 && bits >> width == 0);
#if LW_LANES == 16
    __m512i numbers = _mm512_add_epi32((__m512i)lane_numbers(), _mm512_set1_epi32((int32_t)first));
    _mm512_storeu_si512(end, _mm512_maskz_compress_epi32((__mmask16)bits, numbers));
    return __builtin_popcount(bits);
#else
    typedef uint32_t Four __attribute__((vector_size(16)));
    static const Four places[16] = {{0}, {0},    {1},    {0, 1},    {2},    {0, 2},    {1, 2},    {0, 1, 2},
                                    {3}, {0, 3}, {1, 3}, {0, 1, 3}, {2, 3}, {0, 2, 3}, {1, 2, 3}, {0, 1, 2, 3}};
    static const uint8_t counts[16] = {0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4};
    int count = 0;
    LW_UNROLL
    for (int bit = 0; bit < width; bit += 4) {
        Four numbers = places[bits >> bit & 15] + first + (uint32_t)bit;
        memcpy((uint32_t *)end + count, &numbers, sizeof numbers);
        count += counts[bits >> bit & 15];
    }
    return count;
#endif
}

/* Writes `count` copies of a value, rounded up to whole vectors. */
LW_INLINE void fill_words(void *words, uint32_t value, int count)
{
    for (int done = 0; done < count; done += LW_LANES)
        lanes_store((uint32_t *)words + done, (Lanes)ints_of((int32_t)value));
}

/* Writes the indices of the numbers that are over `least`, and returns how many there are. It pads `numbers`. */
LW_INLINE int list_those_over(int32_t least, int32_t *numbers, int count, int32_t *indices)
{
    int listed = 0;
    fill_words(numbers + count, (uint32_t)least, LW_LANES);
    for (int first = 0; first < count; first += LW_LANES)
        listed += append_bits(indices + listed, first, mask_bits((Ints)lanes_load(numbers + first) > least), LW_LANES);
    return listed;
}
