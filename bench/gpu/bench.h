/* The parts of leeway-gpu-bench. Each prints a Markdown table, a row at a time. */
#pragma once

#include "compare.h"

typedef struct Bench {
    LwDevice *cpu, *gpu;
    Timer timer;
    Scale scale;
    bool passed;
} Bench;

/* Small queries of every kind, each with contacts, that between them launch every kernel. It times nothing. */
void tour(Bench *bench);
/* Rows a second on batches far larger than any cache, beside the baselines. */
void measure_rates(Bench *bench, const char *const *names);
/* What a caller waits, for batches of 1 to a million rows, in device memory, from a graph and in host memory. */
void measure_latency(Bench *bench, const char *const *names);
/* Moving obstacles and replacing voxels. */
void measure_edits(Bench *bench, bool timed);
/* Fusing depth frames and scans into a map. */
void measure_maps(Bench *bench, bool timed);
/* One update of each kind, as run_once runs a query. */
void run_maps_once(Bench *bench);
/* Each query once, between cudaProfilerStart and cudaProfilerStop. */
void run_once(Bench *bench, const char *const *names);

/* The queries that are timed or counted. Returns whether there is an `index`th one for this workload. */
bool timed_spec(const Workload *workload, int index, QuerySpec *spec);
