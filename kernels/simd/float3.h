/* Plain vectors, for work that is done once rather than in every lane. */
#pragma once

#include "simd/compiler.h"

typedef struct Float3 {
    float x, y, z;
} Float3;

typedef struct LW_ALIGN(16) Float4 {
    float x, y, z, w;
} Float4;

LW_INLINE Float3 float3_of(float x, float y, float z)
{
    Float3 v = {x, y, z};
    return v;
}

LW_INLINE Float3 float3_at(const float *three)
{
    return float3_of(three[0], three[1], three[2]);
}

LW_INLINE Float3 float4_xyz(Float4 v)
{
    return float3_of(v.x, v.y, v.z);
}

LW_INLINE Float3 float3_add(Float3 a, Float3 b)
{
    return float3_of(a.x + b.x, a.y + b.y, a.z + b.z);
}

LW_INLINE Float3 float3_sub(Float3 a, Float3 b)
{
    return float3_of(a.x - b.x, a.y - b.y, a.z - b.z);
}

LW_INLINE Float3 float3_scale(Float3 v, float factor)
{
    return float3_of(v.x * factor, v.y * factor, v.z * factor);
}

/* from + direction * amount */
LW_INLINE Float3 float3_step(Float3 from, Float3 direction, float amount)
{
    return float3_add(from, float3_scale(direction, amount));
}

LW_INLINE Float3 float3_min(Float3 a, Float3 b)
{
    return float3_of(smaller(a.x, b.x), smaller(a.y, b.y), smaller(a.z, b.z));
}

LW_INLINE Float3 float3_max(Float3 a, Float3 b)
{
    return float3_of(larger(a.x, b.x), larger(a.y, b.y), larger(a.z, b.z));
}

LW_INLINE float float3_largest(Float3 v)
{
    return larger(v.x, larger(v.y, v.z));
}

LW_INLINE float float3_dot(Float3 a, Float3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

LW_INLINE Float3 float3_cross(Float3 a, Float3 b)
{
    return float3_of(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

LW_INLINE float float3_length(Float3 v)
{
    return sqrtf(float3_dot(v, v));
}

typedef struct Aabb {
    Float3 low, high;
} Aabb;

LW_INLINE Aabb aabb_empty(void)
{
    Aabb box = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
    return box;
}

LW_INLINE Aabb aabb_around(Float3 a, Float3 b)
{
    Aabb box = {float3_min(a, b), float3_max(a, b)};
    return box;
}

LW_INLINE Aabb aabb_join(Aabb a, Aabb b)
{
    Aabb box = {float3_min(a.low, b.low), float3_max(a.high, b.high)};
    return box;
}

LW_INLINE Aabb aabb_grown(Aabb box, float margin)
{
    Float3 all = {margin, margin, margin};
    Aabb grown = {float3_sub(box.low, all), float3_add(box.high, all)};
    return grown;
}

LW_INLINE Float3 aabb_size(Aabb box)
{
    return float3_sub(box.high, box.low);
}

LW_INLINE Float3 aabb_centre(Aabb box)
{
    return float3_scale(float3_add(box.low, box.high), 0.5f);
}
