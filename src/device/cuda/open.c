/* The CUDA back end: counting GPUs, and opening and closing one. */
#include "cuda/launch.h"
#include "device/cuda/gpu.h"

#include <stdio.h>

static LwStatus count_gpus(int *count, LwError *error)
{
    *count = 0; /* a failure leaves it unwritten */
    cudaError_t result = cudaGetDeviceCount(count);
    return gpu_status(NULL, result == cudaSuccess && !*count ? cudaErrorNoDevice : result, "looking for a GPU", error);
}

int32_t lw_gpu_count(LwError *why_none)
{
    int count;
    return count_gpus(&count, why_none) == LW_OK ? count : 0;
}

const char *lw_gpu_architectures(void)
{
    return LW_GPU_ARCHITECTURES;
}

static cudaError_t stop_in_context(Gpu *gpu)
{
    fence_destroy(&gpu->queries);
    fence_destroy(&gpu->edits);
    return gpu->copies ? cudaStreamDestroy(gpu->copies) : cudaSuccess;
}

static void gpu_close(LwDevice *device)
{
    Gpu *gpu = gpu_of(device);
    cudaError_t ignored; /* as when the process is exiting and CUDA has gone first */
    if (gpu->context)
        ON_GPU(ignored, gpu, TO_MANAGE, stop_in_context(gpu));
    free(gpu);
}

static const Backend cuda_backend = {
    .close = gpu_close,
    .prepare = gpu_prepare,
    .query = gpu_query,
    .prepare_robot = gpu_prepare_robot,
    .query_robot = gpu_query_robot,
    .free_scratch = gpu_free_scratch,
    .set_poses = gpu_set_poses,
    .set_voxels = gpu_set_voxels,
    .run_map_step = gpu_run_map_step,
    .allocate = gpu_allocate,
    .free = gpu_free,
    .check_array = gpu_check_array,
    .start_copy = gpu_start_copy,
    .finish_copies = gpu_finish_copies,
    .wait_for = gpu_wait_for,
    .wait_for_edits = gpu_wait_for_edits,
    .hold_back = gpu_hold_back,
    .note_query = gpu_note_query,
    .is_capturing = gpu_is_capturing,
};

static cudaError_t start_in_context(Gpu *gpu)
{
    struct cudaDeviceProp properties;
    CUDA_TRY(cudaGetDeviceProperties(&properties, gpu->base.info.gpu));
    snprintf(gpu->model, sizeof gpu->model, "%s", properties.name);
    snprintf(gpu->architecture, sizeof gpu->architecture, "sm_%d%d", properties.major, properties.minor);
    CUDA_TRY(probe_kernels());
    CUDA_TRY(fence_create(&gpu->queries));
    CUDA_TRY(fence_create(&gpu->edits));
    return cudaStreamCreateWithFlags(&gpu->copies, cudaStreamNonBlocking);
}

static cudaError_t start(Gpu *gpu, int index)
{
    gpu->base =
        (LwDevice){1, &cuda_backend, {sizeof(LwDeviceInfo), gpu->name, gpu->model, gpu->architecture, 0, index}};
    snprintf(gpu->name, sizeof gpu->name, "cuda:%d", index);
    CUDA_TRY(driver_load(&gpu->driver));
    CUDA_TRY(driver_choose_context(&gpu->driver, index, &gpu->context));
    cudaError_t result;
    ON_GPU(result, gpu, TO_MANAGE, start_in_context(gpu));
    return result;
}

LwStatus cuda_open(int gpu, LwDevice **device, LwError *error)
{
    int count;
    TRY(count_gpus(&count, error));
    if (gpu == CURRENT_GPU)
        TRY(gpu_status(NULL, cudaGetDevice(&gpu), "looking for the current GPU", error));
    if (gpu >= count)
        return FAIL(error, LW_ERROR_NO_DEVICE,
                    "there is no cuda:%d; the last GPU that CUDA shows is cuda:%d. Check CUDA_VISIBLE_DEVICES", gpu,
                    count - 1);
    Gpu *opened = NEW(Gpu);
    if (!opened)
        return FAIL_MEMORY(error);
    LwStatus status = gpu_status(opened, start(opened, gpu), "opening it", error);
    if (status == LW_OK)
        *device = &opened->base;
    else
        gpu_close(&opened->base);
    return status;
}
