/* Joins a buffer, a world and a question, and hands them to the back end. */
#include "base/def.h"
#include "collision/buffer.h"
#include "world/world.h"

static LwStatus read_question(const LwQueryDef *def, Mode mode, QueryArgs *args, LwError *error)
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
    return LW_OK;
}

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
    if (world->device->info.gpu != device->info.gpu)
        return FAIL_ARGUMENT(error, "the buffer was made for %s, but the world is on %s", device->info.name,
                             world->device->info.name);
    if (!world->params)
        return FAIL_ARGUMENT(error, "the world has not been committed; call lw_world_commit before the query");

    LwQueryDef def;
    QueryArgs args = buffer->args;
    TRY(DEF_READ(LwQueryDef, &def, given, error));
    TRY(read_question(&def, mode, &args, error));
    args.world = world->params;
    args.checkers |= world_checkers(world);
    if (!args.checkers) /* one has to write the answers */
        args.checkers = 1u << CHECKER_PRIM;
    keep_what_the_mode_writes(&args.combined, mode);
    for (int checker = 0; checker < CHECKER_COUNT; checker++)
        keep_what_the_mode_writes(args.alone + checker, mode);

    if (buffer->memory == LW_MEMORY_DEVICE)
        world_note_stream_use(world);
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
