/* Joins a bound batch with a query's options and a world, and hands it to the back end. */
#include "collision/batch.h"
#include "world/names.h"

static LwStatus read_contact_options(const LwQueryDef *def, QueryArgs *args, LwError *error)
{
    if (!args->contacts.capacity)
        return FAIL_ARGUMENT(error, "the buffer has no room for contacts; bind it with a positive contact_capacity");
    if (!(def->margin >= 0.0 && def->margin < LARGEST_LENGTH))
        return FAIL_ARGUMENT(error, "margin is %g; it must be finite and not negative", def->margin);
    args->limit = (float)def->margin;
    args->contacts.per_link_pair = (def->flags & LW_QUERY_PER_LINK_PAIR) != 0;
    return LW_OK;
}

LwStatus read_query_options(const LwQueryDef *def, Mode mode, QueryArgs *args, LwError *error)
{
    if (def->flags & ~(uint32_t)(LW_QUERY_WEIGHT_GIVEN | LW_QUERY_MAX_DISTANCE_GIVEN | LW_QUERY_PER_LINK_PAIR))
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
    if (mode == MODE_CONTACTS)
        return read_contact_options(def, args, error);
    if (args->contacts.capacity)
        args->contacts = (ContactOutput){0};
    return LW_OK;
}

static LwStatus join_world(const LwWorld *world, Batch *batch, QueryArgs *args, LwError *error)
{
    const LwDevice *device = batch->device;
    if (world->device->info.gpu != device->info.gpu)
        return FAIL_ARGUMENT(error, "the buffer was made for %s, but the world is on %s", device->info.name,
                             world->device->info.name);
    if (!world->params)
        return FAIL_ARGUMENT(error, "the world has not been committed; call lw_world_commit before the query");
    if (batch->checked_links != world->named.digest && batch->robot) {
        TRY(world_check_robot(world, batch->robot, error));
        batch->checked_links = world->named.digest;
    }
    args->world = world->params;
    args->extras |= world->header.params.extras;
    args->checkers |= world_checkers(world);
    if (!args->checkers) /* an empty world still needs a checker to write its answers */
        args->checkers = 1u << CHECKER_PRIM;
    return LW_OK;
}

static LwStatus run_back_end(const Batch *batch, const QueryArgs *args, void *stream, LwError *error)
{
    LwDevice *device = batch->device;
    return batch->of_robot ? device->backend->query_robot(device, (const RobotArgs *)args, batch->memory,
                                                          batch->scratch, stream, error)
                           : device->backend->query(device, args, batch->memory, batch->scratch, stream, error);
}

/* The query outlasts this call, so whoever frees the buffer or the world must be able to wait for it. */
static LwStatus launch_on_stream(Batch *batch, const LwWorld *world, const QueryArgs *args, void *stream,
                                 LwError *error)
{
    if (world)
        world_note_stream_use(world);
    TRY(run_back_end(batch, args, stream, error));
    bool captured = false;
    TRY(batch->device->backend->note_query(batch->device, stream, &captured, error));
    batch->in_graphs |= captured;
    if (world && captured)
        ((LwWorld *)world)->queried_in_graphs = true;
    if (world && !captured && world->device != batch->device)
        TRY(world->device->backend->note_query(world->device, stream, &captured, error));
    return LW_OK;
}

/* A query on host arrays follows every edit before it, whichever stream the edit is on. */
static LwStatus run_on_host_arrays(Batch *batch, const LwWorld *world, const QueryArgs *args, void *stream,
                                   LwError *error)
{
    /* The back end refuses a stream that is capturing, and waiting first could spoil that capture. */
    bool capturing = false;
    TRY(device_is_capturing(batch->device, stream, &capturing, error));
    if (world && !capturing)
        TRY(world_wait_for_edits(world, error));
    return run_back_end(batch, args, stream, error);
}

static LwStatus launch(Batch *batch, const LwWorld *world, QueryArgs *args, void *stream, LwError *error)
{
    if (world)
        TRY(join_world(world, batch, args, error));
    if (!args->count)
        return LW_OK;
    if (!device_has_own_memory(batch->device))
        return run_back_end(batch, args, stream, error);
    return (batch->memory == LW_MEMORY_DEVICE ? launch_on_stream : run_on_host_arrays)(batch, world, args, stream,
                                                                                       error);
}

LwStatus batch_launch(Batch *batch, const LwWorld *world, QueryArgs *args, void *stream, LwError *error)
{
    if (!world)
        return launch(batch, NULL, args, stream, error);
    GatePass *pass = gate_enter(world->gate);
    LwStatus status = launch(batch, world, args, stream, error);
    gate_leave(pass);
    return status;
}
