/* An ellipsoid centred on the origin. Size: its three radii, none under ELLIPSOID_LEAST_RADIUS.
 *
 * The nearest point of the surface to p has the normal n[i] = p[i] / (shift + r[i]^2 - least r^2), for the one positive
 * shift at which r * n has unit length. 1 / |r * n| is concave in the shift and nearly straight, so Newton's method
 * climbs to that root from below and never passes it.
 *
 * The distance is then measured to the tangent plane with that normal. Whatever error is left in the normal can only
 * make the distance too low, never too high.
 */
#pragma once

#include "shapes/field.h"

/* Metres. The solver divides by products of a radius and a coordinate, so it rounds both up to these. Moving a point
 * off the planes of symmetry also picks one nearest point where there are several, as at the centre. */
#define ELLIPSOID_LEAST_RADIUS 1e-9f
#define ELLIPSOID_LEAST_COORDINATE 1e-12f

/* Of |r * n|^2. The normal is then exact for an ellipsoid that is larger by half of this fraction. */
#define ELLIPSOID_TOLERANCE 1e-6f
/* Most points take under 5 steps, and those near a centre of curvature take about 20. */
enum { ELLIPSOID_MOST_STEPS = 32 };

/* The outward normal, of any length, at the nearest point to one that has no coordinate of zero. */
LW_INLINE Vec3 ellipsoid_normal(Vec3 point, Vec3 radii)
{
    Lanes least = lanes_min(radii.x, lanes_min(radii.y, radii.z));
    Vec3 all_least = vec3(least, least, least);
    Vec3 gaps = vec3_times(vec3_sub(radii, all_least), vec3_add(radii, all_least));
    /* No component of r * n is over 1 at the root, so this is not past it. */
    Lanes shift = vec3_largest(vec3_sub(vec3_times(radii, vec3_abs(point)), gaps));
    Vec3 normal = point;
    LW_NO_UNROLL
    for (int step = 0; step < ELLIPSOID_MOST_STEPS; step++) {
        Vec3 inverse = vec3(1.0f / (shift + gaps.x), 1.0f / (shift + gaps.y), 1.0f / (shift + gaps.z));
        normal = vec3_times(point, inverse);
        Vec3 on_ball = vec3_times(radii, normal);
        Lanes squared = vec3_dot(on_ball, on_ball);
        Lanes slope = vec3_dot(vec3_times(on_ball, on_ball), inverse);
        Mask open = squared > 1.0f + ELLIPSOID_TOLERANCE;
        if (!mask_any(open))
            break;
        /* A lane that has converged stands still, so that its bits do not depend on its neighbours. */
        shift = lanes_select(open, shift + (lanes_sqrt(squared) - 1.0f) * squared / slope, shift);
    }
    return normal;
}

LW_INLINE Field ellipsoid_field(Vec3 point, Vec3 size)
{
    Lanes least = lanes_of(ELLIPSOID_LEAST_COORDINATE);
    point = vec3_copysign(vec3_max(vec3_abs(point), vec3(least, least, least)), point);
    Vec3 normal = ellipsoid_normal(point, size);
    normal = vec3_scale(normal, 1.0f / vec3_length(normal));
    Field field = {vec3_dot(normal, point) - vec3_length(vec3_times(size, normal)), normal};
    return field;
}

LW_INLINE Vec3 ellipsoid_support_point(Vec3 direction, Vec3 size)
{
    Vec3 stretched = vec3_times(size, direction);
    return vec3_times(size, vec3_scale(stretched, 1.0f / vec3_length(stretched)));
}
