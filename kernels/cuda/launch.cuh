#pragma once

#include "cuda/launch.h"

#include <cuda_runtime.h>

template <typename Args>
static int launch(void (*kernel)(Args), int64_t blocks, int threads, const Args &args, void *stream)
{
    void *arguments[] = {const_cast<Args *>(&args)};
    return cudaLaunchKernel(kernel, dim3((unsigned)blocks), dim3((unsigned)threads), arguments, 0,
                            (cudaStream_t)stream);
}
