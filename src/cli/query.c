/* leeway query */
#include "base/escape.h"
#include "cli/batch.h"

typedef struct Query {
    Batch batch;
    LwCollisionBuffer *buffer;
    struct {
        LwChecker checker;
        size_t member; /* of LwOutput */
    } sources[MOST_RESULTS];
} Query;

static void add_result(Query *query, Result result, LwChecker checker, size_t member)
{
    Results *results = &query->batch.results;
    query->sources[results->count].checker = checker;
    query->sources[results->count].member = member;
    results->list[results->count++] = result;
}

static void list_results(Query *query)
{
    const Batch *batch = &query->batch;
    add_result(query, (Result){.name = "value"}, LW_CHECKER_COMBINED, offsetof(LwOutput, value));
    if (batch->mode != COLLIDE)
        add_result(query, (Result){.name = "gradient", .shape = {3}}, LW_CHECKER_COMBINED,
                   offsetof(LwOutput, gradient));
    if (batch->mode != COLLIDE && batch->options->swept)
        add_result(query, (Result){.name = "gradient_next", .shape = {3}}, LW_CHECKER_COMBINED,
                   offsetof(LwOutput, gradient_next));
    if (batch->mode == DISTANCE)
        add_result(query, (Result){.name = "obstacle", .whole = true, .label = batch_obstacle_name},
                   LW_CHECKER_COMBINED, offsetof(LwOutput, obstacle));
    static const char *const alone[] = {"value_prim", "value_mesh", "value_voxel", "value_cloud"};
    for (size_t i = 0; batch->options->per_checker && i < COUNT_OF(alone); i++)
        add_result(query, (Result){.name = alone[i]}, (LwChecker)(1 << i), offsetof(LwOutput, value));
}

static LwStatus bind_spheres(Batch *batch, LwError *error)
{
    Query *query = (Query *)batch;
    const Options *options = batch->options;
    LwOutput value_only = {.size = sizeof value_only, .omit = LW_OMIT_GRADIENT | LW_OMIT_OBSTACLE};
    const LwOutput *alone = options->per_checker ? &value_only : NULL;
    TRY(lw_buffer_bind(query->buffer,
                       LW_DEF(LwBufferDef, .spheres = batch->floats, .batch = batch->stretch.entries,
                              .horizon = batch->stretch.horizon, .sphere_count = batch->stretch.per_step,
                              .batch_env_idx = batch->envs, .enable_obs_env = batch->switches.on,
                              .enable_env_count = batch->switches.envs, .enable_slot_count = batch->switches.slots,
                              .dt = options->dt > 0.0f ? batch->dts : NULL,
                              .flags = options->swept ? LW_BUFFER_SWEPT : 0, .out_buffer_prim = alone,
                              .out_buffer_mesh = alone, .out_buffer_voxel = alone, .out_buffer_cloud = alone),
                       error));
    for (int i = 0; i < batch->results.count; i++)
        memcpy(&batch->results.list[i].data,
               (const char *)lw_buffer_output(query->buffer, query->sources[i].checker) + query->sources[i].member,
               sizeof(void *));
    return LW_OK;
}

static LwStatus query_spheres(Batch *batch, LwError *error)
{
    const Options *options = batch->options;
    LwQueryDef def = {sizeof def,
                      options->activation,
                      options->weight,
                      options->max_distance,
                      LW_QUERY_WEIGHT_GIVEN | LW_QUERY_MAX_DISTANCE_GIVEN,
                      NULL};
    return (batch->mode == DISTANCE ? lw_query_distance
            : batch->mode == COST   ? lw_query_cost
                                    : lw_query_collide)(batch->world, ((Query *)batch)->buffer, &def, error);
}

static void describe_row(const Batch *batch, int64_t row, int32_t details[3])
{
    details[0] = batch->mode == DISTANCE
                     ? lw_buffer_output(((const Query *)batch)->buffer, LW_CHECKER_COMBINED)->obstacle[row]
                     : -1;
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
    TRY(load_world(batch->options, files->items, files->count - 1, &batch->world, &batch->device, error));
    TRY(spheres_open(files->items[files->count - 1], &batch->rows, error));
    read_shape(batch);
    if (!(query->buffer = lw_buffer_create(batch->world, NULL, error)))
        return error->status;
    list_results(query);
    TRY(batch_run(batch, error));

    FILE *stream = summary_stream(batch->options);
    if (batch_summarise(batch, "sphere", stream)) {
        int32_t slot = batch->tally.worst_details[0];
        fputs(slot >= 0 ? ", to \"" : "", stream);
        write_plain_text(stream, obstacle_name(batch->world, batch->tally.worst_env, slot));
        fputs(slot >= 0 ? "\"\n" : "\n", stream);
    }
    batch_print_timing(batch, stream);
    return LW_OK;
}

static LwStatus run_query(const Options *options, LwError *error)
{
    Query query = {.batch = {.options = options,
                             .mode = mode_of(options),
                             .row_width = 4,
                             .row_weight = 1,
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
