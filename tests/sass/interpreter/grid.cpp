/* Runs a grid, one block at a time. Each warp runs until it ends or has to wait at a block's barrier. */
#include "profile.h"
#include "warp.h"

#include "sim/runtime.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#include <algorithm>

namespace sass
{
namespace
{

using Warps = std::vector<Warp>;

/* The start of constant bank 0, as the driver fills it. */
struct LaunchConstants {
    uint32_t block_size[3], grid_size[3];
    uint64_t shared_window, local_window;
    uint32_t stack_top, dynamic_shared_bytes;
};
static_assert(sizeof(LaunchConstants) == LAUNCH_CONSTANTS_END);

const Instruction *volatile executing;
struct sigaction simulators_handler;

/* The simulator's guard pages catch what strays from a block of memory. This adds which instruction did. */
void explain_segfault(int)
{
    if (executing)
        fprintf(stderr, "simulator: a stray access: %s\n", describe(*executing).c_str());
    sigaction(SIGSEGV, &simulators_handler, nullptr);
}

void watch_for_segfaults()
{
    struct sigaction handler = {};
    handler.sa_handler = explain_segfault;
    sigaction(SIGSEGV, &handler, &simulators_handler);
}

void start_warp(Warp &warp, Block &block, unsigned block_index, unsigned first_thread)
{
    const Listing &listing = *block.kernel->listing;
    auto fill = [&](unsigned row, auto value_of_lane) { warp.rows[row] = row_of(value_of_lane); };
    Row filling = row_of([](unsigned) { return FILLING; });
    std::fill_n(warp.rows, listing.registers, filling);
    std::fill(warp.rows + UNIFORM, warp.rows + ZERO, filling);
    fill(THREAD, [&](unsigned i) { return first_thread + i; });
    fill(BLOCK, [&](unsigned) { return block_index; });
    fill(LANE, [](unsigned i) { return i; });
    fill(LANE_BIT, [](unsigned i) { return LANE_BITS[i]; });
    fill(BELOW, [](unsigned i) { return LANE_BITS[i] - 1; });
    fill(UP_TO, [](unsigned i) { return 2 * LANE_BITS[i] - 1; });
    fill(ABOVE, [](unsigned i) { return -2 * LANE_BITS[i]; });
    fill(FROM, [](unsigned i) { return -LANE_BITS[i]; });
    fill(SHARED_WINDOW, [](unsigned) { return SHARED_WINDOW_HIGH; });
    std::fill_n(warp.predicates, PREDICATES, FILLING);
    warp.predicates[ALWAYS] = ALL_LANES;
    warp.alive = warp.launched = lanes_where([&](unsigned i) { return first_thread + i < block.threads; });
    warp.path = {0, 0};
    warp.parked.assign(1, {0, warp.launched});
    warp.local.assign(size_t{WARP} * listing.stack_bytes, 0xff);
    warp.executed = 0;
    warp.block = &block;
}

/* Returns whether the warp could execute anything. */
bool run_warp(Warp &warp)
{
    Instruction *code = warp.block->kernel->code.data();
    uint64_t executed = 0;
    while (warp.path.lanes || warp.resume()) {
        Instruction &op = code[warp.path.next++];
        if (__builtin_expect(!op.run, 0))
            decode(op);
        executing = &op;
        executed++;
        op.counts.instructions++;
        op.counts.lanes += __builtin_popcount(warp.path.lanes);
        if (Mask lanes = warp.path.lanes & warp.test(op.guard); lanes || op.ignores_guard)
            op.run(warp, op, op.uniform ? ALL_LANES : lanes);
    }
    executing = nullptr;
    warp.executed += executed;
    return executed;
}

/* Returns whether any barrier was full. */
bool release_barriers(Block &block, Warps &warps)
{
    bool released = false;
    for (unsigned number = 0; number < std::size(block.barriers); number++)
        if (BlockBarrier &barrier = block.barriers[number]; barrier.arrived && barrier.arrived >= barrier.expected) {
            for (Warp &warp : warps)
                warp.release(number, barrier);
            barrier = {};
            released = true;
        }
    return released;
}

/* Nothing can run any more, so no path may be left waiting. */
void check_finished(const Block &block, const Warps &warps)
{
    for (Wait kind : {Wait::WARP_SYNC, Wait::COLLECTIVE, Wait::BLOCK_BARRIER, Wait::CONVERGENCE})
        for (const Warp &warp : warps)
            for (const Path &path : warp.parked) {
                if (path.wait != kind)
                    continue;
                const Instruction &op = block.kernel->code[path.next - 1];
                if (kind == Wait::BLOCK_BARRIER)
                    stop(op, "block %u: divergent barrier: only %u of %u threads reached it", warp.rows[BLOCK][0],
                         block.barriers[path.barrier].arrived, block.barriers[path.barrier].expected);
                stop(op, "block %u, warp %u: lanes %08x are missing from a vote or shuffle with the mask %08x",
                     warp.rows[BLOCK][0], warp.rows[THREAD][0] / WARP, path.awaited & ~path.lanes, path.awaited);
            }
}

/* Returns the most instructions that one warp executed. */
uint64_t run_block(Block &block, Warps &warps, unsigned index, bool reverse)
{
    std::fill(block.shared.begin(), block.shared.end(), FILLING);
    for (unsigned i = 0; i < warps.size(); i++)
        start_warp(warps[i], block, index, i * WARP);
    for (bool went_on = true; went_on;) {
        went_on = false;
        for (size_t i = 0; i < warps.size(); i++)
            if (run_warp(warps[reverse ? warps.size() - 1 - i : i]))
                went_on |= release_barriers(block, warps);
    }
    check_finished(block, warps);
    uint64_t longest = 0;
    for (const Warp &warp : warps)
        longest = std::max(longest, warp.executed);
    return longest;
}

Block make_block(Kernel &kernel, const sim::Kernel &launched, unsigned blocks, unsigned threads, const void *args)
{
    const Listing &listing = *kernel.listing;
    auto dynamic_bytes = static_cast<uint32_t>(launched.shared_bytes);
    LaunchConstants constants = {
        {threads, 1, 1},     {blocks, 1, 1}, uint64_t{SHARED_WINDOW_HIGH} << 32, uint64_t{LOCAL_WINDOW_HIGH} << 32,
        listing.stack_bytes, dynamic_bytes};
    Block block = {&kernel, threads, profile_wanted()};
    block.launch_constants.resize(ARGUMENT_OFFSET + launched.args_bytes);
    memcpy(block.launch_constants.data(), &constants, sizeof constants);
    const uint64_t argument_address = uint64_t{ARGUMENT_WINDOW_HIGH} << 32 | ARGUMENT_OFFSET;
    memcpy(block.launch_constants.data() + ARGUMENT_ADDRESS_OFFSET, &argument_address, sizeof argument_address);
    memcpy(block.launch_constants.data() + ARGUMENT_OFFSET, args, launched.args_bytes);
    block.shared_end = SYSTEM_SHARED_BYTES + static_shared_bytes(listing) + dynamic_bytes;
    block.shared.resize(block.shared_end / sizeof FILLING + 1);
    return block;
}

/* Adds the kernel's name to the file that LEEWAY_SASS_LAUNCHED names, to show which kernels a run has reached. */
void note_launch(const Kernel &kernel)
{
    const char *path = getenv("LEEWAY_SASS_LAUNCHED");
    if (!path)
        return;
    FILE *file = fopen(path, "a");
    if (!file || fprintf(file, "%s\n", kernel.name.c_str()) < 0 || fclose(file) != 0)
        sim::fault("cannot write to %s", path);
}

} // namespace
} // namespace sass

