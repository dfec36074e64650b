/* The support point of a convex hull. */
#pragma once

#include "simd/float3.h"
#include "simd/ldg.h"

/* A vertex that is farthest along a direction of any length. There is at least one vertex. */
LW_INLINE Float3 hull_support_point(const Float3 *vertices, uint32_t count, Float3 direction)
{
    Float3 best = float3_of(0.0f, 0.0f, 0.0f);
    float farthest = -INFINITY;
    for (const Float3 *at = vertices; at < vertices + count; at++) {
        Float3 vertex = float3_of(lw_ldg(&at->x), lw_ldg(&at->y), lw_ldg(&at->z));
        float reach = float3_dot(vertex, direction);
        best = reach > farthest ? vertex : best;
        farthest = larger(reach, farthest);
    }
    return best;
}
