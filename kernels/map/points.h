/* A frame's points: which cell each falls in, and which are taken out because they lie on known shapes. Cells are
 * cleared by the same test.
 *
 * The test is an ordinary sphere query. One step writes a sphere of no radius for each point or cell, the query runs,
 * and MAP_READ_PROBE switches off the spheres that are near a shape. */
#pragma once

#include "map/places.h"

/* The radii of spheres that are switched off. */
#define PROBE_UNUSED (-1.0f)
#define PROBE_ON_SHAPE (-2.0f)

/* The ray of a pixel or of a scan's point, in metres along the sensor's axes. False if it measured nothing. */
LW_INLINE bool map_ray(const MapFrame *frame, uint32_t index, Float3 *ray)
{
    if (frame->points) {
        *ray = float3_sub(float3_at(frame->points + 3 * (size_t)index), frame->origin);
        return depth_in_range(&frame->image, float3_length(*ray)) > 0.0f;
    }
    int32_t row = (int32_t)(index / (uint32_t)frame->image.width), column = (int32_t)index - row * frame->image.width;
    float depth = depth_at(&frame->image, row, column);
    *ray = depth_unproject(&frame->image, row, column, depth);
    return depth > 0.0f;
}

/* Sets *place to where a point is. Returns POINT_FUSED if that is in the grid. */
LW_INLINE PointFate map_locate(const MapArgs *args, const MapSensor *sensor, uint32_t index, Float3 *place)
{
    const MapGrid *grid = &args->grid;
    Float3 ray;
    if (!map_ray(&args->frame, args->first + index, &ray) || !sensor->usable)
        return POINT_NOT_MEASURED;
    ray = float3_scale(ray, 1.0f / grid->voxel_size);
    Float3 at = *place = float3_step(
        float3_step(float3_step(sensor->origin, sensor->x_axis, ray.x), sensor->y_axis, ray.y), sensor->z_axis, ray.z);
    /* A surface that lies in a face of the grid belongs to the grid, whichever way its points were rounded. */
    const float rounding = 1e-3f;
    Float3 middle = grid_middle(grid);
    bool inside = fabsf(at.x - middle.x) <= middle.x + rounding && fabsf(at.y - middle.y) <= middle.y + rounding &&
                  fabsf(at.z - middle.z) <= middle.z + rounding;
    return inside ? POINT_FUSED : POINT_OUTSIDE;
}

LW_INLINE int32_t cell_along(float place, int32_t cells)
{
    return (int32_t)place < cells ? (int32_t)place : cells - 1;
}

/* Makes a point's cell occupied. */
LW_INLINE PointFate map_mark(const MapArgs *args, const MapSensor *sensor, uint32_t index)
{
    const MapGrid *grid = &args->grid;
    Float3 place;
    PointFate fate = map_locate(args, sensor, index, &place);
    if (fate != POINT_FUSED)
        return fate;
    if (args->probes.spheres && args->probes.spheres[index].w == PROBE_ON_SHAPE)
        return POINT_EXCLUDED;
    uint8_t *cell = grid->cells +
                    (cell_along(place.x, grid->nx) * grid->ny + cell_along(place.y, grid->ny)) * grid->nz +
                    cell_along(place.z, grid->nz);
#if LW_CUDA
    *cell = CELL_JUST_HIT;
#else
    __atomic_store_n(cell, CELL_JUST_HIT, __ATOMIC_RELAXED); /* other threads may hit the same cell */
#endif
    return POINT_FUSED;
}

LW_INLINE void write_probe(const MapArgs *args, uint32_t index, Float3 place, bool used)
{
    Float3 centre = grid_to_world(&args->grid, used ? place : float3_of(0.0f, 0.0f, 0.0f));
    Float4 sphere = {centre.x, centre.y, centre.z, used ? 0.0f : PROBE_UNUSED};
    args->probes.spheres[index] = sphere;
}

LW_INLINE void map_probe_point(const MapArgs *args, uint32_t index)
{
    MapSensor sensor = map_sensor(&args->grid);
    Float3 place = {0.0f, 0.0f, 0.0f};
    bool in_grid = map_locate(args, &sensor, index, &place) == POINT_FUSED;
    write_probe(args, index, place, in_grid);
}

LW_INLINE void map_probe_cell(const MapArgs *args, uint32_t index)
{
    uint32_t cell = args->first + index, ny = (uint32_t)args->grid.ny, nz = (uint32_t)args->grid.nz;
    uint32_t row = cell / nz, i = row / ny;
    Float3 centre = float3_of((float)i + 0.5f, (float)(row - i * ny) + 0.5f, (float)(cell - row * nz) + 0.5f);
    uint8_t state = args->grid.cells[cell];
    write_probe(args, index, centre, state >= args->probes.clear_from && state != CELL_FREE);
}

/* Shapes whose pose is not finite give -infinity everywhere. They take nothing out. */
LW_INLINE void map_read_probe(const MapArgs *args, uint32_t index)
{
    float distance = lw_ldg(args->probes.distances + index);
    if (distance < args->probes.padding && distance > -INFINITY)
        args->probes.spheres[index].w = PROBE_ON_SHAPE;
}

LW_INLINE void map_clear_cell(const MapArgs *args, uint32_t index)
{
    if (args->probes.spheres[index].w == PROBE_ON_SHAPE)
        args->grid.cells[args->first + index] = CELL_FREE;
}
