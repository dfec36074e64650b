/* Lettering and the legend, in strokes, so that a picture needs no font. */
#include "render/canvas.h"

#include <stdio.h>

/* Pen moves as pairs of digits on a grid 4 wide and 8 high, y up. A space lifts the pen. */
static const char *strokes_of(char character)
{
    static const char characters[] = "0123456789.-=mxyz";
    static const char *const strokes[] = {"103042463818060210",
                                          "162820",
                                          "07183847450040",
                                          "07183847453414 344341301001",
                                          "30380242",
                                          "48080415354441301001",
                                          "3818060110304144351504",
                                          "084810",
                                          "14050718384745341403011030414334",
                                          "1030424738180704133344",
                                          "2020",
                                          "1444",
                                          "0545 0242",
                                          "0005 04152420 24354440",
                                          "0045 0540",
                                          "0522 4510",
                                          "05450040"};
    const char *found = strchr(characters, character);
    return found ? strokes[found - characters] : "";
}

float canvas_text_size(const Canvas *canvas)
{
    return canvas->width < 320 || canvas->height < 200 ? 0.0f : fmaxf(10.0f, (float)canvas->height / 64.0f);
}

void canvas_text(Canvas *canvas, Float3 centre, const char *text)
{
    const float unit = canvas_text_size(canvas) / 8.0f, advance = 6.5f * unit;
    float left = centre.x - 0.5f * advance * (float)strlen(text) + unit;
    for (; unit > 0.0f && *text; text++, left += advance) {
        Float3 pen = {0};
        bool down = false;
        for (const char *stroke = strokes_of(*text); *stroke; stroke += *stroke == ' ' ? 1 : 2) {
            Float3 next = {left + unit * (float)(stroke[0] - '0'), centre.y + unit * (float)('4' - stroke[1]), 0.0f};
            if (down && *stroke != ' ')
                canvas_line(canvas, pen, next, 1.05f * unit, INK);
            down = *stroke != ' ';
            pen = next;
        }
    }
}

static void label(Canvas *canvas, float x, float y, const char *unit, float length)
{
    char text[32];
    snprintf(text, sizeof text, "%g%s", length, unit);
    canvas_text(canvas, (Float3){x, y, 0.0f}, text);
}

static void draw_colour_bar(Canvas *canvas, float scale, float size)
{
    const float zero = 5.0f * size, length = 14.0f * size, top = (float)canvas->height - 4.0f * size;
    canvas_line(canvas, (Float3){3.0f * size, top + 1.3f * size, 0.0f},
                (Float3){zero + length + size, top + 1.3f * size, 0.0f}, 4.0f * size, PAPER);
    for (int column = (int)(zero - 2.0f * size); column < (int)(zero + length); column++)
        for (int row = (int)top; row < (int)(top + size); row++)
            canvas_blend(canvas, column, row, clearance_colour(((float)column - zero) / length, 1.0f), 1.0f);
    for (int half = 0; half <= 2; half++)
        label(canvas, zero + 0.5f * (float)half * length, top + 2.0f * size, half == 2 ? " m" : "",
              0.5f * (float)half * scale);
}

static void draw_ruler(Canvas *canvas, float pixel, float size)
{
    const float metres = round_length(3.0f * size * pixel), y = (float)canvas->height - 3.5f * size;
    Float3 right = {(float)canvas->width - 3.0f * size, y, 0.0f}, left = {right.x - metres / pixel, y, 0.0f};
    const Float3 down = {0.0f, size, 0.0f};
    canvas_line(canvas, float3_step(left, down, 0.8f), float3_step(right, down, 0.8f), 4.0f * size, PAPER);
    canvas_line(canvas, left, right, 0.15f * size, INK);
    canvas_line(canvas, float3_step(left, down, -0.4f), float3_step(left, down, 0.4f), 0.15f * size, INK);
    canvas_line(canvas, float3_step(right, down, -0.4f), float3_step(right, down, 0.4f), 0.15f * size, INK);
    label(canvas, 0.5f * (left.x + right.x), y + 1.5f * size, " m", metres);
}

void canvas_legend(Canvas *canvas, float scale, float pixel)
{
    float size = canvas_text_size(canvas);
    if (size > 0.0f && scale > 0.0f)
        draw_colour_bar(canvas, scale, size);
    if (size > 0.0f)
        draw_ruler(canvas, pixel, size);
}
