/* Versions, errors, handles and devices. Part of <leeway/leeway.h>. */
#ifndef LEEWAY_BASE_H
#define LEEWAY_BASE_H

#include <stddef.h>
#include <stdint.h>

#define LW_VERSION_MAJOR 0
#define LW_VERSION_MINOR 2
#define LW_VERSION_PATCH 0

#define LW_API __attribute__((visibility("default")))

/* Options travel in definition structs. `size` comes first, and a field left at zero takes its default.
 * LW_DEF makes one in place: LW_DEF(LwQueryDef, .activation = 0.02f). In C++ it lasts to the end of the
 * statement, and the fields must be named in their order. */
#ifdef __cplusplus
#pragma GCC system_header /* fields that are left out are meant to be zero */
template <typename Def>
inline const Def *lw_def_address(const Def &def)
{
    return &def;
}
#define LW_DEF(Type, ...) lw_def_address(__extension__ Type{.size = sizeof(Type), __VA_ARGS__})
#define LW_BEGIN_C extern "C" {
#define LW_END_C }
#else
#define LW_DEF(Type, ...) (&(Type){.size = sizeof(Type), __VA_ARGS__})
#define LW_BEGIN_C
#define LW_END_C
#endif

LW_BEGIN_C

/* The version of the library that is loaded, as "major.minor.patch". */
LW_API const char *lw_version(void);

/* ---- Errors ---- */

/* What a call returns, and what LwError.status holds after a failure. */
typedef enum LwStatus {
    LW_OK = 0,
    LW_ERROR_ARGUMENT = 1,  /* the call is wrong */
    LW_ERROR_INPUT = 2,     /* a file is missing or malformed */
    LW_ERROR_MEMORY = 3,    /* host or device memory ran out */
    LW_ERROR_NO_DEVICE = 4, /* the device asked for cannot be used here */
    LW_ERROR_DEVICE = 5,    /* the device failed */
    LW_ERROR_SYSTEM = 6,    /* the operating system refused, as on a full disk */
    LW_ERROR_CANCELLED = 7  /* an LwProgress callback asked to stop */
} LwStatus;

/* Filled by a call that fails, and left alone by one that succeeds. Every call accepts NULL in its place. A failed call
 * changes nothing. A later call that is given the failed call's NULL or -1 fails too and keeps the first message, so a
 * chain of calls needs only one check, at its end. */
typedef struct LwError {
    LwStatus status;
    uint32_t internal;
    char message[1016]; /* one line: where, what, and what to do */
} LwError;

/* A callback for input that loaded but looks unintended. The message is valid until the callback returns. */
typedef void LwWarn(void *context, const char *message);

/* A callback that is given the fraction done of a long call, from 0 to 1, on the calling thread and several times a
 * second. It returns 0 to go on. Anything else cancels the call, which then fails with LW_ERROR_CANCELLED. */
typedef int LwProgress(void *context, double fraction);

/* ---- Handles ---- */

/* Handles keep what they depend on alive: release them in any order. Releasing NULL does nothing. */

typedef struct LwDevice LwDevice;                   /* The CPU's threads, or one GPU. */
typedef struct LwMesh LwMesh;                       /* Mended triangles, with their BVH. */
typedef struct LwCloud LwCloud;                     /* A point cloud. */
typedef struct LwVoxels LwVoxels;                   /* A signed distance field on a grid. */
typedef struct LwWorld LwWorld;                     /* Environments and their obstacles. */
typedef struct LwCollisionBuffer LwCollisionBuffer; /* The spheres and the outputs of queries. */
typedef struct LwModel LwModel;                     /* A robot's description, which can be edited. */
typedef struct LwRobot LwRobot;                     /* A robot of spheres, ready for queries. */
typedef struct LwRobotBuffer LwRobotBuffer;         /* The configurations and the outputs of robot queries. */

/* ---- Devices ---- */

/* Options of lw_device_create. */
typedef struct LwDeviceDef {
    size_t size;
    /* "cpu", "cuda" (the calling thread's current GPU), "cuda:N", or "auto" (default): a GPU if one can be
     * used, else the CPU. */
    const char *name;
    const char *instruction_set; /* CPU: "sse2", "avx2", "avx512" or "neon"; default the best there is */
    int64_t threads;             /* CPU: the most that one query uses; default every core */
} LwDeviceDef;

/* What lw_device_info returns; owned by the device. Later releases may append fields. */
typedef struct LwDeviceInfo {
    size_t size;
    const char *name;            /* "cpu" or "cuda:N" */
    const char *model;           /* the GPU's product name; "" for the CPU */
    const char *instruction_set; /* such as "avx2" or "sm_90" */
    int32_t threads;             /* 0 for a GPU */
    int32_t gpu;                 /* CUDA's index; -1 for the CPU */
} LwDeviceInfo;

/* Where the caller's arrays are. */
typedef enum LwMemory {
    LW_MEMORY_HOST = 0,
    LW_MEMORY_DEVICE = 1 /* the device's own memory, which for the CPU is host memory */
} LwMemory;

/* Opens the CPU or a GPU. Returns NULL on failure. */
LW_API LwDevice *lw_device_create(const LwDeviceDef *def, LwError *error);
/* Gives up the caller's reference to a device. */
LW_API void lw_device_release(LwDevice *device);
/* Says which processor the device is. */
LW_API const LwDeviceInfo *lw_device_info(const LwDevice *device);

/* Returns 1 if this cudaStream_t is capturing a CUDA graph, 0 if not, and -1 on failure. For the CPU it is always 0.
 * It lets a wrapper that has no CUDA runtime of its own avoid the calls that would spoil a capture. */
LW_API int32_t lw_stream_is_capturing(LwDevice *device, void *stream, LwError *error);

/* The number of GPUs that CUDA shows. When it is 0, `why_none` says why. */
LW_API int32_t lw_gpu_count(LwError *why_none);
/* The GPU architectures built into this library, such as "80-real;90"; "" in a build without CUDA. */
LW_API const char *lw_gpu_architectures(void);

LW_END_C

#endif
