/* leeway fit */
#include "base/escape.h"
#include "base/text.h"
#include "cli/progress.h"
#include "cli/results.h"

#include <math.h>
#include <strings.h>

typedef struct FitOptions {
    Options common;
    int64_t spheres;
    float bulge, scale;
    Texts left_out, link_bulges;
    const char *srdf, *urdf, *up_axis, *aim;
} FitOptions;

#define AT(field) offsetof(FitOptions, field)

// clang-format off
static const Option fit_options[] = {
    {"--spheres", "N", COUNT, AT(spheres), "use at most N spheres in all"},
    {"--aim", "bulge|loss", CHOICE, AT(aim), "spend them on the least bulge (default), or the fewest false self-collisions"},
    {"--bulge", "M", POSITIVE, AT(bulge), "use as few spheres as stand at most M off the geometry"},
    {"--link-bulge", "LINK=M", TEXTS, AT(link_bulges), "give a link a bulge of its own; may be repeated"},
    {"--leave-out", "LINK", TEXTS, AT(left_out), "give a link no spheres; may be repeated"},
    {"--srdf", "FILE", TEXT, AT(srdf), "an SRDF to keep and extend"},
    {"--urdf", "FILE", TEXT, AT(urdf), "the kinematics of an XRDF or a robot YAML"},
    {"--scale", "S", POSITIVE, AT(scale), "of a mesh that is fitted alone; 0.001 for millimetres"},
    {"--up-axis", "y|z", CHOICE, AT(up_axis), "of the mesh files; y turns them so that z is up"},
    {0},
};
// clang-format on

typedef struct Run {
    double started;
    LIST(char *) warnings; /* those that were printed */
    LIST(char *) links;
    LIST(float) bulges;
    LwModel *model;
    LwMesh *mesh;
    LwFit *fit;
    char *urdf, *srdf;
} Run;

/* An LwWarn. Fitting and saving both name the links whose spheres always overlap, and once is enough. */
static void print_new_warning(void *context, const char *message)
{
    Run *run = context;
    for (size_t i = 0; i < run->warnings.count; i++)
        if (strcmp(run->warnings.items[i], message) == 0)
            return;
    char *copy = text_copy(message);
    if (copy && !LIST_PUSH(&run->warnings, copy))
        free(copy);
    show_progress(run->started, 1.0);
    print_warning(NULL, message);
}

static LwStatus read_link_bulge(const char *text, Run *run, LwError *error)
{
    const char *equals = strrchr(text, '=');
    double bulge;
    if (!equals || !word_number((Word){equals + 1, (int)strlen(equals + 1)}, &bulge))
        return FAIL_ARGUMENT(error, "--link-bulge needs a link and metres, as in hand=0.01, not \"%s\"", text);
    bool room = LIST_PUSH(&run->bulges, (float)bulge) && LIST_PUSH(&run->links, NULL);
    if (room && (run->links.items[run->links.count - 1] = text_format("%.*s", (int)(equals - text), text)))
        return LW_OK;
    return FAIL_MEMORY(error);
}

static bool is_mesh_file(const char *path)
{
    static const char *const extensions[] = {"stl", "obj", "ply", "dae", "gltf", "glb"};
    for (size_t i = 0; i < COUNT_OF(extensions); i++)
        if (strcasecmp(path_extension(path), extensions[i]) == 0)
            return true;
    return false;
}

