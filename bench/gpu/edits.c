/* Each edit is made on the GPU and on the CPU, and a query then shows whether the two worlds are the same. */
#include "bench.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct Edit {
    LwWorld *world;
    LwVoxels *voxels;
    const float *data;
    LwMemory memory;
    int32_t envs, slots;
} Edit;

static void move_one(const void *context, cudaStream_t stream)
{
    (void)stream;
    const Edit *edit = context;
    must(lw_obstacle_move(edit->world, 0, 0, edit->data, &last_error));
    must(lw_world_commit(edit->world, &last_error));
}

static void move_all(const void *context, cudaStream_t stream)
{
    const Edit *edit = context;
    must(lw_world_set_poses(edit->world,
                            LW_DEF(LwPosesDef, edit->data, .env_count = edit->envs, .slot_count = edit->slots,
                                   .memory = edit->memory, .stream = stream),
                            &last_error));
    if (edit->memory == LW_MEMORY_HOST)
        must(lw_world_commit(edit->world, &last_error));
}

static void set_voxels(const void *context, cudaStream_t stream)
{
    const Edit *edit = context;
    must(lw_voxels_set(edit->voxels, LW_DEF(LwVoxelValues, edit->data, .memory = edit->memory, .stream = stream),
                       &last_error));
}

/* The slots that every environment has, and the field in the first one, if it is a field. */
static Edit edit_of(const Scenario *scenario)
{
    Edit edit = {scenario->workload.world, .envs = lw_world_env_count(scenario->workload.world), .slots = INT32_MAX};
    for (int32_t env = 0; env < edit.envs; env++) {
        int32_t count = 0;
        while (lw_obstacle_next(edit.world, env, count - 1) == count)
            count++;
        edit.slots = count < edit.slots ? count : edit.slots;
    }
    LwObstacleDef first = {sizeof first};
    must(lw_obstacle_get(edit.world, 0, 0, &first, &last_error));
    edit.voxels = first.kind == LW_VOXELS ? first.voxels : NULL;
    return edit;
}

/* The world as it is, with every obstacle 2 cm higher or the field's surface 2 cm further out. */
static float *changed_data(const Edit *edit, int64_t *count)
{
    const float change = 0.02f;
    const LwVoxelsDef *grid = edit->voxels ? lw_voxels_info(edit->voxels) : NULL;
    *count = grid ? (int64_t)grid->nx * grid->ny * grid->nz : (int64_t)edit->envs * edit->slots * 7;
    float *data = allocate(*count, sizeof *data);
    if (grid)
        must(lw_voxels_get(edit->voxels, data, &last_error));
    for (int64_t i = 0; grid && i < *count; i++)
        data[i] -= change;
    for (int64_t i = 0; !grid && i < *count / 7; i++) {
        LwObstacleDef def = {sizeof def};
        must(lw_obstacle_get(edit->world, (int32_t)(i / edit->slots), (int32_t)(i % edit->slots), &def, &last_error));
        for (int k = 0; k < 7; k++)
            data[7 * i + k] = def.pose[k] + (k == 2 ? change : 0);
    }
    return data;
}

static bool worlds_agree(const Bench *bench, const char *title, const Scenario *cpu, const Scenario *gpu)
{
    Batch batch = bench_batch_make(&cpu->workload, workload_count(&cpu->workload), LW_MEMORY_HOST);
    QuerySpec spec = spec_of(&cpu->workload, DISTANCE, false);
    Query expected = query_bind(cpu, &batch, spec), query = query_bind(gpu, &batch, spec);
    query_run(&expected, NULL);
    query_run(&query, bench->timer.stream);
    bool agree = queries_agree(title, &query, 0, &expected);
    query_release(&query);
    query_release(&expected);
    bench_batch_release(&batch);
    return agree;
}

static const struct {
    const char *title, *workload;
    Launch *make;
    LwMemory memory;
} edits[] = {
    {"one move and a commit", "shelves", move_one, LW_MEMORY_HOST},
    {"poses from the host and a commit", "shelves", move_all, LW_MEMORY_HOST},
    {"poses from the device", "shelves", move_all, LW_MEMORY_DEVICE},
    {"poses from the device", "clutter", move_all, LW_MEMORY_DEVICE},
    {"poses from the device", "meshes", move_all, LW_MEMORY_DEVICE},
    {"voxels from the host", "voxels", set_voxels, LW_MEMORY_HOST},
    {"voxels from the device", "voxels", set_voxels, LW_MEMORY_DEVICE},
};

void measure_edits(Bench *bench, bool timed)
{
    Scale scale = timed ? bench->scale : TINY;
    Timer timer = {bench->timer.stream, timed ? bench->timer.most_runs : 1};
    if (timed)
        printf("\nEdits, from the call until they are done:\n\n| Workload | Edit | Obstacles or cells | Microseconds "
               "|\n|---|---|--:|--:|\n");
    for (int i = 0; i < COUNT_OF(edits); i++) {
        Scenario cpu = scenario_load(bench->cpu, edits[i].workload, scale),
                 gpu = scenario_load(bench->gpu, edits[i].workload, scale);
        Edit on_cpu = edit_of(&cpu), on_gpu = edit_of(&gpu);
        int64_t floats = 0;
        float *data = changed_data(&on_cpu, &floats), *copy = copy_to_gpu(data, (size_t)floats * sizeof *data);
        on_cpu.data = data;
        edits[i].make(&on_cpu, NULL);
        on_gpu.memory = edits[i].memory;
        on_gpu.data = on_gpu.memory == LW_MEMORY_DEVICE ? copy : data;
        double seconds = seconds_until_done(&timer, edits[i].make, &on_gpu);
        bench->passed &= worlds_agree(bench, edits[i].title, &cpu, &gpu);
        if (timed)
            printf("| %s | %s | %lld | %.1f |\n", cpu.name, edits[i].title,
                   (long long)(edits[i].make == move_one ? 1
                               : on_cpu.voxels           ? floats
                                                         : floats / 7),
                   1e6 * seconds);
        release_on_gpu(copy);
        free(data);
        scenario_release(&gpu);
        scenario_release(&cpu);
    }
}
