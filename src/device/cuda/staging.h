/* Host arrays pass through a GPU in chunks: while one is copied and computed, the host packs the next. */
#pragma once

#include "device/columns.h"
#include "device/cuda/gpu.h"

/* What one chunk in flight needs. */
typedef struct Stage {
    cudaStream_t stream;
    char *pinned, *device; /* chunk_bytes each */
    float *work;           /* work_bytes on the device, for the robot kernel */
} Stage;

typedef struct ScratchSize {
    int stages;
    size_t chunk_bytes, work_bytes;
} ScratchSize;

enum { MOST_STAGES = 2 };

struct Scratch {
    ScratchSize size;
    Stage stages[MOST_STAGES];

    /* How queries on device memory have used the first stage's `work`. */
    bool launched;
    unsigned long long stream_id; /* of the latest launch */
    bool captured;                /* a graph may use it at any time, so no later bind may */
    Scratch *retired;             /* the scratch of an earlier bind, kept for its graphs */
};

/* A query with its kernel's launcher. A query of spheres uses only args.query. */
typedef struct Job {
    RobotArgs args;
    Columns columns;
    bool masks_by_row;
    int (*launch)(RobotArgs *args, size_t work_bytes, void *stream);
} Job;

/* Call once job->columns lists the batch's arrays: adds what sending them in chunks needs. */
void job_split_columns(Job *job);

/* The most bytes that a chunk of this many rows can take. */
size_t chunk_bytes(const Columns *columns, int64_t rows);
/* The rows that fit in a chunk of this many bytes. */
int64_t chunk_rows(const Columns *columns, size_t bytes);

/* Runs the whole job. Call it in the GPU's context. Nothing is left running, whatever it returns. */
cudaError_t run_staged(const Job *job, const Scratch *scratch);