static LwStatus fit_mesh(const FitOptions *options, const LwFitDef *def, Run *run, LwError *error)
{
    const char *path = options->common.files.items[0];
    float scale = options->scale;
    if (options->srdf || options->urdf || def->link_count || def->left_out_count || def->aim)
        return FAIL_ARGUMENT(
            error, "%s is a mesh; --srdf, --urdf, --link-bulge, --leave-out and --aim loss are for robots", path);
    run->mesh =
        lw_mesh_read(LW_DEF(LwMeshFileDef, .path = path, .up_axis = options->up_axis, .warn = print_warning), error);
    run->fit = lw_obstacle_fit(LW_DEF(LwObstacleDef, .name = path + path_folder_length(path), .kind = LW_MESH,
                                      .scale = {scale, scale, scale}, .mesh = run->mesh),
                               def, error);
    if (!run->fit || !options->common.out)
        return run->fit ? LW_OK : error->status;
    const LwFitInfo *info = lw_fit_info(run->fit);
    AtomicFile pending;
    TRY(open_in_folder(options->common.out, "spheres", "npy", &pending, error));
    npy_write_header(pending.stream, "<f4", (int64_t[]){info->sphere_count, 4}, 2);
    fwrite(info->spheres, 4 * sizeof(float), (size_t)info->sphere_count, pending.stream);
    return atomic_file_complete(&pending, error);
}

static LwStatus fit_robot(const FitOptions *options, const LwFitDef *def, Run *run, LwError *error)
{
    const Options *common = &options->common;
    if (options->scale != 0.0f)
        return FAIL_ARGUMENT(error, "--scale is for a mesh; a URDF gives its own scales");
    run->model =
        lw_model_create(LW_DEF(LwModelDef, .path = common->files.items[0], .srdf = options->srdf, .urdf = options->urdf,
                               .package_path = common->package_path, .warn = print_warning,
                               .joint_order = LW_JOINT_ORDER_FILE, .up_axis = options->up_axis),
                        error);
    run->fit = lw_model_fit(run->model, def, error);
    if (!run->fit || !common->out)
        return run->fit ? LW_OK : error->status;
    AtomicFile trial; /* makes the folder */
    TRY(open_in_folder(common->out, "robot", "urdf", &trial, error));
    atomic_file_close(&trial);
    run->urdf = text_format("%s/robot.urdf", common->out);
    run->srdf = text_format("%s/robot.srdf", common->out);
    if (!run->urdf || !run->srdf)
        return FAIL_MEMORY(error);
    return lw_model_save(
        run->model,
        LW_DEF(LwModelSaveDef, .urdf = run->urdf, .srdf = run->srdf, .warn = print_new_warning, .warn_context = run),
        error);
}

/* Rounded up, so that it is still a bound. */
static double shown_millimetres(double metres)
{
    return ceil(metres * 1e5) / 100.0;
}

static void print_losses(const FitOptions *options, const LwFitInfo *info)
{
    printf("the real shapes are free of self-collision in %.1f%% of sampled configurations; the spheres lose %.1f%% of "
           "those\n",
           100.0 * info->free_share, 100.0 * info->loss);
    if (info->tight_pair_count)
        puts("lost (%)  tight pair");
    for (ptrdiff_t i = 0; i < info->tight_pair_count; i++) {
        printf("%8.2f  ", 100.0 * info->tight_pair_losses[i]);
        write_plain_text(stdout, info->link_names[info->tight_pairs[2 * i]]);
        fputs(" and ", stdout);
        write_plain_text(stdout, info->link_names[info->tight_pairs[2 * i + 1]]);
        putchar('\n');
    }
    if (info->loss >= 0.01)
        printf("to lose fewer, use more spheres%s; to lose none, give `leeway robot` the real URDF as --self-shapes\n",
               options->aim ? "" : " or --aim loss");
}

static void print_report(const FitOptions *options, const Run *run)
{
    const LwFitInfo *info = lw_fit_info(run->fit);
    puts("spheres  bulge (mm)  link");
    for (int32_t i = 0; i < info->link_count; i++) {
        printf("%7d  %10.2f  ", info->link_sphere_counts[i], shown_millimetres(info->link_bulges[i]));
        write_plain_text(stdout, info->link_names[i]);
        putchar('\n');
    }
    printf("%d sphere%s, worst bulge %.2f mm\n", info->sphere_count, info->sphere_count == 1 ? "" : "s",
           shown_millimetres(info->bulge));
    if (run->model)
        print_losses(options, info);
    if (!options->common.out) {
        puts("nothing was written; add --out DIR");
        return;
    }
    printf("wrote %s in ", run->model ? "robot.urdf and robot.srdf" : "spheres.npy");
    write_plain_text(stdout, options->common.out);
    putchar('\n');
}

