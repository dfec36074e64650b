#include "collision/buffer.h"

#include "base/def.h"
#include "world/world.h"

static LwStatus bind_output(LwCollisionBuffer *buffer, int index, const LwOutput *given, Output *bound, LwError *error)
{
    LwOutput out;
    TRY(DEF_READ(LwOutput, &out, given, error));
    if (out.omit & ~(uint64_t)(LW_OMIT_GRADIENT | LW_OMIT_OBSTACLE))
        return FAIL_ARGUMENT(error, "omit has bits that leeway %s does not know", lw_version());
    size_t count = (size_t)buffer->args.count;
    bool gradient = !(out.omit & LW_OMIT_GRADIENT);
    const ArrayNeed needs[OUTPUT_ARRAYS] = {
        {"value", true, count, out.value},
        {"gradient", gradient, 3 * count, out.gradient},
        {"gradient_next", gradient && buffer->args.next_rows, 3 * count, out.gradient_next},
        {"obstacle", !(out.omit & LW_OMIT_OBSTACLE), count, out.obstacle}};
    void *arrays[OUTPUT_ARRAYS];
    for (int i = 0; i < OUTPUT_ARRAYS; i++)
        TRY(bind_array(buffer->device, buffer->memory, needs[i], &buffer->owned[index * OUTPUT_ARRAYS + i], arrays + i,
                       error));
    *bound = (Output){arrays[0], arrays[1], arrays[2], arrays[3]};
    buffer->outputs[index] = (LwOutput){sizeof out, arrays[0], arrays[1], arrays[2], arrays[3], out.omit};
    return LW_OK;
}

static LwStatus bind(LwCollisionBuffer *buffer, const LwBufferDef *given, LwError *error)
{
    LwBufferDef def;
    TRY(DEF_READ(LwBufferDef, &def, given, error));
    /* A GPU loads a sphere as one 16-byte word. */
    bool whole_words = def.memory == LW_MEMORY_DEVICE && device_has_own_memory(buffer->device);
    TRY(read_rows(buffer->device, &def, "spheres", whole_words ? sizeof(Float4) : sizeof(float), &buffer->args, error));
    buffer->memory = (LwMemory)def.memory;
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
    free_owned(buffer->device, status == LW_OK ? buffer->owned : next.owned,
               status == LW_OK ? next.owned : buffer->owned, COUNT_OF(next.owned));
    if (status == LW_OK)
        *buffer = next;
    return status;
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
    free_owned(buffer->device, buffer->owned, NULL, COUNT_OF(buffer->owned));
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
