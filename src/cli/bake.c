/* leeway bake */
#include "base/text.h"
#include "cli/progress.h"
#include "cli/results.h"

#include <math.h>

typedef struct BakeOptions {
    Options common;
    const char *cells, *centre;
    float voxel_size, max_distance;
    int64_t env;
} BakeOptions;

static LwStatus parse_three(const char *name, const char *text, double numbers[3], LwError *error)
{
    const char *at = text;
    for (int i = 0; i < 3; i++) {
        Word word = {at, (int)strcspn(at, ",")};
        at += word.length;
        if (!word_number(word, numbers + i) || !isfinite(numbers[i]) || *at++ != (i < 2 ? ',' : 0))
            return FAIL_ARGUMENT(error, "%s needs three numbers with commas between them, not \"%s\"", name, text);
    }
    return LW_OK;
}

static LwStatus read_grid(const BakeOptions *options, LwBakeDef *def, LwError *error)
{
    double cells[3], centre[3];
    if (!options->cells || options->voxel_size == 0.0f || !options->common.out)
        return FAIL_ARGUMENT(error, "give --cells, --voxel-size and --out; see leeway bake --help");
    TRY(parse_three("--cells", options->cells, cells, error));
    TRY(parse_three("--centre", options->centre ? options->centre : "0,0,0", centre, error));
    for (int i = 0; i < 3; i++)
        if (cells[i] < 1.0 || cells[i] != floor(cells[i]) || cells[0] * cells[1] * cells[2] > INT32_MAX)
            return FAIL_ARGUMENT(error, "--cells needs whole numbers from 1 up, with a product under 2^31, not \"%s\"",
                                 options->cells);
    *def = (LwBakeDef){.size = sizeof *def,
                       .nx = (int32_t)cells[0],
                       .ny = (int32_t)cells[1],
                       .nz = (int32_t)cells[2],
                       .env = (int32_t)options->env,
                       .voxel_size = options->voxel_size,
                       .pose = {(float)centre[0], (float)centre[1], (float)centre[2]},
                       .max_distance = options->max_distance};
    return LW_OK;
}

static LwStatus write_files(const char *folder, const LwBakeDef *def, AtomicFile pending_files[2], LwError *error)
{
    TRY(open_in_folder(folder, "field", "npy", pending_files, error));
    npy_write_header(pending_files[0].stream, "<f4", (int64_t[]){def->nx, def->ny, def->nz}, 3);
    fwrite(def->values, sizeof(float), (size_t)def->nx * (size_t)def->ny * (size_t)def->nz, pending_files[0].stream);

    char numbers[4][32];
    for (int i = 0; i < 4; i++)
        format_float(numbers[i], i < 3 ? def->pose[i] : def->voxel_size);
    TRY(open_in_folder(folder, "field", "json", pending_files + 1, error));
    fprintf(pending_files[1].stream,
            "{\"voxel\": {\"field\": {\"file_path\": \"field.npy\", \"voxel_size\": %s, \"pose\": [%s, %s, %s, 1, 0, "
            "0, 0]}}}\n",
            numbers[3], numbers[0], numbers[1], numbers[2]);
    TRY(atomic_file_finish(pending_files, error));
    TRY(atomic_file_finish(pending_files + 1, error));
    TRY(atomic_file_publish(pending_files, error));
    return atomic_file_publish(pending_files + 1, error);
}

static LwStatus run_bake(const Options *options, LwError *error)
{
    LwBakeDef def;
    TRY(read_grid((const BakeOptions *)options, &def, error));
    size_t cells = (size_t)def.nx * (size_t)def.ny * (size_t)def.nz, inside = 0;
    LwWorld *world = NULL;
    LwDeviceInfo device;
    AtomicFile pending_files[2] = {{0}};
    def.values = NEW_ARRAY(float, cells);
    LwStatus status = def.values
                          ? load_world(options, options->files.items, options->files.count, &world, &device, error)
                          : FAIL_MEMORY(error);
    double started = seconds_now();
    def.progress = print_progress;
    def.progress_context = &started;
    if (status == LW_OK)
        status = lw_world_bake(world, &def, error);
    show_progress(started, 1.0);
    if (status == LW_OK)
        status = write_files(options->out, &def, pending_files, error);
    for (size_t cell = 0; status == LW_OK && cell < cells; cell++)
        inside += def.values[cell] < 0.0f;
    if (status == LW_OK)
        printf("%zu cells, %zu of them inside an obstacle; wrote field.npy, and field.json to load it as a scene\n",
               cells, inside);
    atomic_file_close(pending_files);
    atomic_file_close(pending_files + 1);
    lw_world_release(world);
    free(def.values);
    return status;
}

static const Option bake_options[] = {
    {"--cells", "NX,NY,NZ", TEXT, offsetof(BakeOptions, cells), "the grid's shape"},
    {"--voxel-size", "M", POSITIVE, offsetof(BakeOptions, voxel_size), "the distance between cells"},
    {"--centre", "X,Y,Z", TEXT, offsetof(BakeOptions, centre), "of the grid (default the origin)"},
    {"--max-distance", "M", POSITIVE, offsetof(BakeOptions, max_distance),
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
