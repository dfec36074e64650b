/* The least signed distance along a move that touches or enters a convex mesh.
 *
 * As for a primitive, the distance is convex along the move, and lies above the crossing of a falling and a rising
 * tangent. Inside a hull it is also piecewise straight. So the next sample is taken at that crossing, and after a few
 * the two tangents are the very faces between which the deepest point lies.
 */
#pragma once

#include "shapes/mesh/mesh.h"
#include "shapes/primitive/sweep.h"

enum { HULL_MOST_SAMPLES = 32 };

LW_INLINE Tangent hull_tangent_at(const DistanceQuery *query, float time, BvhTraversal *traversal)
{
    DistanceQuery point = *query;
    point.start = float3_step(query->start, query->move, time);
    point.reach = INFINITY;
    Plan plan = mesh_plan(&point);
    Search search = mesh_search(&point, &plan);
    search_run(&search, false, traversal);
    DistanceResult result = mesh_result(&point, plan.hint, &search, traversal);
    Tangent tangent = {lanes_of(time),
                       lanes_of(float3_dot(result.gradient, query->move)),
                       {lanes_of(result.distance), vec3_of(result.gradient)}};
    return tangent;
}

/* Improves on `nearest`, the move's nearest approach to the surface. The query is not `boolean_only`. */
LW_OUTLINE DistanceResult hull_sweep_depth(const DistanceQuery *query, DistanceResult nearest, bool touches,
                                           BvhTraversal *traversal)
{
    Tangent falling = {}, rising = {};
    float time = 0.0f, at_least = -INFINITY;
    LW_NO_UNROLL
    for (int sample = 0; sample < HULL_MOST_SAMPLES; sample++) {
        Tangent tangent = hull_tangent_at(query, time, traversal);
        float distance = lanes_first(tangent.field.distance);
        if (distance > 0.0f && !touches)
            return nearest;
        /* A level stretch counts as rising, which finds the earliest nearest point. */
        bool falls = lanes_first(tangent.slope) < 0.0f, at_an_end = sample == (falls ? 1 : 0);
        falling = falls || at_an_end ? tangent : falling;
        rising = !falls || at_an_end ? tangent : rising;
        if (at_an_end || distance - at_least <= mesh_rounding(query_mesh(query)))
            break;
        Contact crossing = tangents_cross(falling, rising);
        time = sample ? lanes_first(crossing.time) : 1.0f;
        at_least = sample ? lanes_first(crossing.distance) : -INFINITY;
    }
    Contact deepest = tangents_cross(falling, rising);
    /* A move that only grazes the hull keeps the slight depth that makes it collide. */
    DistanceResult result = {smaller(lanes_first(deepest.distance), nearest.distance), lanes_first(deepest.time),
                             vec3_first(deepest.gradient)};
    return result;
}
