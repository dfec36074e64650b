/* A vector in every lane. */
#pragma once

#include "simd/float3.h"
#include "simd/lanes.h"

typedef struct Vec3 {
    Lanes x, y, z;
} Vec3;

LW_INLINE Vec3 vec3(Lanes x, Lanes y, Lanes z)
{
    Vec3 v = {x, y, z};
    return v;
}

// clang-format off
LW_INLINE Vec3 vec3_of(Float3 v) { return vec3(lanes_of(v.x), lanes_of(v.y), lanes_of(v.z)); }
LW_INLINE Vec3 vec3_zero(void) { return vec3_of(float3_of(0.0f, 0.0f, 0.0f)); }
LW_INLINE Float3 vec3_first(Vec3 v) { return float3_of(lanes_first(v.x), lanes_first(v.y), lanes_first(v.z)); }
LW_INLINE Vec3 vec3_add(Vec3 a, Vec3 b) { return vec3(a.x + b.x, a.y + b.y, a.z + b.z); }
LW_INLINE Vec3 vec3_sub(Vec3 a, Vec3 b) { return vec3(a.x - b.x, a.y - b.y, a.z - b.z); }
LW_INLINE Vec3 vec3_negate(Vec3 v) { return vec3(-v.x, -v.y, -v.z); }
LW_INLINE Vec3 vec3_scale(Vec3 v, Lanes factor) { return vec3(v.x * factor, v.y * factor, v.z * factor); }
LW_INLINE Vec3 vec3_times(Vec3 a, Vec3 b) { return vec3(a.x * b.x, a.y * b.y, a.z * b.z); }
LW_INLINE Vec3 vec3_abs(Vec3 v) { return vec3(lanes_abs(v.x), lanes_abs(v.y), lanes_abs(v.z)); }
LW_INLINE Vec3 vec3_min(Vec3 a, Vec3 b) { return vec3(lanes_min(a.x, b.x), lanes_min(a.y, b.y), lanes_min(a.z, b.z)); }
LW_INLINE Vec3 vec3_max(Vec3 a, Vec3 b) { return vec3(lanes_max(a.x, b.x), lanes_max(a.y, b.y), lanes_max(a.z, b.z)); }
LW_INLINE Lanes vec3_largest(Vec3 v) { return lanes_max(v.x, lanes_max(v.y, v.z)); }
LW_INLINE Lanes vec3_dot(Vec3 a, Vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
LW_INLINE Lanes vec3_length(Vec3 v) { return lanes_sqrt(vec3_dot(v, v)); }
// clang-format on

LW_INLINE Vec3 vec3_cross(Vec3 a, Vec3 b)
{
    return vec3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

LW_INLINE Vec3 vec3_copysign(Vec3 size, Vec3 sign)
{
    return vec3(lanes_copysign(size.x, sign.x), lanes_copysign(size.y, sign.y), lanes_copysign(size.z, sign.z));
}

/* shift + dot(axis, point), with the shift added first, so that it cancels a large term exactly. */
LW_INLINE Lanes shifted_dot(Vec3 axis, Vec3 point, Lanes shift)
{
    return shift + axis.x * point.x + axis.y * point.y + axis.z * point.z;
}

/* from + direction * amount */
LW_INLINE Vec3 vec3_step(Vec3 from, Vec3 direction, Lanes amount)
{
    return vec3_add(from, vec3_scale(direction, amount));
}

LW_INLINE Vec3 vec3_select(Mask mask, Vec3 yes, Vec3 no)
{
    return vec3(lanes_select(mask, yes.x, no.x), lanes_select(mask, yes.y, no.y), lanes_select(mask, yes.z, no.z));
}

/* Below this, in metres, a length's square has lost its precision and its direction means nothing. */
#define NO_LENGTH 1e-15f

/* `v` over its length, or `fallback` where it has none. */
LW_INLINE Vec3 vec3_direction(Vec3 v, Lanes length, Vec3 fallback)
{
    return vec3_select(length > NO_LENGTH, vec3_scale(v, 1.0f / lanes_max(length, lanes_of(NO_LENGTH))), fallback);
}

/* Three orthonormal directions. */
typedef struct Axes {
    Vec3 x, y, z;
} Axes;

/* The components of `v` along the axes. */
LW_INLINE Vec3 axes_project(Axes axes, Vec3 v)
{
    return vec3(vec3_dot(axes.x, v), vec3_dot(axes.y, v), vec3_dot(axes.z, v));
}

/* The vector with these components along the axes. */
LW_INLINE Vec3 axes_combine(Axes axes, Vec3 components)
{
    return vec3_step(vec3_step(vec3_scale(axes.x, components.x), axes.y, components.y), axes.z, components.z);
}

/* The quaternion (x, y, z, w) need not have unit length. */
LW_INLINE Axes axes_of_quaternion(Lanes x, Lanes y, Lanes z, Lanes w)
{
    Lanes k = 2.0f / (x * x + y * y + z * z + w * w);
    Axes axes = {vec3(1.0f - k * (y * y + z * z), k * (x * y + w * z), k * (x * z - w * y)),
                 vec3(k * (x * y - w * z), 1.0f - k * (x * x + z * z), k * (y * z + w * x)),
                 vec3(k * (x * z + w * y), k * (y * z - w * x), 1.0f - k * (x * x + y * y))};
    return axes;
}
