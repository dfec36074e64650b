#include "bench.h"

#include <stdio.h>

/* Wide enough for contacts in every scenario. Edges have their own, so that some stay free. */
#define TOUR_ACTIVATION 0.05f
#define TOUR_EDGE_ACTIVATION 0.002f

/* Each robot meets primitives alone and every kind of obstacle, since those take different kernels. */
static const char *const stops[] = {
    "shelves",  "scattered",      "clutter",         "shelves@meshes",       "voxels", "cloud",
    "mixed",    "configs",        "configs@clutter", "configs@mixed",        "edges",  "edges@mixed",
    "humanoid", "humanoid@mixed", "humanoid-edges",  "humanoid-edges@mixed",
};

/* The rows that come within the activation distance of something. */
static int64_t contacts(const Query *query)
{
    const float *values = query->outputs[0].array;
    int64_t count = 0;
    for (int64_t row = 0; row < workload_count(&query->batch->shape); row++)
        count += query->spec.mode == DISTANCE || query->spec.mode == CONTACTS ? values[row] < query->spec.activation
                                                                              : values[row] > 0;
    return count;
}

typedef struct Side {
    Scenario scenario;
    Batch batch;
} Side;

static Side side_open(LwDevice *device, const char *name, LwMemory memory, bool laden)
{
    const int64_t most_configs = laden ? 6 : 96;
    Side side = {scenario_load(device, name, TINY)};
    int64_t rows = workload_count(&side.scenario.workload);
    side.batch = bench_batch_make(&side.scenario.workload,
                                  side.scenario.model && rows > most_configs ? most_configs : rows, memory);
    return side;
}

/* Returns the number of contacts. */
static int64_t ask_both(Bench *bench, const Side *cpu, const Side *gpu, QuerySpec spec)
{
    Query expected = query_bind(&cpu->scenario, &cpu->batch, spec),
          query = query_bind(&gpu->scenario, &gpu->batch, spec);
    query_run(&expected, NULL);
    query_run(&query, bench->timer.stream);
    bench->passed &= queries_agree("the GPU", &query, 0, &expected);
    int64_t count = spec.mode <= EDGES ? contacts(&expected) : 0;
    if (spec.mode <= EDGES && !count) {
        printf("NO CONTACTS: %s, %s\n", cpu->scenario.name, spec_name(spec).text);
        bench->passed = false;
    }
    query_release(&query);
    query_release(&expected);
    return count;
}

static void visit(Bench *bench, const char *name, bool laden)
{
    Side cpu = side_open(bench->cpu, name, LW_MEMORY_HOST, laden),
         gpu = side_open(bench->gpu, name, LW_MEMORY_DEVICE, laden);
    int64_t queries = 0, touching = 0;
    for (QueryMode mode = COST; mode < MODE_COUNT; mode++)
        for (int variant = laden ? 2 : 0; variant < 4; variant++) {
            QuerySpec spec = {mode, .swept = variant & 1, .everything = variant & 2, .laden = laden,
                              .activation = mode == EDGES ? TOUR_EDGE_ACTIVATION : TOUR_ACTIVATION};
            if (spec_suits(spec, &cpu.batch.shape)) {
                touching += ask_both(bench, &cpu, &gpu, spec);
                queries++;
            }
        }
    printf("| %s%s | %lld | %lld | %lld |\n", name, laden ? ", with a load" : "",
           (long long)workload_count(&cpu.batch.shape), (long long)queries, (long long)touching);
    for (Side *side = &cpu; side; side = side == &cpu ? &gpu : NULL) {
        bench_batch_release(&side->batch);
        scenario_release(&side->scenario);
    }
}

void tour(Bench *bench)
{
    printf("\nEvery kind of query, with every output held against the CPU's:\n\n");
    printf("| Workload | Rows | Queries | Rows in contact, over all |\n|---|--:|--:|--:|\n");
    for (int i = 0; i < COUNT_OF(stops); i++)
        visit(bench, stops[i], false);
    visit(bench, "configs@clutter", true);
    visit(bench, "edges@clutter", true);
    measure_edits(bench, false);
    measure_maps(bench, false);
}
