#include "baselines.h"
#include "bench.h"

#include <cuda_profiler_api.h>
#include <dlfcn.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

bool timed_spec(const Workload *workload, int index, QuerySpec *spec)
{
    static const QuerySpec all[] = {{COST}, {DISTANCE}, {COLLIDE}, {COST, .swept = true}, {CONTACTS}, {EDGES}};
    for (int i = 0; i < COUNT_OF(all); i++)
        /* A robot's configurations here are random, and no trajectories to sweep along. The lists of contacts of as
         * many plain spheres would not fit in memory. */
        if (spec_suits(all[i], workload) && (workload->robot ? !all[i].swept : all[i].mode != CONTACTS) && !index--) {
            *spec = spec_of(workload, all[i].mode, all[i].swept);
            return true;
        }
    return false;
}

/* Whole copies of the workload. Its spheres and their results take 640 MB; a robot's rows have some 10^8 spheres
 * between them, and its edges a tenth of that. A solid counts as many spheres. */
static int64_t tiled_rows(const Bench *bench, const Workload *workload)
{
    const LwRobotInfo *info = lw_robot_info(workload->robot);
    int64_t count = workload_count(workload), spheres = info ? info->sphere_count + 100 * info->solid_count : 0;
    int64_t wanted =
        !workload->robot ? 20000000 : (workload->input == INPUT_EDGES ? 10000000 : 100000000) / (spheres + 1);
    return count * (bench->scale == FULL ? (wanted + count - 1) / count : 2);
}

/* The second library is built from the same sources, so its device works in this one, with its own kernels. */
static LwDevice *device_without_ldg(void)
{
#ifdef LEEWAY_SIM
    return NULL;
#else
    __typeof__(lw_device_create) *create = NULL;
    void *library = dlopen("libleeway-ldg-off.so.0", RTLD_NOW | RTLD_LOCAL);
    void *found = library ? dlsym(library, "lw_device_create") : NULL;
    if (!found)
        quit(1, "%s", dlerror());
    memcpy(&create, &found, sizeof found);
    return must_have(create(LW_DEF(LwDeviceDef, .name = "cuda"), &last_error));
#endif
}

static void print_rate(double rows_a_second)
{
    isnan(rows_a_second) ? printf(" |") : printf(" %.5g |", rows_a_second * 1e-6);
}

static double rate_of_leeway(Bench *bench, const char *who, const Scenario *scenario, const Batch *batch,
                             const Query *expected)
{
    if (!scenario->workload.world)
        return NAN;
    Query query = query_bind(scenario, batch, expected->spec);
    int64_t rows = workload_count(&batch->shape), last_tile = rows - workload_count(&expected->batch->shape);
    double seconds = seconds_on_gpu(&bench->timer, query_run, &query);
    bench->passed &= queries_agree(who, &query, 0, expected) && queries_agree(who, &query, last_tile, expected);
    query_release(&query);
    return (double)rows / seconds;
}

static void measure_scenario(Bench *bench, LwDevice *without_ldg, const char *name)
{
    Scenario cpu = scenario_load(bench->cpu, name, bench->scale), gpu = scenario_load(bench->gpu, name, bench->scale);
    Scenario plain = without_ldg ? scenario_load(without_ldg, name, bench->scale) : (Scenario){0};
    Batch tile = bench_batch_make(&cpu.workload, workload_count(&cpu.workload), LW_MEMORY_HOST);
    Batch batch = bench_batch_make(&cpu.workload, tiled_rows(bench, &cpu.workload), LW_MEMORY_DEVICE);
    QuerySpec spec;
    for (int i = 0; timed_spec(&cpu.workload, i, &spec); i++) {
        Query expected = query_bind(&cpu, &tile, spec);
        query_run(&expected, NULL);
        double own = rate_of_leeway(bench, "the GPU", &gpu, &batch, &expected);
        double plain_loads = rate_of_leeway(bench, "the GPU without lw_ldg", &plain, &batch, &expected);
        BaselineRates others = baseline_rates(&bench->timer, &batch, &expected, &bench->passed);
        printf("| %s | %s | %lld |", name, spec_name(spec).text, (long long)workload_count(&batch.shape));
        const double rates[] = {own, plain_loads, others.by_pair, others.by_sphere, others.copy};
        for (int column = 0; column < COUNT_OF(rates); column++)
            print_rate(rates[column]);
        printf("\n");
        query_release(&expected);
    }
    bench_batch_release(&batch);
    bench_batch_release(&tile);
    scenario_release(&plain);
    scenario_release(&gpu);
    scenario_release(&cpu);
}

void measure_rates(Bench *bench, const char *const *names)
{
    static const char *const usual[] = {"shelves",
                                        "configs",
                                        "meshes",
                                        "edges",
                                        "humanoid",
                                        "clutter",
                                        "voxels",
                                        "cloud",
                                        "scattered",
                                        "configs@meshes",
                                        "configs@voxels",
                                        "configs@cloud",
                                        "edges@meshes",
                                        "links",
                                        "link_edges",
                                        "furnished",
                                        NULL};
    LwDevice *without_ldg = device_without_ldg();
    printf("\nMillions of spheres, configurations or edges a second:\n\n");
    printf("| Workload | Query | Rows | leeway | Without lw_ldg | cuRobo's layout | Thread a sphere | Copy |\n");
    printf("|---|---|--:|--:|--:|--:|--:|--:|\n");
    for (names = *names ? names : usual; *names; names++)
        measure_scenario(bench, without_ldg, *names);
    lw_device_release(without_ldg);
}

void run_once(Bench *bench, const char *const *names)
{
    static const char *const usual[] = {"shelves", "scattered", "clutter",        "meshes",    "voxels",
                                        "cloud",   "configs",   "configs@meshes", "edges",     "humanoid",
                                        "map",     "links",     "link_edges",     "furnished", NULL};
    for (names = *names ? names : usual; *names; names++) {
        if (strcmp(*names, "map") == 0) {
            run_maps_once(bench);
            continue;
        }
        Scenario gpu = scenario_load(bench->gpu, *names, bench->scale);
        Batch batch = bench_batch_make(&gpu.workload, workload_count(&gpu.workload), LW_MEMORY_DEVICE);
        QuerySpec spec;
        for (int i = 0; timed_spec(&gpu.workload, i, &spec); i++) {
            Query query = query_bind(&gpu, &batch, spec);
            printf("\nquery: %s %s\nrows: %lld\n", *names, spec_name(spec).text,
                   (long long)workload_count(&batch.shape));
            must_cuda(cudaDeviceSynchronize());
            must_cuda(cudaProfilerStart());
            query_run(&query, bench->timer.stream);
            must_cuda(cudaDeviceSynchronize());
            must_cuda(cudaProfilerStop());
            query_release(&query);
        }
        bench_batch_release(&batch);
        scenario_release(&gpu);
    }
}
