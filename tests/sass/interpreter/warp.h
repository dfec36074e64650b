/* The state of a running block and its warps. */
#pragma once

#include "kernel.h"

namespace sass
{

/* What registers and shared memory hold until they are written: a NaN, which is also a huge index. */
constexpr uint32_t FILLING = 0x7fa5a5a5;

enum : uint32_t {
    SYSTEM_SHARED_BYTES = 1024, /* a kernel's own shared memory starts here */
    /* Constant bank 0 holds what LaunchConstants describes, more of the driver's, a descriptor, and the argument. */
    LAUNCH_CONSTANTS_END = 0x30,
    ARGUMENT_ADDRESS_OFFSET = 0x198, /* of the argument's generic address, which a kernel passes to what it calls */
    DESCRIPTOR_OFFSET = 0x208,
    ARGUMENT_OFFSET = 0x210,
    /* The upper halves of generic addresses of shared memory, local memory and the argument. No host address has them.
     */
    SHARED_WINDOW_HIGH = 0xfe000001,
    LOCAL_WINDOW_HIGH = 0xfe000002,
    ARGUMENT_WINDOW_HIGH = 0xfe000003,
};

inline unsigned static_shared_bytes(const Listing &listing)
{
    return listing.shared_bytes > SYSTEM_SHARED_BYTES ? listing.shared_bytes - SYSTEM_SHARED_BYTES : 0;
}

enum class Wait : uint8_t { NOTHING, CONVERGENCE, WARP_SYNC, COLLECTIVE, BLOCK_BARRIER };

/* Lanes of one warp that execute together. */
struct Path {
    uint32_t next; /* index of the instruction */
    Mask lanes;
    Wait wait = Wait::NOTHING;
    unsigned barrier = 0; /* which convergence barrier or block barrier */
    Mask awaited = 0;
};

struct BlockBarrier {
    unsigned arrived = 0, expected = 0, votes = 0;
};

struct Block {
    Kernel *kernel;
    unsigned threads;
    bool counts_replays;
    std::vector<uint8_t> launch_constants;
    std::vector<uint32_t> shared;
    size_t shared_end; /* in bytes */
    BlockBarrier barriers[16];
};

/* An operand, ready to be read lane by lane. */
struct Source {
    const uint32_t *row;
    uint32_t keep, flip, carry;

    /* Without the 1 that completes an integer's negation. */
    SASS_INLINE uint32_t bits(unsigned lane) const
    {
        return (row[lane] & keep) ^ flip;
    }
    SASS_INLINE uint32_t operator[](unsigned lane) const
    {
        return bits(lane) + carry;
    }
    SASS_INLINE int32_t as_signed(unsigned lane) const
    {
        return static_cast<int32_t>((*this)[lane]);
    }
    SASS_INLINE float as_float(unsigned lane) const
    {
        return same_bits<float>(bits(lane));
    }
    /* The register and the next one, as they are. */
    SASS_INLINE uint64_t pair(unsigned lane) const
    {
        return uint64_t{row[WARP + lane]} << 32 | row[lane];
    }
    /* An immediate, an absolute value and a negation all apply to a double's upper half. */
    double as_double(unsigned lane) const
    {
        return same_bits<double>(uint64_t{(row[WARP + lane] & keep) ^ flip} << 32 | row[lane]);
    }
};

struct Warp {
    Row rows[ROWS];
    Mask predicates[PREDICATES];
    Path path; /* has no lanes while the warp cannot run */
    std::vector<Path> parked;
    Mask launched, alive;
    uint64_t executed;
    uint32_t barrier_result;
    std::vector<uint8_t> local; /* each lane's stack in turn */
    Block *block;

    SASS_INLINE Source source(const Instruction &op, unsigned index) const
    {
        const Operand &operand = op.sources[index];
        return {reinterpret_cast<const uint32_t *>(rows + operand.row), operand.keep, operand.flip, operand.carry};
    }

    SASS_INLINE Mask test(Predicate predicate) const
    {
        return predicates[predicate.index] ^ -static_cast<Mask>(predicate.negated);
    }

    SASS_INLINE Mask condition(const Instruction &op, unsigned index = 0) const
    {
        return test(op.conditions[index]);
    }

    template <typename Function>
    SASS_INLINE void write(const Instruction &op, Mask lanes, Function value_of_lane)
    {
        assign(rows[op.result], row_of(value_of_lane), lanes);
    }

    /* Writes 64 bits to the result register and the next one. */
    template <typename Function>
    SASS_INLINE void write_pair(const Instruction &op, Mask lanes, Function value_of_lane)
    {
        Row low, high;
        for (unsigned lane = 0; lane < WARP; lane++) {
            uint64_t value = value_of_lane(lane);
            low[lane] = static_cast<uint32_t>(value);
            high[lane] = static_cast<uint32_t>(value >> 32);
        }
        assign(rows[op.result], low, lanes);
        assign(rows[op.result + 1], high, lanes);
    }

    SASS_INLINE void set_flag(const Instruction &op, unsigned index, Mask lanes, Mask value)
    {
        Mask &predicate = predicates[op.flags[index]];
        predicate = (predicate & ~lanes) | (value & lanes);
    }

    /* A comparison's outcome, joined to the instruction's first condition by .AND, .OR or .XOR. */
    SASS_INLINE Mask joined(const Instruction &op, Mask outcome) const
    {
        return op.has(OR) ? outcome | condition(op) : op.has(XOR) ? outcome ^ condition(op) : outcome & condition(op);
    }

    /* The first flag gets the outcome and the second its opposite, each joined to the condition. */
    SASS_INLINE void set_comparison(const Instruction &op, Mask lanes, Mask outcome)
    {
        Mask first = joined(op, outcome), second = joined(op, ~outcome);
        set_flag(op, 0, lanes, first);
        set_flag(op, 1, lanes, second);
    }

    /* Makes a parked path that can go on the current one. Returns whether there was one. */
    bool resume();
    /* Lets the paths that wait at this block barrier go on. */
    void release(unsigned barrier, const BlockBarrier &state);
};

/* The lanes where left(lane) and right(lane) compare in one of the given ways. */
template <typename Left, typename Right>
SASS_INLINE Mask compare(unsigned outcomes, Left left, Right right)
{
    bool opposite = outcomes & UNORDERED;
    Mask lanes = 0;
    switch ((opposite ? ~outcomes : outcomes) & (LESS | EQUAL | GREATER)) {
        // clang-format off
    case LESS:            lanes = lanes_where([&](unsigned i) { return left(i) < right(i); }); break;
    case EQUAL:           lanes = lanes_where([&](unsigned i) { return left(i) == right(i); }); break;
    case GREATER:         lanes = lanes_where([&](unsigned i) { return left(i) > right(i); }); break;
    case LESS | EQUAL:    lanes = lanes_where([&](unsigned i) { return left(i) <= right(i); }); break;
    case GREATER | EQUAL: lanes = lanes_where([&](unsigned i) { return left(i) >= right(i); }); break;
    case LESS | GREATER:  lanes = lanes_where([&](unsigned i) { return (left(i) < right(i)) | (left(i) > right(i)); }); break;
    case LESS | EQUAL | GREATER:
                          lanes = lanes_where([&](unsigned i) { return (left(i) < right(i)) | (left(i) >= right(i)); }); break;
    default: break;
        // clang-format on
    }
    return opposite ? ~lanes : lanes;
}

} // namespace sass
