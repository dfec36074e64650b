#include "collision/batch.h"

/* So that the byte count of a batch of spheres fits 63 bits. */
#define MOST_ROWS ((int64_t)1 << 56)

static LwStatus read_shape(const BatchDef *def, QueryArgs *args, LwError *error)
{
    int64_t horizon = def->horizon ? def->horizon : 1;
    args->per_step = def->per_step ? def->per_step : 1;
    if (def->batch < 0 || horizon < 0 || args->per_step < 0 ||
        __builtin_mul_overflow(horizon, args->per_step, &args->per_batch) ||
        __builtin_mul_overflow(args->per_batch, def->batch, &args->count) || args->count > MOST_ROWS)
        return FAIL_ARGUMENT(error, "the shape of %s, [%lld, %lld, %lld], is negative or too large", def->rows_name,
                             (long long)def->batch, (long long)horizon, (long long)args->per_step);
    if (!args->count)
        return LW_OK;
    if (!def->rows)
        return FAIL_ARGUMENT(error, "%s is NULL", def->rows_name);
    args->rows = def->rows;
    args->next_rows = def->swept ? def->rows + def->row_floats * args->per_step : NULL;
    return LW_OK;
}

static LwStatus read_switches(const BatchDef *def, QueryArgs *args, LwError *error)
{
    bool has_shape = def->enable_env_count && def->enable_slot_count;
    if (def->enable_env_count < 0 || def->enable_slot_count < 0 || (def->enable_obs_env && !has_shape))
        return FAIL_ARGUMENT(error,
                             "enable_obs_env needs its shape: a positive enable_env_count and enable_slot_count");
    if (!def->enable_obs_env) /* an optional array may be left out by its pointer alone */
        return LW_OK;
    args->enable_obs_env = def->enable_obs_env;
    args->enable_env_count = def->enable_env_count;
    args->enable_slot_count = def->enable_slot_count;
    return LW_OK;
}

LwStatus batch_read_def(const BatchDef *def, QueryArgs *args, LwError *error)
{
    TRY(read_shape(def, args, error));
    TRY(read_switches(def, args, error));
    if (def->memory > LW_MEMORY_DEVICE)
        return FAIL_ARGUMENT(error, "memory must be LW_MEMORY_HOST or LW_MEMORY_DEVICE");
    uint64_t checkers = def->checkers & ~(uint64_t)LW_CHECKER_RULES;
    if (checkers >> CHECKER_COUNT)
        return FAIL_ARGUMENT(error, "checkers has bits that leeway %s does not know", lw_version());
    if (def->dt && !def->swept)
        return FAIL_ARGUMENT(
            error, "dt weights the cost of a move; set the swept flag too (LW_BUFFER_SWEPT or LW_ROBOT_SWEPT in C)");
    args->batch_env_idx = def->batch_env_idx;
    args->dt = def->dt;
    args->masks.items = def->sphere_mask;
    args->checkers = (uint32_t)checkers;
    args->extras = def->checkers & LW_CHECKER_RULES ? WORLD_ALL_EXTRAS : 0;
    return LW_OK;
}

/* ---- Result arrays ---- */

static void free_owned(LwDevice *device, Owned owned)
{
    if (owned.on_device)
        device->backend->free(device, owned.memory);
    else
        free(owned.memory);
}

/* Allocates the array that replaces `old` if the bind succeeds. */
static LwStatus grow(Binding *binding, Owned *old, Owned *fresh, const char *name, LwError *error)
{
    Batch *batch = binding->batch;
    LW_ASSERT(binding->grown_count < MOST_OUTPUTS);
    if (batch->in_graphs && !LIST_RESERVE(&batch->retired, batch->retired.count + MOST_OUTPUTS))
        return FAIL_MEMORY(error);
    if (fresh->on_device)
        TRY(batch->device->backend->allocate(batch->device, fresh->bytes, &fresh->memory, error));
    else if (!(fresh->memory = allocate_aligned(fresh->bytes)))
        return FAIL(error, LW_ERROR_MEMORY, "out of memory: %s needs %zu bytes", name, fresh->bytes);
    binding->grown[binding->grown_count].old = old;
    binding->grown[binding->grown_count++].fresh = *fresh;
    return LW_OK;
}

