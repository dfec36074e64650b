/* Device memory and timing. A function that fails prints why and ends the program. */
#pragma once

#include "workloads/support.h"

#include <cuda_runtime_api.h>
#include <stdbool.h>

void must_cuda(int result);
void *allocate_on_gpu(size_t bytes);
void *copy_to_gpu(const void *from, size_t bytes);
void release_on_gpu(const void *array);
/* Between any two memories. Returns once the bytes are there. */
void copy_bytes(void *to, const void *from, size_t bytes);

typedef void Launch(const void *context, cudaStream_t stream);

/* Each figure takes at most `most_runs` runs, and starts no new one after SECONDS_FOR_EACH_FIGURE. */
typedef struct Timer {
    cudaStream_t stream;
    int most_runs;
} Timer;

#define SECONDS_FOR_EACH_FIGURE 0.1

/* The best time between two CUDA events: what the work takes on the GPU. */
double seconds_on_gpu(const Timer *timer, Launch *launch, const void *context);
/* The median time on the host's clock from the call until the idle stream has finished: what a caller waits. */
double seconds_until_done(const Timer *timer, Launch *launch, const void *context);

cudaGraphExec_t graph_capture(const Timer *timer, Launch *launch, const void *context);
/* A Launch whose context is a cudaGraphExec_t. */
void graph_replay(const void *graph, cudaStream_t stream);
