/* What every change of a map does alike: get memory, take its place among a GPU's work, and write the field. */
#include "map/map.h"

LwStatus area_allocate(LwDevice *device, Area *area, size_t bytes, LwError *error)
{
    void *memory = NULL;
    if (device_has_own_memory(device))
        TRY(device->backend->allocate(device, bytes, &memory, error));
    else if (!(memory = allocate_aligned(bytes)))
        return FAIL_MEMORY(error);
    *area = (Area){memory, bytes};
    return LW_OK;
}

void area_free(LwDevice *device, void *memory)
{
    if (device_has_own_memory(device))
        device->backend->free(device, memory);
    else
        free(memory);
}

LwStatus map_reserve(LwMap *map, int area, size_t bytes, LwError *error)
{
    Area old = map->areas[area];
    if (old.bytes >= bytes)
        return LW_OK;
    if (map->in_graphs && !LIST_RESERVE(&map->retired, map->retired.count + 1))
        return FAIL_MEMORY(error);
    TRY(area_allocate(map->device, map->areas + area, bytes, error));
    if (map->in_graphs)
        map->retired.items[map->retired.count++] = old.memory;
    else
        area_free(map->device, old.memory);
    return LW_OK;
}

LwStatus map_wait(const LwMap *map, LwError *error)
{
    return device_has_own_memory(map->device) ? device_wait_for_edits(map->device, map->in_graphs, error) : LW_OK;
}

LwStatus change_check_options(uint32_t flags, uint32_t allowed, double padding, LwError *error)
{
    if (flags & ~allowed)
        return FAIL_ARGUMENT(error, "flags has bits that this call does not take in leeway %s", lw_version());
    if (!(padding >= 0.0 && padding < LARGEST_LENGTH))
        return FAIL_ARGUMENT(error, "padding is %g; it must be finite and not negative", padding);
    return LW_OK;
}

LwStatus change_begin(LwMap *map, uint32_t memory, void *stream, Change *change, LwError *error)
{
    if (memory > LW_MEMORY_DEVICE)
        return FAIL_ARGUMENT(error, "memory must be an LwMemory");
    LwDevice *device = map->device;
    *change = (Change){map, stream, .args = {.grid = map->grid, .workers = map->workers}};
    map->changes++;
    if (!device_has_own_memory(device))
        return LW_OK;
    change->waits = memory == LW_MEMORY_HOST;
    TRY(device_is_capturing(device, stream, &change->capturing, error));
    if (change->capturing && change->waits)
        return FAIL_ARGUMENT(error, "the stream is capturing a graph, which needs memory to be LW_MEMORY_DEVICE");
    if (change->capturing)
        map->field->set_in_graphs = map->in_graphs = true;
    return change->waits ? map_wait(map, error) : device->backend->hold_back(device, stream, error);
}

LwStatus change_step(Change *change, MapStep step, size_t count, LwError *error)
{
    LwDevice *device = change->map->device;
    LW_ASSERT(count <= INT32_MAX);
    change->args.step = step;
    change->args.count = (uint32_t)count;
    return count ? device->backend->run_map_step(device, &change->args, change->stream, error) : LW_OK;
}

/* A VoxelsWriter. A GPU rewrites the field in place, so the queries that have been launched must finish first. */
static LwStatus write_field(void *context, const VoxelsArgs *field, LwError *error)
{
    Change *change = context;
    LwDevice *device = change->map->device;
    if (change->waits)
        TRY(device->backend->wait_for(device, (Readers){0}, error));
    else if (device_has_own_memory(device))
        TRY(device->backend->hold_back(device, change->stream, error));
    change->args.field = *field;
    change->args.scratch = change->map->areas[AREA_TRANSFORM].memory;
    TRY(change_step(change, MAP_BEGIN_FIELD, 1, error));
    TRY(change_step(change, MAP_TRANSFORM, (size_t)field->nx, error));
    for (change->args.level = 0; change->args.level < BRICK_LEVELS; change->args.level++)
        TRY(change_step(change, MAP_WRITE_BRICK, (size_t)brick_count(field, change->args.level), error));
    return change->waits ? map_wait(change->map, error) : LW_OK;
}

LwStatus change_finish(Change *change, uint32_t flags, LwError *error)
{
    if (flags & LW_MAP_DEFER_FIELD)
        return change->waits ? map_wait(change->map, error) : LW_OK;
    return voxels_rewrite(change->map->field, write_field, change, error);
}
