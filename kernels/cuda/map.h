/* The launcher of a map's steps. */
#pragma once

#include "layout/map_args.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Only launches on `stream`, a cudaStream_t, and returns a cudaError_t. args->count is not 0. */
int launch_map(const MapArgs *args, void *stream);

#ifdef __cplusplus
}
#endif
