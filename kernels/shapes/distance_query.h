/* What every checker but the primitive one provides, in its geometry's own frame and units:
 *
 *     Lanes NAME_bound(Detail, Vec3 point, Lanes spread)
 *         cheap, and never over the signed distance anywhere within `spread` of the point
 *     DistanceResult NAME_distance(const DistanceQuery *, bool swept, BvhTraversal *)
 *         exact, for one point or one move
 */
#pragma once

#include "shapes/primitive/primitive.h"

typedef struct DistanceQuery {
    const void *geometry;
    Float3 start, move;
    float reach; /* a signed distance at or beyond this does not matter */
    bool solid;
    bool boolean_only; /* only whether the distance is under `reach`, which is then not negative */
    /* For a move that is the chord of a curved path: how far the path may be from it, which `reach` includes. The
     * signed distance to an open mesh jumps at a hole, so the path can be inside while the chord is far from every
     * triangle. Where that cannot be ruled out, the distance is just under `reach` and the time is TIME_IN_DOUBT. */
    float chord_error;
} DistanceQuery;

/* The result does not show that the move is free, nor that it is near a collision: ask about shorter chords. */
#define TIME_IN_DOUBT (-1.0f)

typedef struct DistanceResult {
    float distance, time;
    Float3 gradient;
} DistanceResult;

LW_INLINE DistanceResult distance_result(float distance)
{
    DistanceResult result = {distance, 0.0f, {0.0f, 0.0f, 0.0f}};
    return result;
}

#define DISTANCE_FAR distance_result(INFINITY)
#define DISTANCE_HIT distance_result(-INFINITY)

/* In metres and in the proxy's frame; `reach` is from the centre. */
LW_INLINE DistanceQuery distance_query_local(const ObstacleProxy *proxy, Float3 start, Float3 move, float reach,
                                             bool boolean_only)
{
    Detail detail = lw_ldg(proxy_detail(proxy));
    DistanceQuery query = {detail.geometry,
                           float3_scale(start, detail.per_metre),
                           float3_scale(move, detail.per_metre),
                           (reach + detail.margin) * detail.per_metre,
                           detail.solid != 0,
                           boolean_only,
                           0.0f};
    return query;
}

LW_INLINE void query_set_chord_error(DistanceQuery *query, const ObstacleProxy *proxy, float metres)
{
    query->chord_error = metres * lw_ldg(&proxy_detail(proxy)->per_metre);
}

/* Likewise for vectors in the world. */
LW_INLINE DistanceQuery distance_query_for(const ObstacleProxy *proxy, Float3 start, Float3 move, float reach,
                                           bool boolean_only)
{
    Primitive frame = primitive_of(lw_ldg(proxy));
    return distance_query_local(proxy, vec3_first(primitive_local(&frame, vec3_of(start))),
                                vec3_first(axes_project(frame.axes, vec3_of(move))), reach, boolean_only);
}

LW_INLINE DistanceResult result_in_world(const ObstacleProxy *proxy, DistanceResult result)
{
    Detail detail = lw_ldg(proxy_detail(proxy));
    result.distance = result.distance * detail.scale - detail.margin;
    result.gradient = vec3_first(axes_combine(primitive_of(lw_ldg(proxy)).axes, vec3_of(result.gradient)));
    return result;
}
