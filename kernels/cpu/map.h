/* The CPU's kernel for maps, which is compiled once for each instruction set. */
#pragma once

#include "layout/map_args.h"

/* A step is cut into tasks that threads share out. No result depends on which thread does which. */
enum { MAP_TASK_ITEMS = 4096 };

static inline int64_t map_task_count(const MapArgs *args)
{
    bool by_planes = args->step == MAP_CARVE || args->step == MAP_TRANSFORM;
    return by_planes ? args->count : (args->count + MAP_TASK_ITEMS - 1) / MAP_TASK_ITEMS;
}

/* A PoolTask, whose context is the MapArgs. */
typedef void CpuMapKernel(const void *args, int64_t task, int worker);

CpuMapKernel map_task_sse2, map_task_avx2, map_task_avx512, map_task_neon;