/* Sets *array to the buffer's own array if the caller gave none. */
static LwStatus provide_array(Binding *binding, const ArraySpec *spec, const QueryArgs *args, Owned *owned,
                              void **array, LwError *error)
{
    size_t bytes = 0;
    if (__builtin_mul_overflow(item_bytes_of(args, spec), (size_t)args->count, &bytes) || bytes > SIZE_MAX / 4)
        return FAIL_ARGUMENT(error, "the batch is too large for %s", spec->name);
    if (*array == owned->memory && *array && bytes > owned->bytes)
        return FAIL_ARGUMENT(error, "%s is the buffer's own array for a smaller batch; leave it NULL", spec->name);
    if (*array)
        return LW_OK;
    Owned fresh = {owned->memory, bytes ? bytes : 1,
                   binding->memory == LW_MEMORY_DEVICE && device_has_own_memory(binding->batch->device)};
    if (owned->bytes < fresh.bytes || owned->on_device != fresh.on_device)
        TRY(grow(binding, owned, &fresh, spec->name, error));
    *array = fresh.memory;
    return LW_OK;
}

LwStatus binding_add_output(Binding *binding, const OutputRequest *request, QueryArgs *args, LwError *error)
{
    const ArrayGroup group = request->group;
    for (size_t i = 0; i < group.count; i++) {
        const ArraySpec *spec = group.specs + i;
        void *array = pointer_at(request->output, spec->member);
        if (!array && spec->bit & ~request->wanted)
            continue;
        if (spec->bit & request->omitted || spec->needs & ~request->features)
            array = NULL;
        else
            TRY(provide_array(binding, spec, args, request->owned + i, &array, error));
        set_pointer_at(request->output, spec->member, array);
        set_pointer_at(args, group.offset + spec->field, array);
    }
    return LW_OK;
}

LwStatus binding_add_contacts(Binding *binding, OutputRequest request, int64_t capacity, QueryArgs *args,
                              LwError *error)
{
    if (capacity < 0 || capacity > LW_MOST_CONTACTS)
        return FAIL_ARGUMENT(error, "contact_capacity is %lld; it must be from 0 to %d", (long long)capacity,
                             LW_MOST_CONTACTS);
    if (capacity && request.features & (IF_SWEPT | IF_EDGES))
        return FAIL_ARGUMENT(error, "contacts are not listed along a move; use a buffer that is not swept or of edges");
    args->contacts.capacity = (int32_t)capacity;
    request.group = contact_output_group(binding->batch->of_robot);
    request.features = capacity ? IF_CONTACTS : 0;
    request.owned = binding->batch->owned + MOST_FOLDED_OUTPUTS;
    return binding_add_output(binding, &request, args, error);
}

/* ---- Checks of the bound arrays ---- */

static bool overlaps(const Column *column, const void *start, size_t bytes)
{
    size_t column_bytes = column->item_bytes * (size_t)column->length;
    uintptr_t a = (uintptr_t)column->start, b = (uintptr_t)start;
    return a < b + bytes && b < a + column_bytes && bytes && column_bytes;
}

LwStatus binding_check_arrays(const Binding *binding, const Columns *columns, LwError *error)
{
    for (const Column *column = columns->items; column < columns->items + columns->count; column++) {
        const char *name = column->spec->name;
        TRY(device_check_array(binding->batch->device, column->start, column->spec->number_bytes, binding->memory, name,
                               error));
        for (const Column *earlier = columns->items; column->role == ROW_OUTPUT && earlier < column; earlier++)
            if (overlaps(earlier, column->start, column->item_bytes * (size_t)column->length))
                return FAIL_ARGUMENT(error, "the result %s%s overlaps %s%s%s; give each result memory of its own",
                                     column->prefix, name, earlier->role == ROW_OUTPUT ? "" : "the input ",
                                     earlier->prefix, earlier->spec->name);
        for (int i = 0; i < binding->grown_count; i++)
            if (overlaps(column, binding->grown[i].old->memory, binding->grown[i].old->bytes))
                return FAIL_ARGUMENT(error, "%s%s is in a result array that this bind would free; copy it first",
                                     column->prefix, name);
    }
    return LW_OK;
}

LwStatus binding_finish(Binding *binding, LwStatus status)
{
    Batch *batch = binding->batch;
    for (int i = 0; i < binding->grown_count; i++) {
        Owned *old = binding->grown[i].old, fresh = binding->grown[i].fresh;
        if (status != LW_OK) {
            free_owned(batch->device, fresh);
            continue;
        }
        if (batch->in_graphs && old->on_device)
            batch->retired.items[batch->retired.count++] = old->memory;
        else
            free_owned(batch->device, *old);
        *old = fresh;
    }
    if (status == LW_OK)
        batch->memory = binding->memory;
    return status;
}

void batch_release(Batch *batch)
{
    LwDevice *device = batch->device;
    if (batch->in_graphs)
        device_wait_for_replays(device);
    if (batch->scratch)
        device->backend->free_scratch(device, batch->scratch);
    for (int i = 0; i < MOST_OUTPUTS; i++)
        free_owned(device, batch->owned[i]);
    for (size_t i = 0; i < batch->retired.count; i++)
        device->backend->free(device, batch->retired.items[i]);
    free(batch->retired.items);
    lw_device_release(device);
}
