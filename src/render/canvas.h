/* Pixels, and what is drawn flat on them. Places are in pixels from the top left. */
#pragma once

#include "render/camera.h"

/* sRGB, from 0 to 1. */
typedef struct Colour {
    float red, green, blue;
} Colour;

#define PAPER ((Colour){0.96f, 0.965f, 0.975f})
#define INK ((Colour){0.16f, 0.18f, 0.22f})
#define COLLIDING ((Colour){0.86f, 0.12f, 0.2f})

static inline Colour colour_mix(Colour a, Colour b, float share_of_b)
{
    return (Colour){a.red + share_of_b * (b.red - a.red), a.green + share_of_b * (b.green - a.green),
                    a.blue + share_of_b * (b.blue - a.blue)};
}

/* Red under 0, then from amber through green to blue at `scale`. */
Colour clearance_colour(float clearance, float scale);

typedef struct Canvas {
    int width, height;
    uint8_t *pixels; /* [height, width, 3] */
} Canvas;

/* These leave out whatever is off the canvas. */
void canvas_blend(Canvas *canvas, int column, int row, Colour colour, float opacity);
void canvas_line(Canvas *canvas, Float3 from, Float3 to, float thickness, Colour colour);
void canvas_circle(Canvas *canvas, Float3 centre, float radius, Colour outline, Colour fill, float fill_opacity);

/* Text of digits and ".-=mxyz", centred on a place. */
void canvas_text(Canvas *canvas, Float3 centre, const char *text);
/* The height of text, in pixels; 0 if the canvas is too small for any. */
float canvas_text_size(const Canvas *canvas);
/* The colours of clearance_colour, and a ruler. Without a `scale`, only the ruler. */
void canvas_legend(Canvas *canvas, float scale, float pixel);
