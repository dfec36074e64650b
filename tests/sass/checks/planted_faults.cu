/* Faults for leeway-gpu-bench-planted, to show that the recorded counts and the comparison with the CPU notice them. */
#include <cuda_runtime.h>
#include <leeway/leeway.h>

static __global__ void planted_slow_kernel(const __grid_constant__ int rounds)
{
    for (int round = 0; round < rounds; round++)
        __nanosleep(0);
}

extern "C" LwStatus __real_lw_query_cost(const LwWorld *, LwCollisionBuffer *, const LwQueryDef *, LwError *);

/* Every cost query on spheres also does needless work. */
extern "C" LwStatus __wrap_lw_query_cost(const LwWorld *world, LwCollisionBuffer *buffer, const LwQueryDef *def,
                                         LwError *error)
{
    int rounds = 200;
    void *list[] = {&rounds};
    cudaLaunchKernel(planted_slow_kernel, dim3(100), dim3(32), list, 0, static_cast<cudaStream_t>(def->stream));
    return __real_lw_query_cost(world, buffer, def, error);
}

extern "C" LwStatus __real_lw_robot_edges(const LwWorld *, LwRobotBuffer *, const LwRobotQueryDef *, LwError *);

/* The first blocked edge of a batch on the GPU is called free. The benchmark gives the CPU no stream. */
extern "C" LwStatus __wrap_lw_robot_edges(const LwWorld *world, LwRobotBuffer *buffer, const LwRobotQueryDef *def,
                                          LwError *error)
{
    LwStatus status = __real_lw_robot_edges(world, buffer, def, error);
    if (!def->stream)
        return status;
    float *edge = lw_robot_buffer_output(buffer)->value, blocked = 0;
    while (cudaMemcpy(&blocked, edge, sizeof blocked, cudaMemcpyDefault) == cudaSuccess && blocked == 0)
        edge++;
    cudaMemsetAsync(edge, 0, sizeof *edge, static_cast<cudaStream_t>(def->stream));
    return status;
}
