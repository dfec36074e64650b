/* leeway bake */
#include "cli/cli.h"
#include "cli/field_files.h"
#include "cli/progress.h"

typedef struct BakeOptions {
    Options common;
    GridOptions grid;
    int64_t env;
} BakeOptions;

static LwStatus bake(const BakeOptions *options, const LwWorld *world, const Field *field, LwError *error)
{
    double started = seconds_now();
    LwBakeDef def = {sizeof def,
                     field->values,
                     field->cells[0],
                     field->cells[1],
                     field->cells[2],
                     (int32_t)options->env,
                     field->voxel_size,
                     .max_distance = options->grid.max_distance,
                     .progress = print_progress,
                     .progress_context = &started};
    memcpy(def.pose, field->pose, sizeof def.pose);
    LwStatus status = lw_world_bake(world, &def, error);
    show_progress(started, 1.0);
    return status;
}

static LwStatus run_bake(const Options *common, LwError *error)
{
    const BakeOptions *options = (const BakeOptions *)common;
    if (!options->grid.cells || options->grid.voxel_size == 0.0f || !common->out)
        return FAIL_ARGUMENT(error, "give --cells, --voxel-size and --out; see leeway bake --help");
    Field field;
    TRY(field_from_options(&options->grid, &field, error));
    size_t cells = field_cell_count(&field), inside = 0;
    LwWorld *world = NULL;
    LwDeviceInfo device;
    AtomicFile pending_files[2] = {{0}};
    field.values = NEW_ARRAY(float, cells);
    LwStatus status = field.values
                          ? load_world(common, common->files.items, common->files.count, &world, &device, error)
                          : FAIL_MEMORY(error);
    if (status == LW_OK)
        status = bake(options, world, &field, error);
    if (status == LW_OK)
        status = field_write(common->out, &field, pending_files, error);
    if (status == LW_OK)
        status = field_publish(pending_files, error);
    for (size_t cell = 0; status == LW_OK && cell < cells; cell++)
        inside += field.values[cell] < 0.0f;
    if (status == LW_OK)
        printf("%zu cells, %zu of them inside an obstacle; wrote field.npy, and field.json to load it as a scene\n",
               cells, inside);
    atomic_file_close(pending_files);
    atomic_file_close(pending_files + 1);
    lw_world_release(world);
    free(field.values);
    return status;
}

static const Option bake_options[] = {
    GRID_OPTIONS(BakeOptions),
    {"--max-distance", "M", POSITIVE, offsetof(BakeOptions, grid.max_distance),
     "cap values at this (default the grid's diagonal)"},
    {"--env", "N", INDEX, offsetof(BakeOptions, env), "the environment to sample (default 0)"},
    {0},
};

const Command bake_command = {
    .name = "bake",
    .arguments = "SCENE...",
    .purpose = "Sample an environment into a voxel field",
    .examples = "leeway bake data/cell.json --cells 100,100,60 --voxel-size 0.02 --centre 0,0,0.5 --out baked\n",
    .letter = 'b',
    .fewest_files = 1,
    .most_files = SIZE_MAX,
    .run = run_bake,
    .options = bake_options,
    .options_size = sizeof(BakeOptions),
};
