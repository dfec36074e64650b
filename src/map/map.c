/* Making a map, and reading what it holds. */
#include "map/map.h"

#include "base/def.h"
#include "base/pose.h"
#include "map/shapes.h"

enum { MOST_CELLS_ALONG = 2048, MOST_CELLS = 1 << 29 };
/* A cell's count of misses, and its distance along one axis, each fit a byte. */
enum { MOST_FRAMES_TO_CLEAR = 250, MOST_DISTANCE_VOXELS = 250 };

LwStatus map_check_pose(const char *name, const float pose[7], LwError *error)
{
    for (int i = 0; i < 7; i++)
        if (!(fabsf(pose[i]) < 0.1f * LARGEST_LENGTH))
            return FAIL_ARGUMENT(error, "%s[%d] is %g; a pose must be finite", name, i, pose[i]);
    return LW_OK;
}

LwStatus map_check_def(LwMapDef *def, LwError *error)
{
    if (def->nx < 1 || def->ny < 1 || def->nz < 1 || def->nx > MOST_CELLS_ALONG || def->ny > MOST_CELLS_ALONG ||
        def->nz > MOST_CELLS_ALONG || (int64_t)def->nx * def->ny * def->nz > MOST_CELLS)
        return FAIL_ARGUMENT(
            error,
            "the grid is %d x %d x %d cells; a map has from 1 to a limit of %d along each axis, and of "
            "2^29 in all",
            def->nx, def->ny, def->nz, MOST_CELLS_ALONG);
    if (!(def->voxel_size >= 1e-6f && def->voxel_size <= 1e6f))
        return FAIL_ARGUMENT(error, "voxel_size is %g; it must be from 1e-6 to 1e6", def->voxel_size);
    TRY(map_check_pose("pose", def->pose, error));
    float farthest = MOST_DISTANCE_VOXELS * def->voxel_size;
    if (!(def->max_distance >= 0.0f && def->max_distance <= 1.0001f * farthest))
        return FAIL_ARGUMENT(error, "max_distance is %g; it must be positive, and at most %d voxels, which is %g",
                             def->max_distance, MOST_DISTANCE_VOXELS, farthest);
    if (def->frames_to_clear < 0 || def->frames_to_clear > MOST_FRAMES_TO_CLEAR)
        return FAIL_ARGUMENT(error, "frames_to_clear is %d; it must be from 1 to %d", def->frames_to_clear,
                             MOST_FRAMES_TO_CLEAR);
    if (def->flags & ~(uint32_t)LW_MAP_UNOBSERVED_FREE)
        return FAIL_ARGUMENT(error, "flags has bits that leeway %s does not know", lw_version());
    pose_to_floats(pose_from_floats(def->pose), def->pose);
    def->max_distance = def->max_distance != 0.0f ? def->max_distance : smaller(0.3f, farthest);
    def->frames_to_clear = def->frames_to_clear ? def->frames_to_clear : 7;
    return LW_OK;
}

/* Replaces the cells, zeroes the counts, and writes the field. `cells` is as for map_create. */
static LwStatus start_afresh(LwMap *map, const uint8_t *cells, LwError *error)
{
    Change change;
    TRY(change_begin(map, LW_MEMORY_HOST, NULL, &change, error));
    size_t count = map_cell_count(map), bytes = map->areas[AREA_CELLS].bytes;
    uint8_t *staged = malloc(bytes);
    if (!staged)
        return FAIL_MEMORY(error);
    memset(staged, CELL_UNOBSERVED, bytes);
    if (cells)
        memcpy(staged, cells, count);
    LwStatus status = device_copy(map->device, map->grid.cells, staged, bytes, error);
    free(staged);
    TRY(status);
    TRY(device_copy(map->device, map->grid.state, &(MapState){0}, sizeof(MapState), error));
    map->warned_of_lens = map->warned_of_outside = false;
    return change_finish(&change, 0, error);
}

static MapGrid grid_of(const LwMapDef *def)
{
    MapGrid grid = {.nx = def->nx,
                    .ny = def->ny,
                    .nz = def->nz,
                    .voxel_size = def->voxel_size,
                    .max_distance = def->max_distance,
                    .reach = (int32_t)ceilf(def->max_distance / def->voxel_size + 0.5f),
                    .frames_to_clear = (uint8_t)def->frames_to_clear,
                    .solid_under = def->flags & LW_MAP_UNOBSERVED_FREE ? CELL_UNOBSERVED : CELL_FREE};
    memcpy(grid.pose, def->pose, sizeof grid.pose);
    return grid;
}

static LwStatus fill(LwMap *map, const uint8_t *cells, LwError *error)
{
    const LwMapDef *def = &map->info;
    LwError cause = {0};
    map->field = lw_voxels_create(
        map->device,
        LW_DEF(LwVoxelsDef, .nx = def->nx + 1, .ny = def->ny + 1, .nz = def->nz + 1, .voxel_size = def->voxel_size),
        &cause);
    if (!map->field)
        return FAIL(error, cause.status, "%s", cause.message);
    TRY(voxels_reserve(map->field, error));

    /* Each thread has a plane of floats, so one for every eight planes takes half a byte a cell. */
    int32_t threads = map->device->info.threads, most_workers = def->nx / 8 + 1;
    map->workers = threads < most_workers ? threads : most_workers;
    map->grid = grid_of(def);
    size_t floats = device_has_own_memory(map->device) ? (size_t)(def->nx + 1) * (size_t)def->ny * (size_t)def->nz
                                                       : (size_t)map->workers * map_worker_floats(&map->grid);
    TRY(map_reserve(map, AREA_TRANSFORM, floats * sizeof(float), error));
    TRY(map_reserve(map, AREA_CELLS, map_cell_count(map) + MAP_PADDING_BYTES, error));
    TRY(map_reserve(map, AREA_STATE, sizeof(MapState), error));
    map->grid.cells = map->areas[AREA_CELLS].memory;
    map->grid.state = map->areas[AREA_STATE].memory;
    return start_afresh(map, cells, error);
}

