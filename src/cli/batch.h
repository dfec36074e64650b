/* What `query` and `robot` share: a batch of rows that streams through in stretches, timed and summed up. */
#pragma once

#include "cli/input.h"
#include "cli/results.h"

/* Whole batch entries, or part of one. */
typedef struct Stretch {
    int64_t first_row, rows;
    int64_t first_entry, entries;
    int64_t horizon, per_step; /* of each entry */
} Stretch;

typedef struct Tally {
    int64_t hits, bad; /* rows that collide or have a cost; rows that are not numbers */
    double sum;
    float worst;
    int64_t worst_row; /* -1 before there is one */
    int32_t worst_env;
    int32_t worst_details[3];
} Tally;

typedef struct Batch Batch;
struct Batch {
    const Options *options;
    Mode mode;
    LwWorld *world;
    LwDeviceInfo device;
    Input rows, env_idx;
    Switches switches;

    int axes;                           /* of rows.array, that are not one row's own */
    int64_t entries, horizon, per_step; /* B, H, N */
    int64_t row_width;                  /* floats that come in */
    int64_t row_weight;                 /* about how many spheres' worth of memory a row takes */

    Stretch stretch;
    float *floats, *dts;
    int32_t *envs;
    Results results;
    const float *values; /* of the stretch, for the summary; NULL if no collision query runs */
    Tally tally;
    double *seconds; /* for each repeat */
    bool warned_far;

    /* Binds the stretch and the chosen results, and sets `values`. */
    LwStatus (*bind)(Batch *batch, LwError *error);
    LwStatus (*query)(Batch *batch, LwError *error);
    /* What the summary should remember of a row, if it turns out the worst. */
    void (*describe)(const Batch *batch, int64_t row, int32_t details[3]);
};

/* After the world, the rows and their shape are set. */
LwStatus batch_run(Batch *batch, LwError *error);
void batch_close(Batch *batch);

/* A Result's label; the context is the batch. */
const char *batch_obstacle_name(const void *context, int64_t row, int32_t slot);

/* Prints all but the last line, which names the worst row. Returns whether there is one, and then starts it. */
bool batch_summarise(const Batch *batch, const char *noun, FILE *stream);
void batch_print_timing(const Batch *batch, FILE *stream);
