/* Seeded workloads for the benchmarks. A function that fails prints why and ends the program. */
#pragma once

#include <leeway/leeway.h>

#include <stdbool.h>

LW_BEGIN_C

/* The activation distance of every cost and collide query against spheres, in metres. */
#define WORKLOAD_ACTIVATION 0.025f
/* A contacts query lists this many pairs, within this many metres. */
enum { WORKLOAD_CONTACTS = 16 };
#define WORKLOAD_MARGIN 0.05f

typedef enum WorkloadInput { INPUT_SPHERES, INPUT_CONFIGS, INPUT_EDGES } WorkloadInput;

/* A committed world, and a batch to ask it about, in host memory. */
typedef struct Workload {
    LwWorld *world;
    LwRobot *robot; /* NULL for spheres */
    WorkloadInput input;
    /* Spheres [batch, horizon, sphere_count, 4], configurations [batch, horizon, joints] or edges
     * [batch, horizon, 2, joints]. */
    float *values;
    int32_t *env_idx; /* [batch] */
    int64_t batch, horizon;
    int64_t sphere_count;    /* 1 for configurations and edges */
    int64_t width;           /* floats in one sphere, configuration or edge */
    bool one_a_call;         /* configurations or edges are asked for one at a time, as a planner asks */
    const char *urdf, *srdf; /* of a robot of solids that was read from files; else NULL */
} Workload;

/* Zero takes the workload's own figure. */
typedef struct WorkloadSize {
    int64_t batch;           /* trajectories of 32 steps of 59 spheres, or rows of configurations or edges */
    int32_t envs;            /* environments */
    int32_t obstacles;       /* in each environment */
    int32_t detail;          /* triangles of a mesh, points of a cloud, or cells along one side of a grid */
    bool quick;              /* a sixteenth of the batch and the environments, and less detail, for smoke runs */
    const char *urdf, *srdf; /* a robot to take the built-in solid arm's place, if it has solids */
} WorkloadSize;

/* The names are:
 *   shelves    700 trajectories of an arm, each in its own scene of 7 to 21 boxes and cylinders
 *   scattered  those spheres shuffled, each with its own environment index
 *   clutter    256 trajectories in 16 scenes of 1,000 small primitives
 *   meshes     256 trajectories in 8 scenes of 33 posed and scaled meshes, a third of them open
 *   scan       256 trajectories through one mesh of 400,000 triangles with 100,000 boundary edges
 *   terrain    256 trajectories over a heightfield of 1,000 x 1,000 cells
 *   voxels     the trajectories of `shelves` in a field of 128^3 cells baked from its first scene
 *   cloud      the same in 100,000 points on that scene's surfaces
 *   configs    256 configurations in each scene of `shelves`
 *   edges      64 moves of 1 rad in each scene of `shelves`
 *   problems   a start and a goal, as an edge, in each scene of `shelves`; the goal is deep in the shelves
 *   links      64 configurations of an arm of meshes, convex hulls and a box in each scene of `shelves`
 *   link_edges 8 moves of 1 rad of that arm, from free configurations, in each scene of `shelves`
 *   furnished  64 configurations of that arm in each of 64 scenes of 6 posed and scaled meshes */
Workload workload_make(LwDevice *device, const char *name, WorkloadSize size);
/* Reads scene.json, env_idx.npy, and spheres.npy or configs.npy. The last needs `urdf`; `srdf` may be NULL. */
Workload workload_read(LwDevice *device, const char *folder, const char *urdf, const char *srdf);
/* Fills in a workload of a robot of solids, from its world, input and batch, and its files if it has any. */
Workload workload_of_solids(LwDevice *device, Workload shape);
/* Allocates `values` for the caller to fill. Batch entries take the environments in turn. */
Workload workload_blank(Workload shape);
/* These two put the spheres of `base` in a sensor's picture of its first environment. */
Workload workload_in_voxels(LwDevice *device, const Workload *base, int32_t side);
Workload workload_in_cloud(LwDevice *device, const Workload *base, int32_t points);
/* Keeps every `stride`-th batch entry. */
void workload_thin(Workload *workload, int64_t stride);
void workload_release(Workload *workload);

/* ---- Planning. Each edge of a workload of problems is a start and a goal. ---- */

/* The random samples after which a planner gives up. */
enum { SOLVE_ROUNDS = 1000000 };

typedef struct Solution {
    const float *waypoints; /* valid until the next solve */
    int64_t stride;         /* floats from one waypoint to the next */
    int64_t count;          /* 0 if no path was found */
    double plan_seconds, shorten_seconds;
} Solution;

/* Whether its start and its goal are free, by more than the planner's tolerance. */
bool problem_is_valid(const Workload *problems, int64_t problem);
/* The planner of examples/plan.c. A problem's random numbers do not depend on what was solved before. */
void *solver_create(const Workload *problems);
Solution solver_solve(void *solver, int64_t problem);
void solver_release(void *solver);
/* Replaces the problems by the edges that the planner asks for, in its order, in at most 1,500 rounds for each. */
void workload_record_edges(Workload *problems);

/* The number of spheres, configurations or edges. */
static inline int64_t workload_count(const Workload *workload)
{
    return workload->batch * workload->horizon * workload->sphere_count;
}

LW_END_C
