/* The narrow phase: a sphere in each lane of a lane group against one obstacle of any kind. */
#pragma once

#include "shapes/bounds.h"
#include "shapes/distance_query.h"
#include "shapes/primitive/sweep.h"
#include "simd/lane_group.h"

#if LW_CUDA
#include "shapes/cloud/cloud.h"
#include "shapes/mesh/sweep.h"
#include "shapes/voxel/sweep.h"

using LaneGroupTraversal = BvhTraversal;

LW_INLINE DistanceResult lane_group_distance(Checker checker, const DistanceQuery *query, bool swept,
                                             BvhTraversal *traversal)
{
    DistanceResult result = DISTANCE_FAR;
#define DISTANCE_BY(NAME, name)    \
    if (checker == CHECKER_##NAME) \
        result = name##_distance(query, swept, traversal);
    EACH_BULK_CHECKER(DISTANCE_BY)
#undef DISTANCE_BY
    return result;
}

#else
typedef void LaneGroupTraversal; /* each query has its own, on the stack */

/* A BVH is traversed at eight lanes at most, so code of any width calls these, which are compiled apart. */
#define DECLARE_DISTANCE(NAME, name) \
    DistanceResult ISA_NAME(name##_distance_one)(const DistanceQuery *query, bool swept);
EACH_BULK_CHECKER(DECLARE_DISTANCE)

LW_INLINE DistanceResult lane_group_distance(Checker checker, const DistanceQuery *query, bool swept,
                                             LaneGroupTraversal *traversal)
{
    (void)traversal;
#define DISTANCE_BY(NAME, name)    \
    if (checker == CHECKER_##NAME) \
        return ISA_NAME(name##_distance_one)(query, swept);
    EACH_BULK_CHECKER(DISTANCE_BY)
#undef DISTANCE_BY
    __builtin_unreachable();
}
#endif

/* A sphere in each lane, and its move if it is swept. */
typedef struct Spheres {
    Vec3 start, move;
    Lanes radius;
    Vec3 anchor;       /* the point of the world from which `start` is measured */
    float chord_error; /* metres; where the move is the chord of a curved path, see DistanceQuery */
} Spheres;

/* The proxy's frame as seen from the spheres' anchor. Subtracting first keeps the precision far from the origin. */
LW_INLINE Primitive proxy_from_anchor(const ObstacleProxy *proxy, const Spheres *spheres)
{
    Primitive frame = primitive_of(lw_ldg(proxy));
    frame.centre = vec3_sub(frame.centre, spheres->anchor);
    return frame;
}

/* A distance that no centre within `spread` of the spheres' paths is under. */
LW_INLINE Lanes path_bound(Checker checker, const ObstacleProxy *proxy, const Spheres *spheres, bool swept,
                           Lanes spread, Lanes enough)
{
    Primitive frame = proxy_from_anchor(proxy, spheres);
    Vec3 middle = swept ? vec3_step(spheres->start, spheres->move, lanes_of(0.5f)) : spheres->start;
    if (swept) /* a little over half, so that rounding cannot hide a touch */
        spread = spread + 0.50001f * vec3_length(spheres->move);
    return obstacle_local_bound(checker, proxy, primitive_local(&frame, middle), spread, enough);
}

/* Whether each lane can work out its own contact by a formula, with no search. */
LW_INLINE bool has_closed_form(Checker checker, bool swept)
{
    return checker == CHECKER_PRIM || (checker == CHECKER_VOXEL && !swept);
}

/* Of a primitive or a voxel field, with the gradient in the obstacle's `frame`. */
LW_INLINE Field still_field(Checker checker, const ObstacleProxy *proxy, Primitive frame, Vec3 point)
{
    if (checker == CHECKER_PRIM)
        return primitive_field(&frame, primitive_local(&frame, point));
    VoxelGrid grid = voxel_grid(lw_ldg(proxy_detail(proxy)).geometry);
    return voxel_field(&grid, primitive_local(&frame, point));
}

/* The centres' contacts. A distance of `reach` or more only says that the obstacle is that far. */
LW_INLINE Contact closed_form_contact(Checker checker, const ObstacleProxy *proxy, const Spheres *spheres, bool swept,
                                      Lanes reach)
{
    Primitive frame = proxy_from_anchor(proxy, spheres);
    if (checker == CHECKER_PRIM && swept)
        return primitive_sweep(&frame, spheres->start, spheres->move, reach);
    Field field = still_field(checker, proxy, frame, spheres->start);
    Contact contact = {field.distance, axes_combine(frame.axes, field.gradient), lanes_of(0.0f)};
    return contact;
}

/* Likewise for any obstacle, in the lanes wanted. */
LW_OUTLINE Contact obstacle_contact(Checker checker, const ObstacleProxy *proxy, const Spheres *spheres, bool swept,
                                    uint32_t wanted, Lanes reach, bool boolean_only)
{
    if (has_closed_form(checker, swept))
        return closed_form_contact(checker, proxy, spheres, swept,
                                   lanes_select(lane_group_mask(wanted), reach, lanes_of(-INFINITY)));
    Primitive frame = proxy_from_anchor(proxy, spheres);
    Contact contact = {lanes_of(INFINITY), vec3_zero(), lanes_of(0.0f)};
    Vec3 starts = primitive_local(&frame, spheres->start), moves = axes_project(frame.axes, spheres->move);
    EACH_BIT(lane, wanted) {
        Float3 move = swept ? lane_group_pick_vec3(moves, (int)lane) : float3_of(0.0f, 0.0f, 0.0f);
        DistanceQuery query = distance_query_local(proxy, lane_group_pick_vec3(starts, (int)lane), move,
                                                   lane_group_pick(reach, (int)lane), boolean_only);
        query_set_chord_error(&query, proxy, spheres->chord_error);
        DistanceResult result = result_in_world(proxy, lane_group_distance(checker, &query, swept, NULL));
        Mask own = lane_group_mask(1u << lane);
        contact.distance = lanes_select(own, lanes_of(result.distance), contact.distance);
        contact.gradient = vec3_select(own, vec3_of(result.gradient), contact.gradient);
        contact.time = lanes_select(own, lanes_of(result.time), contact.time);
    }
    return contact;
}
