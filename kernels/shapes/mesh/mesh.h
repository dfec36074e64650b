/* The signed distance from a point to a mesh, in the mesh's own frame and units.
 *
 * A query is answered in three steps, so that each back end can schedule the long one as suits it:
 * mesh_plan, which often settles it from the grid; a Search; and mesh_result.
 */
#pragma once

#include "shapes/distance_query.h"
#include "shapes/mesh/grid.h"
#include "shapes/mesh/search.h"

LW_INLINE const MeshParams *query_mesh(const DistanceQuery *query)
{
    return (const MeshParams *)query->geometry;
}

LW_INLINE Hint query_hint(const DistanceQuery *query, Float3 point)
{
    Hint hint = mesh_hint(query_mesh(query), point);
    if (!query->solid) {
        hint.side = SIDE_OUTSIDE;
        hint.clear_by = -1.0f;
    }
    return hint;
}

typedef struct Plan {
    bool settled; /* `distance` is the answer; else search within `distance` */
    float distance;
    Hint hint;
} Plan;

LW_INLINE Plan mesh_plan(const DistanceQuery *query)
{
    Hint hint = query_hint(query, query->start);
    Side side = hint_side(hint, 0.0f);
    /* A point that may be inside matters however far the surface is. */
    float surface = hint.at_most * 1.00001f;
    bool bounded = side == SIDE_OUTSIDE || query->boolean_only;
    Plan plan = {false, bounded ? smaller(query->reach, surface) : surface, hint};
    bool far = side == SIDE_OUTSIDE && hint.at_least >= query->reach;
    bool yes = query->boolean_only && (side == SIDE_INSIDE || hint.at_most < query->reach);
    if (far || yes) {
        plan.settled = true;
        plan.distance = yes ? -INFINITY : INFINITY;
    }
    return plan;
}

LW_INLINE Search mesh_search(const DistanceQuery *query, const Plan *plan)
{
    return search_within(query_mesh(query), query->start, float3_of(0.0f, 0.0f, 0.0f), plan->distance,
                         query->boolean_only ? query->reach : 0.0f);
}

LW_INLINE DistanceResult mesh_result(const DistanceQuery *query, Hint hint, const Search *search,
                                     BvhTraversal *traversal)
{
    bool found = search->leaf != NO_LINK;
    if (query->boolean_only) {
        bool yes = found || mesh_holds(query_mesh(query), query->start, hint_side(hint, query->reach), traversal);
        return yes ? DISTANCE_HIT : DISTANCE_FAR;
    }
    if (!found)
        return DISTANCE_FAR;

    /* On the surface the offset is all rounding. The normal serves instead, and a point just off the surface
     * tells which way it faces. */
    Nearest nearest = search_result(search, false);
    float rounding = mesh_rounding(query_mesh(query));
    bool on_surface = nearest.distance <= rounding;
    Float3 way = on_surface ? nearest.normal : float3_scale(nearest.offset, 1.0f / nearest.distance);
    Float3 tested = on_surface ? float3_step(query->start, way, 4.0f * rounding) : query->start;
    Side known = on_surface ? hint_side(query_hint(query, tested), 0.0f) : hint_side(hint, nearest.distance);
    if (known == SIDE_UNKNOWN && !on_surface)
        known = side_from_further_out(query_mesh(query), tested, way, nearest.distance);
    float sign = mesh_holds(query_mesh(query), tested, known, traversal) ? -1.0f : 1.0f;

    DistanceResult result = {sign * nearest.distance, 0.0f, float3_scale(way, sign)};
    if (on_surface && query->solid)
        result.distance = float3_dot(nearest.offset, result.gradient);
    return result;
}
