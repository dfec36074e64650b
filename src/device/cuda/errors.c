/* CUDA's error codes as a status, and a message that says what to do. */
#include "device/cuda/gpu.h"

typedef struct Advice {
    cudaError_t result;
    LwStatus status;
    const char *text;
} Advice;

#define CAPTURING \
    "a CUDA graph is being captured; only queries and edits from device memory can be, so do this before or after"
#define FAULTED                                                                                                     \
    "a kernel in this process faulted, and CUDA cannot go on; check that every array is as long as its shape says " \
    "and still allocated, then restart the process"

static const Advice advice[] = {
    {cudaErrorMemoryAllocation, LW_ERROR_MEMORY,
     "out of memory; free some on the GPU, or use smaller batches or scenes"},
    {cudaErrorNoDevice, LW_ERROR_NO_DEVICE,
     "the NVIDIA driver shows no GPU; check nvidia-smi and CUDA_VISIBLE_DEVICES, or use the CPU"},
    {cudaErrorStubLibrary, LW_ERROR_NO_DEVICE,
     "the libcuda that was loaded is the toolkit's stub; take its folder out of LD_LIBRARY_PATH"},
    {cudaErrorSystemDriverMismatch, LW_ERROR_NO_DEVICE,
     "the NVIDIA driver's library and kernel module differ in version; reboot, or install the driver again"},
    {cudaErrorDevicesUnavailable, LW_ERROR_NO_DEVICE,
     "the GPU is reserved for another process; check its compute mode with nvidia-smi"},
    {cudaErrorInitializationError, LW_ERROR_NO_DEVICE,
     "CUDA cannot start, as in a child that was forked after its parent used it; spawn the process instead, or use the "
     "CPU"},
    {cudaErrorUnsupportedPtxVersion, LW_ERROR_NO_DEVICE,
     "the driver is too old to compile this leeway's PTX; update it, or build leeway with this GPU in "
     "CMAKE_CUDA_ARCHITECTURES"},
    {cudaErrorInvalidResourceHandle, LW_ERROR_ARGUMENT,
     "the stream is not one of this GPU's context; create it with this GPU current"},
    {cudaErrorContextIsDestroyed, LW_ERROR_DEVICE,
     "its context was destroyed or reset; release every handle on it and create them again"},
    {cudaErrorStreamCaptureUnsupported, LW_ERROR_ARGUMENT, CAPTURING},
    {cudaErrorStreamCaptureImplicit, LW_ERROR_ARGUMENT,
     "the default stream cannot be used during a capture; pass the stream that is capturing"},
    {cudaErrorStreamCaptureInvalidated, LW_ERROR_DEVICE,
     "an earlier error spoiled the stream's capture; end it and capture again"},
    {cudaErrorIllegalAddress, LW_ERROR_DEVICE, FAULTED},
    {cudaErrorMisalignedAddress, LW_ERROR_DEVICE, FAULTED},
    {cudaErrorLaunchFailure, LW_ERROR_DEVICE, FAULTED},
    {cudaErrorLaunchTimeout, LW_ERROR_DEVICE,
     "a kernel ran past the display's time limit; restart the process and use smaller batches"},
};

static LwStatus fail_driver(LwError *error)
{
    int version = 0;
    if (cudaDriverGetVersion(&version) != cudaSuccess || !version)
        return FAIL(error, LW_ERROR_NO_DEVICE, "no NVIDIA driver was found; install one, or use the CPU");
    return FAIL(error, LW_ERROR_NO_DEVICE,
                "the NVIDIA driver is too old: it supports CUDA %d.%d and this leeway was built with CUDA %d.%d; "
                "update the driver, or build leeway with an older toolkit",
                version / 1000, version % 1000 / 10, CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10);
}

static LwStatus fail_no_code(const Gpu *gpu, LwError *error)
{
    return FAIL(error, LW_ERROR_NO_DEVICE,
                "%s: this leeway has no code for the %s (%s), only for %s; build it with "
                "-DCMAKE_CUDA_ARCHITECTURES=%s, or use the CPU",
                gpu->name, gpu->model, gpu->architecture, lw_gpu_architectures(), gpu->architecture + strlen("sm_"));
}

LwStatus gpu_status(const Gpu *gpu, cudaError_t result, const char *doing, LwError *error)
{
    if (result == cudaSuccess)
        return LW_OK;
    cudaGetLastError(); /* reported here, so nobody else should find it */
    if (result == cudaErrorInsufficientDriver || result == cudaErrorCallRequiresNewerDriver)
        return fail_driver(error);
    if (gpu && (result == cudaErrorNoKernelImageForDevice || result == cudaErrorInvalidDeviceFunction))
        return fail_no_code(gpu, error);
    Advice found = {result, LW_ERROR_DEVICE, "CUDA failed; check the GPU with nvidia-smi, and restart the process"};
    for (size_t i = 0; i < COUNT_OF(advice); i++)
        if (advice[i].result == result)
            found = advice[i];
    return FAIL(error, found.status, "%s%swhile %s: %s (%s)", gpu ? gpu->name : "", gpu ? ": " : "", doing, found.text,
                cudaGetErrorName(result));
}
