/* Steering the CUDA simulator from a test. Everything else goes through CUDA's own runtime API.
 *
 * Work on a stream runs only when something waits for it, so a missing wait gives a wrong answer. A fault in a
 * kernel, a host access to device memory, or a call that CUDA forbids prints "simulator: ..." and ends the process. */
#pragma once

#include <cuda_runtime_api.h>

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Change these between calls. */
typedef struct SimSettings {
    int gpus;             /* 0 to 2; default 2 */
    int driver_version;   /* as cudaDriverGetVersion gives it; 0 for no driver */
    size_t memory_bytes;  /* of each GPU */
    bool lacks_code;      /* no kernel was built for these GPUs */
    bool reverse;         /* blocks and threads run last to first; default whether LEEWAY_SIM_ORDER is "reverse" */
    bool lenient;         /* a forbidden call returns CUDA's error instead of ending the process */
    unsigned last_blocks; /* if not 0, only so many of a grid run, to reach huge indices quickly */
} SimSettings;

SimSettings *sim_settings(void);

typedef struct SimCounts {
    int64_t launches, allocations, frees, copies, clears, waits; /* calls so far */
    int64_t contexts, blocks_held, streams_held;                 /* alive now; blocks are of any memory */
    int64_t most_streams_busy;                                   /* that had work queued at one time */
} SimCounts;

SimCounts sim_counts(void);

/* Lets `skipped` calls of this function pass, then makes one return `result`. NULL means any function but those
 * that only give something back. */
void sim_fail(const char *function, int64_t skipped, cudaError_t result);
/* Withdraws the failure. Returns whether it had happened. */
bool sim_stop_failing(void);

#ifdef __cplusplus
}
#endif
