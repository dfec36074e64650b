/* leeway-gpu-bench: checks the GPU's answers against the CPU's, and times them beside other ways to get them. */
#include "bench.h"

#include <stdio.h>
#include <string.h>

static const char usage[] =
    "usage: leeway-gpu-bench [--quick | --small] [--only tour|rates|latency|edits|maps|once] [NAME | FOLDER/]...\n"
    "       leeway-gpu-bench --copy-scene FROM.json TO.json\n"
    "Without --only it runs all but once, or for named workloads their rates. A name is a built-in workload's, "
    "humanoid,\n"
    "humanoid-edges, mixed, map with --only once,\n"
    "or A@B for the rows of A in the world of B.\n"
    "A folder has scene.json, env_idx.npy and spheres.npy, or configs.npy with robot.urdf.";

enum { TOUR = 1, RATES = 2, LATENCY = 4, EDITS = 8, MAPS = 16, ONCE = 32 };

static unsigned part_named(const char *name)
{
    static const char *const parts[] = {"tour", "rates", "latency", "edits", "maps", "once"};
    for (int i = 0; name && i < COUNT_OF(parts); i++)
        if (strcmp(name, parts[i]) == 0)
            return 1u << i;
    quit(2, "%s", usage);
}

/* With its bulk data beside it, wherever that was. */
static int copy_scene(const char *from, const char *to)
{
    LwDevice *cpu = must_have(lw_device_create(LW_DEF(LwDeviceDef, .name = "cpu"), &last_error));
    LwWorld *world = must_have(lw_world_load(cpu, from, &last_error));
    must(lw_world_save(world, to, &last_error));
    lw_world_release(world);
    lw_device_release(cpu);
    return 0;
}

static void run(Bench *bench, unsigned parts, const char *const *names)
{
    const LwDeviceInfo *info = lw_device_info(bench->gpu);
    printf("%s (%s)\n", info->model, info->instruction_set);
    if (parts & TOUR)
        tour(bench);
    if (parts & RATES)
        measure_rates(bench, names);
    if (parts & LATENCY)
        measure_latency(bench, names);
    if (parts & EDITS)
        measure_edits(bench, true);
    if (parts & MAPS)
        measure_maps(bench, true);
    if (parts & ONCE)
        run_once(bench, names);
    if (parts != ONCE)
        printf("\n%s\n", bench->passed ? "The GPU's answers agree with the CPU's." : "Some checks FAILED.");
}

int main(int argc, char **argv)
{
    if (argc == 4 && strcmp(argv[1], "--copy-scene") == 0)
        return copy_scene(argv[2], argv[3]);
    Bench bench = {.scale = FULL, .passed = true};
    unsigned parts = 0;
    const char *const *names = (const char *const *)argv + 1;
    for (; *names && **names == '-'; names++)
        if (strcmp(*names, "--quick") == 0)
            bench.scale = TINY;
        else if (strcmp(*names, "--small") == 0)
            bench.scale = SMALL;
        else
            parts |= part_named(strcmp(*names, "--only") == 0 ? *++names : NULL);
    setvbuf(stdout, NULL, _IOLBF, 0);
    bench.gpu = must_have(lw_device_create(LW_DEF(LwDeviceDef, .name = "cuda"), &last_error));
    bench.cpu = must_have(lw_device_create(LW_DEF(LwDeviceDef, .name = "cpu"), &last_error));
    bench.timer.most_runs = bench.scale == FULL ? 200 : 1;
    must_cuda(cudaStreamCreate(&bench.timer.stream));

    run(&bench, parts ? parts : *names ? RATES : TOUR | RATES | LATENCY | EDITS | MAPS, names);

    must_cuda(cudaStreamDestroy(bench.timer.stream));
    lw_device_release(bench.gpu);
    lw_device_release(bench.cpu);
    return !bench.passed;
}
