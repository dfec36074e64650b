/* The workloads of bench/workloads.h, and those that the GPU benchmark makes of them. */
#pragma once

#include "workloads.h"

typedef struct Scenario {
    const char *name;
    Workload workload;
    LwModel *model; /* of its robot, if it has one */
    /* Metres by which a sweep or an edge may be too careful here: a quarter of the largest voxel. */
    float caution;
} Scenario;

/* How much of a workload to take. TINY is for the simulator and the sanitizers. */
typedef enum Scale { TINY, SMALL, FULL } Scale;

/* `name` is one of:
 *   a built-in workload's
 *   humanoid, humanoid-edges   a robot of 49 joints and 674 spheres before the shelves
 *   mixed                      the spheres of `shelves` among primitives, meshes, a voxel field and a cloud at once
 *   A@B                        the robot or spheres of A in the world of B, such as configs@meshes
 *   a folder's, with a slash   scene.json, env_idx.npy, and spheres.npy or configs.npy with robot.urdf */
Scenario scenario_load(LwDevice *device, const char *name, Scale scale);
void scenario_release(Scenario *scenario);
