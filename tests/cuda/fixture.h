/* What the CUDA tests share. They run on the simulator and, from the bundle, on a GPU; what needs the
 * simulator is behind LEEWAY_SIM. */
#pragma once

#include <leeway/leeway.h>

#include <criterion/criterion.h>
#include <cuda_runtime_api.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#ifdef LEEWAY_SIM
#include "sim/sim.h"
#endif

extern LwError failure;

#define OK(call) cr_assert((call) == LW_OK, "%s", failure.message)
#define CUDA(call) cr_assert((call) == cudaSuccess, #call)
#define EXPECT_NEAR(got, wanted) expect_near(got, wanted, __LINE__)

void expect_near(float got, float wanted, int line);
void expect_failure(LwStatus status, const char *words);
void *present(void *handle);

/* A new array on the current GPU, with the bytes there when it returns. */
void *on_gpu(const void *from, size_t bytes);
/* These two copy in either direction, and wait for the device before and after. */
void transfer(void *to, const void *from, size_t bytes);
float first_float(const float *array);
cudaStream_t new_stream(unsigned flags);

void begin_capture(cudaStream_t stream);
/* Fails unless the capture is unspoiled and holds kernels alone. */
cudaGraphExec_t end_capture(cudaStream_t stream);

/* A ball of radius 0.5 at the origin, in slot 0, and one sphere of radius 0.1 at x = 2 in device memory. */
typedef struct Scene {
    LwDevice *device;
    LwWorld *world;
    LwCollisionBuffer *buffer;
    float *sphere;
    cudaStream_t stream; /* non-blocking */
} Scene;

#define BALL_DISTANCE 1.4f
extern const float probe_sphere[4];

typedef struct SceneOptions {
    const char *device; /* default "cuda" */
    uint64_t checkers;  /* for the buffer */
} SceneOptions;

/* Another LwDevice for the current GPU. */
LwDevice *open_gpu(void);
LwWorld *ball_world(LwDevice *device);
/* The arrays and the stream are made on the current GPU. */
Scene scene_open(void);
Scene scene_open_with(SceneOptions options);
void scene_close(Scene *scene);
LwStatus scene_launch(const Scene *scene);
/* The distance that the buffer holds, once the device is idle. */
float scene_distance(const Scene *scene);
float scene_replay(const Scene *scene, cudaGraphExec_t graph);

/* An unturned pose at (x, 0, 0), in device memory; and moving the ball to such a pose on the scene's stream. */
float *pose_on_gpu(float x);
LwStatus scene_set_pose(const Scene *scene, const float *pose);

/* Commits a triangle in the plane x = 1.5, which is 0.4 from the probe's surface, and returns its slot. */
int32_t add_triangle(LwWorld *world);
/* Commits a voxel field around the probe, made on `device`, whose every cell says that it is 9 from anything. */
enum { FIELD_CELLS = 8 };
LwVoxels *add_field(LwWorld *world, LwDevice *device);
LwStatus set_field(LwVoxels *field, const float *values_on_gpu, cudaStream_t stream);
/* The probe's distance by a query on host arrays. It returns NaN if anything fails, so any thread may call it. */
float distance_from_host(const LwWorld *world);

/* A sphere of radius 0.1 that slides along x, so that at 2 it is the probe. */
LwRobot *slider(LwDevice *device);
LwRobot *example_arm(LwDevice *device);
/* Seeded, and evenly spread between the two. Release it with free. */
float *random_floats(size_t count, float low, float high);
