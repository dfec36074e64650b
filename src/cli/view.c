/* leeway view. The page is served by the Python package, whose own `leeway` runs this first to read the options and
 * the files. It names a folder in LEEWAY_VIEW_FOLDER, and there finds scene.json, model.bin, rows.npy, and in
 * settings.txt the port, the environment, the margin, the scale and the host. */
#include "base/file.h"
#include "cli/render_files.h"
#include "cli/results.h"
#include "cli/robot_model.h"

typedef struct ViewOptions {
    RobotOptions base;
    const char *robot, *host;
    int64_t env, port;
    float margin, scale;
} ViewOptions;

typedef struct Viewing {
    LwWorld *world;
    LoadedRobot loaded;
    LwRenderDef rows; /* only its robot, configurations and spheres are used */
    float *numbers;
    void *model_bytes;
    char *scene_path;
    AtomicFile file;
} Viewing;

static LwStatus write_model(const char *folder, Viewing *viewing, LwError *error)
{
    int64_t size = lw_model_serialize(viewing->loaded.model, NULL, 0, error);
    if (size >= 0 && !(viewing->model_bytes = malloc((size_t)size)))
        return FAIL_MEMORY(error);
    if (size < 0 || lw_model_serialize(viewing->loaded.model, viewing->model_bytes, size, error) < 0)
        return error->status;
    TRY(open_in_folder(folder, "model", "bin", &viewing->file, error));
    fwrite(viewing->model_bytes, 1, (size_t)size, viewing->file.stream);
    return atomic_file_complete(&viewing->file, error);
}

static LwStatus write_rows(const char *path, const char *folder, Viewing *viewing, LwError *error)
{
    LwRobot *robot = viewing->rows.robot = viewing->loaded.robot;
    TRY(render_read_rows(path, &viewing->rows, &viewing->numbers, error));
    const int64_t shape[] = {viewing->rows.config_count + viewing->rows.sphere_count,
                             robot ? lw_robot_info(robot)->joint_count : 4};
    TRY(open_in_folder(folder, "rows", "npy", &viewing->file, error));
    npy_write_header(viewing->file.stream, "<f4", shape, 2);
    if (viewing->numbers)
        fwrite(viewing->numbers, sizeof(float), (size_t)(shape[0] * shape[1]), viewing->file.stream);
    return atomic_file_complete(&viewing->file, error);
}

static LwStatus run(const ViewOptions *options, const char *folder, Viewing *viewing, LwError *error)
{
    const Texts *files = &options->base.common.files;
    TRY(load_scene_to_draw(&options->base, options->robot, options->env, &viewing->loaded, &viewing->world, error));
    TRY(files->count > 1 ? write_rows(files->items[1], folder, viewing, error) : LW_OK);
    TRY(options->robot ? write_model(folder, viewing, error) : LW_OK);
    if (!(viewing->scene_path = text_format("%s/scene.json", folder)))
        return FAIL_MEMORY(error);
    TRY(lw_world_save(viewing->world, viewing->scene_path, error));
    TRY(open_in_folder(folder, "settings", "txt", &viewing->file, error));
    fprintf(viewing->file.stream, "%lld %lld %g %g %s", options->port ? (long long)options->port : 8080,
            (long long)options->env, options->margin > 0.0f ? options->margin : 0.05,
            options->scale > 0.0f ? options->scale : 0.2, options->host ? options->host : "127.0.0.1");
    return atomic_file_complete(&viewing->file, error);
}

static LwStatus run_view(const Options *common, LwError *error)
{
    const char *folder = getenv("LEEWAY_VIEW_FOLDER");
    if (!folder)
        return FAIL(error, LW_ERROR_SYSTEM,
                    "the view is served by the Python package; in leeway's source, run pip install \".[view]\", and "
                    "then python -m leeway view ...");
    Viewing viewing = {0};
    LwStatus status = run((const ViewOptions *)common, folder, &viewing, error);
    atomic_file_close(&viewing.file);
    loaded_robot_release(&viewing.loaded);
    lw_world_release(viewing.world);
    free(viewing.numbers);
    free(viewing.model_bytes);
    free(viewing.scene_path);
    return status;
}

#define AT(field) offsetof(ViewOptions, field)

// clang-format off
static const Option view_options[] = {
    {"--robot", "FILE", TEXT, AT(robot), "show this robot; ROWS are then its path, not spheres"},
    MODEL_OPTIONS,
    {"--env", "N", INDEX, AT(env), "the environment to show first (default 0)"},
    {"--margin", "M", POSITIVE, AT(margin), "draw the contacts within this distance (default 0.05)"},
    {"--scale", "M", POSITIVE, AT(scale), "the clearance at which the colours end in blue (default 0.2)"},
    {"--host", "ADDRESS", TEXT, AT(host), "listen here (default 127.0.0.1); whoever reaches it can use the page"},
    {"--port", "N", COUNT, AT(port), "or the next that is free (default 8080)"},
    {0},
};
// clang-format on

const Command view_command = {
    .name = "view",
    .arguments = "SCENE [ROWS]",
    .purpose = "A live view in the browser, with sliders and contacts (needs the Python package)",
    .examples = "leeway view data/shelf.json data/arm_configs.csv --robot data/solid_arm/solid_arm.urdf\n"
                "leeway view data/shelf.json data/gripper_path.csv\n",
    .letter = 'v',
    .fewest_files = 1,
    .most_files = 2,
    .run = run_view,
    .options = view_options,
    .options_size = sizeof(ViewOptions),
};
