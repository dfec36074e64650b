/* Shifts, and counting and rearranging bits. */
#include "warp.h"

#include <algorithm>

namespace sass
{
namespace
{

/* Shifts c:a by b, and takes the lower half or with .HI the upper. With .W the count wraps; otherwise it is clamped. */
void funnel_shift(Warp &warp, Instruction &op, Mask lanes)
{
    Source a = warp.source(op, 0), b = warp.source(op, 1), c = warp.source(op, 2);
    uint32_t width = op.has(U64) || op.has(S64) ? 64 : 32, wrap = op.has(W) ? width - 1 : ~0u;
    uint64_t half = op.has(HI) ? 32 : 0;
    auto shift_with = [&](auto shift) {
        warp.write(op, lanes, [&](unsigned i) {
            uint64_t count = std::min(b[i] & wrap, width);
            /* In two steps, because C++ cannot shift by 64. */
            return shift(shift(uint64_t{c[i]} << 32 | a[i], count / 2), count - count / 2) >> half;
        });
    };
    if (op.has(L))
        shift_with([](uint64_t value, uint64_t count) { return value << count; });
    else if (op.has(S32) || op.has(S64))
        shift_with(
            [](uint64_t value, uint64_t count) { return static_cast<uint64_t>(static_cast<int64_t>(value) >> count); });
    else
        shift_with([](uint64_t value, uint64_t count) { return value >> count; });
}

/* Each of b's four low nibbles picks a byte of c:a, or with its top bit that byte's sign. */
void permute_bytes(Warp &warp, Instruction &op, Mask lanes)
{
    Source a = warp.source(op, 0), b = warp.source(op, 1), c = warp.source(op, 2);
    warp.write(op, lanes, [&](unsigned i) {
        auto byte = [&](unsigned at) {
            uint32_t nibble = b[i] >> 4 * at, picked = choose(nibble & 4, c[i], a[i]) >> 8 * (nibble & 3) & 0xff;
            return choose(nibble & 8, (picked >> 7) * 0xff, picked) << 8 * at;
        };
        return byte(0) | byte(1) | byte(2) | byte(3);
    });
}

void reverse_bits(Warp &warp, Instruction &op, Mask lanes)
{
    Source a = warp.source(op, 0);
    auto swap = [](uint32_t bits, uint32_t low, unsigned by) { return (bits & low) << by | (bits >> by & low); };
    warp.write(op, lanes, [&](unsigned i) {
        return __builtin_bswap32(swap(swap(swap(a[i], 0x55555555, 1), 0x33333333, 2), 0x0f0f0f0f, 4));
    });
}

/* The place of the highest bit that differs from the sign, or with .SH the shift that brings it to the top. */
void find_leading_one(Warp &warp, Instruction &op, Mask lanes)
{
    Source a = warp.source(op, 0);
    uint32_t sign = op.has(U32) ? 0 : ~0u, to_place = op.has(SH) ? 0 : 31;
    warp.write(op, lanes, [&](unsigned i) {
        uint32_t bits = a[i] ^ (static_cast<uint32_t>(a.as_signed(i) >> 31) & sign);
        return choose(bits, __builtin_clz(bits | 1) ^ to_place, ~0u);
    });
}

void count_ones(Warp &warp, Instruction &op, Mask lanes)
{
    Source a = warp.source(op, 0);
    warp.write(op, lanes, [&](unsigned i) { return __builtin_popcount(a[i]); });
}

uint64_t bit_count(const Instruction &op, uint32_t count)
{
    return op.has(W) ? count & 31 : std::min(count, 32u);
}

/* b ones from bit a up. */
void bit_mask(Warp &warp, Instruction &op, Mask lanes)
{
    Source a = warp.source(op, 0), b = warp.source(op, 1);
    warp.write(op, lanes,
               [&](unsigned i) { return ((uint64_t{1} << bit_count(op, b[i])) - 1) << bit_count(op, a[i]); });
}

/* The low b bits of a, extended by their sign, or with .U32 by zeros. */
void extend(Warp &warp, Instruction &op, Mask lanes)
{
    Source a = warp.source(op, 0), b = warp.source(op, 1);
    warp.write(op, lanes, [&](unsigned i) {
        uint64_t end = uint64_t{1} << bit_count(op, b[i]), sign = op.has(U32) ? 0 : end / 2;
        return ((a[i] & (end - 1)) ^ sign) - sign;
    });
}

} // namespace

Opcodes bit_opcodes()
{
    constexpr unsigned PLAIN = RESULT | HAS_UNIFORM_TWIN;
    return {
        {"SHF", funnel_shift, PLAIN, "L R W HI U32 S32 U64 S64"},
        {"PRMT", permute_bytes, PLAIN, ""},
        {"BREV", reverse_bits, PLAIN, ""},
        {"FLO", find_leading_one, PLAIN, "U32 SH"},
        {"POPC", count_ones, PLAIN, ""},
        {"BMSK", bit_mask, PLAIN, "W"},
        {"SGXT", extend, PLAIN, "U32 W"},
    };
}

} // namespace sass
