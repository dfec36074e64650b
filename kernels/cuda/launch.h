/* The CUDA kernels' launchers. Each only launches on `stream`, a cudaStream_t, and returns a cudaError_t. */
#pragma once

#include "layout/robot_params.h"
#include "layout/voxel_params.h"

#ifdef __cplusplus
extern "C" {
#endif

/* One kernel for each bit of args->checkers and each 2^30 spheres. args->count is not 0. */
int launch_query(const QueryArgs *args, void *stream);
int launch_poses(const PosesArgs *args, void *stream);
int launch_voxels(const VoxelsArgs *args, void *stream);

/* The device memory that `rows` rows of a buffer need to work in, which for most robots is none. It is at most
 * `budget`, unless one row needs more. */
size_t robot_work_bytes(const RobotArgs *args, int64_t rows, size_t budget);
/* args->scratch holds `work_bytes`, which robot_work_bytes gave. */
int launch_robot(const RobotArgs *args, size_t work_bytes, void *stream);

/* Whether the library has code that the current GPU can run. */
int probe_kernels(void);

#ifdef __cplusplus
}
#endif
