/* From the disassembler's text to an Instruction. */
#include "kernel.h"

#include <algorithm>
#include <map>
#include <string>

namespace sass
{
namespace
{

using Text = std::string_view;

[[noreturn]] void refuse(const Instruction &op, const char *what, Text word)
{
    stop(op, "unknown %s %.*s", what, static_cast<int>(word.size()), word.data());
}

bool take_prefix(Text &text, Text prefix)
{
    bool found = text.substr(0, prefix.size()) == prefix;
    text.remove_prefix(found ? prefix.size() : 0);
    return found;
}

/* The number that follows `prefix` and ends the word, or -1. */
int numbered(Text word, Text prefix)
{
    bool found = take_prefix(word, prefix) && !word.empty() && word.find_first_not_of("0123456789") == Text::npos;
    return found ? std::stoi(std::string(word)) : -1;
}

uint32_t hexadecimal(Text word)
{
    return static_cast<uint32_t>(std::stoll(std::string(word), nullptr, 16));
}

const Opcode &find_opcode(Instruction &op, Text name)
{
    static const auto known = [] {
        std::map<Text, Opcode> all;
        for (const Opcodes &family : {integer_opcodes(), bit_opcodes(), float_opcodes(), conversion_opcodes(),
                                      memory_opcodes(), collective_opcodes(), control_opcodes()})
            for (const Opcode &opcode : family)
                all.emplace(opcode.name, opcode);
        return all;
    }();
    if (auto found = known.find(name); found != known.end())
        return found->second;
    auto twin = known.find(name.substr(1));
    if (name[0] != 'U' || twin == known.end() || !(twin->second.traits & HAS_UNIFORM_TWIN))
        refuse(op, "opcode", name);
    op.uniform = true;
    return twin->second;
}

void read_modifier(Instruction &op, const Opcode &opcode, Text word)
{
    /* In the order of their sets of outcomes. */
    static const Text comparisons[] = {"F",   "LT",  "EQ",  "LE",  "GT",  "NE",  "GE",  "NUM",
                                       "NAN", "LTU", "EQU", "LEU", "GTU", "NEU", "GEU", "T"};
#define SASS_NAME(name) {#name, name},
    static const std::map<Text, Modifier> modifiers = {
        SASS_MODIFIERS(SASS_NAME){"64", B64}, {"128", B128}, {"NAN", NOT_A_NUMBER}};
    const Text *comparison = std::find(std::begin(comparisons), std::end(comparisons), word);
    if (opcode.traits & COMPARES && comparison != std::end(comparisons)) {
        op.outcomes = static_cast<uint8_t>(comparison - comparisons);
        return;
    }
    std::vector<Text> allowed = split(opcode.modifiers, " ");
    if (std::find(allowed.begin(), allowed.end(), word) == allowed.end())
        refuse(op, "modifier", word);
    if (auto found = modifiers.find(word); found != modifiers.end()) {
        op.modifiers.set(found->second);
        if (found->second <= B128)
            op.types[op.types[0] != MODIFIER_COUNT] = found->second;
    }
}

bool read_predicate(Text word, Predicate *predicate)
{
    bool negated = take_prefix(word, "!"), uniform = take_prefix(word, "U");
    int number = numbered(word, "P");
    if (number < 0 && word != "PT")
        return false;
    *predicate = {static_cast<uint8_t>(number < 0 ? ALWAYS : number + (uniform ? UNIFORM_PREDICATE : 0)), negated};
    return true;
}

uint16_t read_register(const Instruction &op, Text name)
{
    /* Grids and blocks have one dimension, and a cluster has one block. */
    static const std::map<Text, uint16_t> named = {{"RZ", ZERO},
                                                   {"URZ", ZERO},
                                                   {"SRZ", ZERO},
                                                   {"SR_CgaCtaId", ZERO},
                                                   {"SR_TID.X", THREAD},
                                                   {"SR_TID.Y", ZERO},
                                                   {"SR_TID.Z", ZERO},
                                                   {"SR_CTAID.X", BLOCK},
                                                   {"SR_CTAID.Y", ZERO},
                                                   {"SR_CTAID.Z", ZERO},
                                                   {"SR_LANEID", LANE},
                                                   {"SR_EQMASK", LANE_BIT},
                                                   {"SR_LTMASK", BELOW},
                                                   {"SR_LEMASK", UP_TO},
                                                   {"SR_GTMASK", ABOVE},
                                                   {"SR_GEMASK", FROM},
                                                   {"SR_SWINHI", SHARED_WINDOW}};
    static const std::pair<Text, int> files[] = {{"R", 0}, {"UR", UNIFORM}, {"B", BARRIER_0}};
    for (auto [prefix, first] : files)
        if (int number = numbered(name, prefix); number >= 0)
            return static_cast<uint16_t>(first + number);
    auto found = named.find(name);
    if (found == named.end())
        refuse(op, "operand", name);
    return found->second;
}

/* Such as desc[UR4][R2.64+0x10], [R3+UR6] or c[0x0][0x210]. The descriptor only chooses a cache policy. */
void read_address(Instruction &op, Text word)
{
    if (word[0] == 'c')
        op.address.bank = static_cast<uint8_t>(hexadecimal(word.substr(2)));
    for (Text term : split(word.substr(word.rfind('[')), "[]+")) {
        if (term.find("0x") != Text::npos) {
            op.address.offset = static_cast<int32_t>(hexadecimal(term));
            continue;
        }
        std::vector<Text> parts = split(term, ".");
        if (parts.size() > 1 && parts[1] != "64" && parts[1] != "U32")
            refuse(op, "operand", term);
        op.address.narrow_base |= parts.back() == "U32";
        (term[0] == 'U' ? op.address.uniform : op.address.base) = read_register(op, parts[0]);
    }
}

Operand read_source(const Instruction &op, Text word, bool floats)
{
    static const std::map<Text, uint8_t> selectors = {{"H0_H0", 0}, {"H1_H1", 16}, {"H1", 16},
                                                      {"B1", 8},    {"B2", 16},    {"B3", 24}};
    constexpr uint32_t SIGN = 1u << 31;
    Operand operand;
    if (word.find("0x") != Text::npos)
        operand.flip = hexadecimal(word);
    else if (word.substr(0, 2) == "SR")
        operand.row = read_register(op, word);
    else if (word.find_first_of("RB") == Text::npos)
        operand.flip = op.encoded_immediate;
    else {
        std::vector<Text> parts = split(word, "-~|.");
        operand.row = read_register(op, parts[0]);
        operand.keep = word.find('|') == Text::npos ? ~0u : ~SIGN;
        operand.flip = word[0] == '-' && floats ? SIGN : word[0] == '-' || word[0] == '~' ? ~0u : 0;
        operand.carry = word[0] == '-' && !floats;
        if (parts.size() > 1 && !selectors.count(parts[1]))
            refuse(op, "operand", word);
        operand.shift = parts.size() > 1 ? selectors.at(parts[1]) : 0;
    }
    return operand;
}

void read_operands(Instruction &op, const Opcode &opcode, const std::vector<Text> &words)
{
    unsigned flags = 0, conditions = 0, most_flags = opcode.traits & TWO_FLAGS ? 2 : opcode.traits & ONE_FLAG ? 1 : 0;
    bool wants_result = opcode.traits & RESULT, has_address = false;
    for (Text word : words) {
        Predicate predicate;
        if (word == "PR" || word == "UPR") /* all the predicates, as P2R and R2P name them */
            continue;
        if (word.find('[') != Text::npos) {
            if (word[0] == 'c' && opcode.name != "LDC")
                refuse(op, "operand", word);
            read_address(op, word);
            has_address = true;
        } else if (read_predicate(word, &predicate)) {
            if (flags < most_flags && !op.source_count && !has_address)
                op.flags[flags++] = predicate.index == ALWAYS ? uint8_t{DISCARD_PREDICATE} : predicate.index;
            else if (conditions < std::size(op.conditions))
                op.conditions[conditions++] = predicate;
            else
                refuse(op, "operand", word);
        } else if (wants_result) {
            uint16_t row = read_register(op, word);
            op.result = row == ZERO ? uint16_t{DISCARD} : row;
            wants_result = false;
        } else if (op.source_count == std::size(op.sources) || (conditions && opcode.traits & RESULT))
            refuse(op, "operand", word);
        else
            op.sources[op.source_count++] = read_source(op, word, opcode.traits & FLOATS);
    }
}

} // namespace

std::vector<Text> split(Text text, const char *separators)
{
    std::vector<Text> words;
    for (size_t at = 0; (at = text.find_first_not_of(separators, at)) != Text::npos; at += words.back().size())
        words.push_back(text.substr(at, text.find_first_of(separators, at) - at));
    return words;
}

void decode(Instruction &op)
{
    std::vector<Text> words = split(op.text, " ,");
    if (take_prefix(words[0], "@")) {
        if (!read_predicate(words[0], &op.guard))
            refuse(op, "guard", words[0]);
        words.erase(words.begin());
    }
    std::vector<Text> name = split(words[0], ".");
    const Opcode &opcode = find_opcode(op, name[0]);
    for (size_t i = 1; i < name.size(); i++)
        read_modifier(op, opcode, name[i]);
    read_operands(op, opcode, {words.begin() + 1, words.end()});
    op.ignores_guard = op.has(DIV) || op.has(CONV);
    op.run = opcode.run;
}

} // namespace sass
