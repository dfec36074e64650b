/* Host arrays pass through a GPU in chunks: while one is copied and computed, the host packs the next. */
#pragma once

#include "device/cuda/columns.h"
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
};

/* A sphere query uses only args.query. */
typedef struct Job {
    RobotArgs args;
    Columns columns;
    int (*launch)(RobotArgs *args, size_t work_bytes, void *stream);
} Job;

/* The room for a chunk of this many rows, wherever it starts; and the rows that fit in this much room. */
size_t chunk_bytes(const Columns *columns, int64_t rows);
int64_t chunk_rows(const Columns *columns, size_t bytes);

/* In the GPU's context. Nothing is left running, whatever it returns. */
cudaError_t run_staged(const Job *job, const Scratch *scratch);
