/* What every primitive shape provides. In its own frame, with `size` as it defines it:
 *
 *     Field NAME_field(Vec3 point, Vec3 size)             its signed distance and that distance's gradient
 *     Vec3 NAME_support_point(Vec3 direction, Vec3 size)  a point of it that is farthest along a unit direction
 *
 * A primitive is convex, which sweeps and GJK rely on. Both functions are always inlined, so a caller that ignores the
 * gradient does not pay for it.
 */
#pragma once

#include "simd/vec3.h"

typedef struct Field {
    Lanes distance; /* negative inside */
    Vec3 gradient;  /* of unit length, also where it is one choice of several */
} Field;

LW_INLINE Field field_select(Mask mask, Field yes, Field no)
{
    Field field = {lanes_select(mask, yes.distance, no.distance), vec3_select(mask, yes.gradient, no.gradient)};
    return field;
}
