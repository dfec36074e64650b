/* Makes every cost query on spheres launch a kernel that does needless work, to show that the recorded counts notice.
 */
#include <cuda_runtime.h>
#include <leeway/leeway.h>

static __global__ void planted_slow_kernel(const __grid_constant__ int rounds)
{
    for (int round = 0; round < rounds; round++)
        __nanosleep(0);
}

extern "C" LwStatus __real_lw_query_cost(const LwWorld *, LwCollisionBuffer *, const LwQueryDef *, LwError *);

extern "C" LwStatus __wrap_lw_query_cost(const LwWorld *world, LwCollisionBuffer *buffer, const LwQueryDef *def,
                                         LwError *error)
{
    int rounds = 200;
    void *list[] = {&rounds};
    cudaLaunchKernel(planted_slow_kernel, dim3(100), dim3(32), list, 0, static_cast<cudaStream_t>(def->stream));
    return __real_lw_query_cost(world, buffer, def, error);
}
