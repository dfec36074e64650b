/* leeway render */
#include "base/escape.h"
#include "base/text.h"
#include "cli/render/picture.h"
#include "cli/results.h"

#include <strings.h>

enum { SMALLEST_SIDE = 16, LARGEST_SIDE = 8192 };

typedef struct Aim {
    float azimuth, elevation; /* of a view */
    int axis;                 /* of a slice */
    float place;
} Aim;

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
    return pixels >= SMALLEST_SIDE && pixels <= LARGEST_SIDE && pixels == floorf(pixels);
}

static LwStatus make_canvas(const char *size, Canvas *canvas, LwError *error)
{
    float width = 960.0f, height = 640.0f;
    if (size && !(read_pair(size, 'x', &width, &height) && is_side(width) && is_side(height)))
        return FAIL_ARGUMENT(error, "--size needs WIDTHxHEIGHT, each from %d to %d pixels, not \"%s\"", SMALLEST_SIDE,
                             LARGEST_SIDE, size);
    *canvas = (Canvas){(int)width, (int)height, NEW_ARRAY(uint8_t, 3 * (size_t)width * (size_t)height)};
    return canvas->pixels ? LW_OK : FAIL_MEMORY(error);
}

static LwStatus read_aim(const RenderOptions *options, Aim *aim, LwError *error)
{
    const char *slice = options->slice;
    *aim = (Aim){.azimuth = NAN, .elevation = 26.0f, .axis = slice ? slice[0] - 'x' : 0};
    if (options->view && slice)
        return FAIL_ARGUMENT(error, "a slice is always seen head on; give --view or --slice, not both");
    if (options->view &&
        !(read_pair(options->view, ',', &aim->azimuth, &aim->elevation) && fabsf(aim->elevation) <= 90.0f))
        return FAIL_ARGUMENT(error, "--view needs AZIMUTH,ELEVATION in degrees, the second from -90 to 90, not \"%s\"",
                             options->view);
    if (slice &&
        (aim->axis < 0 || aim->axis > 2 || slice[1] != '=' || !read_number(slice + 2, strlen(slice + 2), &aim->place)))
        return FAIL_ARGUMENT(error, "--slice needs an axis and a place, such as z=0.3, not \"%s\"", slice);
    if (!options->robot &&
        (options->base.srdf || options->base.urdf || options->base.joints || options->base.locks.count))
        return FAIL_ARGUMENT(error, "--srdf, --urdf, --joints and --lock describe a robot; add --robot");
    return LW_OK;
}

static LwStatus open_scene(Picture *picture, LwError *error)
{
    const Options *options = &picture->options->base.common;
    LwDeviceInfo device;
    TRY(load_world(options, options->files.items, 1, &picture->world, &device, error));
    if (picture->env >= lw_world_env_count(picture->world))
        return FAIL_INPUT(error, "%s: --env is %d, but its environments are numbered 0 to %d", options->files.items[0],
                          picture->env, lw_world_env_count(picture->world) - 1);
    picture->probe = probe_create(picture->world, picture->env, error);
    return picture->probe ? LW_OK : error->status;
}

/* After the clearances are known: what is hidden still counts for them. */
static LwStatus hide_obstacles(Picture *picture, LwError *error)
{
    const Texts *names = &picture->options->hidden;
    for (size_t i = 0; i < names->count; i++) {
        int32_t slot = lw_obstacle_find(picture->world, picture->env, names->items[i], error);
        if (slot < 0) {
            error_add_place(error, "--hide");
            return error->status;
        }
        TRY(lw_obstacle_enable(picture->world, picture->env, slot, 0, error));
    }
    return lw_world_commit(picture->world, error);
}

/* `out` is the file if it is named like one, and otherwise a folder, as for the other commands. */
static LwStatus write_picture(const Canvas *canvas, const char *out, LwError *error)
{
    AtomicFile pending = {0};
    LwStatus status = strcasecmp(path_extension(out), "png") == 0
                          ? atomic_file_open(out, &pending, error)
                          : open_in_folder(out, "render", "png", &pending, error);
    if (status == LW_OK && (status = canvas_write_png(canvas, pending.stream, error)) == LW_OK &&
        (status = atomic_file_finish(&pending, error)) == LW_OK &&
        (status = atomic_file_publish(&pending, error)) == LW_OK) {
        fputs("wrote ", stdout);
        write_plain_text(stdout, pending.path);
        printf(", %d x %d pixels\n", canvas->width, canvas->height);
    }
    atomic_file_close(&pending);
    return status;
}

static LwStatus run(Picture *picture, LwError *error)
{
    const RenderOptions *options = picture->options;
    Aim aim;
    TRY(read_aim(options, &aim, error));
    TRY(make_canvas(options->size, &picture->canvas, error));
    TRY(open_scene(picture, error));
    TRY(picture_read_balls(picture, error));
    TRY(hide_obstacles(picture, error));
    TRY(options->slice ? draw_slice(picture, aim.axis, aim.place, error)
                       : draw_view(picture, aim.azimuth, aim.elevation, error));
    return write_picture(&picture->canvas, options->base.common.out ? options->base.common.out : "render.png", error);
}

static LwStatus run_render(const Options *common, LwError *error)
{
    const RenderOptions *options = (const RenderOptions *)common;
    Picture picture = {.options = options, .env = (int32_t)options->env};
    LwStatus status = run(&picture, error);
    probe_release(picture.probe);
    lw_world_release(picture.world);
    free(picture.balls.items);
    free(picture.canvas.pixels);
    return status;
}

#define AT(field) offsetof(RenderOptions, field)

// clang-format off
static const Option render_options[] = {
    {"--robot", "FILE", TEXT, AT(robot), "draw this robot; ROWS are then its configurations, not spheres"},
    {"--srdf", "FILE", TEXT, AT(base.srdf), "the pairs of links that are not checked"},
    {"--urdf", "FILE", TEXT, AT(base.urdf), "the kinematics for an XRDF or a cuRobo robot file"},
    {"--joints", "A,B,...", TEXT, AT(base.joints), "the joints of a configuration, in order"},
    {"--lock", "JOINT=VALUE", TEXTS, AT(base.locks), "hold a joint still; may be repeated"},
    {"--env", "N", INDEX, AT(env), "the environment to draw (default 0)"},
    {"--slice", "AXIS=M", TEXT, AT(slice), "map the signed distance on a plane, such as z=0.3"},
    {"--view", "AZIMUTH,ELEVATION", TEXT, AT(view), "degrees (default: from where most spheres can be seen)"},
    {"--zoom", "FACTOR", POSITIVE, AT(zoom), "move in on the spheres (default 1: everything fits)"},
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
