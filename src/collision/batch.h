/* What sphere buffers and robot buffers do alike: bind a batch of rows, own result arrays, and join a world. */
#pragma once

#include "device/columns.h"
#include "device/device.h"

/* A result array that a buffer allocated. It is kept across binds. */
typedef struct Owned {
    void *memory;
    size_t bytes;
    bool on_device;
} Owned;

/* The part that both kinds of buffer have. */
typedef struct Batch {
    LwDevice *device;
    LwMemory memory;
    Scratch *scratch;
    bool of_robot;
    const LwRobotInfo *robot; /* NULL for spheres */
    uint64_t checked_links;   /* the digest of the last NamedLinks that the robot was found to have */
    Owned owned[MOST_OUTPUTS];
    bool in_graphs;       /* a query was captured, so a replay may write the owned arrays at any time */
    LIST(void *) retired; /* device arrays that were outgrown, but that such a replay may still write */
} Batch;

void batch_release(Batch *batch);

/* ---- Binding: batch.c ---- */

/* What LwBufferDef and LwRobotBufferDef both describe. */
typedef struct BatchDef {
    const char *rows_name;
    const float *rows; /* [batch, horizon, per_step, row_floats] */
    int64_t batch, horizon, per_step, row_floats;
    bool swept;
    const int32_t *batch_env_idx;
    const float *dt;
    const uint8_t *enable_obs_env;
    int32_t enable_env_count, enable_slot_count;
    const uint32_t *sphere_mask;
    uint32_t memory;
    uint64_t checkers;
} BatchDef;

/* Initialises the fields of a BatchDef that have the same name in both public structs. */
#define SHARED_FIELDS(def)                                                                                  \
    .batch = (def).batch, .horizon = (def).horizon, .batch_env_idx = (def).batch_env_idx, .dt = (def).dt,   \
    .enable_obs_env = (def).enable_obs_env, .enable_env_count = (def).enable_env_count,                     \
    .enable_slot_count = (def).enable_slot_count, .sphere_mask = (def).sphere_mask, .memory = (def).memory, \
    .checkers = (def).checkers

/* Checks the definition, and fills in zeroed arguments from it, all but masks.count. */
LwStatus batch_read_def(const BatchDef *def, QueryArgs *args, LwError *error);

/* A bind in progress. The batch does not change until binding_finish is told that all went well. */
typedef struct Binding {
    Batch *batch;
    LwMemory memory;
    int grown_count;
    struct {
        Owned *old, fresh;
    } grown[MOST_OUTPUTS]; /* the owned arrays that this bind replaces */
} Binding;

static inline void binding_start(Binding *binding, Batch *batch)
{
    binding->batch = batch;
    binding->grown_count = 0;
}

/* The caller's LwOutput or LwRobotOutput, and which of its arrays to bind. */
typedef struct OutputRequest {
    ArrayGroup group;
    void *output;      /* a copy of the caller's struct */
    uint64_t wanted;   /* ArraySpec.bit of arrays to allocate if the caller gives none */
    uint64_t omitted;  /* ArraySpec.bit of arrays to leave out even if the caller gives them */
    uint32_t features; /* Feature bits that the batch has */
    Owned *owned;      /* one for each row of the group's table */
} OutputRequest;

/* Points `args` and request->output at the caller's arrays, at the buffer's own, or at nothing. */
LwStatus binding_add_output(Binding *binding, const OutputRequest *request, QueryArgs *args, LwError *error);
/* Likewise for the lists of contacts, after the output's other arrays. `request` is the one for those. */
LwStatus binding_add_contacts(Binding *binding, OutputRequest request, int64_t capacity, QueryArgs *args,
                              LwError *error);
/* Refuses arrays that are misaligned or in the wrong memory, and results that overlap another array. */
LwStatus binding_check_arrays(const Binding *binding, const Columns *columns, LwError *error);
/* Keeps the new arrays if `status` is LW_OK, and else the old ones. Returns `status`. */
LwStatus binding_finish(Binding *binding, LwStatus status);

/* ---- Queries: launch.c ---- */

/* Checks a query's options, and fills them in. */
LwStatus read_query_options(const LwQueryDef *def, Mode mode, QueryArgs *args, LwError *error);
/* Joins the world to the arguments and runs the query, or on a GPU's memory launches it. For a robot, `args` starts a
 * RobotArgs, and `world` is NULL if the task needs none. */
LwStatus batch_launch(Batch *batch, const LwWorld *world, QueryArgs *args, void *stream, LwError *error);
