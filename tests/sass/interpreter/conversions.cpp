/* Conversions among integers, halves, floats and doubles. */
#include "rounding.h"
#include "warp.h"

#include <math.h>

#include <limits>

namespace sass
{
namespace
{

/* Calls `visit` with a zero of the integer type that the instruction names; int32_t if it names none. */
template <typename Function>
void with_integer_type(const Instruction &op, Function visit)
{
    op.has(U8)    ? visit(uint8_t{})
    : op.has(S8)  ? visit(int8_t{})
    : op.has(U16) ? visit(uint16_t{})
    : op.has(S16) ? visit(int16_t{})
    : op.has(U32) ? visit(uint32_t{})
    : op.has(U64) ? visit(uint64_t{})
    : op.has(S64) ? visit(int64_t{})
                  : visit(int32_t{});
}

double real(const Instruction &op, const Source &source, unsigned lane)
{
    return op.has(F64) ? source.as_double(lane) : op.has(FTZ) ? flushed(source.as_float(lane)) : source.as_float(lane);
}

void integer_to_float(Warp &warp, Instruction &op, Mask lanes)
{
    with_rounding(op, [&] {
        with_integer_type(op, [&](auto zero) {
            Source a = warp.source(op, 0);
            auto integer = [&](unsigned i) {
                return static_cast<decltype(zero)>(sizeof zero == 8 ? a.pair(i) : a[i] >> op.sources[0].shift);
            };
            if (op.has(F64))
                warp.write_pair(op, lanes,
                                [&](unsigned i) { return same_bits<uint64_t>(static_cast<double>(integer(i))); });
            else
                warp.write(op, lanes, [&](unsigned i) { return same_bits<uint32_t>(static_cast<float>(integer(i))); });
        });
    });
}

/* Saturates. A NaN gives 0, except from a double or to 64 bits, where it gives the top bit alone. */
void float_to_integer(Warp &warp, Instruction &op, Mask lanes)
{
    double whole[WARP] = {};
    Source a = warp.source(op, 0);
    with_rounding(op, [&] {
        for (unsigned i = 0; i < WARP; i++)
            whole[i] = nearbyint(real(op, a, i));
    });
    with_integer_type(op, [&](auto zero) {
        using Integer = decltype(zero);
        using Limits = std::numeric_limits<Integer>;
        auto of_nan = static_cast<Integer>(sizeof zero == 8 || op.has(F64) ? uint64_t{1} << (8 * sizeof zero - 1) : 0);
        auto integer = [&](unsigned i) -> Integer {
            return whole[i] != whole[i]                             ? of_nan
                   : whole[i] <= static_cast<double>(Limits::min()) ? Limits::min()
                   : whole[i] >= static_cast<double>(Limits::max()) ? Limits::max()
                                                                    : static_cast<Integer>(whole[i]);
        };
        // NOLINTNEXTLINE(bugprone-signed-char-misuse,cert-str34-c): a narrow result is extended by its sign
        auto extended = [&](unsigned i) { return static_cast<uint64_t>(integer(i)); };
        sizeof zero == 8 ? warp.write_pair(op, lanes, extended) : warp.write(op, lanes, extended);
    });
}

void round_to_whole(Warp &warp, Instruction &op, Mask lanes)
{
    Source a = warp.source(op, 0);
    with_rounding(op, [&] {
        warp.write(op, lanes, [&](unsigned i) { return result_bits(static_cast<float>(nearbyint(real(op, a, i)))); });
    });
}

uint32_t half_bits(float value)
{
    return value != value ? 0x7fff : same_bits<uint16_t>(static_cast<_Float16>(value));
}

/* The first type is the result's. */
void float_to_float(Warp &warp, Instruction &op, Mask lanes)
{
    Source a = warp.source(op, 0);
    with_rounding(op, [&] {
        if (op.types[0] == F64 && op.types[1] == F32)
            warp.write_pair(op, lanes, [&](unsigned i) { return same_bits<uint64_t>(double{a.as_float(i)}); });
        else if (op.types[0] == F32 && op.types[1] == F64)
            warp.write(op, lanes, [&](unsigned i) { return result_bits(static_cast<float>(a.as_double(i))); });
        else if (op.types[0] == F16 && op.types[1] == F32)
            warp.write(op, lanes, [&](unsigned i) { return half_bits(a.as_float(i)); });
        else
            stop(op, "unknown pair of types");
    });
}

void pack_halves(Warp &warp, Instruction &op, Mask lanes)
{
    Source a = warp.source(op, 0), b = warp.source(op, 1);
    with_rounding(op, [&] {
        warp.write(op, lanes, [&](unsigned i) { return half_bits(a.as_float(i)) << 16 | half_bits(b.as_float(i)); });
    });
}

/* HADD2.F32 R, -RZ, R.H0_H0 is how the compiler widens a half. Other arithmetic on halves is not interpreted. */
void widen_half(Warp &warp, Instruction &op, Mask lanes)
{
    if (!op.has(F32) || op.sources[0].row != ZERO || op.sources[1].row == ZERO)
        stop(op, "unknown use of HADD2");
    Source b = warp.source(op, 1);
    warp.write(op, lanes, [&](unsigned i) {
        auto value = static_cast<float>(same_bits<_Float16>(static_cast<uint16_t>(b.row[i] >> op.sources[1].shift)));
        return result_bits(same_bits<float>((same_bits<uint32_t>(value) & b.keep) ^ b.flip));
    });
}

/* HFMA2.MMA R, -RZ, RZ, high, low is how the compiler moves an immediate on a pipe that is otherwise idle. */
void move_halves(Warp &warp, Instruction &op, Mask lanes)
{
    if (op.text.find("-RZ, RZ, ") == std::string_view::npos || op.sources[2].row != ZERO)
        stop(op, "unknown use of HFMA2");
    warp.write(op, lanes, [bits = op.sources[3].flip](unsigned) { return bits; });
}

} // namespace

Opcodes conversion_opcodes()
{
    constexpr unsigned PLAIN = RESULT | FLOATS;
    return {
        {"I2F", integer_to_float, RESULT, "F64 U8 S8 U16 S16 U32 U64 S64 RM RP RZ"},
        {"I2FP", integer_to_float, RESULT, "F32 U32 S32 RZ"},
        {"F2I", float_to_integer, PLAIN, "F64 U8 S8 U16 S16 U32 U64 S64 FTZ FLOOR CEIL TRUNC NTZ"},
        {"FRND", round_to_whole, PLAIN, "FTZ FLOOR CEIL TRUNC"},
        {"F2F", float_to_float, PLAIN, "F16 F32 F64 RM RP RZ"},
        {"F2FP", pack_halves, PLAIN, "F16 F32 PACK_AB RZ"},
        {"HADD2", widen_half, PLAIN, "F32"},
        {"HFMA2", move_halves, PLAIN, "MMA"},
    };
}

} // namespace sass
