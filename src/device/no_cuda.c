/* Takes the CUDA back end's place in a build without nvcc. */
#include "device/device.h"

LwStatus cuda_open(int gpu, LwDevice **device, LwError *error)
{
    (void)gpu, (void)device;
    return FAIL(error, LW_ERROR_NO_DEVICE,
                "this leeway was built without CUDA; install the CUDA Toolkit and build it again, or use the CPU");
}

int32_t lw_gpu_count(LwError *why_none)
{
    cuda_open(CURRENT_GPU, NULL, why_none);
    return 0;
}

const char *lw_gpu_architectures(void)
{
    return "";
}
