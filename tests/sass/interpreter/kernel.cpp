#include "kernel.h"

#include "sim/runtime.h"

#include <cxxabi.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

namespace sass
{
namespace
{

using Listings = std::vector<const Listing *>;
using Kernels = std::vector<Kernel *>;

/* Such as "query_kernel<0, 1>": without the return type, the argument and the casts of the template's arguments. */
std::string short_name(const char *mangled)
{
    char *demangled = abi::__cxa_demangle(mangled, nullptr, nullptr, nullptr);
    std::string name;
    int depth = 0;
    for (char letter : std::string_view(demangled ? demangled : mangled)) {
        depth += letter == '(';
        if (!depth)
            name += letter;
        depth -= letter == ')';
    }
    free(demangled);
    return name.substr(name.rfind("void ", 0) == 0 ? strlen("void ") : 0);
}

Kernel *load(const Listing &listing)
{
    auto *kernel = new Kernel{&listing, short_name(listing.name)};
    char *rest;
    for (std::string_view line : split(listing.constants, "\n")) {
        std::vector<uint8_t> &bank = kernel->constants[strtoul(line.data(), &rest, 16)];
        while (rest < line.end())
            bank.push_back(static_cast<uint8_t>(strtoul(rest, &rest, 16)));
    }
    kernel->sites.push_back({0, "?", "?"});
    for (std::string_view line : split(listing.sites, "\n")) {
        auto caller = static_cast<uint32_t>(strtoul(line.data(), &rest, 10));
        std::string_view names(rest + 1, line.end() - rest - 1);
        kernel->sites.push_back({caller, names.substr(0, names.find(' ')), names.substr(names.find(' ') + 1)});
    }
    std::vector<std::string_view> lines = split(listing.code, "\n");
    kernel->code.resize(lines.size());
    for (size_t i = 0; i < lines.size(); i++) {
        Instruction &op = kernel->code[i];
        op.site = static_cast<uint32_t>(strtoul(lines[i].data(), &rest, 10));
        op.encoded_immediate = static_cast<uint32_t>(strtoul(rest, &rest, 16));
        op.text = lines[i].substr(rest + 1 - lines[i].data());
    }
    return sim::forever<Kernels>().emplace_back(kernel);
}

} // namespace

bool add_listing(const Listing &listing) noexcept
{
    for (const Listing *other : listings())
        if (strcmp(other->name, listing.name) == 0)
            sim::fault("%s and %s both have a kernel %s; rename one", other->file, listing.file, listing.name);
    sim::forever<Listings>().push_back(&listing);
    return true;
}

const Listings &listings()
{
    return sim::forever<Listings>();
}

const Kernels &loaded_kernels()
{
    return sim::forever<Kernels>();
}

Kernel &kernel_named(std::string_view mangled_name)
{
    for (Kernel *kernel : loaded_kernels())
        if (kernel->listing->name == mangled_name)
            return *kernel;
    for (const Listing *listing : listings())
        if (listing->name == mangled_name)
            return *load(*listing);
    sim::fault("there is no machine code for the kernel %s", std::string(mangled_name).c_str());
}

Counts Kernel::counts() const
{
    Counts sum;
    for (const Instruction &op : code)
        sum += op.counts;
    return sum;
}

std::string describe(const Instruction &op)
{
    std::string text = "`" + std::string(op.text) + "`";
    for (const Kernel *kernel : loaded_kernels()) {
        if (&op < kernel->code.data() || &op >= kernel->code.data() + kernel->code.size())
            continue;
        char address[32];
        snprintf(address, sizeof address, " at 0x%zx of ",
                 static_cast<size_t>(&op - kernel->code.data()) * INSTRUCTION_BYTES);
        text += address + kernel->name;
        for (uint32_t site = op.site; site; site = kernel->sites[site].caller)
            text +=
                "\n    in " + std::string(kernel->sites[site].function) + ", " + std::string(kernel->sites[site].place);
    }
    return text;
}

void stop(const Instruction &op, const char *format, ...) // NOLINT(cert-dcl50-cpp): the compiler checks it as printf
{
    char message[400];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    sim::fault("%s: %s", message, describe(op).c_str());
}

} // namespace sass
