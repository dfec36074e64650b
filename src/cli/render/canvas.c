#include "cli/render/canvas.h"

#if LW_HAS_PNG
#include <png.h>
#endif

Colour clearance_colour(float clearance, float scale)
{
    static const Colour stops[] = {
        {1.0f, 0.62f, 0.13f}, {0.96f, 0.86f, 0.3f}, {0.45f, 0.8f, 0.52f}, {0.2f, 0.68f, 0.78f}, {0.25f, 0.5f, 0.9f}};
    const int last = COUNT_OF(stops) - 1;
    if (!(clearance >= 0.0f))
        return COLLIDING;
    float place = unit_clamp(clearance / scale) * (float)last;
    int stop = place < (float)last ? (int)place : last - 1;
    return colour_mix(stops[stop], stops[stop + 1], place - (float)stop);
}

void canvas_blend(Canvas *canvas, int column, int row, Colour colour, float opacity)
{
    if (column < 0 || row < 0 || column >= canvas->width || row >= canvas->height || opacity <= 0.0f)
        return;
    uint8_t *pixel = canvas->pixels + 3 * ((size_t)row * (size_t)canvas->width + (size_t)column);
    const float channels[3] = {colour.red, colour.green, colour.blue};
    for (int i = 0; i < 3; i++)
        pixel[i] = (uint8_t)lrintf((1.0f - opacity) * (float)pixel[i] + opacity * 255.0f * unit_clamp(channels[i]));
}

typedef struct Area {
    int left, right, top, bottom;
} Area;

static int within(float place, int size)
{
    return (int)fminf(fmaxf(place, 0.0f), (float)size);
}

static Area area_around(const Canvas *canvas, Point a, Point b, float reach)
{
    return (Area){within(fminf(a.x, b.x) - reach, canvas->width), within(fmaxf(a.x, b.x) + reach + 1.0f, canvas->width),
                  within(fminf(a.y, b.y) - reach, canvas->height),
                  within(fmaxf(a.y, b.y) + reach + 1.0f, canvas->height)};
}

static Point offset_of_pixel(int column, int row, Point from)
{
    return (Point){(float)column + 0.5f - from.x, (float)row + 0.5f - from.y, 0.0f};
}

void canvas_line(Canvas *canvas, Point from, Point to, float thickness, Colour colour)
{
    Point move = {to.x - from.x, to.y - from.y, 0.0f};
    Area area = area_around(canvas, from, to, thickness + 1.0f);
    for (int row = area.top; row < area.bottom; row++)
        for (int column = area.left; column < area.right; column++) {
            Point offset = offset_of_pixel(column, row, from);
            Point gap =
                point_along(offset, move, -unit_clamp(point_dot(offset, move) / (point_dot(move, move) + 1e-9f)));
            canvas_blend(canvas, column, row, colour, unit_clamp(0.5f * thickness + 0.5f - hypotf(gap.x, gap.y)));
        }
}

void canvas_circle(Canvas *canvas, Point centre, float radius, Colour outline, Colour fill, float fill_opacity)
{
    Area area = area_around(canvas, centre, centre, radius + 2.0f);
    for (int row = area.top; row < area.bottom; row++)
        for (int column = area.left; column < area.right; column++) {
            Point offset = offset_of_pixel(column, row, centre);
            float outside = hypotf(offset.x, offset.y) - radius;
            canvas_blend(canvas, column, row, fill, fill_opacity * unit_clamp(0.5f - outside));
            canvas_blend(canvas, column, row, outline, unit_clamp(1.2f - fabsf(outside)));
        }
}

LwStatus canvas_write_png(const Canvas *canvas, FILE *stream, LwError *error)
{
#if LW_HAS_PNG
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = (png_uint_32)canvas->width,
                       .height = (png_uint_32)canvas->height,
                       .format = PNG_FORMAT_RGB};
    /* Whoever closes a stream that failed can give the cause. */
    if (png_image_write_to_stdio(&image, stream, 0, canvas->pixels, 0, NULL) || ferror(stream))
        return LW_OK;
    return FAIL(error, LW_ERROR_SYSTEM, "libpng cannot encode the picture: %s", image.message);
#else
    (void)canvas, (void)stream;
    return FAIL(error, LW_ERROR_SYSTEM, "this build cannot write PNG; install libpng (libpng-dev) and build it again");
#endif
}
