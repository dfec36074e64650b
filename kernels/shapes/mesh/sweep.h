/* The least signed distance to a mesh along a straight move: the steps of mesh.h, for a move.
 *
 * While the move stays outside, that is the distance between a segment and the nearest triangle. Once it
 * touches or enters, the answer is the deepest point that sweep_depth.h finds.
 */
#pragma once

#include "shapes/hull/sweep.h"
#include "shapes/mesh/sweep_depth.h"

/* Whether the move could be inside somewhere though it touches no triangle and both its ends are outside. */
LW_INLINE bool may_pass_a_hole(const DistanceQuery *query)
{
    return query->solid && mesh_is_open(query_mesh(query)) &&
           float3_dot(query->move, query->move) + query->chord_error > 0.0f;
}

LW_INLINE Plan mesh_sweep_plan(const DistanceQuery *query)
{
    Hint start = query_hint(query, query->start);
    Hint end = query_hint(query, float3_add(query->start, query->move));
    Side start_side = hint_side(start, 0.0f), end_side = hint_side(end, 0.0f);
    float touch = touch_distance(query_mesh(query), query->start, query->move);
    float reach = larger(query->reach, 2.0f * touch), at_most = smaller(start.at_most, end.at_most);
    Plan plan = {false, smaller(reach, at_most * 1.00001f + 2.0f * touch), start};

    /* The clearance falls from each end no faster than the move goes. */
    float at_least = 0.5f * (start.at_least + end.at_least - float3_length(query->move));
    bool far = start_side == SIDE_OUTSIDE && end_side == SIDE_OUTSIDE && at_least >= reach && !may_pass_a_hole(query);
    bool inside = start_side == SIDE_INSIDE || end_side == SIDE_INSIDE;
    bool yes = query->boolean_only && (inside || at_most < query->reach);
    if (far || yes) {
        plan.settled = true;
        plan.distance = yes ? -INFINITY : INFINITY;
    }
    return plan;
}

LW_INLINE Search mesh_sweep_search(const DistanceQuery *query, const Plan *plan)
{
    float touch = touch_distance(query_mesh(query), query->start, query->move);
    return search_within(query_mesh(query), query->start, query->move, plan->distance,
                         query->boolean_only ? larger(query->reach, touch) : touch);
}

LW_INLINE DistanceResult mesh_sweep_result(const DistanceQuery *query, Hint start_hint, const Search *search,
                                           BvhTraversal *traversal)
{
    bool found = search->leaf != NO_LINK, touches = found && search->key < search->enough;
    if (query->boolean_only && touches)
        return DISTANCE_HIT;

    DistanceResult result = DISTANCE_FAR;
    if (found && !query->boolean_only) {
        Nearest nearest = search_result(search, true);
        result.time = nearest.time;
        if (touches) {
            /* Back toward the side that the move came from, or out if it starts on the surface. */
            bool back = float3_dot(nearest.normal, query->move) > 0.0f && nearest.time > 0.0f;
            result.distance = -TOUCH_DEPTH;
            result.gradient = float3_scale(nearest.normal, back ? -1.0f : 1.0f);
        } else {
            result.distance = nearest.distance;
            result.gradient = float3_scale(nearest.offset, 1.0f / larger(nearest.distance, NO_LENGTH));
        }
    }
    float clearance = touches ? 0.0f : sqrtf(search->key);
    Hint end_hint = query_hint(query, float3_add(query->start, query->move));
    bool outside = hint_side(start_hint, clearance) == SIDE_OUTSIDE && hint_side(end_hint, clearance) == SIDE_OUTSIDE;
    if (!query->solid || (outside && !touches && !may_pass_a_hole(query)))
        return result;
    if (!query->boolean_only && lw_ldg(&query_mesh(query)->convex))
        return hull_sweep_depth(query, result, touches, traversal);
    /* A chord that is within reach leaves its path in doubt anyway. Any other has no triangle within its error. */
    DistanceQuery path = *query;
    path.chord_error = result.distance < REACH_IN_DOUBT * query->reach ? 0.0f : query->chord_error;
    return mesh_sweep_depth(&path, result, clearance, traversal);
}

/* All three steps, for a point or a move. See distance_query.h. */
LW_INLINE DistanceResult mesh_distance(const DistanceQuery *query, bool swept, BvhTraversal *traversal)
{
    Plan plan = swept ? mesh_sweep_plan(query) : mesh_plan(query);
    if (plan.settled)
        return distance_result(plan.distance);
    Search search = swept ? mesh_sweep_search(query, &plan) : mesh_search(query, &plan);
    search_run(&search, swept, traversal);
    return swept ? mesh_sweep_result(query, plan.hint, &search, traversal)
                 : mesh_result(query, plan.hint, &search, traversal);
}
