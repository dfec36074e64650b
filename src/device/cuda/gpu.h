/* A GPU, and how to work on it without disturbing whoever else in the process uses CUDA. */
#pragma once

#include "device/cuda/fence.h"
#include "device/device.h"

#include <cuda.h>
#include <cuda_runtime_api.h>

/* The runtime API has no contexts. These come from the driver at run time, so the library loads without one. */
typedef struct Driver {
    CUresult (*current_context)(CUcontext *context);
    CUresult (*current_gpu)(CUdevice *gpu);
    CUresult (*gpu_at)(CUdevice *gpu, int index);
    CUresult (*retain_primary)(CUcontext *context, CUdevice gpu);
    CUresult (*push)(CUcontext context);
    CUresult (*pop)(CUcontext *context);
} Driver;

typedef struct Gpu {
    LwDevice base;
    Driver driver;
    CUcontext context;
    cudaStream_t copies;  /* non-blocking, so that it never meets the caller's work or capture */
    Fence queries, edits; /* launched on the caller's streams */
    _Atomic bool changes_maps;
    char name[20], model[256], architecture[28];
} Gpu;

static inline Gpu *gpu_of(LwDevice *device)
{
    return (Gpu *)device;
}

/* ---- context.c ---- */

cudaError_t driver_load(Driver *driver);
/* The thread's current context if it is on this GPU, else the GPU's primary one. */
cudaError_t driver_choose_context(const Driver *driver, int index, CUcontext *context);

/* Why the GPU's context is entered. */
typedef enum Purpose {
    TO_LAUNCH, /* work on the caller's stream, which a graph may capture */
    TO_MANAGE  /* allocating, copying or waiting, which happens at once even while a graph is being captured */
} Purpose;

/* What gpu_enter changed on the calling thread, for gpu_leave to put back. */
typedef struct Visit {
    const Gpu *gpu;
    bool pushed, relaxed;
    enum cudaStreamCaptureMode mode;
} Visit;

/* Call gpu_leave whether or not this succeeds. */
cudaError_t gpu_enter(const Gpu *gpu, Purpose purpose, Visit *visit);
void gpu_leave(Visit *visit);

/* Sets `result` to the cudaError_t of an expression that runs in the GPU's context. */
#define ON_GPU(result, gpu, purpose, expression)    \
    do {                                            \
        Visit visit;                                \
        (result) = gpu_enter(gpu, purpose, &visit); \
        if ((result) == cudaSuccess)                \
            (result) = (cudaError_t)(expression);   \
        gpu_leave(&visit);                          \
    } while (0)

#define CUDA_TRY(expression)                           \
    do {                                               \
        cudaError_t tried = (cudaError_t)(expression); \
        if (tried != cudaSuccess)                      \
            return tried;                              \
    } while (0)

/* ---- errors.c ---- */

/* LW_OK for cudaSuccess. `gpu` is NULL before one is chosen; `doing` continues "while ...". */
LwStatus gpu_status(const Gpu *gpu, cudaError_t result, const char *doing, LwError *error);

/* ---- memory.c, streams.c and queries.c: rows of the Backend ---- */

LwStatus gpu_allocate(LwDevice *device, size_t bytes, void **memory, LwError *error);
void gpu_free(LwDevice *device, void *memory);
LwStatus gpu_check_array(LwDevice *device, const void *array, LwMemory memory, const char *name, LwError *error);
LwStatus gpu_start_copy(LwDevice *device, void *to, const void *from, size_t bytes, LwError *error);
LwStatus gpu_finish_copies(LwDevice *device, LwError *error);

LwStatus gpu_wait_for(LwDevice *device, Readers readers, LwError *error);
LwStatus gpu_wait_for_edits(LwDevice *device, LwError *error);
/* Makes a query on `stream` come after the changes of maps so far, which rewrite their fields in place. */
cudaError_t gpu_follow_maps(Gpu *gpu, cudaStream_t stream);
LwStatus gpu_hold_back(LwDevice *device, void *stream, LwError *error);
LwStatus gpu_note_query(LwDevice *device, void *stream, bool *captured, LwError *error);
LwStatus gpu_is_capturing(LwDevice *device, void *stream, bool *capturing, LwError *error);

LwStatus gpu_prepare(LwDevice *device, const QueryArgs *args, LwMemory memory, Scratch **scratch, LwError *error);
LwStatus gpu_query(LwDevice *device, const QueryArgs *args, LwMemory memory, Scratch *scratch, void *stream,
                   LwError *error);
LwStatus gpu_prepare_robot(LwDevice *device, const RobotArgs *args, LwMemory memory, Scratch **scratch, LwError *error);
LwStatus gpu_query_robot(LwDevice *device, const RobotArgs *args, LwMemory memory, Scratch *scratch, void *stream,
                         LwError *error);
void gpu_free_scratch(LwDevice *device, Scratch *scratch);
LwStatus gpu_set_poses(LwDevice *device, const PosesArgs *args, void *stream, LwError *error);
LwStatus gpu_set_voxels(LwDevice *device, const VoxelsArgs *args, void *stream, LwError *error);
LwStatus gpu_run_map_step(LwDevice *device, const MapArgs *args, void *stream, LwError *error);
