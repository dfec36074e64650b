#include "measure.h"

#include "baseline.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SECONDS_FOR_EACH_FIGURE 0.3

static double time_once(cudaStream_t stream, Launch *launch, const void *context)
{
    cudaEvent_t start = NULL, end = NULL;
    float milliseconds = 0;
    must_cuda(cudaEventCreate(&start));
    must_cuda(cudaEventCreate(&end));
    must_cuda(cudaEventRecord(start, stream));
    launch(context, stream);
    must_cuda(cudaEventRecord(end, stream));
    must_cuda(cudaEventSynchronize(end));
    must_cuda(cudaEventElapsedTime(&milliseconds, start, end));
    must_cuda(cudaEventDestroy(start));
    must_cuda(cudaEventDestroy(end));
    return milliseconds * 1e-3;
}

double seconds_of(const Clock *clock, Launch *launch, const void *context)
{
    double best = time_once(clock->stream, launch, context), spent = 0;
    for (int run = 1; run < clock->most_runs && spent < SECONDS_FOR_EACH_FIGURE; run++) {
        double seconds = time_once(clock->stream, launch, context);
        best = fmin(best, seconds);
        spent += seconds;
    }
    return best;
}

typedef struct Replays {
    cudaGraphExec_t graph;
    int count;
} Replays;

static void launch_replays(const void *context, cudaStream_t stream)
{
    const Replays *replays = context;
    for (int i = 0; i < replays->count; i++)
        must_cuda(cudaGraphLaunch(replays->graph, stream));
}

double seconds_of_replay(const Clock *clock, const Query *query, int replays)
{
    cudaGraph_t graph = NULL;
    Replays many = {NULL, replays};
    must_cuda(cudaStreamBeginCapture(clock->stream, cudaStreamCaptureModeGlobal));
    query_run(query, clock->stream);
    must_cuda(cudaStreamEndCapture(clock->stream, &graph));
    must_cuda(cudaGraphInstantiate(&many.graph, graph, 0));
    double seconds = seconds_of(clock, launch_replays, &many);
    must_cuda(cudaGraphExecDestroy(many.graph));
    must_cuda(cudaGraphDestroy(graph));
    return seconds / replays;
}

typedef struct Copy {
    void *to;
    const void *from;
    size_t bytes;
} Copy;

static void launch_copy(const void *context, cudaStream_t stream)
{
    const Copy *copy = context;
    must_cuda(cudaMemcpyAsync(copy->to, copy->from, copy->bytes, cudaMemcpyDeviceToDevice, stream));
}

double seconds_of_copy(const Clock *clock, const Batch *batch)
{
    size_t bytes = (size_t)batch->count * 4 * sizeof(float);
    Copy copy = {gpu_array(bytes), batch->values, bytes};
    double seconds = seconds_of(clock, launch_copy, &copy);
    must_cuda(cudaFree(copy.to));
    return seconds;
}

static BaselineObstacle baseline_obstacle(const LwObstacleDef *def)
{
    BaselineObstacle obstacle = {.kind = def->flags & LW_OBSTACLE_DISABLED ? 0 : def->kind, .radius = def->radius};
    memcpy(obstacle.pose, def->pose, sizeof def->pose);
    for (int axis = 0; axis < 3; axis++) {
        obstacle.a[axis] = def->kind == LW_CUBOID ? def->dims[axis] / 2 : def->kind == LW_CAPSULE ? def->base[axis] : 0;
        obstacle.b[axis] = def->kind == LW_CAPSULE ? def->tip[axis] : 0;
    }
    if (def->kind == LW_CYLINDER)
        obstacle.a[2] = def->height / 2;
    return obstacle;
}

/* Returns the most obstacles of any environment, or 0 if one is not a primitive. `table` may be NULL. */
static int64_t list_primitives(LwWorld *world, BaselineObstacle *table, int64_t per_env)
{
    int64_t most = 0;
    for (int32_t env = 0; env < lw_world_env_count(world); env++) {
        int64_t count = 0;
        for (int32_t slot = -1; (slot = lw_obstacle_next(world, env, slot)) >= 0; count++) {
            LwObstacleDef def = {sizeof def};
            must(lw_obstacle_get(world, env, slot, &def, &last_error));
            if (def.kind > LW_PLANE)
                return 0;
            if (table)
                table[env * per_env + count] = baseline_obstacle(&def);
        }
        most = count > most ? count : most;
    }
    return most;
}

static void launch_the_baseline(const void *args, cudaStream_t stream)
{
    must_cuda(launch_baseline(args, stream));
}

double seconds_of_baseline(const Clock *clock, const Workload *workload, const Batch *batch, const Query *expected,
                           bool *agreed)
{
    int64_t per_env = list_primitives(workload->world, NULL, 0), places = per_env * lw_world_env_count(workload->world);
    if (!per_env)
        return NAN;
    BaselineObstacle *table = allocate(places, sizeof *table), *on_gpu = gpu_array((size_t)places * sizeof *table);
    list_primitives(workload->world, table, per_env);
    copy_bytes(on_gpu, table, (size_t)places * sizeof *table);
    size_t bytes = (size_t)batch->count * sizeof(float);
    BaselineArgs args = {
        batch->values, batch->env_idx,      on_gpu,           batch->count,        batch->count / batch->entries,
        per_env,       WORKLOAD_ACTIVATION, gpu_array(bytes), gpu_array(3 * bytes)};
    double seconds = seconds_of(clock, launch_the_baseline, &args);
    *agreed &= answers_agree("the baseline", args.cost, args.gradient, expected, workload_count(workload));
    must_cuda(cudaFree(args.cost));
    must_cuda(cudaFree(args.gradient));
    must_cuda(cudaFree(on_gpu));
    free(table);
    return seconds;
}

static int64_t rows_differing(const float *on_gpu, const float *expected, int64_t count, int64_t width, float tolerance)
{
    float *got = allocate(count * width, sizeof(float));
    copy_bytes(got, on_gpu, (size_t)(count * width) * sizeof(float));
    int64_t rows = 0;
    for (int64_t row = 0; row < count; row++) {
        bool differs = false;
        for (int64_t i = row * width; i < (row + 1) * width; i++)
            differs |= got[i] != expected[i] &&
                       !(fabsf(got[i] - expected[i]) <= tolerance * fmaxf(1, fabsf(got[i])) && isfinite(got[i]));
        rows += differs;
    }
    free(got);
    return rows;
}

/* Rounding may tip a sphere that just touches, an edge within its tolerance of touching, and a gradient between
 * two faces that are equally near. Distances and costs have no such excuse. */
bool answers_agree(const char *who, const float *value, const float *gradient, const Query *expected, int64_t count)
{
    int64_t values = rows_differing(value, expected->value, count, 1, 1e-4f);
    int64_t gradients =
        gradient ? rows_differing(gradient, expected->gradient, count, expected->gradient_width, 0.02f) : 0;
    int64_t excused = expected->question == COLLIDE ? count / 10000 : expected->question == EDGES ? 1 + count / 200 : 0;
    if (values <= excused && gradients <= 1 + count / 200)
        return true;
    printf("MISMATCH: in %s, %s and the CPU differ in %lld values and %lld gradients of %lld\n",
           question_names[expected->question], who, (long long)values, (long long)gradients, (long long)count);
    return false;
}
