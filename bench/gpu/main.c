/* leeway-gpu-bench: checks the GPU's answers against the CPU's, and times them beside two yardsticks. */
#include "measure.h"

#include <dlfcn.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const char usage[] = "usage: leeway-gpu-bench [--quick] [NAME | FOLDER]...\n"
                            "       leeway-gpu-bench --copy-scene FROM.json TO.json\n"
                            "A folder has scene.json, env_idx.npy and spheres.npy, or configs.npy with robot.urdf.";

static const char *const built_in[] = {"shelves", "scattered", "clutter", "meshes",
                                       "voxels",  "cloud",     "configs", "edges"};

/* Rows after tiling, by WorkloadInput. The spheres and their results take 640 MB, far beyond any L2 cache. */
static const int64_t tiled_rows[] = {20000000, 2000000, 200000};

typedef enum Side { CPU, GPU, GPU_WITHOUT_LDG, SIDES } Side;

typedef struct Bench {
    LwDevice *devices[SIDES];
    Clock clock;
    bool quick, agreed;
} Bench;

/* The second library is built from the same sources, so its device works in this one, with its own kernels. */
static __typeof__(lw_device_create) *creator_without_ldg(void)
{
    __typeof__(lw_device_create) *create = lw_device_create;
#ifndef LEEWAY_SIM
    void *library = dlopen("libleeway-ldg-off.so", RTLD_NOW | RTLD_LOCAL);
    void *found = library ? dlsym(library, "lw_device_create") : NULL;
    if (!found)
        quit(1, "%s", dlerror());
    memcpy(&create, &found, sizeof found);
#endif
    return create;
}

static Workload load(const Bench *bench, Side side, const char *name)
{
    if (!strchr(name, '/')) {
        WorkloadSize small = {.batch = strcmp(name, "configs") == 0 ? 64
                                       : strcmp(name, "edges") == 0 ? 16
                                                                    : 1,
                              .quick = true};
        return workload_make(bench->devices[side], name, bench->quick ? small : (WorkloadSize){0});
    }
    char urdf[4096], srdf[4096];
    snprintf(urdf, sizeof urdf, "%s/robot.urdf", name);
    snprintf(srdf, sizeof srdf, "%s/robot.srdf", name);
    Workload workload = workload_read(bench->devices[side], name, urdf, access(srdf, F_OK) == 0 ? srdf : NULL);
    if (bench->quick)
        workload_thin(&workload, 1 + workload_count(&workload) / (workload.robot ? 256 : 4096));
    return workload;
}

static void print_rate(int64_t count, double seconds)
{
    if (isnan(seconds))
        printf(" |");
    else
        printf(" %.5g |", (double)count / seconds * 1e-6);
}

static void measure_question(Bench *bench, const char *name, const Workload *sides, const Batch *batch,
                             Question question)
{
    Batch on_host = batch_on_host(sides + CPU);
    Query expected = query_bind(sides + CPU, &on_host, question);
    query_run(&expected, NULL);
    double seconds[SIDES], baseline = NAN, copy = NAN;
    for (Side side = GPU; side < SIDES; side++) {
        Query query = query_bind(sides + side, batch, question);
        seconds[side] = seconds_of(&bench->clock, query_run, &query);
        int64_t last_tile = batch->count - on_host.count;
        bench->agreed &= answers_agree(side == GPU ? "the GPU" : "the GPU without lw_ldg", query.value + last_tile,
                                       query.gradient ? query.gradient + last_tile * query.gradient_width : NULL,
                                       &expected, on_host.count);
        query_release(&query);
    }
    if (question == COST && !sides->robot) {
        baseline = seconds_of_baseline(&bench->clock, sides + GPU, batch, &expected, &bench->agreed);
        copy = seconds_of_copy(&bench->clock, batch);
    }
    query_release(&expected);
    printf("| %s | %s | %lld |", name, question_names[question], (long long)batch->count);
    print_rate(batch->count, seconds[GPU]);
    print_rate(batch->count, seconds[GPU_WITHOUT_LDG]);
    print_rate(batch->count, baseline);
    print_rate(batch->count, copy);
    printf("\n");
}

