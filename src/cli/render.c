/* leeway render */
#include "base/escape.h"
#include "base/text.h"
#include "cli/progress.h"
#include "cli/render_files.h"
#include "cli/robot_model.h"

#include <math.h>

typedef struct RenderOptions {
    RobotOptions base;
    const char *robot, *size, *view, *slice;
    Texts hidden;
    int64_t env;
    float scale, zoom;
} RenderOptions;

static bool read_number(const char *text, size_t length, float *number)
{
    double exact;
    if (!word_number((Word){text, (int)length}, &exact))
        return false;
    *number = (float)exact;
    return isfinite(*number);
}

static bool read_pair(const char *text, char separator, float *first, float *second)
{
    const char *split = strchr(text, separator);
    return split && read_number(text, (size_t)(split - text), first) &&
           read_number(split + 1, strlen(split + 1), second);
}

static bool is_side(float pixels)
{
    return pixels >= LW_RENDER_MIN_SIDE && pixels <= LW_RENDER_MAX_SIDE && pixels == floorf(pixels);
}

static LwStatus make_pixels(const char *size, LwRenderDef *def, LwError *error)
{
    float width = 960.0f, height = 640.0f;
    if (size && !(read_pair(size, 'x', &width, &height) && is_side(width) && is_side(height)))
        return FAIL_ARGUMENT(error, "--size needs WIDTHxHEIGHT, each from %d to %d pixels, not \"%s\"",
                             LW_RENDER_MIN_SIDE, LW_RENDER_MAX_SIDE, size);
    def->width = (int32_t)width;
    def->height = (int32_t)height;
    def->pixels = NEW_ARRAY(uint8_t, 3 * (size_t)width * (size_t)height);
    return def->pixels ? LW_OK : FAIL_MEMORY(error);
}

static LwStatus read_view(const RenderOptions *options, LwRenderDef *def, LwError *error)
{
    const char *slice = options->slice;
    def->view = slice ? LW_VIEW_SLICE_X + slice[0] - 'x' : options->view ? LW_VIEW_ANGLES : LW_VIEW_AUTO;
    if (options->view && slice)
        return FAIL_ARGUMENT(error, "a slice is always seen head on; give --view or --slice, not both");
    if (options->view &&
        !(read_pair(options->view, ',', &def->azimuth, &def->elevation) && fabsf(def->elevation) <= 90.0f))
        return FAIL_ARGUMENT(error, "--view needs AZIMUTH,ELEVATION in degrees, the second from -90 to 90, not \"%s\"",
                             options->view);
    if (slice && (slice[0] < 'x' || slice[0] > 'z' || slice[1] != '=' ||
                  !read_number(slice + 2, strlen(slice + 2), &def->slice_position)))
        return FAIL_ARGUMENT(error, "--slice needs an axis and a place, such as z=0.3, not \"%s\"", slice);
    return LW_OK;
}

static LwStatus open_scene(const RenderOptions *options, LwWorld **world, LoadedRobot *loaded, LwError *error)
{
    TRY(load_scene_to_draw(&options->base, options->robot, options->env, loaded, world, error));
    for (size_t i = 0; i < options->hidden.count; i++)
        if (lw_obstacle_find(*world, (int32_t)options->env, options->hidden.items[i], error) < 0) {
            error_add_place(error, "--hide");
            return error->status;
        }
    return LW_OK;
}

static void summarise(const LwRenderDef *def)
{
    const LwRenderReport *report = def->report;
    const char *what = def->robot && lw_robot_info(def->robot)->solid_count ? "shapes" : "spheres";
    if (report->sphere_count)
        printf("%s: %lld, colliding: %lld, least clearance: %.4g m\n", what, (long long)report->sphere_count,
               (long long)report->colliding_count, report->least_clearance);
    if (report->unusable_count)
        fprintf(stderr, "leeway: warning: %s that are not finite count as colliding, but cannot be drawn: %lld\n", what,
                (long long)report->unusable_count);
    if (def->view >= LW_VIEW_SLICE_X)
        printf("slice at %c = %g m, with a contour every %g m\n", 'x' + (int)def->view - LW_VIEW_SLICE_X,
               def->slice_position, report->contour_step);
    else
        printf("seen from --view %g,%g\n", report->azimuth, report->elevation);
}

