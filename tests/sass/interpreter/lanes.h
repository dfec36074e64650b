/* The 32 lanes of a warp. The loops here are written so that the host's compiler vectorises them. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <array>

#define SASS_INLINE inline __attribute__((always_inline))

namespace sass
{

enum : unsigned { WARP = 32 };

/* One bit for each lane. */
using Mask = uint32_t;
constexpr Mask ALL_LANES = ~0u;

/* A register's value in each lane. */
struct alignas(64) Row : std::array<uint32_t, WARP> {
};

constexpr Row LANE_BITS = [] {
    Row bits = {};
    for (unsigned lane = 0; lane < WARP; lane++)
        bits[lane] = 1u << lane;
    return bits;
}();

SASS_INLINE bool holds(Mask lanes, unsigned lane)
{
    return lanes & LANE_BITS[lane];
}

SASS_INLINE unsigned first_lane(Mask lanes)
{
    return __builtin_ctz(lanes);
}

template <typename Function>
SASS_INLINE Row row_of(Function value_of_lane)
{
    Row row;
#pragma GCC unroll 2 /* keeps the loop whole until it is vectorised */
    for (unsigned lane = 0; lane < WARP; lane++)
        row[lane] = static_cast<uint32_t>(value_of_lane(lane));
    return row;
}

template <typename Function>
SASS_INLINE Mask lanes_where(Function test)
{
    Mask lanes = 0;
    for (unsigned lane = 0; lane < WARP; lane++)
        lanes |= LANE_BITS[lane] & -static_cast<uint32_t>(static_cast<bool>(test(lane)));
    return lanes;
}

template <typename Function>
SASS_INLINE void each_lane(Mask lanes, Function visit)
{
    for (; lanes; lanes &= lanes - 1)
        visit(first_lane(lanes));
}

/* `yes` where `condition` holds, else `no`, without a branch. */
SASS_INLINE uint32_t choose(bool condition, uint32_t yes, uint32_t no)
{
    return no ^ ((yes ^ no) & -static_cast<uint32_t>(condition));
}

SASS_INLINE void assign(Row &to, const Row &from, Mask lanes)
{
    to = lanes == ALL_LANES ? from
                            : row_of([&](unsigned lane) { return choose(holds(lanes, lane), from[lane], to[lane]); });
}

template <typename To, typename From>
SASS_INLINE To same_bits(From from)
{
    return __builtin_bit_cast(To, from);
}

/* Every NaN that a GPU computes has these bits. */
SASS_INLINE uint32_t result_bits(float value)
{
    return choose(value != value, 0x7fffffff, same_bits<uint32_t>(value));
}

} // namespace sass
