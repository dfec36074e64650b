/* leeway query */
#include "cli/batch.h"

typedef struct Query {
    Batch batch;
    LwCollisionBuffer *buffer;
    bool runs_mode; /* false if only contacts are chosen */
} Query;

/* A result's source is the LwChecker whose output has it, or this. */
enum { FROM_CONTACTS = -1 };

#define OUTPUT(field) #field, LW_CHECKER_COMBINED, offsetof(LwOutput, field)
#define VALUE_OF(NAME, name)                                                                              \
    {                                                                                                     \
        "value_" #name, LW_CHECKER_##NAME, offsetof(LwOutput, value), .on_request = !options->per_checker \
    }

static LwStatus choose_results(Batch *batch, LwError *error)
{
    const Options *options = batch->options;
    const char *no_gradient = batch->mode == COLLIDE ? "needs --mode distance or cost" : NULL;
    const Result offered[] = {
        {OUTPUT(value)},
        {OUTPUT(gradient), no_gradient, .shape = {3}},
        {OUTPUT(gradient_next), options->swept ? no_gradient : "needs --swept", .shape = {3}},
        {OUTPUT(obstacle), batch->mode == DISTANCE ? NULL : "needs --mode distance", .whole = true,
         .label = batch_obstacle_name},
        VALUE_OF(PRIM, prim),
        VALUE_OF(MESH, mesh),
        VALUE_OF(VOXEL, voxel),
        VALUE_OF(CLOUD, cloud),
        SHARED_CONTACT_RESULTS(LwOutput, FROM_CONTACTS, options),
    };
    return results_choose(&batch->results, offered, COUNT_OF(offered), options->only, error);
}

/* Fills `out` with the checker's chosen results and returns it; NULL for one checker of which none is chosen. */
static const LwOutput *output_of(Query *query, LwChecker checker, LwOutput *out)
{
    const Batch *batch = &query->batch;
    *out = (LwOutput){sizeof *out};
    bool chosen = results_bind(&batch->results, (int)checker, out);
    query->runs_mode |= chosen;
    if (checker == LW_CHECKER_COMBINED && results_bind(&batch->results, FROM_CONTACTS, out))
        out->contact_capacity = batch->options->contacts;
    out->omit = (out->gradient || out->gradient_next ? 0 : LW_OMIT_GRADIENT) | (out->obstacle ? 0 : LW_OMIT_OBSTACLE);
    return chosen || checker == LW_CHECKER_COMBINED ? out : NULL;
}

static LwStatus bind_spheres(Batch *batch, LwError *error)
{
    Query *query = (Query *)batch;
    const Options *options = batch->options;
    LwOutput combined, prim, mesh, voxel, cloud;
    TRY(lw_buffer_bind(query->buffer,
                       LW_DEF(LwBufferDef, .spheres = batch->floats, .batch = batch->stretch.entries,
                              .horizon = batch->stretch.horizon, .sphere_count = batch->stretch.per_step,
                              .batch_env_idx = batch->envs, .enable_obs_env = batch->switches.on,
                              .enable_env_count = batch->switches.envs, .enable_slot_count = batch->switches.slots,
                              .dt = options->dt > 0.0f ? batch->dts : NULL,
                              .flags = options->swept ? LW_BUFFER_SWEPT : 0,
                              .out_buffer = output_of(query, LW_CHECKER_COMBINED, &combined),
                              .out_buffer_prim = output_of(query, LW_CHECKER_PRIM, &prim),
                              .out_buffer_mesh = output_of(query, LW_CHECKER_MESH, &mesh),
                              .out_buffer_voxel = output_of(query, LW_CHECKER_VOXEL, &voxel),
                              .out_buffer_cloud = output_of(query, LW_CHECKER_CLOUD, &cloud)),
                       error));
    const LwOutput *bound = lw_buffer_output(query->buffer, LW_CHECKER_COMBINED);
    batch->values = query->runs_mode ? bound->value : NULL;
    batch->contacts = (ContactLists){bound->contact_count, bound->contact_distance, bound->contact_obstacle};
    return LW_OK;
}

static LwStatus query_spheres(Batch *batch, LwError *error)
{
    const Query *query = (const Query *)batch;
    const Options *options = batch->options;
    LwQueryDef def = {sizeof def,
                      options->activation,
                      options->weight,
                      options->max_distance,
                      LW_QUERY_WEIGHT_GIVEN | LW_QUERY_MAX_DISTANCE_GIVEN,
                      .margin = options->margin};
    if (batch->contacts.count) /* first, since the mode's `value` is the one to write */
        TRY(lw_query_contacts(batch->world, query->buffer, &def, error));
    if (!query->runs_mode)
        return LW_OK;
    return (batch->mode == DISTANCE ? lw_query_distance
            : batch->mode == COST   ? lw_query_cost
                                    : lw_query_collide)(batch->world, query->buffer, &def, error);
}

static Sides describe_row(const Batch *batch, int64_t row)
{
    const int32_t *obstacles = lw_buffer_output(((const Query *)batch)->buffer, LW_CHECKER_COMBINED)->obstacle;
    return (Sides){-1, obstacles ? obstacles[row] : -1, -1};
}

static void read_shape(Batch *batch)
{
    const Array *array = &batch->rows.array;
    batch->axes = array->axes - 1;
    batch->entries = batch->axes ? array->shape[0] : 1;
    batch->horizon = batch->axes == 3 ? array->shape[1] : 1;
    batch->per_step = batch->axes > 1 ? array->shape[batch->axes - 1] : 1;
    if (batch->options->swept && batch->axes < 3)
        fprintf(stderr,
                "leeway: warning: nothing moves, since the spheres have no time axis; --swept is for [B, H, N, 4]\n");
}

static LwStatus run(Query *query, LwError *error)
{
    Batch *batch = &query->batch;
    const Texts *files = &batch->options->files;
    TRY(choose_results(batch, error));
    TRY(load_world(batch->options, files->items, files->count - 1, &batch->world, &batch->device, error));
    TRY(spheres_open(files->items[files->count - 1], &batch->rows, error));
    read_shape(batch);
    if (!(query->buffer = lw_buffer_create(batch->world, NULL, error)))
        return error->status;
    TRY(batch_run(batch, error));

    FILE *stream = summary_stream(batch->options);
    if (batch_summarise(batch, "sphere", stream)) {
        if (batch->tally.worst_sides.obstacle >= 0) {
            fputs(", to ", stream);
            write_sides(stream, (Namer){batch->world, NULL, batch->tally.worst_env}, batch->tally.worst_sides);
        }
        fputc('\n', stream);
    }
    batch_print_timing(batch, stream);
    return LW_OK;
}

static LwStatus run_query(const Options *options, LwError *error)
{
    Query query = {.batch = {.options = options,
                             .mode = mode_of(options),
                             .row_width = 4,
                             .row_weight = 1 + options->contacts,
                             .bind = bind_spheres,
                             .query = query_spheres,
                             .describe = describe_row}};
    LwStatus status = run(&query, error);
    lw_buffer_release(query.buffer);
    batch_close(&query.batch);
    return status;
}

const Command query_command = {
    .name = "query",
    .arguments = "SCENE... SPHERES",
    .purpose = "How far spheres are from the obstacles, and which way to move",
    .examples = "leeway query data/shelf.json data/gripper_path.csv\n"
                "leeway query cell.yml spheres.npy --mode cost --activation 0.02 --swept --out results\n"
                "echo 0.5 0 0.3 0.05 | leeway query data/shelf.json - --format json\n",
    .letter = 'q',
    .fewest_files = 2,
    .most_files = SIZE_MAX,
    .run = run_query,
};
