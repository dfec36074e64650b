/* A map of the signed distance on a plane, with contours. */
#include "render/picture.h"

#include <stdio.h>

typedef struct Slice {
    float scale, contour; /* metres */
} Slice;

/* x, y and z lie on the page as they do in drawings: a plan, and elevations with z up. */
static Basis basis_across(int axis)
{
    const Float3 x = {1.0f, 0.0f, 0.0f}, y = {0.0f, 1.0f, 0.0f}, z = {0.0f, 0.0f, 1.0f};
    return axis == 0 ? (Basis){y, z, x} : axis == 1 ? (Basis){x, z, y} : (Basis){x, y, z};
}

static Colour map_colour(const Slice *slice, const Camera *camera, float distance, Float3 gradient)
{
    Colour colour = colour_mix(clearance_colour(distance, slice->scale), PAPER, distance < 0.0f ? 0.1f : 0.35f);
    if (!isfinite(distance))
        return colour;
    /* Dividing by the slope in the plane keeps lines of one thickness; where it is level there is no line. */
    float slope =
        camera->pixel * hypotf(float3_dot(gradient, camera->axes.right), float3_dot(gradient, camera->axes.up));
    float level = roundf(distance / slice->contour), pixels_off = fabsf(distance - level * slice->contour) / slope;
    if (slope < 0.02f * camera->pixel)
        return colour;
    if (level == 0.0f)
        return colour_mix(colour, INK, unit_clamp(1.4f - pixels_off));
    return colour_mix(colour, INK, 0.35f * unit_clamp(1.0f - pixels_off));
}

static LwStatus measure_row(Picture *picture, int row, float max_distance, LwError *error)
{
    for (int column = 0; column < picture->canvas.width; column++)
        probe_put(picture->probe, column, camera_point(&picture->camera, (float)column + 0.5f, (float)row + 0.5f),
                  0.0f);
    return probe_measure(picture->probe, picture->canvas.width, max_distance, error);
}

static LwStatus draw_row(Picture *picture, const Slice *slice, int row, LwError *error)
{
    Probe *probe = picture->probe;
    Canvas *canvas = &picture->canvas;
    TRY(measure_row(picture, row, INFINITY, error));
    for (int column = 0; column < canvas->width; column++)
        canvas_blend(canvas, column, row,
                     map_colour(slice, &picture->camera, probe->distances[column], float3_at(probe->gradients[column])),
                     1.0f);
    return LW_OK;
}

static void draw_cut_spheres(Picture *picture, const Slice *slice)
{
    for (const DrawnShape *sphere = picture->shapes.items; sphere < picture->shapes.items + picture->shapes.count;
         sphere++) {
        Float3 centre = camera_project(&picture->camera, sphere->centre);
        float radius = fmaxf(sphere->radius / picture->camera.pixel, 2.0f);
        if (sphere->solid < 0 && fabsf(centre.z) < radius)
            canvas_circle(&picture->canvas, centre, sqrtf(radius * radius - centre.z * centre.z), INK,
                          clearance_colour(sphere->clearance, slice->scale), 1.0f);
    }
}

/* The solids take the obstacles' place in the world, each in the slot that is its index among the shapes. */
static LwStatus draw_cut_solids(Picture *picture, const Slice *slice, LwError *error)
{
    const Probe *probe = picture->probe;
    const DrawnShape *shapes = picture->shapes.items;
    const float pixel = picture->camera.pixel;
    TRY(lw_world_clear_env(picture->world, 0, error));
    for (int32_t i = 0; i < (int32_t)picture->shapes.count; i++)
        if (shapes[i].solid >= 0)
            TRY(lw_obstacle_set(picture->world, 0, i, picture->solids.items + shapes[i].solid, error));
    TRY(lw_world_commit(picture->world, error));
    for (int row = 0; row < picture->canvas.height; row++) {
        TRY(measure_row(picture, row, pixel, error));
        for (int column = 0; column < picture->canvas.width; column++) {
            if (probe->slots[column] < 0)
                continue;
            float pixels_out = probe->distances[column] / pixel;
            Colour fill = clearance_colour(shapes[probe->slots[column]].clearance, slice->scale);
            canvas_blend(&picture->canvas, column, row, colour_mix(fill, INK, unit_clamp(1.5f + pixels_out)),
                         unit_clamp(1.0f - pixels_out));
        }
    }
    return LW_OK;
}

/* Coordinates along the top edge or the left one. */
static void draw_ticks(Picture *picture, char name, bool along_top)
{
    const Camera *camera = &picture->camera;
    Canvas *canvas = &picture->canvas;
    const float size = canvas_text_size(canvas), step = round_length(10.0f * size * camera->pixel);
    const float edge = float3_dot(camera->corner, along_top ? camera->axes.right : camera->axes.up);
    const float way = along_top ? 1.0f : -1.0f,
                last = (float)(along_top ? canvas->width : canvas->height) - 5.0f * size;
    const float first = ceilf((way * edge + 5.0f * size * camera->pixel) / step);
    for (int tick = 0; tick < 100; tick++) {
        float value = way * (first + (float)tick) * step, place = way * (value - edge) / camera->pixel;
        if (!(place < last))
            break;
        char text[32];
        float half_length = 0.41f * size * (float)snprintf(text, sizeof text, "%c=%g", name, value + 0.0f);
        Float3 foot = along_top ? (Float3){place, 0.0f, 0.0f} : (Float3){0.0f, place, 0.0f};
        Float3 inward = along_top ? (Float3){0.0f, 1.0f, 0.0f} : (Float3){1.0f, 0.0f, 0.0f};
        canvas_line(canvas, foot, float3_step(foot, inward, 0.6f * size), 0.15f * size, INK);
        canvas_text(canvas, float3_step(foot, inward, size + (along_top ? 0.6f * size : half_length)), text);
    }
}

LwStatus draw_slice(Picture *picture, LwError *error)
{
    const int axis = (int)picture->def->view - LW_VIEW_SLICE_X;
    const float place = picture->def->slice_position;
    Camera *camera = &picture->camera;
    Canvas *canvas = &picture->canvas;
    picture_frame(picture, basis_across(axis));
    camera->corner =
        float3_step(camera->corner, camera->axes.back, place - float3_dot(camera->corner, camera->axes.back));
    Slice slice = {picture->def->clearance_scale};
    if (slice.scale == 0.0f)
        slice.scale = round_length(0.2f * (float)canvas->height * camera->pixel);
    slice.contour = slice.scale / 10.0f;

    for (int row = 0; row < canvas->height; row++) {
        TRY(picture_progress(picture, (double)row / canvas->height, error));
        TRY(draw_row(picture, &slice, row, error));
    }
    TRY(picture->solids.count ? draw_cut_solids(picture, &slice, error) : LW_OK);
    draw_cut_spheres(picture, &slice);
    if (canvas_text_size(canvas) > 0.0f) {
        draw_ticks(picture, axis == 0 ? 'y' : 'x', true);
        draw_ticks(picture, axis == 2 ? 'y' : 'z', false);
    }
    canvas_legend(canvas, slice.scale, camera->pixel);
    picture->report.clearance_scale = slice.scale;
    picture->report.contour_step = slice.contour;
    return LW_OK;
}
