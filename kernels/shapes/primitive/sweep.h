/* The least signed distance to a primitive along a straight move.
 *
 * A convex shape's signed distance is convex along a line, so its slope only rises. The least value is at an
 * end, or it lies in a bracket where the slope changes sign, and above the crossing of the bracket's two
 * tangents. The bracket is halved until it is within the tolerance, and the answer is that crossing: exact on
 * a crease, and never too high.
 */
#pragma once

#include "shapes/primitive/primitive.h"

#define SWEEP_TOLERANCE 1e-5f /* metres along the move; the distance is off by under half of it */
enum {
    SWEEP_LEAST_HALVINGS = 10, /* the time, which shares the gradient between the ends, to 1 in 2,000 */
    SWEEP_MOST_HALVINGS = 24   /* all that a float holds */
};

typedef struct Tangent {
    Lanes time, slope;
    Field field;
} Tangent;

LW_INLINE Tangent tangent_at(const Primitive *primitive, Vec3 start, Vec3 move, Lanes time)
{
    Field field = primitive_field(primitive, vec3_step(start, move, time));
    Tangent tangent = {time, vec3_dot(field.gradient, move), field};
    return tangent;
}

LW_INLINE Tangent tangent_select(Mask mask, Tangent yes, Tangent no)
{
    Tangent tangent = {lanes_select(mask, yes.time, no.time), lanes_select(mask, yes.slope, no.slope),
                       field_select(mask, yes.field, no.field)};
    return tangent;
}

/* Where the tangents cross, with the mix of their gradients that has no slope along the move. */
LW_INLINE Contact tangents_cross(Tangent falling, Tangent rising)
{
    Lanes width = rising.time - falling.time;
    Lanes per_turn = 1.0f / lanes_max(rising.slope - falling.slope, lanes_of(TINY));
    Lanes ahead = (falling.field.distance - rising.field.distance + rising.slope * width) * per_turn;
    ahead = lanes_clamp(ahead, lanes_of(0.0f), width);
    Vec3 turn = vec3_sub(rising.field.gradient, falling.field.gradient);
    Contact contact = {falling.field.distance + falling.slope * ahead,
                       vec3_step(falling.field.gradient, turn, lanes_unit_clamp(-falling.slope * per_turn)),
                       falling.time + ahead};
    return contact;
}

/* A distance of `reach` or more only says that the move stays at least that far away. */
LW_INLINE Contact primitive_sweep(const Primitive *primitive, Vec3 from, Vec3 by, Lanes reach)
{
    Vec3 start = primitive_local(primitive, from), move = axes_project(primitive->axes, by);
    Tangent falling = tangent_at(primitive, start, move, lanes_of(0.0f));
    Tangent rising = tangent_at(primitive, start, move, lanes_of(1.0f));

    /* A level stretch counts as rising, which finds the earliest nearest point. */
    Mask at_start = falling.slope >= 0.0f, at_end = mask_not(at_start) & (rising.slope < 0.0f);
    falling = tangent_select(at_end, rising, falling);
    rising = tangent_select(at_start, falling, rising);

    Mask open = mask_not(at_start | at_end) & (tangents_cross(falling, rising).distance < reach);
    Lanes span = vec3_length(move);
    for (int halvings = 1; halvings <= SWEEP_MOST_HALVINGS && mask_any(open); halvings++) {
        Tangent middle = tangent_at(primitive, start, move, 0.5f * (falling.time + rising.time));
        Mask falls = middle.slope < 0.0f;
        falling = tangent_select(open & falls, middle, falling);
        rising = tangent_select(open & mask_not(falls), middle, rising);
        span = span * 0.5f;
        if (halvings >= SWEEP_LEAST_HALVINGS)
            open = open & (span > SWEEP_TOLERANCE);
    }
    Contact contact = tangents_cross(falling, rising);
    contact.gradient = axes_combine(primitive->axes, contact.gradient);
    return contact;
}
