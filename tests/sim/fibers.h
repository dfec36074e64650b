/* Each CUDA thread is a fiber. One runs until it has to meet others, and then hands over to the next. */
#pragma once

#include "sim.h"

#include <stddef.h>
#include <stdint.h>
#if !defined(__x86_64__) || defined(SIM_UCONTEXT)
#include <ucontext.h>
#endif

extern uint3 threadIdx, blockIdx;
extern dim3 blockDim, gridDim;

namespace sim
{

[[noreturn]] __attribute__((format(printf, 1, 2), cold)) void fault(const char *format, ...);

#if defined(__x86_64__) && !defined(SIM_UCONTEXT)
#define SIM_OWN_SWITCH 1
struct Place {
    void *stack, *frame, *code;
};

/* Inline and by a jump: a return to another fiber's caller would be mispredicted every time. */
inline __attribute__((always_inline)) void jump(Place *from, Place *to)
{
    asm volatile("lea 1f(%%rip), %%rax\n"
                 "mov %%rsp, 0(%0)\n mov %%rbp, 8(%0)\n mov %%rax, 16(%0)\n"
                 "mov 0(%1), %%rsp\n mov 8(%1), %%rbp\n jmp *16(%1)\n"
                 "1:"
                 : "+D"(from), "+S"(to)
                 :
                 : "rax", "rbx", "rcx", "rdx", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15", "xmm0", "xmm1",
                   "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", "xmm13",
                   "xmm14", "xmm15", "memory", "cc");
}
#else
using Place = ucontext_t;

inline void jump(Place *from, Place *to)
{
    if (from != to)
        swapcontext(from, to);
}
#endif

enum WarpCollective : uint32_t { VOTE = 1, SHUFFLE, WARP_BARRIER };

struct Handover {
    Place *from, *to;
};

/* Each records that the running thread has arrived, and picks the next to run. */
Handover arrive_in_warp(WarpCollective kind, uint32_t mask, uint32_t value, uint32_t source_lane);
Handover arrive_in_block(bool vote, int line);

/* What each thread takes away from its last vote or shuffle. */
extern uint32_t results[];

inline __attribute__((always_inline)) uint32_t meet(Handover handover)
{
    jump(handover.from, handover.to);
    return results[threadIdx.x];
}

/* A kernel with its argument's type erased. */
struct Kernel {
    void (*call)(void (*function)(), const void *args);
    void (*function)();
    size_t args_bytes;
    size_t shared_bytes = 0; /* dynamic shared memory for each block */
};

/* What `extern __shared__` stands for: the running block's dynamic shared memory, which ends at a guard page. */
extern void *dynamic_shared;
void renew_dynamic_shared(size_t bytes);
/* The most shared memory, static and dynamic, that a block has by default, and after cudaFuncSetAttribute. */
enum : size_t { DEFAULT_SHARED_BYTES = 48 << 10, MOST_SHARED_BYTES = 227 << 10 };
/* What cudaFuncSetAttribute has allowed this kernel in the current context, or `otherwise`. */
size_t allowed_dynamic_shared(const void *function, size_t otherwise);

cudaError_t launch(Kernel kernel, dim3 grid, dim3 block, const void *args, size_t shared_bytes, cudaStream_t stream);
void run_grid(Kernel kernel, unsigned blocks, unsigned threads, const void *args, const SimSettings &settings);

/* All memory that a kernel may touch is in this range. */
extern uintptr_t arena_start, arena_bytes;

} // namespace sim
