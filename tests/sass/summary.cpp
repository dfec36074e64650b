/* The counts that a program on the interpreter prints: when it ends, or for each stretch between cudaProfilerStart and
 * cudaProfilerStop if it marks any. */
#include "interpreter/profile.h"

#include <cuda_profiler_api.h>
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

void print_summary()
{
    Counts total;
    uint64_t longest = 0;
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

bool marks_stretches;

void print_at_exit(int status, void *)
{
    if (status == EXIT_SUCCESS && !marks_stretches && !loaded_kernels().empty())
        print_summary();
}

__attribute__((constructor)) void arrange_to_print()
{
    on_exit(print_at_exit, nullptr);
}

} // namespace

cudaError_t cudaProfilerStart()
{
    marks_stretches = true;
    for (Kernel *kernel : loaded_kernels()) {
        kernel->launches = kernel->warps = kernel->longest_warps = 0;
        for (Instruction &op : kernel->code)
            op.counts = {};
    }
    return cudaSuccess;
}

cudaError_t cudaProfilerStop()
{
    print_summary();
    return cudaSuccess;
}
