/* Joins a buffer, a world and a question, and hands them to the back end. */
#include "base/def.h"
#include "collision/buffer.h"

static void keep_what_the_mode_writes(Output *output, Mode mode)
{
    if (mode != MODE_DISTANCE)
        output->obstacle = NULL;
    if (mode == MODE_COLLIDE)
        output->gradient = output->gradient_next = NULL;
}

static LwStatus query(const LwWorld *world, LwCollisionBuffer *buffer, Mode mode, const LwQueryDef *given,
                      LwError *error)
{
    if (!world || !buffer)
        return fail_missing(error, world ? "the buffer" : "the world");
    LwDevice *device = buffer->device;
    LwQueryDef def;
    QueryArgs args = buffer->args;
    TRY(DEF_READ(LwQueryDef, &def, given, error));
    TRY(read_question(world, device, buffer->memory, &def, mode, &args, error));
    keep_what_the_mode_writes(&args.combined, mode);
    for (int checker = 0; checker < CHECKER_COUNT; checker++)
        keep_what_the_mode_writes(args.alone + checker, mode);

    return args.count ? device->backend->query(device, &args, buffer->memory, buffer->scratch, def.stream, error)
                      : LW_OK;
}

LwStatus lw_query_distance(const LwWorld *world, LwCollisionBuffer *buffer, const LwQueryDef *def, LwError *error)
{
    return query(world, buffer, MODE_DISTANCE, def, error);
}

LwStatus lw_query_cost(const LwWorld *world, LwCollisionBuffer *buffer, const LwQueryDef *def, LwError *error)
{
    return query(world, buffer, MODE_COST, def, error);
}

LwStatus lw_query_collide(const LwWorld *world, LwCollisionBuffer *buffer, const LwQueryDef *def, LwError *error)
{
    return query(world, buffer, MODE_COLLIDE, def, error);
}
