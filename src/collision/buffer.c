#include "collision/buffer.h"

#include "base/def.h"
#include "world/world.h"

/* So that every byte count fits 63 bits. */
#define MOST_SPHERES ((int64_t)1 << 56)

static LwStatus check_shape(LwBufferDef *def, int64_t *count, LwError *error)
{
    def->horizon += def->horizon == 0;
    def->sphere_count += def->sphere_count == 0;
    int64_t per_batch = 0;
    if (def->batch < 0 || def->horizon < 0 || def->sphere_count < 0 ||
        __builtin_mul_overflow(def->horizon, def->sphere_count, &per_batch) ||
        __builtin_mul_overflow(per_batch, def->batch, count) || *count > MOST_SPHERES)
        return FAIL_ARGUMENT(error, "the spheres' shape [%lld, %lld, %lld] is negative or too large",
                             (long long)def->batch, (long long)def->horizon, (long long)def->sphere_count);
    if (*count && !def->spheres)
        return FAIL_ARGUMENT(error, "spheres is NULL");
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
        return FAIL_ARGUMENT(error, "dt weights the cost of a move; set LW_BUFFER_SWEPT too");
    LwMemory memory = (LwMemory)def->memory;
    /* A GPU loads a sphere as one 16-byte word. */
    size_t sphere_alignment =
        memory == LW_MEMORY_DEVICE && device_has_own_memory(device) ? sizeof(Float4) : sizeof(float);
    TRY(device_check_array(device, def->spheres, sphere_alignment, memory, "spheres", error));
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
        .spheres = spheres,
        .next_spheres = def->flags & LW_BUFFER_SWEPT ? spheres + (count ? 4 * def->sphere_count : 0) : NULL,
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

static void free_owned(LwDevice *device, Owned owned)
{
    if (owned.on_device)
        device->backend->free(device, owned.memory);
    else
        free(owned.memory);
}

/* Frees the arrays of `from` that `kept` does not have too. */
static void free_all_but(const LwCollisionBuffer *from, const LwCollisionBuffer *kept)
{
    for (int output = 0; output < OUTPUTS; output++)
        for (int array = 0; array < OUTPUT_ARRAYS; array++)
            if (!kept || from->owned[output][array].memory != kept->owned[output][array].memory)
                free_owned(from->device, from->owned[output][array]);
}

typedef struct ArrayNeed {
    const char *name;
    size_t words; /* for each sphere; 0 if the array is not wanted */
    void *given;
} ArrayNeed;

static LwStatus bind_array(const LwCollisionBuffer *buffer, ArrayNeed need, Owned *owned, void **array, LwError *error)
{
    LwDevice *device = buffer->device;
    *array = need.words ? need.given : NULL;
    if (*array || !need.words)
        return device_check_array(device, *array, sizeof(float), buffer->memory, need.name, error);
    Owned wanted = {NULL, need.words * sizeof(float) * (size_t)(buffer->args.count ? buffer->args.count : 1),
                    buffer->memory == LW_MEMORY_DEVICE && device_has_own_memory(device)};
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

static LwStatus bind_output(LwCollisionBuffer *buffer, int index, const LwOutput *given, Output *bound, LwError *error)
{
    LwOutput out;
    TRY(DEF_READ(LwOutput, &out, given, error));
    if (out.omit & ~(uint64_t)(LW_OMIT_GRADIENT | LW_OMIT_OBSTACLE))
        return FAIL_ARGUMENT(error, "omit has bits that leeway %s does not know", lw_version());
    size_t gradient_words = out.omit & LW_OMIT_GRADIENT ? 0 : 3;
    const ArrayNeed needs[OUTPUT_ARRAYS] = {
        {"value", 1, out.value},
        {"gradient", gradient_words, out.gradient},
        {"gradient_next", buffer->args.next_spheres ? gradient_words : 0, out.gradient_next},
        {"obstacle", out.omit & LW_OMIT_OBSTACLE ? 0 : 1, out.obstacle}};
    void *arrays[OUTPUT_ARRAYS];
    for (int i = 0; i < OUTPUT_ARRAYS; i++)
        TRY(bind_array(buffer, needs[i], &buffer->owned[index][i], arrays + i, error));
    *bound = (Output){arrays[0], arrays[1], arrays[2], arrays[3]};
    buffer->outputs[index] = (LwOutput){sizeof out, arrays[0], arrays[1], arrays[2], arrays[3], out.omit};
    return LW_OK;
}

static LwStatus bind(LwCollisionBuffer *buffer, const LwBufferDef *given, LwError *error)
{
    LwBufferDef def;
    int64_t count = 0;
    TRY(DEF_READ(LwBufferDef, &def, given, error));
    TRY(check_shape(&def, &count, error));
    TRY(check_inputs(buffer->device, &def, error));
    buffer->memory = (LwMemory)def.memory;
    buffer->args = args_of(&def, count);
    TRY(bind_output(buffer, 0, def.out_buffer, &buffer->args.combined, error));

#define OUT_BUFFER(NAME, name) def.out_buffer_##name,
    const LwOutput *alone[] = {EACH_CHECKER(OUT_BUFFER)};
    for (int checker = 0; checker < CHECKER_COUNT; checker++) {
        if (!alone[checker]) {
            buffer->outputs[1 + checker].size = 0;
            continue;
        }
        TRY(bind_output(buffer, 1 + checker, alone[checker], buffer->args.alone + checker, error));
        buffer->args.checkers |= 1u << checker;
    }
    return buffer->device->backend->prepare(buffer->device, &buffer->args, buffer->memory, &buffer->scratch, error);
}

LwStatus lw_buffer_bind(LwCollisionBuffer *buffer, const LwBufferDef *def, LwError *error)
{
    if (!buffer)
        return fail_missing(error, "the buffer");
    LwCollisionBuffer next = *buffer;
    LwStatus status = bind(&next, def, error);
    if (status != LW_OK) {
        free_all_but(&next, buffer);
        return status;
    }
    free_all_but(buffer, &next);
    *buffer = next;
    return LW_OK;
}

LwCollisionBuffer *lw_buffer_create(const LwWorld *world, const LwBufferDef *def, LwError *error)
{
    if (!world)
        return handle_or_null(fail_missing(error, "the world"), NULL, error);
    LwCollisionBuffer *buffer = NEW(LwCollisionBuffer);
    if (!buffer)
        return handle_or_null(FAIL_MEMORY(error), NULL, error);
    buffer->device = device_retain(world->device);
    LwStatus status = lw_buffer_bind(buffer, def, error);
    if (status == LW_OK)
        return buffer;
    lw_buffer_release(buffer);
    return handle_or_null(status, NULL, error);
}

void lw_buffer_release(LwCollisionBuffer *buffer)
{
    if (!buffer)
        return;
    if (buffer->scratch)
        buffer->device->backend->free_scratch(buffer->device, buffer->scratch);
    free_all_but(buffer, NULL);
    lw_device_release(buffer->device);
    free(buffer);
}

const LwOutput *lw_buffer_output(const LwCollisionBuffer *buffer, LwChecker checker)
{
    for (int index = 0; buffer && index < OUTPUTS; index++)
        if ((uint32_t)checker == (1u << index) / 2 && buffer->outputs[index].size)
            return buffer->outputs + index;
    return NULL;
}
