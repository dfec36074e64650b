/* What `query` and `robot` share: a batch of rows that streams through in stretches, timed and summed up. */
#pragma once

#include "cli/contact_summary.h"
#include "cli/input.h"
#include "cli/results.h"

/* The rows that are in memory at one time: whole batch entries, or part of one entry. */
typedef struct Stretch {
    int64_t first_row, rows;
    int64_t first_entry, entries;
    int64_t horizon, per_step; /* of each entry */
} Stretch;

/* What the summary reports, gathered over all stretches. */
typedef struct Tally {
    int64_t hits, bad; /* rows that collide or have a cost; rows that are not numbers */
    double sum;
    float worst;
    int64_t worst_row; /* -1 until a row is found */
    int32_t worst_env;
    Sides worst_sides;
    ContactTally contacts;
} Tally;

typedef struct Batch Batch;
struct Batch {
    const Options *options;
    Mode mode;
    LwWorld *world;
    const LwRobotInfo *robot; /* NULL for plain spheres */
    LwDeviceInfo device;
    Input rows, env_idx;
    Switches switches;

    int axes;                           /* the leading axes of rows.array, which count rows */
    int64_t entries, horizon, per_step; /* B, H, N */
    int64_t row_width;                  /* input floats in a row */
    int64_t row_weight;                 /* about how many spheres' worth of memory a row takes */

    Stretch stretch;
    float *floats, *dts;
    int32_t *envs;
    Results results;
    const float *values;   /* of the stretch, for the summary; NULL if no collision query runs */
    ContactLists contacts; /* likewise */
    Tally tally;
    double *seconds; /* for each repeat */
    bool warned_far;

    /* Binds the stretch and the chosen results, and sets `values` and `contacts`. */
    LwStatus (*bind)(Batch *batch, LwError *error);
    LwStatus (*query)(Batch *batch, LwError *error);
    /* What the summary names for the worst row so far. All is negative if the chosen results do not tell. */
    Sides (*describe)(const Batch *batch, int64_t row);
};

/* Queries every row and writes the results. Call it once the world, the rows and their shape are set. */
LwStatus batch_run(Batch *batch, LwError *error);
void batch_close(Batch *batch);

/* A Result's labels; the context is the batch. */
const char *batch_obstacle_name(const void *context, int64_t row, int32_t slot);
const char *batch_link_name(const void *context, int64_t row, int32_t link);

// clang-format off
/* The results of --contacts that spheres and robots both have. `Output` is LwOutput or LwRobotOutput. */
#define CONTACT_RESULT(Output, field, source, options) \
    #field, source, offsetof(Output, field), (options)->contacts ? NULL : "needs --contacts"
#define SHARED_CONTACT_RESULTS(Output, source, options)                                                \
    {CONTACT_RESULT(Output, contact_count, source, options), .whole = true},                           \
    {CONTACT_RESULT(Output, contact_distance, source, options), .shape = {(options)->contacts}},       \
    {CONTACT_RESULT(Output, contact_points, source, options), .shape = {(options)->contacts, 2, 3}},   \
    {CONTACT_RESULT(Output, contact_normal, source, options), .shape = {(options)->contacts, 3}},      \
    {CONTACT_RESULT(Output, contact_obstacle, source, options), .whole = true, .shape = {(options)->contacts}, \
     .label = batch_obstacle_name}
// clang-format on

/* Prints the summary. If some row is the worst, returns true and leaves its line open for the caller to end. */
bool batch_summarise(const Batch *batch, const char *noun, FILE *stream);
void batch_print_timing(const Batch *batch, FILE *stream);
