/* The least signed distance to a mesh along a straight move: the steps of mesh.h, for a move.
 *
 * While the move stays outside, that is the distance between a segment and the nearest triangle. Once it
 * touches or enters, the answer is the deepest of its ends and the middles between its crossings.
 */
#pragma once

#include "shapes/mesh/mesh.h"

/* How far a touching centre counts as inside, in the mesh's units: it must collide at any radius. */
#define TOUCH_DEPTH 1e-9f
/* Stretches beyond these go unmeasured; the move collides all the same. */
enum { MOST_STRETCHES = 16 };

/* A move within this of a triangle touches it. Less would let rounding open cracks between triangles. */
LW_INLINE float touch_distance(const MeshParams *mesh, Float3 start, Float3 move)
{
    return mesh_rounding(mesh) + 4e-7f * (float3_length(start) + float3_length(move));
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
    bool far = start_side == SIDE_OUTSIDE && end_side == SIDE_OUTSIDE && at_least >= reach;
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

/* The first time after `after` at which the move goes through a triangle; 1 if there is none. */
LW_OUTLINE float mesh_next_crossing(const MeshParams *mesh, Float3 start, Float3 move, float after,
                                    BvhTraversal *traversal)
{
    float touch = touch_distance(mesh, start, move), first = 1.0f;
    traversal_start(traversal);
    for (uint32_t link = 0; link != NO_LINK; link = traversal_next(traversal, first + 1.0f)) {
        const BvhBlock *block = link_block(mesh_blocks(mesh), link);
        if (!link_is_leaf(link)) {
            traversal_push(traversal, block->links, node_entry_keys(block, start, move, touch, after, first));
            continue;
        }
        Float8 times;
        EACH_PART(part) {
            Child faces = block_children(block, part);
            Approach approach = face_approach(child_point(&faces, start), child_move(&faces, move), faces.size);
            Mask crosses = (approach.squared <= touch * touch) & (approach.time > after);
            times.parts[part] = lanes_select(crosses, approach.time, lanes_of(1.0f));
        }
        first = smaller(first, float8_least(times));
    }
    return first;
}

/* Improves on `deepest` with the ends and, if the move touches the surface, the middles of its stretches. */
LW_OUTLINE DistanceResult mesh_sweep_depth(const DistanceQuery *query, DistanceResult deepest, bool touches,
                                           float clearance, BvhTraversal *traversal)
{
    const MeshParams *mesh = query_mesh(query);
    /* Triangles that share the place of a crossing all report it. */
    float same_place = 4.0f * touch_distance(mesh, query->start, query->move) *
                       sqrtf(1.0f / (float3_dot(query->move, query->move) + TINY));
    float crossing = touches ? mesh_next_crossing(mesh, query->start, query->move, -1.0f, traversal) : 1.0f;
    for (int sample = 0; sample < 2 + MOST_STRETCHES; sample++) {
        float time = (float)sample;
        if (sample >= 2) {
            float next = crossing < 1.0f
                             ? mesh_next_crossing(mesh, query->start, query->move, crossing + same_place, traversal)
                             : 1.0f;
            if (next >= 1.0f)
                break;
            time = 0.5f * (crossing + next);
            crossing = next;
        }
        DistanceQuery point = *query;
        point.start = float3_step(query->start, query->move, time);
        Hint hint = mesh_hint(mesh, point.start);
        if (-hint.at_most >= deepest.distance || !mesh_holds(mesh, point.start, hint_side(hint, clearance), traversal))
            continue;
        if (query->boolean_only)
            return DISTANCE_HIT;
        Search search = search_within(mesh, point.start, float3_of(0.0f, 0.0f, 0.0f), hint.at_most * 1.00001f, 0.0f);
        search_run(&search, false, traversal);
        if (search.leaf == NO_LINK)
            continue;
        Nearest nearest = search_result(&search, false);
        if (-nearest.distance < deepest.distance && nearest.distance > mesh_rounding(mesh)) {
            deepest.distance = -nearest.distance;
            deepest.gradient = float3_scale(nearest.offset, -1.0f / nearest.distance);
            deepest.time = time;
        }
    }
    return deepest;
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
    if (!query->solid || (outside && !touches))
        return result;
    return mesh_sweep_depth(query, result, touches, clearance, traversal);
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
