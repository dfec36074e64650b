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

/* What a stop adds to its workload, to reach further kernels. */
typedef enum Twist { PLAIN, LADEN, RULED } Twist;

static void add_rules(const Workload *workload)
{
    LwWorld *world = workload->world;
    for (int32_t env = 0; env < lw_world_env_count(world); env++) {
        LwObstacleDef first = {.size = sizeof first};
        int32_t slot = lw_obstacle_next(world, env, -1);
        must(lw_obstacle_get(world, env, slot, &first, &last_error));
        first.padding = 0.01f;
        must(lw_obstacle_set(world, env, slot, &first, &last_error));
    }
    const LwRobotInfo *robot = lw_robot_info(workload->robot);
    if (robot)
        must(lw_world_set_rule(world,
                               LW_DEF(LwRuleDef, .a = robot->link_names[0],
                                      .b = robot->link_names[robot->link_count / 2], .verdict = LW_RULE_FORBID,
                                      .margin = 0.01f, .a_kind = LW_NAME_LINK, .b_kind = LW_NAME_LINK),
                               &last_error));
    must(lw_world_commit(world, &last_error));
}

static Side side_open(LwDevice *device, const char *name, LwMemory memory, Twist twist)
{
    Side side = {scenario_load(device, name, TINY)};
    const LwRobotInfo *robot = lw_robot_info(side.scenario.workload.robot);
    const int64_t most_configs = twist == LADEN ? 6 : robot && robot->solid_count ? 16 : twist == RULED ? 32 : 96;
    if (twist == RULED)
        add_rules(&side.scenario.workload);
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

static void visit(Bench *bench, const char *name, Twist twist)
{
    const bool laden = twist == LADEN;
    Side cpu = side_open(bench->cpu, name, LW_MEMORY_HOST, twist),
         gpu = side_open(bench->gpu, name, LW_MEMORY_DEVICE, twist);
    int64_t queries = 0, touching = 0;
    for (QueryMode mode = COST; mode < MODE_COUNT; mode++)
        for (int variant = twist == PLAIN ? 0 : 2; variant < 4; variant++) {
            QuerySpec spec = {mode, .swept = variant & 1, .everything = variant & 2, .laden = laden,
                              .activation = mode == EDGES ? TOUR_EDGE_ACTIVATION : TOUR_ACTIVATION};
            if (spec_suits(spec, &cpu.batch.shape)) {
                touching += ask_both(bench, &cpu, &gpu, spec);
                queries++;
            }
        }
    printf("| %s%s | %lld | %lld | %lld |\n", name,
           laden            ? ", with a load"
           : twist == RULED ? ", with rules"
                            : "",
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
        visit(bench, stops[i], PLAIN);
    visit(bench, "configs@clutter", LADEN);
    visit(bench, "edges@clutter", LADEN);
    visit(bench, "mixed", RULED);
    visit(bench, "configs@mixed", RULED);
    visit(bench, "edges@mixed", RULED);
    visit(bench, "links", PLAIN);
    visit(bench, "link_edges", PLAIN);
    visit(bench, "links@mixed", RULED);
    visit(bench, "link_edges@mixed", RULED);
    measure_edits(bench, false);
    measure_maps(bench, false);
}
