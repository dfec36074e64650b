#include "geometry/voxels.h"

#include "base/def.h"
#include "cpu/kernels.h"

/* A kernel loads four floats where it needs two. */
enum { PADDING_FLOATS = 4 };

static size_t cell_count(const LwVoxelsDef *def)
{
    return (size_t)def->nx * (size_t)def->ny * (size_t)def->nz;
}

static VoxelsArgs args_for(const LwVoxels *voxels, void *field, const LwVoxelValues *values)
{
    const LwVoxelsDef *info = &voxels->info;
    return (VoxelsArgs){field,           values->values, info->nx, info->ny, info->nz, values->type == LW_FLOAT16,
                        info->unobserved};
}

/* Header and all. `values->values` may be NULL, for a field that is all unobserved. */
static void write_on_host(const LwVoxels *voxels, VoxelParams *field, const LwVoxelValues *values)
{
    const LwVoxelsDef *info = &voxels->info;
    *field = (VoxelParams){info->nx, info->ny, info->nz, info->voxel_size, 0};
    float *cells = (float *)(field + 1);
    memset(cells + cell_count(info), 0, PADDING_FLOATS * sizeof(float));
    for (size_t cell = 0; !values->values && cell < cell_count(info); cell++)
        cells[cell] = info->unobserved;
    VoxelsArgs args = args_for(voxels, field, values);
    if (values->values)
        cpu_set_voxels(&args);
}

static LwStatus wait_for_streams(const LwVoxels *voxels, LwError *error)
{
    LwDevice *device = voxels->bulk.device;
    return device->backend->wait_for(device, (Readers){0}, error);
}

static LwStatus copy_and_wait(LwDevice *device, void *to, const void *from, size_t bytes, LwError *error)
{
    TRY(device->backend->start_copy(device, to, from, bytes, error));
    return device->backend->finish_copies(device, error);
}

static LwStatus set_from_host(LwVoxels *voxels, const LwVoxelValues *values, LwError *error)
{
    Bulk *bulk = &voxels->bulk;
    if (!device_has_own_memory(bulk->device)) {
        write_on_host(voxels, bulk->params, values);
        return LW_OK;
    }
    VoxelParams *staged = allocate_aligned(bulk->bytes);
    if (!staged)
        return FAIL_MEMORY(error);
    write_on_host(voxels, staged, values);
    LwStatus status = copy_and_wait(bulk->device, bulk->params, staged, bulk->bytes, error);
    free(staged);
    return status;
}

static LwStatus read_values(LwDevice *device, const LwVoxelValues *given, LwVoxelValues *values, LwError *error)
{
    TRY(DEF_READ(LwVoxelValues, values, given, error));
    if (given && !values->values)
        return FAIL_ARGUMENT(error, "values is NULL");
    if (values->type > LW_FLOAT16 || values->memory > LW_MEMORY_DEVICE)
        return FAIL_ARGUMENT(error, "type must be LW_FLOAT32 or LW_FLOAT16, and memory an LwMemory");
    return device_check_array(device, values->values, values->type == LW_FLOAT16 ? 2 : 4, (LwMemory)values->memory,
                              "values", error);
}

LwStatus lw_voxels_set(LwVoxels *voxels, const LwVoxelValues *given, LwError *error)
{
    if (!voxels || !given)
        return fail_missing(error, voxels ? "the values" : "the voxel field");
    LwDevice *device = voxels->bulk.device;
    LwVoxelValues values;
    TRY(read_values(device, given, &values, error));
    if (values.memory == LW_MEMORY_HOST && device_has_own_memory(device))
        TRY(wait_for_streams(voxels, error));
    if (values.memory == LW_MEMORY_HOST)
        return set_from_host(voxels, &values, error);

    VoxelsArgs args = args_for(voxels, voxels->bulk.params, &values);
    return device->backend->set_voxels(device, &args, values.stream, error);
}