static void measure_workload(Bench *bench, const char *name)
{
    Workload sides[SIDES];
    for (Side side = CPU; side < SIDES; side++)
        sides[side] = load(bench, side, name);
    if (!workload_count(sides))
        quit(2, "%s: the batch is empty", name);
    Batch batch = batch_on_gpu(sides, bench->quick ? 2 * workload_count(sides) : tiled_rows[sides->input]);
    for (Question question = COST; question < QUESTION_COUNT; question++)
        if (question_suits(question, sides))
            measure_question(bench, name, sides, &batch, question);
    batch_release(&batch);
    for (Side side = CPU; side < SIDES; side++)
        workload_release(sides + side);
}

static void measure_replay(const Bench *bench)
{
    Workload one = workload_make(bench->devices[GPU], "shelves", (WorkloadSize){.batch = 1, .envs = 1});
    Batch batch = batch_on_gpu(&one, 1);
    Query query = query_bind(&one, &batch, COST);
    printf("\nOne trajectory of %lld steps and %lld spheres, cost, replayed from a graph: %.3g us\n",
           (long long)one.horizon, (long long)one.sphere_count,
           seconds_of_replay(&bench->clock, &query, bench->quick ? 2 : 1000) * 1e6);
    query_release(&query);
    batch_release(&batch);
    workload_release(&one);
}

/* With its bulk data beside it, wherever that was. */
static int copy_scene(const char *from, const char *to)
{
    LwDevice *cpu = lw_device_create(LW_DEF(LwDeviceDef, .name = "cpu"), &last_error);
    LwWorld *world = lw_world_load(cpu, from, &last_error);
    must(lw_world_save(world, to, &last_error));
    lw_world_release(world);
    lw_device_release(cpu);
    return 0;
}

int main(int argc, char **argv)
{
    if (argc == 4 && strcmp(argv[1], "--copy-scene") == 0)
        return copy_scene(argv[2], argv[3]);
    Bench bench = {.quick = argc > 1 && strcmp(argv[1], "--quick") == 0, .agreed = true};
    int first = 1 + bench.quick;
    for (int i = first; i < argc; i++)
        if (argv[i][0] == '-')
            quit(2, "%s", usage);
    setvbuf(stdout, NULL, _IOLBF, 0);
    bench.devices[GPU_WITHOUT_LDG] = must_have(creator_without_ldg()(LW_DEF(LwDeviceDef, .name = "cuda"), &last_error));
    bench.devices[GPU] = must_have(lw_device_create(LW_DEF(LwDeviceDef, .name = "cuda"), &last_error));
    bench.devices[CPU] = must_have(lw_device_create(LW_DEF(LwDeviceDef, .name = "cpu"), &last_error));
    bench.clock.most_runs = bench.quick ? 1 : 20;
    must_cuda(cudaStreamCreate(&bench.clock.stream));

    const LwDeviceInfo *info = lw_device_info(bench.devices[GPU]);
    printf("%s (%s), in millions of spheres, configurations or edges a second\n\n", info->model, info->instruction_set);
    printf("| Workload | Query | Rows | leeway | Without lw_ldg | Baseline | Copy |\n|---|---|--:|--:|--:|--:|--:|\n");
    for (int i = 0; first == argc && i < COUNT_OF(built_in); i++)
        measure_workload(&bench, built_in[i]);
    for (int i = first; i < argc; i++)
        measure_workload(&bench, argv[i]);
    if (first == argc)
        measure_replay(&bench);
    printf("\n%s\n", bench.agreed ? "The GPU's answers agree with the CPU's." : "Some answers DIFFER from the CPU's.");

    must_cuda(cudaStreamDestroy(bench.clock.stream));
    for (Side side = CPU; side < SIDES; side++)
        lw_device_release(bench.devices[side]);
    return !bench.agreed;
}
