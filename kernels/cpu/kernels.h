/* The CPU kernels' entry points. The files beside this one are compiled once for each instruction set. */
#pragma once

#include "layout/robot_params.h"
#include "layout/voxel_params.h"

/* A query is cut into tiles of this many spheres whatever the thread count, so its bits never depend on it. */
enum { TILE_SPHERES = 512 };

typedef void CpuKernel(const QueryArgs *args, int64_t tile_index);

CpuKernel query_tile_sse2, query_tile_avx2, query_tile_avx512, query_tile_neon;

enum { TILE_ROWS = 64 };

/* `scratch` holds robot_scratch_floats vectors of up to 64 bytes, then any contact lists, and is aligned to 64. */
typedef void CpuRobotKernel(const RobotArgs *args, int64_t tile_index, void *scratch);

CpuRobotKernel robot_tile_sse2, robot_tile_avx2, robot_tile_avx512, robot_tile_neon;

/* These are the same code for every instruction set. */
void cpu_set_poses(const PosesArgs *args, int64_t row);
void cpu_set_voxels(const VoxelsArgs *args);
