/* One decoded instruction, and the table of opcodes. */
#pragma once

#include "lanes.h"

#include <bitset>
#include <string_view>
#include <vector>

namespace sass
{

// clang-format off
#define SASS_MODIFIERS(M)                                                                                      \
    M(U8) M(S8) M(U16) M(S16) M(U32) M(S32) M(U64) M(S64) M(F16) M(F32) M(F64) M(B64) M(B128)                  \
    M(X) M(EX) M(HI) M(WIDE) M(SX32) M(L) M(W) M(SH) M(B1) M(B2) M(B3)                                         \
    M(FTZ) M(SAT) M(RM) M(RP) M(RZ) M(FLOOR) M(CEIL) M(TRUNC) M(M2) M(M4) M(M8) M(D2) M(D4) M(D8) M(NOT_A_NUMBER) \
    M(RCP) M(RSQ) M(SQRT) M(SIN) M(COS) M(EX2) M(LG2) M(TANH) M(RCP64H) M(RSQ64H)                              \
    M(AND) M(OR) M(XOR) M(MIN) M(MAX) M(SUM) M(INC) M(DEC) M(EXCH) M(CAS) M(CAST) M(POPC)                      \
    M(ALL) M(ANY) M(EQ) M(UP) M(DOWN) M(BFLY) M(DIV) M(CONV) M(EXCLUSIVE) M(COLLECTIVE) M(RED) M(CLEAR)
// clang-format on

/* The words after an opcode's dots that change what it does. The types come first. B64 and B128 are ".64" and ".128".
 */
enum Modifier : uint8_t {
#define SASS_ENUMERATOR(name) name,
    SASS_MODIFIERS(SASS_ENUMERATOR) MODIFIER_COUNT
#undef SASS_ENUMERATOR
};

/* A comparison is the set of outcomes for which it is true. */
enum Outcome : uint8_t { LESS = 1, EQUAL = 2, GREATER = 4, UNORDERED = 8 };

/* Rows of a warp's register file. A uniform register is a row whose lanes are all equal. ZERO and DISCARD are four
 * rows long, for the widest load or store. */
enum : uint16_t { UNIFORM = 256, ZERO = UNIFORM + 64, DISCARD = ZERO + 4, SPECIAL = DISCARD + 4 };
enum Special : uint16_t {
    THREAD = SPECIAL,
    BLOCK,
    LANE,
    LANE_BIT,
    BELOW,
    UP_TO,
    ABOVE,
    FROM,
    SHARED_WINDOW,
    AFTER_COLLECTIVE,
    BARRIER_0
};
enum : uint16_t { CONVERGENCE_BARRIERS = 16, ROWS = BARRIER_0 + CONVERGENCE_BARRIERS };

/* Its value is ((row & keep) ^ flip) + carry. That covers |x|, -x and ~x, and an immediate is ZERO with a flip. */
struct Operand {
    uint16_t row = ZERO;
    uint8_t carry = 0;
    uint8_t shift = 0; /* to the selected byte or half */
    uint32_t keep = ~0u, flip = 0;
};

enum : uint8_t { ALWAYS = 7, UNIFORM_PREDICATE = 8, DISCARD_PREDICATE = 16, PREDICATES };

struct Predicate {
    uint8_t index = ALWAYS;
    bool negated = false;
};

struct Address {
    uint16_t base = ZERO, uniform = ZERO;
    bool narrow_base = false; /* the base of a 64-bit address is one register, not two */
    uint8_t bank = 0;         /* of constant memory */
    int32_t offset = 0;
};

/* What was executed. Sectors are 32 bytes of global memory. A replay is an extra pass for a shared-memory bank
 * conflict. */
struct Counts {
    uint64_t instructions = 0, lanes = 0, load_sectors = 0, store_sectors = 0, replays = 0;

    void operator+=(const Counts &other)
    {
        instructions += other.instructions;
        lanes += other.lanes;
        load_sectors += other.load_sectors;
        store_sectors += other.store_sectors;
        replays += other.replays;
    }
};

enum : unsigned { INSTRUCTION_BYTES = 16 };

struct Instruction;
struct Warp;

/* `lanes` are those that write the results: the active ones that pass the guard, or all for a uniform result. */
using Handler = void (*)(Warp &warp, Instruction &op, Mask lanes);

struct Instruction {
    Handler run = nullptr; /* null until it is decoded */
    Predicate guard, conditions[3];
    uint8_t flags[2] = {DISCARD_PREDICATE, DISCARD_PREDICATE}; /* the predicates that it sets */
    uint8_t outcomes = 0, source_count = 0;
    bool uniform = false, ignores_guard = false;
    Modifier types[2] = {MODIFIER_COUNT, MODIFIER_COUNT}; /* in the order written */
    uint16_t result = DISCARD;
    Operand sources[4];
    Address address;
    std::bitset<MODIFIER_COUNT> modifiers;
    Counts counts;

    std::string_view text;
    uint32_t encoded_immediate = 0; /* exact, where the text has a decimal number or a NaN */
    uint32_t site = 0;              /* in Kernel::sites */

    bool has(Modifier modifier) const
    {
        return modifiers[modifier];
    }
    bool sets_flags() const
    {
        return flags[0] != DISCARD_PREDICATE || flags[1] != DISCARD_PREDICATE;
    }
    /* Of an instruction whose last source is an immediate. */
    uint32_t last_immediate() const
    {
        return sources[source_count - 1].flip;
    }
};

enum Trait : unsigned {
    RESULT = 1,   /* its first register is written */
    ONE_FLAG = 2, /* it may set a predicate, which is written before the sources */
    TWO_FLAGS = 4,
    FLOATS = 8,            /* a minus flips the sign bit */
    COMPARES = 16,         /* it takes a comparison, such as .GE */
    HAS_UNIFORM_TWIN = 32, /* the same on uniform registers has a U before its name */
};

struct Opcode {
    std::string_view name;
    Handler run;
    unsigned traits;
    std::string_view modifiers; /* all that it may have. Those that are no Modifier are defaults or hints. */
};
using Opcodes = std::vector<Opcode>;

Opcodes integer_opcodes(), bit_opcodes(), float_opcodes(), conversion_opcodes(), memory_opcodes(), collective_opcodes(),
    control_opcodes();

/* Fills `op` from its text. Stops the process, naming the cause, at anything that it does not know. */
void decode(Instruction &op);

} // namespace sass
