/* The kernel to beat: a thread for each sphere and obstacle, adding its cost and gradient with atomics. */
#pragma once

#include <leeway/leeway.h>

LW_BEGIN_C

typedef struct __attribute__((aligned(16))) BaselineObstacle {
    float pose[7];
    uint32_t kind; /* LwKind of a primitive; 0 for an unused place */
    float a[3];    /* a cuboid's half extents, a cylinder's half height in z, or a capsule's base */
    float radius;
    float b[3]; /* a capsule's tip */
} BaselineObstacle;

typedef struct BaselineArgs {
    const float *spheres;
    const int32_t *env_idx;
    const BaselineObstacle *obstacles; /* [envs, per_env] */
    int64_t count, per_batch, per_env;
    float activation;
    float *cost, *gradient;
} BaselineArgs;

/* Clears the outputs, then launches. Returns a cudaError_t. */
int launch_baseline(const BaselineArgs *args, void *stream);

LW_END_C
