/* The queries of spheres. */
#include "base/def.h"
#include "collision/buffer.h"

static void keep_what_the_mode_writes(Output *output, Mode mode)
{
    if (mode != MODE_COST)
        output->gradient_radius = NULL;
    if (mode != MODE_DISTANCE)
        output->obstacle = NULL;
    if (mode == MODE_COLLIDE || mode == MODE_CONTACTS)
        output->gradient = output->gradient_next = NULL;
}

static LwStatus query(const LwWorld *world, LwCollisionBuffer *buffer, Mode mode, const LwQueryDef *given,
                      LwError *error)
{
    if (!world || !buffer)
        return fail_missing(error, world ? "the buffer" : "the world");
    LwQueryDef def;
    QueryArgs args = buffer->args;
    TRY(DEF_READ(LwQueryDef, &def, given, error));
    TRY(read_query_options(&def, mode, &args, error));
    keep_what_the_mode_writes(&args.combined, mode);
    for (int checker = 0; checker < CHECKER_COUNT; checker++)
        keep_what_the_mode_writes(args.alone + checker, mode);
    if (mode == MODE_CONTACTS)
        memset(args.alone, 0, sizeof args.alone);
    return batch_launch(&buffer->batch, world, &args, def.stream, error);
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

LwStatus lw_query_contacts(const LwWorld *world, LwCollisionBuffer *buffer, const LwQueryDef *def, LwError *error)
{
    return query(world, buffer, MODE_CONTACTS, def, error);
}
