/* A device, and the table through which everything above reaches its back end. */
#pragma once

#include "base/error.h"
#include "base/memory.h"
#include "layout/robot_params.h"
#include "layout/voxel_params.h"

/* Which of the caller's work on a GPU may still be reading a world. */
typedef struct Readers {
    bool on_one_stream;
    void *stream;
} Readers;

/* What a back end keeps for one buffer. */
typedef struct Scratch Scratch;

typedef struct MapArgs MapArgs; /* layout/map_args.h */

typedef struct Backend {
    void (*close)(LwDevice *device);

    /* Makes *scratch large enough for a batch that is being bound, replacing it if need be. A failure leaves it as it
     * was. */
    LwStatus (*prepare)(LwDevice *device, const QueryArgs *args, LwMemory memory, Scratch **scratch, LwError *error);
    LwStatus (*query)(LwDevice *device, const QueryArgs *args, LwMemory memory, Scratch *scratch, void *stream,
                      LwError *error);
    /* Likewise for robots. The back end provides args->scratch. */
    LwStatus (*prepare_robot)(LwDevice *device, const RobotArgs *args, LwMemory memory, Scratch **scratch,
                              LwError *error);
    LwStatus (*query_robot)(LwDevice *device, const RobotArgs *args, LwMemory memory, Scratch *scratch, void *stream,
                            LwError *error);
    void (*free_scratch)(LwDevice *device, Scratch *scratch);

    /* Edits whose input is in the device's own memory. */
    LwStatus (*set_poses)(LwDevice *device, const PosesArgs *args, void *stream, LwError *error);
    LwStatus (*set_voxels)(LwDevice *device, const VoxelsArgs *args, void *stream, LwError *error);
    LwStatus (*run_map_step)(LwDevice *device, const MapArgs *args, void *stream, LwError *error);

    /* The rest is NULL for a device that works in host memory. */
    LwStatus (*allocate)(LwDevice *device, size_t bytes, void **memory, LwError *error);
    /* Waits for the edits and the noted queries that are still running, but not for replays of graphs. */
    void (*free)(LwDevice *device, void *memory);
    /* Refuses an array that is not where `memory` says. */
    LwStatus (*check_array)(LwDevice *device, const void *array, LwMemory memory, const char *name, LwError *error);
    /* Copies go in either direction, and run in order. Both arrays must stay untouched until finish_copies. */
    LwStatus (*start_copy)(LwDevice *device, void *to, const void *from, size_t bytes, LwError *error);
    LwStatus (*finish_copies)(LwDevice *device, LwError *error);
    LwStatus (*wait_for)(LwDevice *device, Readers readers, LwError *error);
    /* Waits for every set_poses and set_voxels so far, on whatever stream, but not for replays of graphs. */
    LwStatus (*wait_for_edits)(LwDevice *device, LwError *error);
    /* Makes later work on `stream` wait for every edit and noted query so far, unless the stream is capturing. */
    LwStatus (*hold_back)(LwDevice *device, void *stream, LwError *error);
    /* Remembers that a query was just launched on `stream`, unless the stream captured it. */
    LwStatus (*note_query)(LwDevice *device, void *stream, bool *captured, LwError *error);
    LwStatus (*is_capturing)(LwDevice *device, void *stream, bool *capturing, LwError *error);
} Backend;

/* The first member of each back end's own struct. */
struct LwDevice {
    References references;
    const Backend *backend;
    LwDeviceInfo info;
};

static inline bool device_has_own_memory(const LwDevice *device)
{
    return device->backend->allocate != NULL;
}

static inline LwDevice *device_retain(LwDevice *device)
{
    reference_add(&device->references);
    return device;
}

/* Whether work that is given to `stream` goes into a CUDA graph, instead of running. */
static inline LwStatus device_is_capturing(LwDevice *device, void *stream, bool *capturing, LwError *error)
{
    *capturing = false;
    return device_has_own_memory(device) ? device->backend->is_capturing(device, stream, capturing, error) : LW_OK;
}

/* Copies to or from the device's memory, and waits for the copy. */
static inline LwStatus device_copy(LwDevice *device, void *to, const void *from, size_t bytes, LwError *error)
{
    if (!device_has_own_memory(device)) {
        memcpy(to, from, bytes);
        return LW_OK;
    }
    TRY(device->backend->start_copy(device, to, from, bytes, error));
    return device->backend->finish_copies(device, error);
}

/* The library never sees a graph being replayed. Before it frees what a graph has captured, it waits for everything. */
void device_wait_for_replays(LwDevice *device);
/* Waits for edits from device memory. `in_graphs` says that a graph has captured one that matters to the caller. */
LwStatus device_wait_for_edits(LwDevice *device, bool in_graphs, LwError *error);

/* `alignment` is a power of two. */
static inline LwStatus check_alignment(const void *array, size_t alignment, const char *name, LwError *error)
{
    if ((uintptr_t)array & (alignment - 1))
        return FAIL_ARGUMENT(error, "%s is misaligned: its address must be a multiple of %zu bytes", name, alignment);
    return LW_OK;
}

/* Checks an array that the caller lends: it is NULL, or aligned and where `memory` says. */
static inline LwStatus device_check_array(LwDevice *device, const void *array, size_t alignment, LwMemory memory,
                                          const char *name, LwError *error)
{
    TRY(check_alignment(array, alignment, name, error));
    return array && device_has_own_memory(device) ? device->backend->check_array(device, array, memory, name, error)
                                                  : LW_OK;
}

LwStatus cpu_open(const LwDeviceDef *def, LwDevice **device, LwError *error);

enum { CURRENT_GPU = -1 };
LwStatus cuda_open(int gpu, LwDevice **device, LwError *error);
