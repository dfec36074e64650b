/* What the lanes of a warp do together. These act on whichever lanes are active: the compiler has gathered the lanes
 * of the program's mask before, with WARPSYNC or BRA.DIV, unless it knows that they are there. */
#include "warp.h"

#include <algorithm>

namespace sass
{
namespace
{

template <bool to_uniform>
void vote(Warp &warp, Instruction &op, Mask lanes)
{
    Mask votes = warp.condition(op) & lanes, written = to_uniform ? ALL_LANES : lanes;
    bool carried = op.has(ALL) ? votes == lanes : op.has(EQ) ? votes == lanes || !votes : votes != 0;
    warp.set_flag(op, 0, written, carried ? ALL_LANES : 0);
    warp.write(op, written, [&](unsigned) { return votes; });
}

void match(Warp &warp, Instruction &op, Mask lanes)
{
    Source a = warp.source(op, 0);
    const uint32_t *high = op.has(U64) ? a.row + WARP : warp.rows[ZERO].data();
    Row result = {};
    Mask alike = 0;
    for (Mask left = lanes; left; left &= ~alike) {
        unsigned first = first_lane(left);
        alike = lanes & lanes_where([&](unsigned i) { return (a[i] == a[first]) & (high[i] == high[first]); });
        assign(result, row_of([&](unsigned) { return op.has(ALL) && alike != lanes ? 0 : alike; }), alike);
    }
    assign(warp.rows[op.result], result, lanes);
    warp.set_flag(op, 0, lanes, alike == lanes ? ALL_LANES : 0);
}

/* With no modifier it is AND. */
void reduce(Warp &warp, Instruction &op, Mask lanes)
{
    Source a = warp.source(op, 0);
    auto fold = [&](uint32_t neutral, auto combine) {
        Row values = row_of([&](unsigned i) { return choose(holds(lanes, i), a[i], neutral); });
        uint32_t total = neutral;
        for (uint32_t value : values)
            total = combine(total, value);
        warp.write(op, ALL_LANES, [&](unsigned) { return total; });
    };
    uint32_t order = (op.has(S32) ? 1u << 31 : 0) ^ (op.has(MAX) ? ~0u : 0);
    if (op.has(MIN) || op.has(MAX))
        fold(~order, [&](uint32_t x, uint32_t y) { return std::min(x ^ order, y ^ order) ^ order; });
    else if (op.has(SUM))
        fold(0, [](uint32_t x, uint32_t y) { return x + y; });
    else if (op.has(OR))
        fold(0, [](uint32_t x, uint32_t y) { return x | y; });
    else if (op.has(XOR))
        fold(0, [](uint32_t x, uint32_t y) { return x ^ y; });
    else
        fold(~0u, [](uint32_t x, uint32_t y) { return x & y; });
}

/* Takes the first active lane's value. The flag says that some other lane's differs. */
void register_to_uniform(Warp &warp, Instruction &op, Mask lanes)
{
    Source a = warp.source(op, 0);
    uint32_t value = a[first_lane(lanes)];
    if (op.sets_flags())
        warp.set_flag(op, 0, lanes, lanes & lanes_where([&](unsigned i) { return a[i] != value; }) ? ALL_LANES : 0);
    warp.write(op, ALL_LANES, [&](unsigned) { return value; });
}

/* As PTX defines shfl: b picks the lane, and c holds a bound and, from bit 8, the mask of a lane's segment. */
void shuffle(Warp &warp, Instruction &op, Mask lanes)
{
    Source a = warp.source(op, 0), b = warp.source(op, 1), c = warp.source(op, 2);
    bool up = op.has(UP), down = op.has(DOWN), butterfly = op.has(BFLY);
    auto segment = [&](unsigned i) { return c[i] >> 8 & 31; };
    Row wanted = row_of([&](unsigned i) {
        uint32_t by = b[i] & 31, indexed = (i & segment(i)) | (by & ~segment(i));
        return choose(up, i - by, choose(down, i + by, choose(butterfly, i ^ by, indexed)));
    });
    Mask in_range = lanes_where([&](unsigned i) {
        auto bound = static_cast<int32_t>((i & segment(i)) | (c[i] & 31 & ~segment(i)));
        auto lane = static_cast<int32_t>(wanted[i]);
        return choose(up, lane >= bound, lane <= bound);
    });
    Row from = row_of([&](unsigned i) { return choose(holds(in_range, i), wanted[i], i); });
    if (Mask stray = lanes & lanes_where([&](unsigned i) { return ~lanes >> from[i] & 1; }))
        stop(op, "thread %u of block %u reads lane %u, which is missing from the shuffle",
             warp.rows[THREAD][first_lane(stray)], warp.rows[BLOCK][0], from[first_lane(stray)]);
    warp.write(op, lanes, [&](unsigned i) { return a[from[i]]; });
    warp.set_flag(op, 0, lanes, in_range);
}

} // namespace

Opcodes collective_opcodes()
{
    constexpr unsigned BOTH = RESULT | ONE_FLAG;
    return {
        {"VOTE", vote<false>, BOTH, "ALL ANY EQ"}, {"VOTEU", vote<true>, BOTH, "ALL ANY EQ"},
        {"MATCH", match, BOTH, "ALL ANY U64"},     {"REDUX", reduce, RESULT, "OR XOR SUM MIN MAX S32"},
        {"R2UR", register_to_uniform, BOTH, ""},   {"SHFL", shuffle, BOTH, "IDX UP DOWN BFLY"},
    };
}

} // namespace sass
