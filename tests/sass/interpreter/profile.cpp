#include "profile.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include <algorithm>
#include <set>

namespace sass
{
namespace
{

using Totals = std::map<std::string, Counts>;

const char *wanted_views()
{
    const char *views = getenv("LEEWAY_SASS_PROFILE");
    return views ? views : "";
}

struct Printer {
    const Kernel &kernel;
    uint64_t total;
    double least_percent; /* rows with less are left out */

    double percent(const Counts &counts) const
    {
        return 100 * ratio(counts.instructions, total);
    }
    static double ratio(uint64_t part, uint64_t whole)
    {
        return whole ? static_cast<double>(part) / static_cast<double>(whole) : 0;
    }

    void heading(const char *title) const
    {
        printf("\n%s: %s, for each warp\n share  instructions lanes  sectors  replays\n", kernel.name.c_str(), title);
    }

    void row(const Counts &counts, const std::string &label) const
    {
        printf("%5.1f%% %13.1f %5.1f %8.1f %8.1f  %s\n", percent(counts), ratio(counts.instructions, kernel.warps),
               ratio(counts.lanes, counts.instructions),
               ratio(counts.load_sectors + counts.store_sectors, kernel.warps), ratio(counts.replays, kernel.warps),
               label.c_str());
    }

    void ranked(const char *title, const Totals &totals) const
    {
        std::vector<std::pair<std::string, Counts>> rows(totals.begin(), totals.end());
        std::stable_sort(rows.begin(), rows.end(),
                         [](const auto &a, const auto &b) { return a.second.instructions > b.second.instructions; });
        heading(title);
        for (const auto &[label, counts] : rows)
            if (counts.instructions && percent(counts) >= least_percent)
                row(counts, label);
    }

    std::string label(uint32_t site) const
    {
        return std::string(kernel.sites[site].function) + "  " + std::string(kernel.sites[site].place);
    }

    void lines() const
    {
        Totals totals;
        for (const Instruction &op : kernel.code)
            totals[label(op.site)] += op.counts;
        ranked("by line, without what the line calls", totals);
    }

    void functions() const
    {
        Totals totals;
        for (const Instruction &op : kernel.code) {
            std::set<std::string_view> callers;
            for (uint32_t site = op.counts.instructions ? op.site : 0; site; site = kernel.sites[site].caller)
                if (callers.insert(kernel.sites[site].function).second)
                    totals[std::string(kernel.sites[site].function)] += op.counts;
        }
        ranked("by function, with what it inlines", totals);
    }

    void opcodes() const
    {
        Totals totals;
        for (const Instruction &op : kernel.code)
            totals[std::string(split(op.text, " .")[op.text[0] == '@'])] += op.counts;
        ranked("by opcode", totals);
    }

    void calls_from(uint32_t caller, const std::vector<Counts> &totals, size_t depth) const // NOLINT(misc-no-recursion)
    {
        std::vector<uint32_t> called;
        for (uint32_t site = caller + 1; site < totals.size(); site++)
            if (kernel.sites[site].caller == caller && totals[site].instructions &&
                percent(totals[site]) >= least_percent)
                called.push_back(site);
        std::stable_sort(called.begin(), called.end(),
                         [&](uint32_t a, uint32_t b) { return totals[a].instructions > totals[b].instructions; });
        for (uint32_t site : called) {
            row(totals[site], std::string(2 * depth, ' ') + label(site));
            calls_from(site, totals, depth + 1);
        }
    }

    void calls() const
    {
        std::vector<Counts> totals(kernel.sites.size());
        for (const Instruction &op : kernel.code)
            for (uint32_t site = op.site; site; site = kernel.sites[site].caller)
                totals[site] += op.counts;
        heading("by line, each with the lines that it inlines under it");
        calls_from(0, totals, 0);
    }

    void code() const
    {
        heading("the instructions that were executed");
        for (size_t i = 0; i < kernel.code.size(); i++)
            if (const Instruction &op = kernel.code[i]; op.counts.instructions) {
                char text[200];
                snprintf(text, sizeof text, "%5zx  %-56s  ", i * INSTRUCTION_BYTES, std::string(op.text).c_str());
                uint32_t caller = kernel.sites[op.site].caller;
                row(op.counts, text + label(op.site) + (caller ? "  from " + label(caller) : ""));
            }
    }
};

} // namespace

bool profile_wanted()
{
    return *wanted_views();
}

void print_profile(const Kernel &kernel)
{
    static const std::map<std::string_view, void (Printer::*)() const> views = {
        {"lines", &Printer::lines},     {"functions", &Printer::functions}, {"calls", &Printer::calls},
        {"opcodes", &Printer::opcodes}, {"code", &Printer::code},
    };
    const char *least = getenv("LEEWAY_SASS_LEAST_PERCENT");
    Printer printer = {kernel, kernel.counts().instructions, least ? strtod(least, nullptr) : 1};
    for (std::string_view name : split(wanted_views(), ","))
        if (auto view = views.find(name); view != views.end())
            (printer.*view->second)();
        else
            fprintf(stderr,
                    "LEEWAY_SASS_PROFILE: no view \"%s\"; there are lines, functions, calls, opcodes and code\n",
                    std::string(name).c_str());
}

} // namespace sass