/* Fitting always runs on the CPU, but a device that cannot be used is refused as by every command. */
static LwStatus check_device(const Options *options, LwError *error)
{
    LwDevice *device = lw_device_create(LW_DEF(LwDeviceDef, .name = options->device ? options->device : "cpu",
                                               .instruction_set = options->instruction_set, .threads = 1),
                                        error);
    LwStatus status = device ? LW_OK : error->status;
    lw_device_release(device);
    return status;
}

static LwStatus fit(const FitOptions *options, Run *run, LwError *error)
{
    if (!options->spheres && options->bulge == 0.0f)
        return FAIL_ARGUMENT(error, "give --spheres N, or --bulge M for as few spheres as stay within M metres");
    TRY(check_device(&options->common, error));
    for (size_t i = 0; i < options->link_bulges.count; i++)
        TRY(read_link_bulge(options->link_bulges.items[i], run, error));
    LwFitDef def = {sizeof def,
                    .sphere_count = (int32_t)options->spheres,
                    .bulge = options->bulge,
                    .left_out = options->left_out.items,
                    .links = (const char *const *)run->links.items,
                    .link_bulges = run->bulges.items,
                    .left_out_count = (int32_t)options->left_out.count,
                    .link_count = (int32_t)run->links.count,
                    .threads = options->common.threads,
                    .warn = print_new_warning,
                    .warn_context = run,
                    .progress = print_progress,
                    .progress_context = &run->started,
                    .aim = options->aim && strcmp(options->aim, "loss") == 0 ? LW_FIT_LEAST_LOSS : LW_FIT_LEAST_BULGE};
    LwStatus status = (is_mesh_file(options->common.files.items[0]) ? fit_mesh : fit_robot)(options, &def, run, error);
    show_progress(run->started, 1.0);
    TRY(status);
    print_report(options, run);
    if (options->bulge > 0.0f && !options->link_bulges.count && lw_fit_info(run->fit)->bulge > options->bulge)
        print_warning(NULL, "--spheres ran out before --bulge was reached");
    return LW_OK;
}

static LwStatus run_fit(const Options *options, LwError *error)
{
    Run run = {.started = seconds_now()};
    LwStatus status = fit((const FitOptions *)options, &run, error);
    for (size_t i = 0; i < run.links.count; i++)
        free(run.links.items[i]);
    for (size_t i = 0; i < run.warnings.count; i++)
        free(run.warnings.items[i]);
    free(run.warnings.items);
    free(run.links.items);
    free(run.bulges.items);
    free(run.urdf);
    free(run.srdf);
    lw_fit_release(run.fit);
    lw_mesh_release(run.mesh);
    lw_model_release(run.model);
    return status;
}

const Command fit_command = {
    .name = "fit",
    .arguments = "URDF|MESH",
    .purpose = "Spheres that cover a robot's collision geometry, or a mesh",
    .examples = "leeway fit data/mesh_arm/mesh_arm.urdf --spheres 30 --out fitted\n"
                "leeway fit data/mesh_arm/mesh_arm.urdf --spheres 30 --aim loss\n"
                "leeway fit data/mesh_arm/mesh_arm.urdf --bulge 0.03 --link-bulge hand=0.015 --leave-out base\n"
                "leeway fit data/mesh_arm/hand.obj --spheres 8 --out held\n",
    .letter = 'f',
    .fewest_files = 1,
    .most_files = 1,
    .run = run_fit,
    .options = fit_options,
    .options_size = sizeof(FitOptions),
};
