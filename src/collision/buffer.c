#include "collision/buffer.h"

#include "base/def.h"
#include "world/world.h"

static LwStatus read_mask_count(const LwBufferDef *def, QueryArgs *args, LwError *error)
{
    int64_t count = args->masks.count = def->mask_count ? def->mask_count : args->per_step;
    if (!def->sphere_mask)
        return LW_OK;
    if (count != args->per_step && count != args->per_batch && count != args->count)
        return FAIL_ARGUMENT(error, "mask_count is %lld; it must be N, H * N or B * H * N: %lld, %lld or %lld",
                             (long long)count, (long long)args->per_step, (long long)args->per_batch,
                             (long long)args->count);
    return LW_OK;
}

static LwStatus read_inputs(const Binding *binding, const LwBufferDef *def, QueryArgs *args, LwError *error)
{
    if (def->flags & ~(uint32_t)LW_BUFFER_SWEPT)
        return FAIL_ARGUMENT(error, "flags has bits that leeway %s does not know", lw_version());
    TRY(batch_read_def(&(BatchDef){"spheres", def->spheres, SHARED_FIELDS(*def), .per_step = def->sphere_count,
                                   .row_floats = 4, .swept = def->flags & LW_BUFFER_SWEPT},
                       args, error));
    TRY(read_mask_count(def, args, error));
    /* A GPU loads a sphere as one 16-byte word. */
    bool on_gpu = binding->memory == LW_MEMORY_DEVICE && device_has_own_memory(binding->batch->device);
    return on_gpu ? check_alignment(args->rows, sizeof(Float4), "spheres", error) : LW_OK;
}

static LwStatus bind_outputs(Binding *binding, const LwBufferDef *def, QueryArgs *args, LwOutput *outputs,
                             LwError *error)
{
#define OUT_BUFFER(NAME, name) def->out_buffer_##name,
    const LwOutput *given[OUTPUTS] = {def->out_buffer, EACH_CHECKER(OUT_BUFFER)};
    for (int index = 0; index < OUTPUTS; index++) {
        LwOutput *out = outputs + index;
        out->size = 0;
        if (index && !given[index])
            continue;
        TRY(DEF_READ(LwOutput, out, given[index], error));
        if (out->omit & ~(uint64_t)(LW_OMIT_GRADIENT | LW_OMIT_OBSTACLE))
            return FAIL_ARGUMENT(error, "omit has bits that leeway %s does not know", lw_version());
        OutputRequest request = {sphere_output_group(index),
                                 out,
                                 .wanted = ~out->omit & ~ONLY_IF_GIVEN,
                                 .omitted = out->omit,
                                 .features = def->flags & LW_BUFFER_SWEPT ? IF_SWEPT : 0,
                                 .owned = binding->batch->owned + (size_t)index * COUNT_OF(sphere_outputs)};
        TRY(binding_add_output(binding, &request, args, error));
        if (index && out->contact_capacity)
            return FAIL_ARGUMENT(error, "%scontact_capacity is set, but only out_buffer lists contacts",
                                 request.group.prefix);
        if (!index)
            TRY(binding_add_contacts(binding, request, out->contact_capacity, args, error));
        args->checkers |= index ? 1u << (index - 1) : 0;
    }
    return LW_OK;
}

static LwStatus bind(LwCollisionBuffer *buffer, Binding *binding, const LwBufferDef *given, LwError *error)
{
    LwBufferDef def;
    QueryArgs args = {0};
    LwOutput outputs[OUTPUTS];
    Columns columns;
    TRY(DEF_READ(LwBufferDef, &def, given, error));
    binding->memory = (LwMemory)def.memory;
    TRY(read_inputs(binding, &def, &args, error));
    TRY(bind_outputs(binding, &def, &args, outputs, error));
    columns_of_spheres(&args, &columns);
    TRY(binding_check_arrays(binding, &columns, error));
    LwDevice *device = buffer->batch.device;
    TRY(device->backend->prepare(device, &args, binding->memory, &buffer->batch.scratch, error));
    buffer->args = args;
    memcpy(buffer->outputs, outputs, sizeof outputs);
    return LW_OK;
}

LwStatus lw_buffer_bind(LwCollisionBuffer *buffer, const LwBufferDef *def, LwError *error)
{
    if (!buffer)
        return fail_missing(error, "the buffer");
    Binding binding;
    binding_start(&binding, &buffer->batch);
    return binding_finish(&binding, bind(buffer, &binding, def, error));
}

LwCollisionBuffer *lw_buffer_create(const LwWorld *world, const LwBufferDef *def, LwError *error)
{
    if (!world)
        return handle_or_null(fail_missing(error, "the world"), NULL, error);
    LwCollisionBuffer *buffer = NEW(LwCollisionBuffer);
    if (!buffer)
        return handle_or_null(FAIL_MEMORY(error), NULL, error);
    buffer->batch.device = device_retain(world->device);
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
    batch_release(&buffer->batch);
    free(buffer);
}

const LwOutput *lw_buffer_output(const LwCollisionBuffer *buffer, LwChecker checker)
{
    for (int index = 0; buffer && index < OUTPUTS; index++)
        if ((uint32_t)checker == (1u << index) / 2 && buffer->outputs[index].size)
            return buffer->outputs + index;
    return NULL;
}
