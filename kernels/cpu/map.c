/* A map's steps on the CPU. Lanes run along z, and a task of the two large steps is one plane of the grid. */
#include "cpu/map.h"

#include "map/carve.h"
#include "map/transform.h"

static void mark_points(const MapArgs *given, uint32_t first, uint32_t end)
{
    const MapArgs args = *given; /* a copy, since a store to a cell could alias anything else */
    const MapSensor sensor = map_sensor(&args.grid);
    uint32_t fused = 0, excluded = 0, outside = 0;
    for (uint32_t index = first; index < end; index++) {
        PointFate fate = map_mark(&args, &sensor, index);
        fused += fate == POINT_FUSED;
        excluded += fate == POINT_EXCLUDED;
        outside += fate == POINT_OUTSIDE;
    }
    __atomic_fetch_add(args.grid.state->points + POINT_FUSED, fused, __ATOMIC_RELAXED);
    __atomic_fetch_add(args.grid.state->points + POINT_EXCLUDED, excluded, __ATOMIC_RELAXED);
    __atomic_fetch_add(args.grid.state->points + POINT_OUTSIDE, outside, __ATOMIC_RELAXED);
}

/* A bit for each of `count` cells that is not free. It reads no more, since another thread may have the next cells. */
LW_INLINE uint32_t cells_not_free(const uint8_t *cells, int32_t count)
{
    if (count < LW_LANES)
        return (1u << count) - 1;
    uint32_t words[LW_LANES / 4], all = ~0u;
    memcpy(words, cells, sizeof words);
    for (int word = 0; word < LW_LANES / 4; word++)
        all &= words[word];
    return all == ~0u ? 0 : ALL_LANES;
}

static void carve_plane(const MapArgs *given, int32_t i)
{
    const MapArgs args = *given;
    const MapSensor sensor = map_sensor(&args.grid);
    for (int32_t j = 0; sensor.usable && j < args.grid.ny; j++) {
        for (int32_t k = 0; k < args.grid.nz; k += LW_LANES) {
            uint8_t *cells = args.grid.cells + (i * args.grid.ny + j) * args.grid.nz + k;
            uint32_t wanted = cells_not_free(cells, args.grid.nz - k);
            if (!wanted)
                continue;
            Footprints at =
                map_footprints(&args.frame, &sensor,
                               vec3(lanes_of((float)i), lanes_of((float)j), lanes_from_ints(lane_numbers() + k)));
            EACH_BIT(lane, wanted & mask_bits(map_may_see_past(&args.frame, &at))) {
                if (cells[lane] == CELL_FREE)
                    continue;
                Window window = {at.left[lane], at.right[lane], at.top[lane], at.bottom[lane], at.face[lane]};
                cells[lane] = map_carved(&args, cells[lane], window, at.far[lane]);
            }
        }
    }
}

static void fill_infinite(float *floats, int32_t count)
{
    for (int32_t i = 0; i < count; i++)
        floats[i] = INFINITY;
}

/* Writes the field at the corners (i, j). */
LW_INLINE void transform_row(const MapArgs *args, const float *plane, float *row, int32_t i, int32_t j)
{
    const MapGrid *grid = &args->grid;
    for (int32_t k = 0; k < grid->nz; k += RUN_FLOATS) {
        Squares squares = squares_along_y(grid, plane, j, k);
        LW_UNROLL
        for (int part = 0; part < RUN; part++) {
            Mask in_row = lane_numbers() + k + part * LW_LANES < grid->nz;
            lanes_store(row + k + part * LW_LANES, lanes_select(in_row, squares.run[part], lanes_of(INFINITY)));
        }
    }
    float *values = args->field.cells + (i * (grid->ny + 1) + j) * (grid->nz + 1);
    for (int32_t first = 0; first <= grid->nz; first += RUN_FLOATS) {
        Squares squares = squares_along_z(grid, row, first);
        LW_UNROLL
        for (int part = 0; part < RUN; part++) {
            int32_t k = first + part * LW_LANES, left = grid->nz + 1 - k;
            Lanes value = field_value(grid, squares.run[part], i, j, lanes_from_ints(lane_numbers() + k));
            if (left >= LW_LANES)
                lanes_store(values + k, value);
            else
                for (int32_t lane = 0; lane < left; lane++)
                    values[k + lane] = value[lane];
        }
    }
}

/* All three passes for the corners at `i`, so that what lies between the passes stays in the cache. */
static void transform_plane(const MapArgs *given, int32_t i, int worker)
{
    const MapArgs args = *given;
    const MapGrid *grid = &args.grid;
    LW_ASSERT(worker < args.workers);
    float *scratch = args.scratch + (size_t)worker * map_worker_floats(grid);
    float *plane = scratch + (map_row_floats(grid) + 15) / 16 * 16;
    int32_t cells = grid->ny * grid->nz;
    fill_infinite(scratch, map_row_floats(grid));
    fill_infinite(plane + cells, RUN_FLOATS);
    for (int32_t first = 0; first < cells; first += CELL_LANES) {
        CellLanes gaps = gaps_along_x(grid, i, first);
        for (int lane = 0; lane < CELL_LANES; lane++)
            plane[first + lane] = (float)(gaps[lane] * gaps[lane]);
    }
    for (int32_t j = 0; j <= grid->ny; j++)
        transform_row(&args, plane, scratch + grid->reach, i, j);
}

void ISA_NAME(map_task)(const void *context, int64_t task, int worker)
{
    const MapArgs args = *(const MapArgs *)context;
    uint32_t first = (uint32_t)task * MAP_TASK_ITEMS;
    uint32_t end = first + MAP_TASK_ITEMS < args.count ? first + MAP_TASK_ITEMS : args.count;
    switch (args.step) {
#define RUN_SIMPLE_STEP(NAME, name)                        \
    case MAP_##NAME:                                       \
        for (uint32_t index = first; index < end; index++) \
            map_##name(&args, index);                      \
        break;
        EACH_SIMPLE_MAP_STEP(RUN_SIMPLE_STEP)
    case MAP_MARK:
        mark_points(context, first, end);
        break;
    case MAP_CARVE:
        carve_plane(context, (int32_t)task);
        break;
    case MAP_TRANSFORM:
        transform_plane(context, (int32_t)task, worker);
        break;
    }
}
