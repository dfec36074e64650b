/* Floating-point arithmetic. */
#include "rounding.h"
#include "warp.h"

#include <math.h>

namespace sass
{
namespace
{

/* A source, with subnormal numbers flushed if the instruction has .FTZ. */
struct Floats {
    Source source;
    bool flushes;

    Floats(const Warp &warp, const Instruction &op, unsigned index)
        : source(warp.source(op, index)), flushes(op.has(FTZ))
    {
    }
    SASS_INLINE float operator()(unsigned lane) const
    {
        uint32_t bits = source.bits(lane);
        return same_bits<float>(choose(flushes, same_bits<uint32_t>(flushed(same_bits<float>(bits))), bits));
    }
};

template <typename Function>
SASS_INLINE void arithmetic(Warp &warp, Instruction &op, Mask lanes, Function formula)
{
    if (op.modifiers.none()) {
        Source a = warp.source(op, 0), b = warp.source(op, 1), c = warp.source(op, 2);
        return warp.write(
            op, lanes, [&](unsigned i) { return result_bits(formula(a.as_float(i), b.as_float(i), c.as_float(i))); });
    }
    with_rounding(op, [&] {
        Floats a(warp, op, 0), b(warp, op, 1), c(warp, op, 2);
        bool saturates = op.has(SAT);
        warp.write(op, lanes, [&](unsigned i) {
            float value = formula(a(i), b(i), c(i));
            uint32_t bits = choose(a.flushes, result_bits(flushed(value)), result_bits(value));
            return choose(saturates, choose(value > 0, choose(value < 1, bits, same_bits<uint32_t>(1.0f)), 0), bits);
        });
    });
}

void add(Warp &warp, Instruction &op, Mask lanes)
{
    arithmetic(warp, op, lanes, [](float a, float b, float) { return a + b; });
}

void multiply(Warp &warp, Instruction &op, Mask lanes)
{
    float scale = op.has(M2)   ? 2
                  : op.has(M4) ? 4
                  : op.has(M8) ? 8
                  : op.has(D2) ? 0.5f
                  : op.has(D4) ? 0.25f
                  : op.has(D8) ? 0.125f
                               : 1;
    arithmetic(warp, op, lanes, [=](float a, float b, float) { return a * scale * b; });
}

void multiply_add(Warp &warp, Instruction &op, Mask lanes)
{
    arithmetic(warp, op, lanes, [](float a, float b, float c) { return __builtin_fmaf(a, b, c); });
}

/* The lesser where the condition holds, else the greater. -0 is less than 0. A NaN loses, unless the instruction has
 * .NAN. */
void extreme(Warp &warp, Instruction &op, Mask lanes)
{
    Floats a(warp, op, 0), b(warp, op, 1);
    Mask least = warp.condition(op);
    bool spreads = op.has(NOT_A_NUMBER);
    warp.write(op, lanes, [&](unsigned i) {
        float x = a(i), y = b(i);
        auto order = [](float value) {
            return same_bits<int32_t>(value) ^ (same_bits<int32_t>(value) >> 31 & INT32_MAX);
        };
        uint32_t bits = choose((order(x) < order(y)) == holds(least, i), result_bits(x), result_bits(y));
        uint32_t beside_nan = choose(spreads, result_bits(NAN), choose(x != x, result_bits(y), result_bits(x)));
        return choose((x != x) | (y != y), beside_nan, bits);
    });
}

void select(Warp &warp, Instruction &op, Mask lanes)
{
    Floats a(warp, op, 0), b(warp, op, 1);
    Mask first = warp.condition(op);
    warp.write(op, lanes, [&](unsigned i) {
        return choose(holds(first, i), same_bits<uint32_t>(a(i)), same_bits<uint32_t>(b(i)));
    });
}

Mask outcome(const Warp &warp, const Instruction &op)
{
    return compare(op.outcomes, Floats(warp, op, 0), Floats(warp, op, 1));
}

void compare_to_flags(Warp &warp, Instruction &op, Mask lanes)
{
    warp.set_comparison(op, lanes, outcome(warp, op));
}

void compare_to_float(Warp &warp, Instruction &op, Mask lanes)
{
    Mask ones = warp.joined(op, outcome(warp, op));
    warp.write(op, lanes, [&](unsigned i) { return choose(holds(ones, i), same_bits<uint32_t>(1.0f), 0); });
}

/* Whether a / b needs the slow division. The bounds are those within which the quick one is exact. */
void check_division(Warp &warp, Instruction &op, Mask lanes)
{
    Source a = warp.source(op, 0), b = warp.source(op, 1);
    warp.set_flag(op, 0, lanes, lanes_where([&](unsigned i) {
                      auto exponent = [](uint32_t bits) { return static_cast<int32_t>(bits >> 23 & 0xff) - 127; };
                      int32_t x = exponent(a.bits(i)), y = exponent(b.bits(i));
                      return (x <= -103) | (x >= 128) | (y <= -126) | (y >= 125) | (x - y <= -125) | (x - y >= 127);
                  }));
}

/* A GPU's special functions are approximate, and NVIDIA gives only bounds on their error. This moves an exact result by
 * up to `ulps` of a float's last place, as a hash of the operand says; rounding it adds half a unit more. Results
 * that are zero or not finite, and those of a power of two or the float below one, are left exact:
 * the compiler's exact division relies on that. */
SASS_INLINE double blurred(double exact, uint32_t operand, double ulps)
{
    constexpr double DOUBLE_ULPS_IN_FLOAT_ULP = 1 << 29;
    double share = static_cast<int32_t>((operand ^ operand >> 15) * 0x9e3779b1u) * 0x1p-31;
    auto error = static_cast<int64_t>(share * ulps * DOUBLE_ULPS_IN_FLOAT_ULP);
    bool stays = (((operand + 1) & 0x7fffff) <= 1) | (exact == 0) | !(fabs(exact) < INFINITY);
    return same_bits<double>(same_bits<int64_t>(exact) + (stays ? 0 : error));
}

void special_function(Warp &warp, Instruction &op, Mask lanes)
{
    Source a = warp.source(op, 0);
    double ulps = op.has(RCP) ? 0.5 : 1;
    auto of_float = [&](auto function) {
        warp.write(op, lanes, [&](unsigned i) {
            double exact = function(double{flushed(a.as_float(i))});
            return result_bits(flushed(static_cast<float>(blurred(exact, a.bits(i), ulps))));
        });
    };
    auto of_upper_half = [&](auto function) {
        warp.write(op, lanes, [&](unsigned i) {
            return same_bits<uint64_t>(function(same_bits<double>(uint64_t{a.bits(i)} << 32))) >> 32;
        });
    };
    auto reciprocal = [](double x) { return 1 / x; };
    auto reciprocal_root = [](double x) { return 1 / sqrt(x); };
    if (op.has(RCP))
        of_float(reciprocal);
    else if (op.has(RSQ))
        of_float(reciprocal_root);
    else if (op.has(SQRT))
        of_float([](double x) { return sqrt(x); });
    else if (op.has(SIN))
        of_float([](double turns) { return sin(2 * M_PI * turns); });
    else if (op.has(COS))
        of_float([](double turns) { return cos(2 * M_PI * turns); });
    else if (op.has(EX2))
        of_float([](double x) { return exp2(x); });
    else if (op.has(LG2))
        of_float([](double x) { return log2(x); });
    else if (op.has(TANH))
        of_float([](double x) { return tanh(x); });
    else if (op.has(RCP64H))
        of_upper_half(reciprocal);
    else
        of_upper_half(reciprocal_root);
}

enum class Formula { SUM, PRODUCT, FUSED };

template <Formula formula>
void double_arithmetic(Warp &warp, Instruction &op, Mask lanes)
{
    with_rounding(op, [&] {
        Source a = warp.source(op, 0), b = warp.source(op, 1), c = warp.source(op, 2);
        warp.write_pair(op, lanes, [&](unsigned i) {
            double x = a.as_double(i), y = b.as_double(i);
            return same_bits<uint64_t>(formula == Formula::SUM       ? x + y
                                       : formula == Formula::PRODUCT ? x * y
                                                                     : fma(x, y, c.as_double(i)));
        });
    });
}

void compare_doubles(Warp &warp, Instruction &op, Mask lanes)
{
    Source a = warp.source(op, 0), b = warp.source(op, 1);
    warp.set_comparison(
        op, lanes,
        compare(
            op.outcomes, [&](unsigned i) { return a.as_double(i); }, [&](unsigned i) { return b.as_double(i); }));
}

} // namespace

Opcodes float_opcodes()
{
    constexpr unsigned PLAIN = RESULT | FLOATS, COMPARISON = TWO_FLAGS | FLOATS | COMPARES;
    return {
        {"FADD", add, PLAIN, "FTZ SAT RM RP RZ"},
        {"FMUL", multiply, PLAIN, "FTZ SAT RM RP RZ M2 M4 M8 D2 D4 D8"},
        {"FFMA", multiply_add, PLAIN, "FTZ SAT RM RP RZ"},
        {"FMNMX", extreme, PLAIN, "FTZ NAN"},
        {"FSEL", select, PLAIN, "FTZ"},
        {"FSETP", compare_to_flags, COMPARISON, "FTZ AND OR XOR"},
        {"FSET", compare_to_float, PLAIN | COMPARES, "BF FTZ AND OR XOR"},
        {"FCHK", check_division, ONE_FLAG | FLOATS, ""},
        {"MUFU", special_function, PLAIN, "RCP RSQ SQRT SIN COS EX2 LG2 TANH RCP64H RSQ64H"},
        {"DADD", double_arithmetic<Formula::SUM>, PLAIN, "RM RP RZ"},
        {"DMUL", double_arithmetic<Formula::PRODUCT>, PLAIN, "RM RP RZ"},
        {"DFMA", double_arithmetic<Formula::FUSED>, PLAIN, "RM RP RZ"},
        {"DSETP", compare_doubles, COMPARISON, "AND OR XOR"},
    };
}

} // namespace sass
