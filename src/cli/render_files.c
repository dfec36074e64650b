#include "cli/render_files.h"

#include "base/escape.h"
#include "cli/input.h"
#include "cli/results.h"

#include <strings.h>
#if LW_HAS_PNG
#include <png.h>
#endif

static LwStatus open_configs(const char *path, const LwRobotInfo *robot, Input *input, LwError *error)
{
    TRY(configs_open(path, robot, false, input, error));
    const Array *array = &input->array;
    if (array->axes > 0 && array->shape[array->axes - 1] == robot->joint_count)
        return LW_OK;
    return FAIL_INPUT(error, "%s: has shape %s; it must be [..., %d], for the robot's joints", input->name,
                      shape_text(array->shape, array->axes).text, robot->joint_count);
}

static LwStatus take_rows(const Input *input, LwRenderDef *def, float **rows, LwError *error)
{
    const LwRobotInfo *robot = def->robot ? lw_robot_info(def->robot) : NULL;
    const int64_t width = robot ? robot->joint_count : 4, count = width ? input->array.count / width : 1;
    const int64_t spheres = count * (robot ? robot->sphere_count : 1);
    if (spheres > LW_RENDER_MAX_SPHERES)
        return FAIL_INPUT(error, "%s: makes %lld spheres, and a picture holds %d; draw a part of it", input->name,
                          (long long)spheres, LW_RENDER_MAX_SPHERES);
    if (!count) {
        def->robot = NULL; /* with no configurations, it would be drawn in a default one */
        return LW_OK;
    }
    if (!(*rows = NEW_ARRAY(float, input->array.count)))
        return FAIL_MEMORY(error);
    array_to_floats(&input->array, 0, input->array.count, *rows);
    *(robot ? &def->configs : &def->spheres) = *rows;
    *(robot ? &def->config_count : &def->sphere_count) = count;
    return LW_OK;
}

LwStatus render_read_rows(const char *path, LwRenderDef *def, float **rows, LwError *error)
{
    Input input = {0};
    LwStatus status =
        def->robot ? open_configs(path, lw_robot_info(def->robot), &input, error) : spheres_open(path, &input, error);
    if (status == LW_OK)
        status = take_rows(&input, def, rows, error);
    input_close(&input);
    return status;
}

static LwStatus encode_png(const LwRenderDef *def, FILE *stream, LwError *error)
{
#if LW_HAS_PNG
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = (png_uint_32)def->width,
                       .height = (png_uint_32)def->height,
                       .format = PNG_FORMAT_RGB};
    /* If the stream failed, atomic_file_finish gives the cause. */
    if (png_image_write_to_stdio(&image, stream, 0, def->pixels, 0, NULL) || ferror(stream))
        return LW_OK;
    return FAIL(error, LW_ERROR_SYSTEM, "libpng cannot encode the picture: %s", image.message);
#else
    (void)def, (void)stream;
    return FAIL(error, LW_ERROR_SYSTEM, "this build cannot write PNG; install libpng (libpng-dev) and build it again");
#endif
}

LwStatus render_write_png(const LwRenderDef *def, const char *out, LwError *error)
{
    AtomicFile file = {0};
    LwStatus status = strcasecmp(path_extension(out), "png") == 0 ? atomic_file_open(out, &file, error)
                                                                  : open_in_folder(out, "render", "png", &file, error);
    if (status == LW_OK && (status = encode_png(def, file.stream, error)) == LW_OK &&
        (status = atomic_file_finish(&file, error)) == LW_OK && (status = atomic_file_publish(&file, error)) == LW_OK) {
        fputs("wrote ", stdout);
        write_plain_text(stdout, file.path);
        printf(", %d x %d pixels\n", def->width, def->height);
    }
    atomic_file_close(&file);
    return status;
}
