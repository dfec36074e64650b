/* A batch of a scenario's rows, and a query of it that is bound to a buffer. */
#pragma once

#include "gpu.h"
#include "scenario.h"

/* The rows of `shape` are in `memory`. Its world and robot are not set. */
typedef struct Batch {
    Workload shape;
    LwMemory memory;
} Batch;

/* At most `rows` rows, or one if that is more: the start of the workload, or the workload over and over. */
Batch bench_batch_make(const Workload *workload, int64_t rows, LwMemory memory);
void bench_batch_release(Batch *batch);

typedef enum QueryMode { COST, DISTANCE, COLLIDE, CONTACTS, EDGES, KINEMATICS, GOALS, MODE_COUNT } QueryMode;

typedef struct QuerySpec {
    QueryMode mode;
    bool swept;
    /* With masks, switches, held spheres and the like, and every output. Otherwise it is as a benchmark would bind it.
     */
    bool everything;
    float activation; /* or the margin of contacts */
    bool laden;       /* with `everything`: the robot holds so many spheres that its workspace is in global memory */
} QuerySpec;

enum { LADEN_SPHERES = 1000, CONTACT_ROWS = 16 };
#define CONTACT_MARGIN 0.05f

/* With the activation distance that the benchmarks use. */
QuerySpec spec_of(const Workload *workload, QueryMode mode, bool swept);
bool spec_suits(QuerySpec spec, const Workload *workload);

typedef struct SpecName {
    char text[48];
} SpecName;

SpecName spec_name(QuerySpec spec);

typedef enum OutputKind {
    MEASURE,  /* floats that have one right value */
    POSES,    /* likewise, but for each quaternion's sign */
    SLOPE,    /* floats that jump where two things are equally near */
    IDENTITY, /* integers that do too */
    WITNESS,  /* integers that name any pair that collides, or are negative */
    VERDICT,  /* 1 for blocked and 0 for free */
    FRACTION  /* how far an edge is free */
} OutputKind;

typedef struct Output {
    const char *name;
    OutputKind kind;
    const void *array;
    int64_t width; /* of a row, in words */
    bool is_list;  /* a row is CONTACT_ROWS contacts */
} Output;

enum { MOST_OUTPUTS = 24, MOST_PLACED = 16 };

typedef struct Query {
    const Scenario *scenario;
    const Batch *batch;
    QuerySpec spec;
    LwCollisionBuffer *spheres; /* one of these two */
    LwRobotBuffer *robot;
    Output outputs[MOST_OUTPUTS]; /* those that the query writes; `value` is the first, if it is one */
    int output_count;
    void *placed[MOST_PLACED]; /* further inputs, in the batch's memory */
    int placed_count;
} Query;

Query query_bind(const Scenario *scenario, const Batch *batch, QuerySpec spec);
/* A Launch. */
void query_run(const void *query, cudaStream_t stream);
void query_release(Query *query);
