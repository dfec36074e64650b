/* Asks the CPU to start loading memory that will be needed soon. An address that is not mapped is harmless. */
#pragma once

#include "simd/compiler.h"

enum { CACHE_LINE = 64 };

/* Data that is needed only after much other work waits in the second-level cache, where it evicts nothing in use. */
typedef enum PrefetchUse { PREFETCH_SOON, PREFETCH_LATER } PrefetchUse;

LW_INLINE void prefetch_for(PrefetchUse use, uintptr_t address, size_t bytes)
{
    _Pragma("GCC unroll 8") for (size_t offset = 0; offset < bytes; offset += CACHE_LINE)
    {
        const void *line = (const void *)(address + offset); // NOLINT(performance-no-int-to-ptr)
        use == PREFETCH_SOON ? __builtin_prefetch(line, 0, 3) : __builtin_prefetch(line, 0, 2);
        __asm__ volatile(""); /* or GCC drops a function that does nothing else */
    }
}

LW_INLINE void prefetch_bytes(const void *start, size_t bytes)
{
    prefetch_for(PREFETCH_SOON, (uintptr_t)start, bytes);
}
