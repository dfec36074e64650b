/* Finding the process's own CUDA context, and borrowing it for the length of a call. */
#include "device/cuda/gpu.h"

/* The CUDA version whose function signatures the Driver struct declares; CUDA 13 changes that of cuCtxGetDevice. */
enum { DRIVER_API_VERSION = 12000 };

static cudaError_t find_entry(const char *name, void *function_address)
{
    void *function = NULL;
#if CUDART_VERSION >= 12050
    CUDA_TRY(cudaGetDriverEntryPointByVersion(name, &function, DRIVER_API_VERSION, cudaEnableDefault, NULL));
#else
    CUDA_TRY(cudaGetDriverEntryPoint(name, &function, cudaEnableDefault, NULL));
#endif
    memcpy(function_address, &function, sizeof function);
    return function ? cudaSuccess : cudaErrorInsufficientDriver;
}

cudaError_t driver_load(Driver *driver)
{
    CUDA_TRY(find_entry("cuCtxGetCurrent", &driver->current_context));
    CUDA_TRY(find_entry("cuCtxGetDevice", &driver->current_gpu));
    CUDA_TRY(find_entry("cuDeviceGet", &driver->gpu_at));
    CUDA_TRY(find_entry("cuDevicePrimaryCtxRetain", &driver->retain_primary));
    CUDA_TRY(find_entry("cuCtxPushCurrent", &driver->push));
    return find_entry("cuCtxPopCurrent", &driver->pop);
}

cudaError_t driver_choose_context(const Driver *driver, int index, CUcontext *context)
{
    CUdevice wanted = 0, current = 0;
    CUDA_TRY(driver->gpu_at(&wanted, index));
    CUDA_TRY(driver->current_context(context));
    if (*context && driver->current_gpu(&current) == CUDA_SUCCESS && current == wanted)
        return cudaSuccess;
    /* Never released: the last release would destroy it under a library that started after this one. */
    return (cudaError_t)driver->retain_primary(context, wanted);
}

cudaError_t gpu_enter(const Gpu *gpu, Purpose purpose, Visit *visit)
{
    *visit = (Visit){.gpu = gpu, .mode = cudaStreamCaptureModeRelaxed};
    CUcontext current = NULL;
    CUDA_TRY(gpu->driver.current_context(&current));
    if (current != gpu->context) {
        CUDA_TRY(gpu->driver.push(gpu->context));
        visit->pushed = true;
    }
    if (purpose == TO_MANAGE) {
        CUDA_TRY(cudaThreadExchangeStreamCaptureMode(&visit->mode));
        visit->relaxed = true;
    }
    return cudaSuccess;
}

void gpu_leave(Visit *visit)
{
    CUcontext popped = NULL;
    if (visit->relaxed)
        cudaThreadExchangeStreamCaptureMode(&visit->mode);
    if (visit->pushed)
        visit->gpu->driver.pop(&popped);
}
