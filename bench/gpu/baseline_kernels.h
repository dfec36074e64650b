/* The kernels to beat. They work out a cost and its gradient among primitives, with 32-bit indices. */
#pragma once

#include <leeway/leeway.h>

LW_BEGIN_C

typedef struct __attribute__((aligned(16))) BaselineObstacle {
    float pose[7];
    uint32_t kind; /* LwKind of a primitive; 0 for the unused places at an environment's end */
    float a[3];    /* a cuboid's half extents, a cylinder's half height in z, or a capsule's base */
    float radius;
    float b[3]; /* a capsule's tip */
} BaselineObstacle;

enum { BASELINE_LINKS = 64, BASELINE_SPHERES = 1024 };

typedef struct BaselineLink {
    float pose[7], axis[3];
    int32_t parent; /* an earlier link; -1 for the root */
    int32_t column; /* in a configuration; -1 if the link is fixed */
    int32_t slides;
} BaselineLink;

typedef struct __attribute__((aligned(4))) BaselinePair {
    uint16_t a, b;
} BaselinePair;

typedef struct BaselineRobot {
    const BaselineLink *links;
    const float *spheres; /* [sphere_count, 4], each in its link's frame */
    const int32_t *sphere_links;
    const BaselinePair *pairs; /* every two spheres that are checked */
    uint32_t link_count, joint_count, sphere_count, pair_count;

    const float *configs;
    float *joint_frames; /* [configurations, link_count, 6]: each joint's place and axis in the world */
    float *cost, *gradient;
} BaselineRobot;

typedef struct BaselineArgs {
    float *spheres; /* [count, 4]; a robot's kinematics write them */
    const int32_t *env_idx;
    const BaselineObstacle *obstacles; /* [envs, per_env] */
    uint32_t count, per_batch, per_env;
    float activation;
    float *cost, *gradient; /* of each sphere */
    int32_t by_sphere;      /* a thread for each sphere, and not for each sphere and obstacle */
    BaselineRobot robot;
} BaselineArgs;

/* These return a cudaError_t. */
int launch_sphere_baseline(const BaselineArgs *args, void *stream);
int launch_robot_baseline(const BaselineArgs *args, void *stream);

LW_END_C
