/* A GPU's memory: getting it, telling whose an array is, and copying. */
#include "device/cuda/gpu.h"

#include <stdio.h>

LwStatus gpu_allocate(LwDevice *device, size_t bytes, void **memory, LwError *error)
{
    void *allocated = NULL;
    cudaError_t result;
    ON_GPU(result, gpu_of(device), TO_MANAGE, cudaMalloc(&allocated, bytes ? bytes : 1));
    if (result == cudaSuccess) {
        *memory = allocated;
        return LW_OK;
    }
    char doing[48];
    snprintf(doing, sizeof doing, "allocating %zu bytes", bytes);
    return gpu_status(gpu_of(device), result, doing, error);
}

/* CUDA does not promise that cudaFree waits for kernels. A wait fails only if no kernel can run any more. */
static cudaError_t free_when_unused(Gpu *gpu, void *memory)
{
    fence_wait(&gpu->queries);
    fence_wait(&gpu->edits);
    return cudaFree(memory);
}

void gpu_free(LwDevice *device, void *memory)
{
    cudaError_t ignored;
    if (memory)
        ON_GPU(ignored, gpu_of(device), TO_MANAGE, free_when_unused(gpu_of(device), memory));
}

LwStatus gpu_check_array(LwDevice *device, const void *array, LwMemory memory, const char *name, LwError *error)
{
    struct cudaPointerAttributes where = {0};
    cudaError_t result;
    ON_GPU(result, gpu_of(device), TO_MANAGE, cudaPointerGetAttributes(&where, array));
    TRY(gpu_status(gpu_of(device), result, "checking an array", error));
    bool on_a_gpu = where.type == cudaMemoryTypeDevice;
    if (memory == LW_MEMORY_HOST && on_a_gpu)
        return FAIL_ARGUMENT(error, "%s is in the memory of cuda:%d, not the host's; set memory to LW_MEMORY_DEVICE",
                             name, where.device);
    if (memory == LW_MEMORY_HOST || where.type == cudaMemoryTypeManaged)
        return LW_OK;
    if (!on_a_gpu)
        return FAIL_ARGUMENT(error, "%s is in host memory; copy it to %s, or set memory to LW_MEMORY_HOST", name,
                             device->info.name);
    if (where.device != device->info.gpu)
        return FAIL_ARGUMENT(error, "%s is in the memory of cuda:%d; copy it to %s, where it is to be used", name,
                             where.device, device->info.name);
    return LW_OK;
}

static cudaError_t start_copy(const Gpu *gpu, void *to, const void *from, size_t bytes)
{
    cudaError_t result = cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, gpu->copies);
    if (result != cudaSuccess) /* the caller gives up, and may free what earlier copies use */
        cudaStreamSynchronize(gpu->copies);
    return result;
}

LwStatus gpu_start_copy(LwDevice *device, void *to, const void *from, size_t bytes, LwError *error)
{
    cudaError_t result;
    ON_GPU(result, gpu_of(device), TO_MANAGE, start_copy(gpu_of(device), to, from, bytes));
    return gpu_status(gpu_of(device), result, "copying", error);
}

LwStatus gpu_finish_copies(LwDevice *device, LwError *error)
{
    cudaError_t result;
    ON_GPU(result, gpu_of(device), TO_MANAGE, cudaStreamSynchronize(gpu_of(device)->copies));
    return gpu_status(gpu_of(device), result, "copying", error);
}
