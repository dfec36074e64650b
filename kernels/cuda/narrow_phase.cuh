/* The narrow phase on a GPU, where the lanes hold different pairs of a sphere and an obstacle. */
#pragma once

#include "shapes/narrow_phase.h"

/* A pair takes 1 << this many lanes: eight for the children of a BVH's nodes, or else one. */
LW_INLINE uint32_t pair_spread(Checker checker)
{
    return checker == CHECKER_PRIM || checker == CHECKER_VOXEL ? 0 : 3;
}

/* A kernel that comes here has one warp in a block. */
LW_INLINE BvhStack *bvh_stack()
{
    __shared__ BvhStack stack;
    return &stack;
}

/* The contact of the sphere's centre. All the lanes of the pair call this together. A distance of `reach` or more only
 * says that the obstacle is that far. */
LW_OUTLINE Contact pair_narrow_phase(Checker checker, const ObstacleProxy *proxy, const Spheres *sphere, bool swept,
                                     float reach, bool boolean_only)
{
    if (has_closed_form(checker, swept))
        return closed_form_contact(checker, proxy, sphere, swept, reach);
    BvhTraversal traversal = {bvh_stack(), 0.0f, 0, 0};
    Primitive frame = proxy_from_anchor(proxy, sphere);
    DistanceQuery query = distance_query_local(proxy, vec3_first(primitive_local(&frame, sphere->start)),
                                               vec3_first(swept ? axes_project(frame.axes, sphere->move) : vec3_zero()),
                                               reach, boolean_only);
    query_set_chord_error(&query, proxy, sphere->chord_error);
    DistanceResult result = result_in_world(proxy, lane_group_distance(checker, &query, swept, &traversal));
    return {result.distance, vec3_of(result.gradient), swept ? result.time : 0.0f};
}
