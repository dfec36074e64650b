/* A field's memory is its VoxelParams, then its arrays. On a GPU they are rewritten in place, as a captured graph
 * needs. On the CPU a second set of arrays is filled beside the running queries, which then wait only for a swap. */
#include "geometry/voxels.h"

#include "base/def.h"
#include "cpu/kernels.h"

/* A kernel loads four floats where it needs two. */
enum { PADDING_BYTES = 4 * sizeof(float) };

static size_t cell_count(const LwVoxelsDef *def)
{
    return (size_t)def->nx * (size_t)def->ny * (size_t)def->nz;
}

/* The byte offset of a level of bricks from the values. That of BRICK_LEVELS is the size of all the arrays. */
static size_t bricks_offset(const LwVoxelsDef *def, int level)
{
    const VoxelsArgs shape = {.nx = def->nx, .ny = def->ny, .nz = def->nz};
    size_t offset = 0;
    for (int below = -1; below < level; below++)
        offset +=
            round_up((size_t)brick_count(&shape, below) * (below < 0 ? sizeof(float) : sizeof(Brick)) + PADDING_BYTES,
                     CACHE_LINE);
    return offset;
}

static char *first_arrays(const LwVoxels *voxels)
{
    return (char *)voxels->bulk.params + sizeof(VoxelParams);
}

static VoxelParams params_for(const LwVoxelsDef *def, const char *arrays)
{
    VoxelParams params = {def->nx, def->ny, def->nz, def->voxel_size, .values = (const float *)arrays};
    for (int level = 0; level < BRICK_LEVELS; level++)
        params.bricks[level] = (const Brick *)(arrays + bricks_offset(def, level));
    return params;
}

static VoxelsArgs args_for(const LwVoxelsDef *def, const LwVoxelValues *values, VoxelParams *params, char *arrays)
{
    VoxelsArgs args = {values->values,
                       def->nx,
                       def->ny,
                       def->nz,
                       values->type == LW_FLOAT16,
                       def->unobserved,
                       .cells = (float *)arrays,
                       .largest_step = &params->largest_step};
    for (int level = 0; level < BRICK_LEVELS; level++)
        args.bricks[level] = (Brick *)(arrays + bricks_offset(def, level));
    return args;
}

static void clear_after_values(const LwVoxelsDef *def, char *arrays)
{
    size_t bytes = cell_count(def) * sizeof(float);
    memset(arrays + bytes, 0, bricks_offset(def, BRICK_LEVELS) - bytes);
}

/* Fills the arrays and params->largest_step. `values->values` may be NULL, for a field that is all unobserved. */
static void write_on_host(const LwVoxelsDef *def, const LwVoxelValues *values, VoxelParams *params, char *arrays)
{
    size_t cells = cell_count(def);
    VoxelsArgs args = args_for(def, values, params, arrays);
    clear_after_values(def, arrays);
    if (!values->values) {
        for (size_t cell = 0; cell < cells; cell++)
            args.cells[cell] = def->unobserved;
        args.values = args.cells;
        args.half = false;
    }
    cpu_set_voxels(&args);
}

/* ---- The worlds that have the field ---- */

bool voxels_add_gate(LwVoxels *voxels, Gate *gate)
{
    lock_take(&voxels->lock);
    bool added = LIST_PUSH(&voxels->gates, gate);
    Gate **gates = voxels->gates.items;
    for (size_t i = voxels->gates.count - 1; added && i > 0 && (uintptr_t)gates[i - 1] > (uintptr_t)gate; i--) {
        gates[i] = gates[i - 1];
        gates[i - 1] = gate;
    }
    lock_release(&voxels->lock);
    return added;
}

void voxels_remove_gate(LwVoxels *voxels, const Gate *gate)
{
    lock_take(&voxels->lock);
    size_t kept = 0;
    for (size_t i = 0; i < voxels->gates.count; i++)
        if (voxels->gates.items[i] != gate)
            voxels->gates.items[kept++] = voxels->gates.items[i];
    voxels->gates.count = kept;
    lock_release(&voxels->lock);
}

