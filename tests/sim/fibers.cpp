/* Runs a grid, one block at a time. The first thread that can run always does, so the lanes of a group take
 * turns until all have ended or reached the block's barrier, and only then does the next group start. */
#include "fibers.h"

#include <cuda_profiler_api.h>
#include <sys/mman.h>

uint3 threadIdx, blockIdx;
dim3 blockDim, gridDim; // NOLINT(cert-err58-cpp): CUDA does not mark the constructor noexcept

namespace sim
{

enum : unsigned { WARP = 32, MOST_THREADS = 1024, STACK_BYTES = 512 << 10, GUARD_BYTES = 64 << 10 };

uint32_t results[MOST_THREADS];

namespace
{

/* Lanes that are waiting for the rest of their mask. */
struct Gathering {
    uint32_t mask, arrived, votes;
    WarpCollective kind;
};

struct Block {
    Kernel kernel;
    const void *args;
    bool reverse;
    unsigned warps, ended, at_barrier;
    int barrier_line;
    bool barrier_vote;
    uint32_t runnable[MOST_THREADS / WARP];
} block;

Place host, places[MOST_THREADS];
Gathering gatherings[MOST_THREADS];            /* a warp's worth for each warp; those with no arrivals are unused */
uint32_t open_gatherings[MOST_THREADS / WARP]; /* a bit for each that is in use */
uint32_t values[MOST_THREADS], sources[MOST_THREADS];
unsigned fibers_made;

void make_all_runnable()
{
    for (unsigned warp = 0; warp < block.warps; warp++) {
        unsigned lanes = blockDim.x - warp * WARP;
        block.runnable[warp] = lanes < WARP ? (1u << lanes) - 1 : ~0u;
    }
}

[[noreturn]] void explain_deadlock()
{
    for (unsigned thread = 0; thread < blockDim.x; thread++)
        if (const Gathering &waiting = gatherings[thread]; waiting.arrived)
            fault("block %u, warp %u: lanes %08x are missing from a vote or shuffle with the mask %08x", blockIdx.x,
                  thread / WARP, waiting.mask & ~waiting.arrived, waiting.mask);
    fault("block %u: divergent barrier: only %u of %u threads reached the one on line %d", blockIdx.x, block.at_barrier,
          blockDim.x, block.barrier_line);
}

inline Place *enter(unsigned warp)
{
    uint32_t lanes = block.runnable[warp];
    threadIdx.x = warp * WARP + (block.reverse ? WARP - 1 - __builtin_clz(lanes) : __builtin_ctz(lanes));
    return places + threadIdx.x;
}

Place *next_in_block()
{
    for (unsigned i = 0; i < block.warps; i++)
        if (unsigned warp = block.reverse ? block.warps - 1 - i : i; block.runnable[warp])
            return enter(warp);
    if (block.ended < blockDim.x)
        explain_deadlock();
    return &host;
}

inline Place *next(unsigned warp)
{
    return block.runnable[warp] ? enter(warp) : next_in_block();
}

[[noreturn]] void run_threads()
{
    for (;;) {
        block.kernel.call(block.kernel.function, block.args);
        unsigned thread = threadIdx.x;
        block.ended++;
        block.runnable[thread / WARP] &= ~(1u << thread % WARP);
        jump(places + thread, next(thread / WARP));
    }
}

void make_fiber(unsigned thread)
{
    void *memory = mmap(nullptr, STACK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED || mprotect(memory, GUARD_BYTES, PROT_NONE) != 0)
        fault("no memory for a thread's stack");
    size_t bytes = STACK_BYTES - thread % WARP * 576; /* so that the lanes' frames fall in different cache sets */
#ifdef SIM_OWN_SWITCH
    places[thread] = {static_cast<char *>(memory) + bytes - sizeof(void *), nullptr,
                      reinterpret_cast<void *>(run_threads)};
#else
    getcontext(places + thread);
    places[thread].uc_stack = {memory, 0, bytes};
    makecontext(places + thread, run_threads, 0);
#endif
}

/* Masks may overlap: some lanes may vote among themselves while the others wait for the whole warp. */
inline unsigned gathering_for(unsigned warp, uint32_t mask)
{
    for (uint32_t left = open_gatherings[warp]; left; left &= left - 1)
        if (unsigned index = __builtin_ctz(left); gatherings[warp * WARP + index].mask == mask)
            return index;
    return __builtin_ctz(~open_gatherings[warp]);
}

} // namespace

Handover arrive_in_warp(WarpCollective kind, uint32_t mask, uint32_t value, uint32_t source_lane)
{
    unsigned thread = threadIdx.x, warp = thread / WARP, first = warp * WARP, lane = thread % WARP;
    if (!(mask >> lane & mask >> source_lane & 1))
        fault("thread %u reads lane %u with the mask %08x, which must hold both", thread, source_lane, mask);
    unsigned index = gathering_for(warp, mask);
    Gathering &gathering = gatherings[first + index];
    open_gatherings[warp] |= 1u << index;
    if (!gathering.arrived)
        gathering = {mask, 0, 0, kind};
    else if (gathering.kind != kind)
        fault("thread %u is missing from a vote or shuffle with the mask %08x: it went to another", thread,
              gathering.mask);
    gathering.arrived |= 1u << lane;
    gathering.votes |= (value & 1) << lane;
    values[thread] = value;
    sources[thread] = first + source_lane;
    block.runnable[warp] &= ~(1u << lane);
    if (gathering.arrived == mask) {
        for (uint32_t left = mask; left; left &= left - 1) {
            unsigned other = first + __builtin_ctz(left);
            results[other] = kind == VOTE ? gathering.votes : values[sources[other]];
        }
        gathering.arrived = 0;
        open_gatherings[warp] &= ~(1u << index);
        block.runnable[warp] |= mask;
    }
    return {places + thread, next(warp)};
}

Handover arrive_in_block(bool vote, int line)
{
    unsigned thread = threadIdx.x;
    if (block.at_barrier && line != block.barrier_line)
        fault("block %u: divergent barrier: threads wait on lines %d and %d", blockIdx.x, block.barrier_line, line);
    block.barrier_vote = vote || (block.at_barrier && block.barrier_vote);
    block.barrier_line = line;
    block.runnable[thread / WARP] &= ~(1u << thread % WARP);
    if (++block.at_barrier < blockDim.x)
        return {places + thread, next(thread / WARP)};
    for (unsigned other = 0; other < blockDim.x; other++)
        results[other] = block.barrier_vote;
    block.at_barrier = 0;
    make_all_runnable();
    return {places + thread, next_in_block()};
}

void run_grid(Kernel kernel, unsigned blocks, unsigned threads, const void *args, const SimSettings &settings)
{
    while (fibers_made < threads)
        make_fiber(fibers_made++);
    gridDim = blocks;
    blockDim = threads;
    block = {kernel, args, settings.reverse, (threads + WARP - 1) / WARP};
    unsigned count = settings.last_blocks && settings.last_blocks < blocks ? settings.last_blocks : blocks;
    for (unsigned i = 0; i < count; i++) {
        blockIdx.x = settings.reverse ? blocks - 1 - i : blocks - count + i;
        block.ended = 0;
        renew_dynamic_shared(kernel.shared_bytes);
        make_all_runnable();
        jump(&host, next_in_block());
    }
}

} // namespace sim

/* Fibers count nothing. The interpreter of tests/sass has its own two. */
cudaError_t cudaProfilerStart()
{
    return cudaSuccess;
}

cudaError_t cudaProfilerStop()
{
    return cudaSuccess;
}
