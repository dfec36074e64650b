/* A kernel as tests/sass/disassemble.py writes it into the program. */
#pragma once

namespace sass
{

struct Listing {
    const char *name; /* mangled */
    const char *file; /* the .cu file's name */
    unsigned registers, stack_bytes, argument_bytes;
    unsigned shared_bytes; /* static, with the kilobyte that the system keeps at its start */
    unsigned most_threads;
    const char *constants; /* a line for each bank: its number and its bytes, in hexadecimal */
    const char *sites;     /* a line for each: caller, function, file:line */
    const char *code;      /* a line for each instruction: site, encoded immediate, text */
};

/* Makes a listing known. Returns true, so that it can initialise a static. */
bool add_listing(const Listing &listing) noexcept;

} // namespace sass
