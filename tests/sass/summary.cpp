/* What leeway-sass prints after the command's own summary. */
#include "interpreter/profile.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

namespace
{

using namespace sass;

/* The kernels of edits.cu build the world. They are listed, but are no part of the query. */
bool belongs_to_query(const Kernel &kernel)
{
    return strcmp(kernel.listing->file, "edits.cu") != 0;
}

void print_summary(int status, void *)
{
    Counts total;
    uint64_t longest = 0;
    if (status != EXIT_SUCCESS || loaded_kernels().empty())
        return;
    for (const Kernel *kernel : loaded_kernels()) {
        if (!kernel->launches)
            continue;
        Counts counts = kernel->counts();
        printf("kernel %s: %u registers, %u bytes of stack, blocks of %u threads and %u shared bytes; launches %" PRIu64
               ", warps %" PRIu64 ", instructions %" PRIu64 "\n",
               kernel->name.c_str(), kernel->listing->registers, kernel->listing->stack_bytes, kernel->threads,
               kernel->shared_bytes, kernel->launches, kernel->warps, counts.instructions);
        if (belongs_to_query(*kernel)) {
            total += counts;
            longest += kernel->longest_warps;
        }
    }
    printf("warp_instructions: %" PRIu64 "\nlongest_warp: %" PRIu64 "\nactive_lanes: %.1f\n"
           "load_sectors: %" PRIu64 "\nstore_sectors: %" PRIu64 "\n",
           total.instructions, longest,
           total.instructions ? static_cast<double>(total.lanes) / static_cast<double>(total.instructions) : 0,
           total.load_sectors, total.store_sectors);
    for (const Kernel *kernel : loaded_kernels())
        if (kernel->launches)
            print_profile(*kernel);
}

__attribute__((constructor)) void print_summary_at_exit()
{
    on_exit(print_summary, nullptr);
}

} // namespace