static void close_gates(const LwVoxels *voxels)
{
    for (size_t i = 0; i < voxels->gates.count; i++)
        gate_close(voxels->gates.items[i]);
}

static void open_gates(const LwVoxels *voxels)
{
    for (size_t i = 0; i < voxels->gates.count; i++)
        gate_open(voxels->gates.items[i]);
}

/* ---- Setting and getting values ---- */

static LwStatus wait_for_streams(const LwVoxels *voxels, LwError *error)
{
    LwDevice *device = voxels->bulk.device;
    return device->backend->wait_for(device, (Readers){0}, error);
}

LwStatus voxels_reserve(LwVoxels *voxels, LwError *error)
{
    if (voxels->second_arrays || device_has_own_memory(voxels->bulk.device))
        return LW_OK;
    voxels->second_arrays = allocate_aligned(bricks_offset(&voxels->info, BRICK_LEVELS));
    if (!voxels->second_arrays)
        return FAIL_MEMORY(error);
    clear_after_values(&voxels->info, voxels->second_arrays);
    return LW_OK;
}

size_t voxels_bytes(const LwVoxels *voxels)
{
    return voxels->bulk.bytes + (voxels->second_arrays ? bricks_offset(&voxels->info, BRICK_LEVELS) : 0);
}

/* CPU: arrays that no query is reading. While a world has the field, voxels_reserve must have succeeded. */
static char *idle_arrays(const LwVoxels *voxels)
{
    char *first = first_arrays(voxels);
    bool read = voxels->gates.count && (const char *)((const VoxelParams *)voxels->bulk.params)->values == first;
    return read ? voxels->second_arrays : first;
}

static void swap_in(LwVoxels *voxels, const VoxelParams *next)
{
    close_gates(voxels);
    *(VoxelParams *)voxels->bulk.params = *next;
    open_gates(voxels);
}

static LwStatus set_on_cpu(LwVoxels *voxels, const LwVoxelValues *values, LwError *error)
{
    if (voxels->gates.count)
        TRY(voxels_reserve(voxels, error));
    char *arrays = idle_arrays(voxels);
    VoxelParams next = params_for(&voxels->info, arrays);
    write_on_host(&voxels->info, values, &next, arrays);
    swap_in(voxels, &next);
    return LW_OK;
}

static LwStatus upload_values(LwVoxels *voxels, const LwVoxelValues *values, bool in_use, LwError *error)
{
    Bulk *bulk = &voxels->bulk;
    VoxelParams *staged = allocate_aligned(bulk->bytes);
    if (!staged)
        return FAIL_MEMORY(error);
    *staged = params_for(&voxels->info, first_arrays(voxels));
    write_on_host(&voxels->info, values, staged, (char *)(staged + 1));
    close_gates(voxels);
    LwStatus status = in_use ? wait_for_streams(voxels, error) : LW_OK;
    if (status == LW_OK)
        status = device_copy(bulk->device, bulk->params, staged, bulk->bytes, error);
    open_gates(voxels);
    free(staged);
    return status;
}

static LwStatus launch_set(LwVoxels *voxels, const LwVoxelValues *values, LwError *error)
{
    LwDevice *device = voxels->bulk.device;
    VoxelsArgs args = args_for(&voxels->info, values, voxels->bulk.params, first_arrays(voxels));
    bool capturing = false;
    TRY(device_is_capturing(device, values->stream, &capturing, error));
    if (capturing)
        voxels->set_in_graphs = true;
    close_gates(voxels);
    LwStatus status = device->backend->set_voxels(device, &args, values->stream, error);
    open_gates(voxels);
    return status;
}

