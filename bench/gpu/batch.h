/* A workload's batch, bound to a buffer, and the questions that the benchmark asks of it. */
#pragma once

#include "workloads.h"
#include "workloads/support.h"

#include <cuda_runtime_api.h>

typedef enum Question { COST, DISTANCE, COLLIDE, SWEPT_COST, EDGES, QUESTION_COUNT } Question;

extern const char *const question_names[QUESTION_COUNT];
bool question_suits(Question question, const Workload *workload);

/* The arrays on the GPU, or the workload's own. */
typedef struct Batch {
    float *values;
    int32_t *env_idx;
    int64_t entries, count;
    LwMemory memory;
} Batch;

Batch batch_on_host(const Workload *workload);
/* Whole copies of the workload, one after another, until there are at least `count` rows. */
Batch batch_on_gpu(const Workload *workload, int64_t count);
void batch_release(Batch *batch);

typedef struct Query {
    const LwWorld *world;
    Question question;
    LwCollisionBuffer *spheres; /* one of these two */
    LwRobotBuffer *robot;
    const float *value, *gradient; /* the second may be NULL */
    int64_t gradient_width;
} Query;

Query query_bind(const Workload *workload, const Batch *batch, Question question);
void query_run(const void *query, cudaStream_t stream);
void query_release(Query *query);

void must_cuda(int result);
void *gpu_array(size_t bytes);
/* Returns once the bytes are there. */
void copy_bytes(void *to, const void *from, size_t bytes);