typedef struct Rendering {
    LwWorld *world;
    LoadedRobot loaded;
    float *rows;
    LwRenderDef def;
    double started;
} Rendering;

static LwStatus run(const RenderOptions *options, Rendering *rendering, LwError *error)
{
    const Options *common = &options->base.common;
    LwRenderDef *def = &rendering->def;
    TRY(read_view(options, def, error));
    TRY(make_pixels(options->size, def, error));
    TRY(open_scene(options, &rendering->world, &rendering->loaded, error));
    def->robot = rendering->loaded.robot;
    if (common->files.count > 1)
        TRY(render_read_rows(common->files.items[1], def, &rendering->rows, error));
    rendering->started = seconds_now();
    def->progress_context = &rendering->started;
    LwStatus status = lw_world_render(rendering->world, def, error);
    show_progress(rendering->started, 1.0);
    TRY(status);
    summarise(def);
    return render_write_png(def, common->out ? common->out : "render.png", error);
}

static LwStatus run_render(const Options *common, LwError *error)
{
    const RenderOptions *options = (const RenderOptions *)common;
    LwRenderReport report = {.size = sizeof report};
    Rendering rendering = {.def = {.size = sizeof(LwRenderDef),
                                   .hidden = options->hidden.count ? options->hidden.items : NULL,
                                   .hidden_count = (int32_t)options->hidden.count,
                                   .env = (int32_t)options->env,
                                   .zoom = options->zoom,
                                   .clearance_scale = options->scale,
                                   .progress = print_progress,
                                   .report = &report}};
    LwStatus status = run(options, &rendering, error);
    loaded_robot_release(&rendering.loaded);
    lw_world_release(rendering.world);
    free(rendering.rows);
    free(rendering.def.pixels);
    return status;
}

#define AT(field) offsetof(RenderOptions, field)

// clang-format off
static const Option render_options[] = {
    {"--robot", "FILE", TEXT, AT(robot), "draw this robot; ROWS are then its configurations, not spheres"},
    MODEL_OPTIONS,
    {"--env", "N", INDEX, AT(env), "the environment to draw (default 0)"},
    {"--slice", "AXIS=M", TEXT, AT(slice), "map the signed distance on a plane, such as z=0.3"},
    {"--view", "AZIMUTH,ELEVATION", TEXT, AT(view), "degrees (default: from where most shapes can be seen)"},
    {"--zoom", "FACTOR", POSITIVE, AT(zoom), "move in on the spheres or the robot (default 1: everything fits)"},
    {"--hide", "NAME", TEXTS, AT(hidden), "do not draw this obstacle; may be repeated"},
    {"--scale", "M", POSITIVE, AT(scale), "the clearance at which the colours end in blue"},
    {"--size", "WxH", TEXT, AT(size), "pixels (default 960x640)"},
    {"--out", "FILE.png|DIR", TEXT, AT(base.common.out), "a folder gets render.png (default: this one)"},
    {0},
};
// clang-format on

const Command render_command = {
    .name = "render",
    .arguments = "SCENE [ROWS]",
    .purpose = "A PNG of spheres or a robot in a scene, or of a slice of its distances",
    .examples = "leeway render data/shelf.json data/gripper_path.csv --out path.png\n"
                "leeway render data/cell.json --robot data/arm.urdf --srdf data/arm.srdf --out arm.png\n"
                "leeway render data/shelf.json --slice y=0 --out slice.png\n",
    .letter = 'p',
    .fewest_files = 1,
    .most_files = 2,
    .run = run_render,
    .options = render_options,
    .options_size = sizeof(RenderOptions),
};
