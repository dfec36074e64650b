/* One solid's core against a point of the pair's frame. */
#pragma once

#include "shapes/grid.h"
#include "shapes/mesh/holes.h"
#include "shapes/mesh/mesh.h"
#include "shapes/solid/pair.h"

typedef enum ProbeKind {
    PROBE_SIGNED,  /* the signed distance and its gradient */
    PROBE_SURFACE, /* likewise, but a mesh is taken as hollow */
    PROBE_INSIDE   /* only the sign */
} ProbeKind;

/* In the solid's own frame. It gives a mesh's box. */
LW_INLINE Field core_field(const PairSolid *solid, Vec3 local)
{
#define FIELD(NAME, name)             \
    if (solid->shape == SHAPE_##NAME) \
        return name##_field(local, vec3_of(solid->half_size));
    EACH_SHAPE(FIELD)
#undef FIELD
    __builtin_unreachable();
}

LW_INLINE Float3 mesh_point_of(const PairSolid *solid, Float3 point)
{
    return float3_scale(vec3_first(pose_local(&solid->pose, vec3_of(point))), solid->per_metre);
}

/* A distance of `reach` or more may come back as infinite. */
LW_OUTLINE DistanceResult solid_probe(const PairSolid *solid, Float3 point, ProbeKind kind, float reach,
                                      BvhTraversal *traversal)
{
    DistanceResult result;
    if (solid->mesh) {
        Float3 still = {0.0f, 0.0f, 0.0f};
        DistanceQuery query = {solid->mesh,
                               mesh_point_of(solid, point),
                               still,
                               larger(reach, 0.0f) * solid->per_metre,
                               solid->filled && kind != PROBE_SURFACE,
                               kind == PROBE_INSIDE,
                               0.0f};
        Plan plan = mesh_plan(&query);
        if (plan.settled)
            return distance_result(plan.distance);
        Search search = mesh_search(&query, &plan);
        search_run(&search, false, traversal);
        result = mesh_result(&query, plan.hint, &search, traversal);
        result.distance *= solid->scale;
    } else {
        Field field = core_field(solid, pose_local(&solid->pose, vec3_of(point)));
        result = distance_result(lanes_first(field.distance));
        result.gradient = vec3_first(field.gradient);
    }
    result.gradient = vec3_first(axes_combine(pose_axes(&solid->pose), vec3_of(result.gradient)));
    return result;
}

/* A signed distance that the core is never under, within `spread` of a point in each lane. */
LW_INLINE Lanes solid_bound(const PairSolid *solid, Vec3 point, Lanes spread)
{
    Vec3 local = pose_local(&solid->pose, point);
    Lanes bound = core_field(solid, local).distance - spread;
    if (!solid->mesh)
        return bound;
    Detail detail = {solid->mesh, solid->scale, solid->per_metre, 0, 0, 0.0f, solid->filled};
    Lanes per_metre = lanes_of(solid->per_metre);
    return lanes_max(bound, mesh_bound(detail, vec3_scale(local, per_metre), spread * per_metre) * solid->scale);
}

/* Whether its inside can be reached without touching a triangle. */
LW_INLINE bool solid_has_holes(const PairSolid *solid)
{
    return solid->mesh && solid->filled && mesh_is_open(solid->mesh);
}

typedef enum HoleVerdict {
    HOLE_NONE,        /* within the ball, only triangles part the inside from the outside */
    HOLE_MAYBE,       /* the inside may end at a hole there; the ball's centre is outside */
    HOLE_MAYBE_INSIDE /* likewise, but the centre is inside */
} HoleVerdict;

/* For a solid that has holes. A triangle changes the winding number by a whole turn, so at a hole the inside can end
 * only where the winding number is half way between two whole numbers. */
LW_OUTLINE HoleVerdict hole_in_ball(const PairSolid *solid, Float3 centre, float radius, BvhTraversal *traversal)
{
    MovePiece ball = {mesh_point_of(solid, centre), {0.0f, 0.0f, 0.0f}, radius * solid->per_metre};
    if (grid_says_outside(solid->mesh, ball, 0.0f))
        return HOLE_NONE;
    Estimate winding = mesh_winding_within(solid->mesh, ball.middle, 0.25f, traversal);
    float margin = fabsf(winding.value - floorf(winding.value) - 0.5f) - winding.error - WINDING_ROUNDING;
    if (winding_stays_within(solid->mesh, ball, margin, traversal))
        return HOLE_NONE;
    bool boxed = lanes_first(core_field(solid, pose_local(&solid->pose, vec3_of(centre))).distance) <= 0.0f;
    return boxed && winding.value > 0.5f ? HOLE_MAYBE_INSIDE : HOLE_MAYBE;
}
