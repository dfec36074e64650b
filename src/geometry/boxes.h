/* Axis-aligned boxes, as the mending of meshes uses them. */
#pragma once

#include "geometry/mesh.h"

static inline Aabb face_box(const Surface *surface, size_t index)
{
    Face face = surface->faces[index];
    const Float3 *vertices = surface->vertices;
    return aabb_join(aabb_around(vertices[face.a], vertices[face.b]), aabb_around(vertices[face.a], vertices[face.c]));
}

/* Boxes that touch do too. */
static inline bool aabb_overlap(Aabb a, Aabb b)
{
    return float3_largest(float3_max(float3_sub(a.low, b.high), float3_sub(b.low, a.high))) <= 0.0f;
}

/* How far rounding to floats can move two flush faces within the box apart. */
static inline double aabb_rounding(Aabb box)
{
    return 2.0 * FLT_EPSILON * larger(float3_largest(box.high), float3_largest(float3_sub((Float3){0}, box.low)));
}

static inline void aabb_halve(Aabb box, int axis, Aabb halves[2])
{
    Float3 middle = aabb_centre(box);
    halves[0] = halves[1] = box;
    if (axis == 0)
        halves[0].high.x = halves[1].low.x = middle.x;
    else if (axis == 1)
        halves[0].high.y = halves[1].low.y = middle.y;
    else
        halves[0].high.z = halves[1].low.z = middle.z;
}
