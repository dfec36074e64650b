#include "render/canvas.h"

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

static Area area_around(const Canvas *canvas, Float3 a, Float3 b, float reach)
{
    return (Area){within(fminf(a.x, b.x) - reach, canvas->width), within(fmaxf(a.x, b.x) + reach + 1.0f, canvas->width),
                  within(fminf(a.y, b.y) - reach, canvas->height),
                  within(fmaxf(a.y, b.y) + reach + 1.0f, canvas->height)};
}

static Float3 offset_of_pixel(int column, int row, Float3 from)
{
    return (Float3){(float)column + 0.5f - from.x, (float)row + 0.5f - from.y, 0.0f};
}

void canvas_line(Canvas *canvas, Float3 from, Float3 to, float thickness, Colour colour)
{
    Float3 move = {to.x - from.x, to.y - from.y, 0.0f};
    Area area = area_around(canvas, from, to, thickness + 1.0f);
    for (int row = area.top; row < area.bottom; row++)
        for (int column = area.left; column < area.right; column++) {
            Float3 offset = offset_of_pixel(column, row, from);
            Float3 gap =
                float3_step(offset, move, -unit_clamp(float3_dot(offset, move) / (float3_dot(move, move) + 1e-9f)));
            canvas_blend(canvas, column, row, colour, unit_clamp(0.5f * thickness + 0.5f - hypotf(gap.x, gap.y)));
        }
}

void canvas_circle(Canvas *canvas, Float3 centre, float radius, Colour outline, Colour fill, float fill_opacity)
{
    Area area = area_around(canvas, centre, centre, radius + 2.0f);
    for (int row = area.top; row < area.bottom; row++)
        for (int column = area.left; column < area.right; column++) {
            Float3 offset = offset_of_pixel(column, row, centre);
            float outside = hypotf(offset.x, offset.y) - radius;
            canvas_blend(canvas, column, row, fill, fill_opacity * unit_clamp(0.5f - outside));
            canvas_blend(canvas, column, row, outline, unit_clamp(1.2f - fabsf(outside)));
        }
}
