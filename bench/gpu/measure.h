/* Timing by CUDA events, comparing answers, and the two yardsticks. */
#pragma once

#include "batch.h"

typedef void Launch(const void *context, cudaStream_t stream);

typedef struct Clock {
    cudaStream_t stream;
    int most_runs;
} Clock;

/* The best of several runs, after one to warm up unless there is only one. */
double seconds_of(const Clock *clock, Launch *launch, const void *context);
/* For each of many replays of a captured graph, queued back to back. */
double seconds_of_replay(const Clock *clock, const Query *query, int replays);
/* A copy, device to device, that reads and writes as many bytes as a cost query on these spheres. */
double seconds_of_copy(const Clock *clock, const Batch *batch);
/* NaN unless the world has only primitives. Its answers must be those of `expected`, on the host. */
double seconds_of_baseline(const Clock *clock, const Workload *workload, const Batch *batch, const Query *expected,
                           bool *agreed);

/* Whether answers in device memory are the expected ones, over `count` rows. Prints what differs. */
bool answers_agree(const char *who, const float *value, const float *gradient, const Query *expected, int64_t count);
