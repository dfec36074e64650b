#include "collision/arrays.h"

#include "world/world.h"

/* So that every byte count fits 63 bits. */
#define MOST_SPHERES ((int64_t)1 << 56)

static LwStatus check_shape(LwBufferDef *def, const char *rows_name, int64_t *count, LwError *error)
{
    def->horizon += def->horizon == 0;
    def->sphere_count += def->sphere_count == 0;
    int64_t per_batch = 0;
    if (def->batch < 0 || def->horizon < 0 || def->sphere_count < 0 ||
        __builtin_mul_overflow(def->horizon, def->sphere_count, &per_batch) ||
        __builtin_mul_overflow(per_batch, def->batch, count) || *count > MOST_SPHERES)
        return FAIL_ARGUMENT(error, "the shape of %s, [%lld, %lld, %lld], is negative or too large", rows_name,
                             (long long)def->batch, (long long)def->horizon, (long long)def->sphere_count);
    if (*count && !def->spheres)
        return FAIL_ARGUMENT(error, "%s is NULL", rows_name);
    if (def->enable_env_count < 0 || def->enable_slot_count < 0 ||
        (def->enable_obs_env && !(def->enable_env_count && def->enable_slot_count)))
        return FAIL_ARGUMENT(error,
                             "enable_obs_env needs its shape: a positive enable_env_count and enable_slot_count");
    def->mask_count = def->mask_count ? def->mask_count : def->sphere_count;
    if (def->sphere_mask && def->mask_count != def->sphere_count && def->mask_count != per_batch &&
        def->mask_count != *count)
        return FAIL_ARGUMENT(error, "mask_count is %lld; it must be N, H * N or B * H * N: %lld, %lld or %lld",
                             (long long)def->mask_count, (long long)def->sphere_count, (long long)per_batch,
                             (long long)*count);
    return LW_OK;
}

static LwStatus check_inputs(LwDevice *device, const LwBufferDef *def, LwError *error)
{
    if (def->memory > LW_MEMORY_DEVICE)
        return FAIL_ARGUMENT(error, "memory must be LW_MEMORY_HOST or LW_MEMORY_DEVICE");
    if (def->flags & ~(uint32_t)LW_BUFFER_SWEPT || def->checkers >> CHECKER_COUNT)
        return FAIL_ARGUMENT(error, "flags or checkers has bits that leeway %s does not know", lw_version());
    if (def->dt && !(def->flags & LW_BUFFER_SWEPT))
        return FAIL_ARGUMENT(
            error, "dt weights the cost of a move; set the swept flag too (LW_BUFFER_SWEPT or LW_ROBOT_SWEPT in C)");
    LwMemory memory = (LwMemory)def->memory;
    TRY(device_check_array(device, def->batch_env_idx, sizeof(int32_t), memory, "batch_env_idx", error));
    TRY(device_check_array(device, def->enable_obs_env, 1, memory, "enable_obs_env", error));
    TRY(device_check_array(device, def->sphere_mask, sizeof(uint32_t), memory, "sphere_mask", error));
    return device_check_array(device, def->dt, sizeof(float), memory, "dt", error);
}

static QueryArgs args_of(const LwBufferDef *def, int64_t count)
{
    static const float no_spheres[4];
    const float *spheres = count ? def->spheres : no_spheres;
    return (QueryArgs){
        .rows = spheres,
        .next_rows = def->flags & LW_BUFFER_SWEPT ? spheres + (count ? 4 * def->sphere_count : 0) : NULL,
        .count = count,
        .per_batch = def->horizon * def->sphere_count,
        .per_step = def->sphere_count,
        .batch_env_idx = def->batch_env_idx,
        .dt = def->dt,
        .enable_obs_env = def->enable_obs_env,
        .enable_env_count = def->enable_obs_env ? def->enable_env_count : 0,
        .enable_slot_count = def->enable_obs_env ? def->enable_slot_count : 0,
        .masks = {def->sphere_mask, def->mask_count},
        .checkers = (uint32_t)def->checkers,
    };
}

