/* A kernel's machine code, where in the source each instruction came from, and what it has executed so far. */
#pragma once

#include "instruction.h"
#include "listing.h"

#include <map>
#include <string>

namespace sass
{

/* A line of source, and the call through which it was inlined. */
struct Site {
    uint32_t caller; /* in Kernel::sites; 0, which is no line, for the kernel's own body */
    std::string_view function, place;
};

struct Kernel {
    const Listing *listing;
    std::string name; /* demangled */
    std::vector<Instruction> code;
    std::vector<Site> sites;
    std::map<unsigned, std::vector<uint8_t>> constants; /* by bank; bank 0 is each launch's own */

    uint64_t launches = 0, warps = 0;
    uint64_t longest_warps = 0;             /* the sum of each launch's longest */
    unsigned threads = 0, shared_bytes = 0; /* of the last launch's blocks */

    Counts counts() const;
};

/* Every kernel that the program holds, loaded or not. */
const std::vector<const Listing *> &listings();
/* Those that have been asked for, in that order. */
const std::vector<Kernel *> &loaded_kernels();
Kernel &kernel_named(std::string_view mangled_name);
/* The kernel that the host launches by this address. */
Kernel &kernel_of_stub(const void *stub);

/* The instruction, its address, its kernel and its source line. */
std::string describe(const Instruction &op);
/* Ends the process with a message about this instruction. */
[[noreturn]] __attribute__((format(printf, 2, 3), cold)) void stop(const Instruction &op, const char *format, ...);

std::vector<std::string_view> split(std::string_view text, const char *separators);

} // namespace sass
