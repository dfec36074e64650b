/* Moves, and arithmetic and logic on integers and predicates. */
#include "warp.h"

#include <algorithm>

namespace sass
{
namespace
{

void move(Warp &warp, Instruction &op, Mask lanes)
{
    Source from = warp.source(op, 0);
    warp.write(op, lanes, [&](unsigned i) { return from[i]; });
}

/* To a uniform register, whichever lanes are active. */
void move_to_uniform(Warp &warp, Instruction &op, Mask)
{
    move(warp, op, ALL_LANES);
}

void clear_pair(Warp &warp, Instruction &op, Mask lanes)
{
    if (op.sources[0].row != ZERO)
        stop(op, "unknown operand");
    warp.write_pair(op, lanes, [](unsigned) { return uint64_t{0}; });
}

void select(Warp &warp, Instruction &op, Mask lanes)
{
    Source a = warp.source(op, 0), b = warp.source(op, 1);
    Mask first = warp.condition(op);
    warp.write(op, lanes, [&](unsigned i) { return choose(holds(first, i), a[i], b[i]); });
}

Mask carry_in(const Warp &warp, const Instruction &op, unsigned index = 0)
{
    return op.has(X) ? warp.condition(op, index) : 0;
}

/* Up to three terms. The carry out can be 2, which takes both flags. */
void add(Warp &warp, Instruction &op, Mask lanes)
{
    Source a = warp.source(op, 0), b = warp.source(op, 1), c = warp.source(op, 2);
    Mask first = carry_in(warp, op, 0), second = carry_in(warp, op, 1);
    auto small = [&](unsigned i) { return a.carry + b.carry + c.carry + holds(first, i) + holds(second, i); };
    if (op.sets_flags()) {
        Row carry = row_of([&](unsigned i) { return (uint64_t{a.bits(i)} + b.bits(i) + c.bits(i) + small(i)) >> 32; });
        warp.set_flag(op, 0, lanes, lanes_where([&](unsigned i) { return carry[i] > 0; }));
        warp.set_flag(op, 1, lanes, lanes_where([&](unsigned i) { return carry[i] > 1; }));
    }
    warp.write(op, lanes, [&](unsigned i) { return a.bits(i) + b.bits(i) + c.bits(i) + small(i); });
}

void multiply_add_wide(Warp &warp, Instruction &op, Mask lanes)
{
    Source a = warp.source(op, 0), b = warp.source(op, 1), c = warp.source(op, 2);
    if (op.sources[2].row == ZERO && c.flip && !c.carry)
        stop(op, "unknown operand: an immediate of 64 bits");
    Mask carry = carry_in(warp, op);
    uint64_t flip = c.flip ? ~uint64_t{0} : 0, product[WARP], sum[WARP];
    if (op.has(U32))
        for (unsigned i = 0; i < WARP; i++)
            product[i] = uint64_t{a[i]} * b[i];
    else
        for (unsigned i = 0; i < WARP; i++)
            product[i] = static_cast<uint64_t>(int64_t{a.as_signed(i)} * b.as_signed(i));
    for (unsigned i = 0; i < WARP; i++)
        sum[i] = product[i] + (c.pair(i) ^ flip) + (c.carry + holds(carry, i));
    if (op.sets_flags())
        warp.set_flag(op, 0, lanes, lanes_where([&](unsigned i) {
                          return sum[i] < product[i] || (sum[i] == product[i] && (c.pair(i) ^ flip));
                      }));
    if (op.has(HI))
        warp.write(op, lanes, [&](unsigned i) { return sum[i] >> 32; });
    else
        warp.write_pair(op, lanes, [&](unsigned i) { return sum[i]; });
}

void multiply_add(Warp &warp, Instruction &op, Mask lanes)
{
    if (op.has(WIDE) || op.has(HI))
        return multiply_add_wide(warp, op, lanes);
    if (op.sets_flags())
        stop(op, "unknown operand: a carry out of 32 bits");
    Source a = warp.source(op, 0), b = warp.source(op, 1), c = warp.source(op, 2);
    Mask carry = carry_in(warp, op);
    warp.write(op, lanes, [&](unsigned i) { return a[i] * b[i] + c[i] + holds(carry, i); });
}

/* (a << shift) + b. With .HI, the upper half of c:a is taken. A sign or ~ on a applies after the shift. */
void shift_add(Warp &warp, Instruction &op, Mask lanes)
{
    Source a = warp.source(op, 0), b = warp.source(op, 1), c = warp.source(op, 2);
    unsigned shift = op.last_immediate();
    Mask carry = carry_in(warp, op);
    Row shifted;
    if (op.has(HI)) {
        Row high = op.has(SX32) ? row_of([&](unsigned i) { return static_cast<int32_t>(a.row[i]) >> 31; })
                                : row_of([&](unsigned i) { return c[i]; });
        shifted = row_of([&](unsigned i) { return (high[i] << shift | a.row[i] >> 1 >> (31 - shift)) ^ a.flip; });
    } else
        shifted = row_of([&](unsigned i) { return a.row[i] << shift ^ a.flip; });
    if (op.sources[0].row == ZERO && a.flip)
        stop(op, "unknown operand: a shifted immediate");
    auto sum = [&](unsigned i) { return uint64_t{shifted[i]} + b.bits(i) + (a.carry + b.carry + holds(carry, i)); };
    if (op.sets_flags())
        warp.set_flag(op, 0, lanes, lanes_where([&](unsigned i) { return static_cast<uint32_t>(sum(i) >> 32); }));
    warp.write(op, lanes, sum);
}

/* What turns the order of signed integers into that of unsigned ones. */
uint32_t order_flip(const Instruction &op)
{
    return op.has(U32) ? 0 : 1u << 31;
}

/* With .EX these are the upper halves, and the second condition is the lower halves' outcome. */
void compare_integers(Warp &warp, Instruction &op, Mask lanes)
{
    Source a = warp.source(op, 0), b = warp.source(op, 1);
    uint32_t flip = order_flip(op);
    Mask outcome = compare(
        op.outcomes, [&](unsigned i) { return a[i] ^ flip; }, [&](unsigned i) { return b[i] ^ flip; });
    if (op.has(EX)) {
        Mask equal = lanes_where([&](unsigned i) { return a[i] == b[i]; });
        outcome = (outcome & ~equal) | (warp.condition(op, 1) & equal);
    }
    warp.set_comparison(op, lanes, outcome);
}

enum class Extreme { OF_TWO, OF_THREE, OF_SUM_AND_THIRD };

/* The least where the condition holds, else the greatest. */
template <Extreme kind>
void extreme(Warp &warp, Instruction &op, Mask lanes)
{
    Source a = warp.source(op, 0), b = warp.source(op, 1), c = warp.source(op, 2);
    uint32_t flip = order_flip(op);
    Mask least = warp.condition(op);
    warp.write(op, lanes, [&](unsigned i) {
        uint32_t order = choose(holds(least, i), flip, ~flip);
        auto pick = [&](uint32_t x, uint32_t y) { return std::min(x ^ order, y ^ order) ^ order; };
        return kind == Extreme::OF_TWO ? pick(a[i], b[i])
                                       : pick(kind == Extreme::OF_THREE ? pick(a[i], b[i]) : a[i] + b[i], c[i]);
    });
}

void absolute(Warp &warp, Instruction &op, Mask lanes)
{
    Source a = warp.source(op, 0);
    warp.write(op, lanes, [&](unsigned i) { return choose(a.as_signed(i) < 0, -a[i], a[i]); });
}

void absolute_difference(Warp &warp, Instruction &op, Mask lanes)
{
    Source a = warp.source(op, 0), b = warp.source(op, 1), c = warp.source(op, 2);
    uint32_t flip = order_flip(op);
    warp.write(op, lanes,
               [&](unsigned i) { return choose((a[i] ^ flip) < (b[i] ^ flip), b[i] - a[i], a[i] - b[i]) + c[i]; });
}

/* Bit 4a + 2b + c of the table is the result for the bits a, b and c. */
SASS_INLINE uint32_t look_up(uint32_t table, uint32_t a, uint32_t b, uint32_t c)
{
    auto blend = [](uint32_t by, uint32_t yes, uint32_t no) { return (by & yes) | (~by & no); };
    auto by_c = [&](unsigned at) { return blend(c, -(table >> (at + 1) & 1), -(table >> at & 1)); };
    return blend(a, blend(b, by_c(6), by_c(4)), blend(b, by_c(2), by_c(0)));
}

void logic(Warp &warp, Instruction &op, Mask lanes)
{
    Source a = warp.source(op, 0), b = warp.source(op, 1), c = warp.source(op, 2);
    uint32_t table = op.last_immediate();
    Row result = row_of([&](unsigned i) { return look_up(table, a.bits(i), b.bits(i), c.bits(i)); });
    assign(warp.rows[op.result], result, lanes);
    if (op.sets_flags())
        warp.set_flag(op, 0, lanes, lanes_where([&](unsigned i) { return result[i]; }) | warp.condition(op));
}

void predicate_logic(Warp &warp, Instruction &op, Mask lanes)
{
    Mask a = warp.condition(op, 0), b = warp.condition(op, 1), c = warp.condition(op, 2);
    for (unsigned flag = 0; flag < 2; flag++)
        warp.set_flag(op, flag, lanes, look_up(op.sources[flag].flip, a, b, c));
}

/* Replaces the chosen bits of one byte with the predicates. */
void predicates_to_register(Warp &warp, Instruction &op, Mask lanes)
{
    const Mask *predicates = warp.predicates + (op.uniform ? UNIFORM_PREDICATE : 0);
    unsigned shift = op.has(B1) ? 8 : op.has(B2) ? 16 : op.has(B3) ? 24 : 0;
    Source a = warp.source(op, 0);
    uint32_t chosen = op.last_immediate() & 0x7f;
    Row result = row_of([&](unsigned i) { return a[i] & ~(op.last_immediate() << shift); });
    each_lane(chosen, [&](unsigned bit) {
        result = row_of([&](unsigned i) { return result[i] | uint32_t{holds(predicates[bit], i)} << (bit + shift); });
    });
    assign(warp.rows[op.result], result, lanes);
}

void register_to_predicates(Warp &warp, Instruction &op, Mask lanes)
{
    Source a = warp.source(op, 0);
    each_lane((op.source_count > 1 ? op.last_immediate() : ~0u) & 0x7f, [&](unsigned bit) {
        Mask set = lanes_where([&](unsigned i) { return a[i] >> (op.sources[0].shift + bit) & 1; });
        warp.predicates[bit] = (warp.predicates[bit] & ~lanes) | (set & lanes);
    });
}

} // namespace

Opcodes integer_opcodes()
{
    constexpr unsigned PLAIN = RESULT | HAS_UNIFORM_TWIN;
    return {
        {"MOV", move, PLAIN, ""},
        {"S2R", move, RESULT, ""},
        {"S2UR", move_to_uniform, RESULT, ""},
        {"CS2R", clear_pair, RESULT, ""},
        {"SEL", select, PLAIN, ""},
        {"IADD3", add, PLAIN | TWO_FLAGS, "X"},
        {"VIADD", add, RESULT, ""},
        {"IMAD", multiply_add, PLAIN | ONE_FLAG, "U32 WIDE HI X MOV IADD SHL"},
        {"LEA", shift_add, PLAIN | ONE_FLAG, "HI X SX32"},
        {"ISETP", compare_integers, TWO_FLAGS | COMPARES | HAS_UNIFORM_TWIN, "U32 AND OR XOR EX"},
        {"VIMNMX", extreme<Extreme::OF_TWO>, RESULT, "U32"},
        {"VIMNMX3", extreme<Extreme::OF_THREE>, RESULT, "U32"},
        {"VIADDMNMX", extreme<Extreme::OF_SUM_AND_THIRD>, RESULT, "U32"},
        {"IABS", absolute, RESULT, ""},
        {"VABSDIFF", absolute_difference, RESULT, "U32"},
        {"LOP3", logic, PLAIN | ONE_FLAG, "LUT"},
        {"PLOP3", predicate_logic, TWO_FLAGS | HAS_UNIFORM_TWIN, "LUT"},
        {"P2R", predicates_to_register, RESULT, "B1 B2 B3"},
        {"P2UR", predicates_to_register, PLAIN, "B1 B2 B3"},
        {"R2P", register_to_predicates, 0, ""},
    };
}

} // namespace sass
