#pragma once

#include "cuda/launch.h"

#include <cuda_runtime.h>

enum Motion { STILL, SWEPT };

/* The modes that a kernel is compiled for. */
enum Modes { ONLY_DISTANCE, ONLY_COST, ONLY_COLLIDE, COST_OR_COLLIDE, ANY_MODE };

/* `mode`, in a form that tells the compiler what it cannot be. */
LW_INLINE Mode mode_among(Modes modes, Mode mode)
{
    if (modes == COST_OR_COLLIDE)
        return mode == MODE_COST ? MODE_COST : MODE_COLLIDE;
    return modes == ANY_MODE       ? mode
           : modes == ONLY_COST    ? MODE_COST
           : modes == ONLY_COLLIDE ? MODE_COLLIDE
                                   : MODE_DISTANCE;
}

/* Kernels ask for one block on a multiprocessor in their launch bounds. Without that, ptxas spills to fit more. */
template <typename Args>
static int launch(void (*kernel)(Args), int64_t blocks, int threads, const Args &args, void *stream)
{
    void *arguments[] = {const_cast<Args *>(&args)};
    return cudaLaunchKernel(kernel, dim3((unsigned)blocks), dim3((unsigned)threads), arguments, 0,
                            (cudaStream_t)stream);
}
