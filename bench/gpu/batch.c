#include "batch.h"

const char *const question_names[QUESTION_COUNT] = {"cost", "distance", "collide", "swept cost", "edges"};

bool question_suits(Question question, const Workload *workload)
{
    return (question == EDGES) == (workload->input == INPUT_EDGES) &&
           (question != SWEPT_COST || (workload->horizon > 1 && workload->input == INPUT_SPHERES));
}

void must_cuda(int result)
{
    if (result != cudaSuccess)
        quit(1, "CUDA failed: %s", cudaGetErrorString((cudaError_t)result));
}

void *gpu_array(size_t bytes)
{
    void *array = NULL;
    must_cuda(cudaMalloc(&array, bytes));
    return array;
}

void copy_bytes(void *to, const void *from, size_t bytes)
{
    must_cuda(cudaMemcpy(to, from, bytes, cudaMemcpyDefault));
    must_cuda(cudaDeviceSynchronize());
}

static void *tiled(const void *tile, size_t bytes, int64_t tiles)
{
    char *array = gpu_array(bytes * (size_t)tiles);
    copy_bytes(array, tile, bytes);
    for (int64_t done = 1; done < tiles; done *= 2)
        copy_bytes(array + bytes * (size_t)done, array, bytes * (size_t)(done < tiles - done ? done : tiles - done));
    return array;
}

Batch batch_on_host(const Workload *workload)
{
    return (Batch){workload->values, workload->env_idx, workload->batch, workload_count(workload), LW_MEMORY_HOST};
}

Batch batch_on_gpu(const Workload *workload, int64_t count)
{
    int64_t rows = workload_count(workload), tiles = (count + rows - 1) / rows;
    return (Batch){tiled(workload->values, (size_t)(rows * workload->width) * sizeof(float), tiles),
                   tiled(workload->env_idx, (size_t)workload->batch * sizeof(int32_t), tiles), workload->batch * tiles,
                   rows * tiles, LW_MEMORY_DEVICE};
}

void batch_release(Batch *batch)
{
    must_cuda(cudaFree(batch->values));
    must_cuda(cudaFree(batch->env_idx));
}

Query query_bind(const Workload *workload, const Batch *batch, Question question)
{
    Query query = {workload->world, question};
    bool smooth = question != COLLIDE && question != EDGES;
    if (workload->robot) {
        query.robot = must_have(lw_robot_buffer_create(
            workload->robot,
            LW_DEF(LwRobotBufferDef, batch->values, batch->entries, workload->horizon, .batch_env_idx = batch->env_idx,
                   .flags = question == EDGES ? LW_ROBOT_EDGES : 0, .memory = batch->memory,
                   .out_buffer = LW_DEF(LwRobotOutput, .want = smooth ? LW_WANT_GRADIENT : 0)),
            &last_error));
        query.value = lw_robot_buffer_output(query.robot)->value;
        query.gradient = lw_robot_buffer_output(query.robot)->gradient;
        query.gradient_width = workload->width;
        return query;
    }
    query.spheres = must_have(lw_buffer_create(
        workload->world,
        LW_DEF(LwBufferDef, batch->values, batch->entries, workload->horizon, workload->sphere_count,
               .batch_env_idx = batch->env_idx, .flags = question == SWEPT_COST ? LW_BUFFER_SWEPT : 0,
               .memory = batch->memory, .out_buffer = LW_DEF(LwOutput, .omit = smooth ? 0 : LW_OMIT_GRADIENT)),
        &last_error));
    query.value = lw_buffer_output(query.spheres, LW_CHECKER_COMBINED)->value;
    query.gradient = lw_buffer_output(query.spheres, LW_CHECKER_COMBINED)->gradient;
    query.gradient_width = 3;
    return query;
}

void query_run(const void *context, cudaStream_t stream)
{
    static __typeof__(lw_query_cost) *const of_spheres[] = {lw_query_cost, lw_query_distance, lw_query_collide,
                                                            lw_query_cost, NULL};
    static __typeof__(lw_robot_cost) *const of_robot[] = {lw_robot_cost, lw_robot_distance, lw_robot_collide, NULL,
                                                          lw_robot_edges};
    const Query *query = context;
    float activation = query->robot && query->question != COST ? 0.0f : WORKLOAD_ACTIVATION;
    if (query->robot)
        must(of_robot[query->question](query->world, query->robot,
                                       LW_DEF(LwRobotQueryDef, .activation = activation, .stream = stream),
                                       &last_error));
    else
        must(of_spheres[query->question](query->world, query->spheres,
                                         LW_DEF(LwQueryDef, .activation = activation, .stream = stream), &last_error));
}

void query_release(Query *query)
{
    lw_buffer_release(query->spheres);
    lw_robot_buffer_release(query->robot);
}