static LwStatus rewrite(LwVoxels *voxels, VoxelsWriter *write, void *context, LwError *error)
{
    if (device_has_own_memory(voxels->bulk.device)) {
        VoxelsArgs args = args_for(&voxels->info, &(LwVoxelValues){0}, voxels->bulk.params, first_arrays(voxels));
        close_gates(voxels);
        LwStatus status = write(context, &args, error);
        open_gates(voxels);
        return status;
    }
    char *arrays = idle_arrays(voxels);
    VoxelParams next = params_for(&voxels->info, arrays);
    VoxelsArgs args = args_for(&voxels->info, &(LwVoxelValues){0}, &next, arrays);
    TRY(write(context, &args, error));
    swap_in(voxels, &next);
    return LW_OK;
}

LwStatus voxels_rewrite(LwVoxels *voxels, VoxelsWriter *write, void *context, LwError *error)
{
    lock_take(&voxels->lock);
    LwStatus status = rewrite(voxels, write, context, error);
    lock_release(&voxels->lock);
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
    lock_take(&voxels->lock);
    LwStatus status = !device_has_own_memory(device)    ? set_on_cpu(voxels, &values, error)
                      : values.memory == LW_MEMORY_HOST ? upload_values(voxels, &values, true, error)
                                                        : launch_set(voxels, &values, error);
    lock_release(&voxels->lock);
    return status;
}

static LwStatus get_values(const LwVoxels *voxels, float *values, LwError *error)
{
    size_t bytes = cell_count(&voxels->info) * sizeof(float);
    if (!device_has_own_memory(voxels->bulk.device)) {
        memcpy(values, ((const VoxelParams *)voxels->bulk.params)->values, bytes);
        return LW_OK;
    }
    TRY(wait_for_streams(voxels, error));
    return device_copy(voxels->bulk.device, values, first_arrays(voxels), bytes, error);
}

LwStatus lw_voxels_get(const LwVoxels *voxels, float *values, LwError *error)
{
    if (!voxels || !values)
        return fail_missing(error, voxels ? "values" : "the voxel field");
    Lock *lock = (Lock *)&voxels->lock;
    lock_take(lock);
    LwStatus status = get_values(voxels, values, error);
    lock_release(lock);
    return status;
}

/* ---- Making a field ---- */

static LwStatus check_shape(int64_t nx, int64_t ny, int64_t nz, LwError *error)
{
    if (nx < 1 || ny < 1 || nz < 1 || (nx | ny | nz) >> 20 || nx * ny * nz > INT32_MAX - 4)
        return FAIL_ARGUMENT(error,
                             "the grid is %lld x %lld x %lld; it needs from 1 to 2^31 - 5 cells, and under 2^20 along "
                             "each axis",
                             (long long)nx, (long long)ny, (long long)nz);
    return LW_OK;
}

static LwStatus check_def(LwVoxelsDef *def, LwError *error)
{
    TRY(check_shape(def->nx, def->ny, def->nz, error));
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
    *bulk = (Bulk){1, NULL, sizeof(VoxelParams) + bricks_offset(&def, BRICK_LEVELS), device_retain(device),
                   .half_size = {1e15f, 1e15f, 1e15f}};
    voxels->info = def;
    voxels->info.values = NULL;
    if (!device_has_own_memory(device)) {
        bulk->params = allocate_aligned(bulk->bytes);
        return bulk->params ? set_on_cpu(voxels, &values, error) : FAIL_MEMORY(error);
    }
    TRY(device->backend->allocate(device, bulk->bytes, &bulk->params, error));
    if (values.memory == LW_MEMORY_HOST)
        return upload_values(voxels, &values, false, error);
    TRY(upload_values(voxels, &(LwVoxelValues){0}, false, error));
    return launch_set(voxels, &values, error);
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
    if (!voxels || !reference_drop(&voxels->bulk.references))
        return;
    if (voxels->set_in_graphs)
        device_wait_for_replays(voxels->bulk.device);
    free(voxels->gates.items);
    free(voxels->second_arrays);
    bulk_release(bulk_retain(&voxels->bulk)); /* frees the rest */
}

const LwVoxelsDef *lw_voxels_info(const LwVoxels *voxels)
{
    return voxels ? &voxels->info : NULL;
}
