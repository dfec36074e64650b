/* A map's steps on a GPU. A thread has one pixel, point or cell, and neighbouring threads lie along z. */
#include "cuda/launch.cuh"
#include "cuda/map.h"
#include "map/carve.h"
#include "map/transform.h"
#include "simd/warp.cuh"

enum { MAP_THREADS = 128 };

LW_INLINE uint32_t thread_index()
{
    return blockIdx.x * MAP_THREADS + threadIdx.x;
}

template <MapStep step>
static __global__ void __launch_bounds__(MAP_THREADS) map_step_kernel(const __grid_constant__ MapArgs args)
{
    if (thread_index() >= args.count)
        return;
#define RUN_SIMPLE_STEP(NAME, name)   \
    if constexpr (step == MAP_##NAME) \
        map_##name(&args, thread_index());
    EACH_SIMPLE_MAP_STEP(RUN_SIMPLE_STEP)
}

static __global__ void __launch_bounds__(MAP_THREADS) map_mark_kernel(const __grid_constant__ MapArgs args)
{
    MapSensor sensor = map_sensor(&args.grid);
    PointFate own = thread_index() < args.count ? map_mark(&args, &sensor, thread_index()) : POINT_NOT_MEASURED;
    __syncwarp();
    LW_UNROLL
    for (int fate = 0; fate < POINT_NOT_MEASURED; fate++) {
        uint32_t lanes = warp_vote(own == fate);
        if (lanes && warp_lane() == 0)
            atomicAdd(args.grid.state->points + fate, (uint32_t)__popc(lanes));
    }
}

/* The arguments of the kernels that turn a thread's number into a place in the grid. */
struct GridArgs {
    MapArgs map;
    Cycle rows, planes; /* of cells, and of rows */
};

static __global__ void __launch_bounds__(MAP_THREADS) map_carve_kernel(const __grid_constant__ GridArgs all)
{
    const MapArgs *args = &all.map;
    uint32_t cell = thread_index(), row = cycle_turn(all.rows, cell), i = cycle_turn(all.planes, row);
    if (i >= args->count)
        return;
    uint8_t state = args->grid.cells[cell];
    if (state == CELL_FREE)
        return;
    MapSensor sensor = map_sensor(&args->grid);
    Footprints at = map_footprints(
        &args->frame, &sensor, vec3((float)i, (float)cycle_place(all.planes, row), (float)cycle_place(all.rows, cell)));
    if (sensor.usable && map_may_see_past(&args->frame, &at))
        args->grid.cells[cell] = map_carved(args, state, {at.left, at.right, at.top, at.bottom, at.face}, at.far);
}

static __global__ void __launch_bounds__(MAP_THREADS) map_gaps_kernel(const __grid_constant__ GridArgs all)
{
    const MapGrid *grid = &all.map.grid;
    uint32_t index = thread_index(), i = cycle_turn(all.planes, cycle_turn(all.rows, index));
    if (i >= all.map.count)
        return;
    int32_t gap = gaps_along_x(grid, (int32_t)i, (int32_t)index - (int32_t)i * grid->ny * grid->nz);
    all.map.scratch[index] = (float)(gap * gap);
}

/* The second and third passes. A warp has a row of corners, and keeps it in shared memory between the two. */
static __global__ void __launch_bounds__(WARP_SIZE) map_rows_kernel(const __grid_constant__ MapArgs args)
{
    const MapGrid *grid = &args.grid;
    int32_t i = (int32_t)blockIdx.x / (grid->ny + 1), j = (int32_t)blockIdx.x % (grid->ny + 1);
    const float *plane = args.scratch + i * grid->ny * grid->nz;
    float *row = (float *)dynamic_shared_memory() + grid->reach;
    EACH_IN_LANES(k, 0, grid->reach)
        row[-1 - (int32_t)k] = row[grid->nz + (int32_t)k] = INFINITY;
    EACH_IN_LANES(k, 0, grid->nz)
        row[k] = squares_along_y(grid, plane, j, (int32_t)k).run[0];
    __syncwarp();
    float *values = args.field.cells + blockIdx.x * (uint32_t)(grid->nz + 1);
    EACH_IN_LANES(k, 0, grid->nz + 1)
        values[k] = field_value(grid, squares_along_z(grid, row, (int32_t)k).run[0], i, j, (float)k);
}

static int64_t blocks_for_threads(int64_t threads)
{
    return (threads + MAP_THREADS - 1) / MAP_THREADS;
}

/* A thread for each cell of args->count planes. */
static int launch_over_planes(void (*kernel)(GridArgs), const MapArgs *args, void *stream)
{
    const MapGrid *grid = &args->grid;
    GridArgs all = {*args, cycle_of((uint32_t)grid->nz), cycle_of((uint32_t)grid->ny)};
    return launch(kernel, blocks_for_threads((int64_t)args->count * grid->ny * grid->nz), MAP_THREADS, all, stream);
}

static int launch_transform(const MapArgs *args, void *stream)
{
    int status = launch_over_planes(map_gaps_kernel, args, stream);
    return status != cudaSuccess ? status
                                 : launch(map_rows_kernel, (int64_t)args->count * (args->grid.ny + 1), WARP_SIZE, *args,
                                          stream, sizeof(float) * (size_t)map_row_floats(&args->grid));
}

int launch_map(const MapArgs *args, void *stream)
{
    if (args->step == MAP_CARVE)
        return launch_over_planes(map_carve_kernel, args, stream);
    if (args->step == MAP_TRANSFORM)
        return launch_transform(args, stream);
#define SIMPLE_KERNEL(NAME, name) map_step_kernel<MAP_##NAME>,
    void (*const kernels[MAP_MARK + 1])(MapArgs) = {EACH_SIMPLE_MAP_STEP(SIMPLE_KERNEL) map_mark_kernel};
    return launch(kernels[args->step], blocks_for_threads(args->count), MAP_THREADS, *args, stream);
}
