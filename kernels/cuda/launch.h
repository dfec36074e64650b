/* The CUDA kernels' launchers. Each only launches on `stream`, a cudaStream_t, and returns a cudaError_t. */
#pragma once

#include "layout/robot_params.h"
#include "layout/voxel_params.h"

#ifdef __cplusplus
extern "C" {
#endif

/* One kernel for each bit of args->checkers. args->count is not 0. */
int launch_query(const QueryArgs *args, void *stream);
int launch_poses(const PosesArgs *args, void *stream);
int launch_voxels(const VoxelsArgs *args, void *stream);

/* args->scratch holds robot_scratch_floats for each of `threads`, a multiple of ROBOT_BLOCK. Any such number
 * works; more than there are rows, or for edges eight times that, are not used. */
enum { ROBOT_BLOCK = 64 };
int launch_robot(const RobotArgs *args, int64_t threads, void *stream);

/* Whether the library has code that the current GPU can run. */
int probe_kernels(void);

#ifdef __cplusplus
}
#endif
