/* A map of the signed distance on a plane, with contours. */
#include "cli/render/picture.h"

typedef struct Slice {
    float scale, contour; /* metres */
} Slice;

/* x, y and z lie on the page as they do in drawings: a plan, and elevations with z up. */
static Axes axes_across(int axis)
{
    const Point x = {1.0f, 0.0f, 0.0f}, y = {0.0f, 1.0f, 0.0f}, z = {0.0f, 0.0f, 1.0f};
    return axis == 0 ? (Axes){y, z, x} : axis == 1 ? (Axes){x, z, y} : (Axes){x, y, z};
}

static Colour map_colour(const Slice *slice, const Camera *camera, float distance, Point gradient)
{
    Colour colour = colour_mix(clearance_colour(distance, slice->scale), PAPER, distance < 0.0f ? 0.1f : 0.35f);
    if (!isfinite(distance))
        return colour;
    /* Dividing by the slope in the plane keeps lines of one thickness; where it is level there is no line. */
    float slope = camera->pixel * hypotf(point_dot(gradient, camera->axes.right), point_dot(gradient, camera->axes.up));
    float level = roundf(distance / slice->contour), pixels_off = fabsf(distance - level * slice->contour) / slope;
    if (slope < 0.02f * camera->pixel)
        return colour;
    if (level == 0.0f)
        return colour_mix(colour, INK, unit_clamp(1.4f - pixels_off));
    return colour_mix(colour, INK, 0.35f * unit_clamp(1.0f - pixels_off));
}

static LwStatus draw_row(Picture *picture, const Slice *slice, int row, LwError *error)
{
    Probe *probe = picture->probe;
    Canvas *canvas = &picture->canvas;
    for (int column = 0; column < canvas->width; column++)
        probe_put(probe, column, camera_point(&picture->camera, (float)column + 0.5f, (float)row + 0.5f), 0.0f);
    TRY(probe_measure(probe, canvas->width, INFINITY, error));
    for (int column = 0; column < canvas->width; column++)
        canvas_blend(canvas, column, row,
                     map_colour(slice, &picture->camera, probe->distances[column], point_at(probe->gradients[column])),
                     1.0f);
    return LW_OK;
}

static void draw_cut_balls(Picture *picture, const Slice *slice)
{
    for (const Ball *ball = picture->balls.items; ball < picture->balls.items + picture->balls.count; ball++) {
        Point centre = camera_project(&picture->camera, ball->centre);
        float radius = fmaxf(ball->radius / picture->camera.pixel, 2.0f);
        if (fabsf(centre.z) < radius)
            canvas_circle(&picture->canvas, centre, sqrtf(radius * radius - centre.z * centre.z), INK,
                          clearance_colour(ball->clearance, slice->scale), 1.0f);
    }
}

/* Coordinates along the top edge or the left one. */
static void draw_ticks(Picture *picture, char name, bool along_top)
{
    const Camera *camera = &picture->camera;
    Canvas *canvas = &picture->canvas;
    const float size = canvas_text_size(canvas), step = round_length(10.0f * size * camera->pixel);
    const float edge = point_dot(camera->corner, along_top ? camera->axes.right : camera->axes.up);
    const float way = along_top ? 1.0f : -1.0f,
                last = (float)(along_top ? canvas->width : canvas->height) - 5.0f * size;
    const float first = ceilf((way * edge + 5.0f * size * camera->pixel) / step);
    for (int tick = 0; tick < 100; tick++) {
        float value = way * (first + (float)tick) * step, place = way * (value - edge) / camera->pixel;
        if (!(place < last))
            break;
        char text[32];
        float half_length = 0.41f * size * (float)snprintf(text, sizeof text, "%c=%g", name, value + 0.0f);
        Point foot = along_top ? (Point){place, 0.0f, 0.0f} : (Point){0.0f, place, 0.0f};
        Point inward = along_top ? (Point){0.0f, 1.0f, 0.0f} : (Point){1.0f, 0.0f, 0.0f};
        canvas_line(canvas, foot, point_along(foot, inward, 0.6f * size), 0.15f * size, INK);
        canvas_text(canvas, point_along(foot, inward, size + (along_top ? 0.6f * size : half_length)), text);
    }
}

LwStatus draw_slice(Picture *picture, int axis, float place, LwError *error)
{
    Camera *camera = &picture->camera;
    Canvas *canvas = &picture->canvas;
    picture_frame(picture, axes_across(axis));
    camera->corner =
        point_along(camera->corner, camera->axes.back, place - point_dot(camera->corner, camera->axes.back));
    Slice slice = {picture->options->scale};
    if (slice.scale == 0.0f)
        slice.scale = round_length(0.2f * (float)canvas->height * camera->pixel);
    slice.contour = slice.scale / 10.0f;

    double started = seconds_now();
    for (int row = 0; row < canvas->height; row++) {
        TRY(draw_row(picture, &slice, row, error));
        show_progress(started, (row + 1.0) / canvas->height);
    }
    draw_cut_balls(picture, &slice);
    if (canvas_text_size(canvas) > 0.0f) {
        draw_ticks(picture, axis == 0 ? 'y' : 'x', true);
        draw_ticks(picture, axis == 2 ? 'y' : 'z', false);
    }
    canvas_legend(canvas, slice.scale, camera->pixel);
    printf("slice at %c = %g m, with a contour every %g m\n", 'x' + axis, place, slice.contour);
    return LW_OK;
}