LwStatus read_rows(LwDevice *device, LwBufferDef *def, const char *rows_name, size_t row_alignment, QueryArgs *args,
                   LwError *error)
{
    int64_t count = 0;
    TRY(check_shape(def, rows_name, &count, error));
    TRY(check_inputs(device, def, error));
    TRY(device_check_array(device, count ? def->spheres : NULL, row_alignment, (LwMemory)def->memory, rows_name,
                           error));
    *args = args_of(def, count);
    return LW_OK;
}

void free_owned(LwDevice *device, const Owned *owned, const Owned *kept, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (kept && owned[i].memory == kept[i].memory)
            continue;
        if (owned[i].on_device)
            device->backend->free(device, owned[i].memory);
        else
            free(owned[i].memory);
    }
}

LwStatus bind_array(LwDevice *device, LwMemory memory, ArrayNeed need, Owned *owned, void **array, LwError *error)
{
    *array = need.wanted ? need.given : NULL;
    if (*array || !need.wanted)
        return device_check_array(device, *array, sizeof(float), memory, need.name, error);
    Owned wanted = {NULL, (need.words ? need.words : 1) * sizeof(float),
                    memory == LW_MEMORY_DEVICE && device_has_own_memory(device)};
    if (owned->bytes < wanted.bytes || owned->on_device != wanted.on_device) {
        if (wanted.on_device)
            TRY(device->backend->allocate(device, wanted.bytes, &wanted.memory, error));
        else if (!(wanted.memory = allocate_aligned(wanted.bytes)))
            return FAIL(error, LW_ERROR_MEMORY, "out of memory: %s needs %zu bytes", need.name, wanted.bytes);
        *owned = wanted;
    }
    *array = owned->memory;
    return LW_OK;
}

static LwStatus join_world(const LwWorld *world, const LwDevice *device, LwMemory memory, QueryArgs *args,
                           LwError *error)
{
    if (world->device->info.gpu != device->info.gpu)
        return FAIL_ARGUMENT(error, "the buffer was made for %s, but the world is on %s", device->info.name,
                             world->device->info.name);
    if (!world->params)
        return FAIL_ARGUMENT(error, "the world has not been committed; call lw_world_commit before the query");
    args->world = world->params;
    args->checkers |= world_checkers(world);
    if (!args->checkers) /* one has to write the answers */
        args->checkers = 1u << CHECKER_PRIM;
    if (memory == LW_MEMORY_DEVICE)
        world_note_stream_use(world);
    return LW_OK;
}

LwStatus read_question(const LwWorld *world, const LwDevice *device, LwMemory memory, const LwQueryDef *def, Mode mode,
                       QueryArgs *args, LwError *error)
{
    if (def->flags & ~(uint32_t)(LW_QUERY_WEIGHT_GIVEN | LW_QUERY_MAX_DISTANCE_GIVEN))
        return FAIL_ARGUMENT(error, "flags has bits that leeway %s does not know", lw_version());
    if (!(def->activation >= 0.0f && def->activation < LARGEST_LENGTH))
        return FAIL_ARGUMENT(error, "activation is %g; it must be finite and not negative", def->activation);
    if (!(def->weight >= 0.0f && def->weight < INFINITY))
        return FAIL_ARGUMENT(error, "weight is %g; it must be finite and not negative", def->weight);
    if (!(def->max_distance > -LARGEST_LENGTH))
        return FAIL_ARGUMENT(error, "max_distance is %g; it must be a distance or +infinity", def->max_distance);
    bool bounded = def->max_distance != 0.0f || def->flags & LW_QUERY_MAX_DISTANCE_GIVEN;
    args->mode = mode;
    args->limit = mode != MODE_DISTANCE ? def->activation : bounded ? def->max_distance : INFINITY;
    args->weight = def->weight != 0.0f || def->flags & LW_QUERY_WEIGHT_GIVEN ? def->weight : 1.0f;
    args->dt = mode == MODE_COST ? args->dt : NULL;
    return world ? join_world(world, device, memory, args, error) : LW_OK;
}
