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

typedef struct Backend {
    void (*close)(LwDevice *device);

    /* At a bind. `args` has the shape and the arrays. On success *scratch is the same one or replaces it. */
    LwStatus (*prepare)(LwDevice *device, const QueryArgs *args, LwMemory memory, Scratch **scratch, LwError *error);
    LwStatus (*query)(LwDevice *device, const QueryArgs *args, LwMemory memory, Scratch *scratch, void *stream,
                      LwError *error);
    /* Likewise for robots. The back end provides args->scratch. */
    LwStatus (*prepare_robot)(LwDevice *device, const RobotArgs *args, LwMemory memory, Scratch **scratch,
                              LwError *error);
    LwStatus (*query_robot)(LwDevice *device, const RobotArgs *args, LwMemory memory, Scratch *scratch, void *stream,
                            LwError *error);
    void (*free_scratch)(LwDevice *device, Scratch *scratch);

    /* These two read the device's own memory. */
    LwStatus (*set_poses)(LwDevice *device, const PosesArgs *args, void *stream, LwError *error);
    LwStatus (*set_voxels)(LwDevice *device, const VoxelsArgs *args, void *stream, LwError *error);

    /* The rest is NULL for a device that works in host memory. */
    LwStatus (*allocate)(LwDevice *device, size_t bytes, void **memory, LwError *error);
    void (*free)(LwDevice *device, void *memory);
    /* Refuses an array that is not where `memory` says. */
    LwStatus (*check_array)(LwDevice *device, const void *array, LwMemory memory, const char *name, LwError *error);
    /* In either direction, and in order. Both sides must stay untouched until finish_copies. */
    LwStatus (*start_copy)(LwDevice *device, void *to, const void *from, size_t bytes, LwError *error);
    LwStatus (*finish_copies)(LwDevice *device, LwError *error);
    LwStatus (*wait_for)(LwDevice *device, Readers readers, LwError *error);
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

/* An array that the caller lends: NULL, or aligned and where `memory` says. */
LwStatus device_check_array(LwDevice *device, const void *array, size_t alignment, LwMemory memory, const char *name,
                            LwError *error);

LwStatus cpu_open(const LwDeviceDef *def, LwDevice **device, LwError *error);

enum { CURRENT_GPU = -1 };
LwStatus cuda_open(int gpu, LwDevice **device, LwError *error);