/* In place of the simulator's own, which runs the kernel as the host's compiler built it. */
void sim::run_grid(Kernel launched, unsigned blocks, unsigned threads, const void *args, const SimSettings &settings)
{
    sass::Kernel &kernel = sass::kernel_of_stub(reinterpret_cast<const void *>(launched.function));
    sass::Block block = sass::make_block(kernel, launched, blocks, threads, args);
    sass::Warps warps((threads + sass::WARP - 1) / sass::WARP);
    unsigned count = settings.last_blocks && settings.last_blocks < blocks ? settings.last_blocks : blocks;
    uint64_t longest = 0;
    sass::watch_for_segfaults();
    for (unsigned i = 0; i < count; i++) {
        unsigned index = settings.reverse ? blocks - 1 - i : blocks - count + i;
        longest = std::max(longest, sass::run_block(block, warps, index, settings.reverse));
    }
    sigaction(SIGSEGV, &sass::simulators_handler, nullptr);
    if (!kernel.launches++)
        sass::note_launch(kernel);
    kernel.warps += uint64_t{count} * warps.size();
    kernel.longest_warps += longest;
    kernel.threads = threads;
    kernel.shared_bytes = static_cast<unsigned>(block.shared_end - sass::SYSTEM_SHARED_BYTES);
}