LwStatus map_create(LwDevice *device, const LwMapDef *given, const uint8_t *cells, LwMap **result, LwError *error)
{
    LwMapDef def;
    if (!device)
        return fail_missing(error, "the device");
    TRY(DEF_READ(LwMapDef, &def, given, error));
    TRY(map_check_def(&def, error));
    LwMap *map = NEW(LwMap);
    if (!map)
        return FAIL_MEMORY(error);
    map->device = device_retain(device);
    map->info = def;
    LwStatus status = fill(map, cells, error);
    if (status == LW_OK)
        *result = map;
    else
        lw_map_release(map);
    return status;
}

LwMap *lw_map_create(LwDevice *device, const LwMapDef *def, LwError *error)
{
    LwMap *map = NULL;
    LwStatus status = map_create(device, def, NULL, &map, error);
    return handle_or_null(status, map, error);
}

void lw_map_release(LwMap *map)
{
    if (!map)
        return;
    if (map->in_graphs)
        device_wait_for_replays(map->device);
    for (size_t i = 0; i < map->shape_sets.count; i++)
        shape_set_free(map->device, map->shape_sets.items[i]);
    for (size_t i = 0; i < map->retired.count; i++)
        area_free(map->device, map->retired.items[i]);
    for (int area = 0; area < AREA_COUNT; area++)
        area_free(map->device, map->areas[area].memory);
    free(map->shape_sets.items);
    free(map->retired.items);
    lw_voxels_release(map->field);
    lw_device_release(map->device);
    free(map);
}

const LwMapDef *lw_map_info(const LwMap *map)
{
    return map ? &map->info : NULL;
}

LwVoxels *lw_map_field(const LwMap *map)
{
    return map ? map->field : NULL;
}

int32_t lw_obstacle_add_map(LwWorld *world, int32_t env, const LwMap *map, const char *name, LwError *error)
{
    if (!map)
        return index_or_none(fail_missing(error, "the map"), -1, error);
    LwObstacleDef def = {sizeof def, name, LW_VOXELS, .voxels = map->field};
    memcpy(def.pose, map->info.pose, sizeof def.pose);
    return lw_obstacle_add(world, env, &def, error);
}

LwStatus lw_map_reset(LwMap *map, LwError *error)
{
    if (!map)
        return fail_missing(error, "the map");
    lock_take(&map->lock);
    LwStatus status = start_afresh(map, NULL, error);
    lock_release(&map->lock);
    return status;
}

/* Copies the start of an area into host memory, after the changes so far. */
static LwStatus read_area(LwMap *map, int area, void *to, size_t bytes, LwError *error)
{
    lock_take(&map->lock);
    LwStatus status = map_wait(map, error);
    if (status == LW_OK)
        status = device_copy(map->device, to, map->areas[area].memory, bytes, error);
    lock_release(&map->lock);
    return status;
}

LwStatus map_copy_cells(LwMap *map, uint8_t *cells, LwError *error)
{
    return read_area(map, AREA_CELLS, cells, map_cell_count(map), error);
}

LwStatus lw_map_get_cells(LwMap *map, uint8_t *cells, LwError *error)
{
    if (!map || !cells)
        return fail_missing(error, map ? "cells" : "the map");
    TRY(map_copy_cells(map, cells, error));
    for (uint8_t *cell = cells, *end = cells + map_cell_count(map); cell < end; cell++)
        *cell = *cell == CELL_FREE ? LW_CELL_FREE : *cell == CELL_UNOBSERVED ? LW_CELL_UNOBSERVED : LW_CELL_OCCUPIED;
    return LW_OK;
}

static int64_t bytes_held(LwMap *map)
{
    size_t bytes = voxels_bytes(map->field);
    lock_take(&map->lock);
    for (int area = 0; area < AREA_COUNT; area++)
        bytes += map->areas[area].bytes;
    lock_release(&map->lock);
    return (int64_t)bytes;
}

LwStatus lw_map_get_counts(LwMap *map, LwMapCounts *counts, LwError *error)
{
    if (!map || !counts)
        return fail_missing(error, map ? "counts" : "the map");
    TRY(def_check_size(DEF_TYPE(LwMapCounts), counts->size, error));
    MapState state;
    TRY(read_area(map, AREA_STATE, &state, sizeof state, error));
    int64_t points[POINT_NOT_MEASURED];
    for (int fate = 0; fate < POINT_NOT_MEASURED; fate++)
        points[fate] = (int64_t)(state.earlier_points[fate] + state.points[fate]);
    *counts = (LwMapCounts){.size = counts->size,
                            .frames = (int64_t)state.frames,
                            .frames_skipped = (int64_t)state.frames_skipped,
                            .points_fused = points[POINT_FUSED],
                            .points_excluded = points[POINT_EXCLUDED],
                            .points_outside = points[POINT_OUTSIDE],
                            .bytes = bytes_held(map)};
    return LW_OK;
}