LwStatus lw_voxels_get(const LwVoxels *voxels, float *values, LwError *error)
{
    if (!voxels || !values)
        return fail_missing(error, voxels ? "values" : "the voxel field");
    const void *cells = (const VoxelParams *)voxels->bulk.params + 1;
    size_t bytes = cell_count(&voxels->info) * sizeof(float);
    if (!device_has_own_memory(voxels->bulk.device)) {
        memcpy(values, cells, bytes);
        return LW_OK;
    }
    TRY(wait_for_streams(voxels, error));
    return copy_and_wait(voxels->bulk.device, values, cells, bytes, error);
}

static LwStatus check_def(LwVoxelsDef *def, LwError *error)
{
    if (def->nx < 1 || def->ny < 1 || def->nz < 1 || (double)def->nx * def->ny * def->nz > INT32_MAX - PADDING_FLOATS ||
        (def->nx | def->ny | def->nz) >> 20)
        return FAIL_ARGUMENT(error,
                             "the grid is %d x %d x %d; it needs from 1 to 2^31 cells, and under 2^20 along each axis",
                             def->nx, def->ny, def->nz);
    if (!(def->voxel_size >= 1e-6f && def->voxel_size <= 1e6f))
        return FAIL_ARGUMENT(error, "voxel_size is %g; it must be from 1e-6 to 1e6", def->voxel_size);
    if (isnan(def->unobserved) || def->flags & ~(uint32_t)LW_VOXELS_UNOBSERVED_GIVEN)
        return FAIL_ARGUMENT(error, "unobserved must be a number, and flags LwVoxelsFlag bits");
    def->unobserved =
        def->unobserved != 0.0f || def->flags ? smaller(larger(def->unobserved, -1e9f), 1e9f) : -def->voxel_size;
    def->flags = LW_VOXELS_UNOBSERVED_GIVEN;
    return LW_OK;
}

static LwStatus create(LwDevice *device, const LwVoxelsDef *given, LwVoxels **result, LwError *error)
{
    LwVoxelsDef def;
    LwVoxelValues values;
    TRY(DEF_READ(LwVoxelsDef, &def, given, error));
    TRY(check_def(&def, error));
    TRY(read_values(device, def.values, &values, error));
    LwVoxels *voxels = *result = NEW(LwVoxels);
    if (!voxels)
        return FAIL_MEMORY(error);
    /* No box bounds a field: its values may be anything, and reach beyond the grid. */
    Bulk *bulk = &voxels->bulk;
    *bulk = (Bulk){1, NULL, sizeof(VoxelParams) + (cell_count(&def) + PADDING_FLOATS) * sizeof(float),
                   device_retain(device), .half_size = {1e15f, 1e15f, 1e15f}};
    voxels->info = def;
    voxels->info.values = NULL;
    if (device_has_own_memory(device))
        TRY(device->backend->allocate(device, bulk->bytes, &bulk->params, error));
    else if (!(bulk->params = allocate_aligned(bulk->bytes)))
        return FAIL_MEMORY(error);
    if (values.memory == LW_MEMORY_HOST)
        return set_from_host(voxels, &values, error);
    TRY(set_from_host(voxels, &(LwVoxelValues){0}, error));
    return lw_voxels_set(voxels, &values, error);
}

LwVoxels *lw_voxels_create(LwDevice *device, const LwVoxelsDef *def, LwError *error)
{
    LwVoxels *voxels = NULL;
    LwStatus status = device ? create(device, def, &voxels, error) : fail_missing(error, "the device");
    if (status != LW_OK)
        lw_voxels_release(voxels);
    return handle_or_null(status, voxels, error);
}

LwVoxels *lw_voxels_retain(LwVoxels *voxels)
{
    return voxels ? (LwVoxels *)bulk_retain(&voxels->bulk) : NULL;
}

void lw_voxels_release(LwVoxels *voxels)
{
    bulk_release((Bulk *)voxels);
}

const LwVoxelsDef *lw_voxels_info(const LwVoxels *voxels)
{
    return voxels ? &voxels->info : NULL;
}
