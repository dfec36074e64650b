/* A robot's solids and held objects on their way to the narrow phase: bounds on their distances, and what
 * settles a stretch of an edge. A distance here is between the solids themselves; a pair's margin comes off later. */
#pragma once

#include "robot/chord_error.h"
#include "robot/proxy_pose.h"
#include "shapes/bounds.h"
#include "shapes/distance_query.h"
#include "shapes/solid/query.h"

/* ---- Bounds on a pair's distance ---- */

/* Metres. The depth of an overlap is not tied to the bounding volumes, so they may only rule out pairs that are apart.
 */
#define LEAST_SOLID_REACH 1e-6f
/* Metres: the most by which the narrow phase's distance is over the true one, and a little. */
#define SOLID_DISTANCE_EXCESS 3e-5f

/* A pair matters only if a lower bound on its distance is under this. `limit` is the reducer's early-out bound. */
LW_INLINE Lanes solid_reach(Lanes limit, float margin)
{
    return lanes_select(limit > -INFINITY, lanes_max(limit + margin, lanes_of(LEAST_SOLID_REACH)), limit);
}

/* In a distance query, the pairs that are farther than this need no look, given an upper bound on one pair. */
LW_INLINE Lanes solid_ceiling(Lanes upper, float margin)
{
    return lanes_positive(upper) * 1.00001f + (SOLID_DISTANCE_EXCESS - margin);
}

/* Over a stretch, the distance is never under `lower`, and at some moment it is at most `upper`. */
typedef struct DistanceBounds {
    Lanes lower, upper;
} DistanceBounds;

typedef struct Segment {
    Vec3 base, tip;
} Segment;

/* Bounds the distance between two segments, and sets *direction to about the way from the second to the first. The
 * lower bound is the gap along that direction, so it holds even where rounding spoils the nearest points. */
LW_INLINE DistanceBounds segment_bounds(Segment a, Segment b, Vec3 *direction)
{
    Vec3 along_a = vec3_sub(a.tip, a.base), along_b = vec3_sub(b.tip, b.base), between = vec3_sub(a.base, b.base);
    Lanes aa = vec3_dot(along_a, along_a), bb = vec3_dot(along_b, along_b), ab = vec3_dot(along_a, along_b);
    Lanes a_between = vec3_dot(along_a, between), b_between = vec3_dot(along_b, between);
    Lanes on_a = lanes_unit_clamp((ab * b_between - bb * a_between) / (lanes_positive(aa * bb - ab * ab) + TINY));
    Lanes on_b = lanes_unit_clamp((ab * on_a + b_between) / (bb + TINY));
    on_a = lanes_unit_clamp((ab * on_b - a_between) / (aa + TINY));
    Vec3 gap = vec3_step(vec3_step(between, along_a, on_a), along_b, -on_b);
    Lanes length = vec3_length(gap);
    *direction = vec3_scale(gap, 1.0f / (length + NO_LENGTH));
    DistanceBounds bounds = {vec3_dot(*direction, between) - lanes_positive(-vec3_dot(*direction, along_a)) -
                                 lanes_positive(vec3_dot(*direction, along_b)),
                             length};
    return bounds;
}

/* Some balls of a SolidCover, one in each lane. */
typedef struct CoverBalls {
    Vec3 centre;
    Lanes outer, inner;
} CoverBalls;

LW_INLINE CoverBalls cover_balls(const SolidCover *cover, int first)
{
    CoverBalls balls = {
        vec3(lw_ldg_lanes(cover->x + first), lw_ldg_lanes(cover->y + first), lw_ldg_lanes(cover->z + first)),
        lw_ldg_lanes(cover->outer + first), lw_ldg_lanes(cover->inner + first)};
    return balls;
}

/* A solid's body in the frame of another solid's proxy, at both ends of a stretch if it moves. */
typedef struct RelativeMotion {
    Transform start, end;
    bool moves;
    float chord_error;
} RelativeMotion;

LW_INLINE Segment capsule_axis(const RobotSolid *solid, const Transform *body)
{
    Segment axis = {transform_point(body, vec3_of(float4_xyz(solid->base))),
                    transform_point(body, vec3_of(float4_xyz(solid->tip)))};
    return axis;
}

/* From the capsules around and inside two solids. `motion` is of the body of `a` in the frame of the body of `b`, as is
 * *direction, which is about the way from `b` to `a`. */
LW_INLINE DistanceBounds capsule_bounds(const RobotSolid *a, const RobotSolid *b, const RelativeMotion *motion,
                                        Vec3 *direction)
{
    Segment axis = capsule_axis(a, &motion->start), other = {vec3_of(float4_xyz(b->base)), vec3_of(float4_xyz(b->tip))};
    Lanes outer = lanes_of(a->base.w + b->base.w), inner = lanes_of(a->tip.w + b->tip.w);
    if (motion->moves) { /* from the middle of the stretch */
        Segment end = capsule_axis(a, &motion->end);
        Vec3 base_move = vec3_sub(end.base, axis.base), tip_move = vec3_sub(end.tip, axis.tip);
        axis.base = vec3_step(axis.base, base_move, lanes_of(0.5f));
        axis.tip = vec3_step(axis.tip, tip_move, lanes_of(0.5f));
        outer += motion->chord_error +
                 0.50001f * lanes_sqrt(lanes_max(vec3_dot(base_move, base_move), vec3_dot(tip_move, tip_move)));
        inner -= motion->chord_error;
    }
    DistanceBounds axes = segment_bounds(axis, other, direction), bounds = {axes.lower - outer, axes.upper - inner};
    return bounds;
}

/* An upper bound: the distance to the point of the surface that the mesh's grid keeps for this place. */
LW_INLINE Lanes distance_to_a_mesh_point(Detail detail, Vec3 in_proxy)
{
    const MeshParams *mesh = (const MeshParams *)detail.geometry;
    Vec3 local = vec3_scale(in_proxy, lanes_of(detail.per_metre));
    Columns cell = lanes_ldg_rows(AT_OFFSET(const float, mesh, lw_ldg(&mesh->cells)),
                                  grid_place(lw_ldg(&mesh->grid), local).index * 4);
    Lanes distance = vec3_length(vec3_sub(local, vec3(cell.x, cell.y, cell.z))) + 4.0f * mesh_rounding(mesh);
    return distance * detail.scale - detail.margin;
}

/* What each ball says of the distance from its solid to `other`; the least over a whole cover bounds that distance. A
 * lower bound is worked out only as far as it takes to reach `enough`. */
LW_INLINE DistanceBounds cover_bounds(CoverBalls balls, const RelativeMotion *motion, Checker checker,
                                      const ObstacleProxy *other, Lanes enough)
{
    Vec3 centre = transform_point(&motion->start, balls.centre);
    if (motion->moves) { /* from the middle of the chord, by a little over half of it */
        Vec3 move = vec3_sub(transform_point(&motion->end, balls.centre), centre);
        centre = vec3_step(centre, move, lanes_of(0.5f));
        balls.outer = balls.outer + motion->chord_error + 0.50001f * vec3_length(move);
        balls.inner = balls.inner - motion->chord_error;
    }
    if (checker != CHECKER_PRIM) {
        DistanceBounds bounds = {obstacle_local_bound(checker, other, centre, balls.outer, enough), lanes_of(INFINITY)};
        if (checker == CHECKER_MESH && mask_any(bounds.lower < enough))
            bounds.upper = distance_to_a_mesh_point(lw_ldg(proxy_detail(other)), centre) - balls.inner;
        return bounds;
    }
    Lanes distance = proxy_local_distance(lw_ldg(other), centre);
    DistanceBounds bounds = {distance - balls.outer, distance - balls.inner};
    return bounds;
}

/* ---- Held objects ---- */

/* A held object as a solid of the link's body. Its `link` is the caller's to set. */
LW_INLINE RobotSolid held_solid(const ObstacleProxy *in_link, Checker checker, RobotLink link)
{
    Transform body_from_link = transform_of(link.frame);
    RobotSolid solid = {proxy_moved(&body_from_link, lw_ldg(in_link)), lw_ldg(proxy_detail(in_link))};
    uint32_t shape = solid.proxy.link & PROXY_SHAPE_BITS;
    solid.proxy.link = shape | (uint32_t)sizeof(ObstacleProxy);
    Float3 size = solid.proxy.size, axis = float4_xyz(solid.proxy.z_axis);
    Float3 centre = float3_of(solid.proxy.x_axis.w, solid.proxy.y_axis.w, solid.proxy.z_axis.w);
    Float3 base = float3_step(centre, axis, -size.z), tip = float3_step(centre, axis, size.z);
    float rounding = 4e-6f * (1.0f + float3_length(centre) + float3_length(size));
    float radius = shape == SHAPE_CAPSULE     ? size.x + size.z
                   : shape == SHAPE_ELLIPSOID ? float3_largest(size)
                                              : float3_length(size);
    Float4 bound = {centre.x, centre.y, centre.z, radius + rounding};
    Float4 base_end = {base.x, base.y, base.z, float3_length(float3_of(size.x, size.y, 0.0f)) + rounding};
    Float4 tip_end = {tip.x, tip.y, tip.z, shape == SHAPE_CAPSULE ? size.x - rounding : -INFINITY};
    solid.bound = bound, solid.base = base_end, solid.tip = tip_end;
    solid.body = link.body;
    solid.checker = checker;
    solid.lever = float3_length(centre) + larger(bound.w, float3_length(size));
    return solid;
}

/* A held object has no stored cover. These are the balls at `places`, of COVER_BALLS, in a cover that follows from its
 * proxy: along a capsule's axis, or around the cells that halving any other shape's box leaves. */
LW_INLINE CoverBalls held_cover_balls(const RobotSolid *solid, Ints places)
{
    uint32_t shape = solid->proxy.link & PROXY_SHAPE_BITS;
    Float3 size = solid->proxy.size, half = size;
    float radius = shape == SHAPE_CAPSULE ? size.x : 0.0f, rounding = 4e-6f * (1.0f + solid->lever);
    half.x = shape == SHAPE_CAPSULE ? 0.0f : size.x;
    half.y = shape == SHAPE_CYLINDER ? size.x : size.y;
    Vec3 centre = vec3_zero();
    for (int bit = 1; bit < COVER_BALLS; bit *= 2) {
        float longest = float3_largest(half);
        Float3 step = half.x == longest   ? float3_of(0.5f * longest, 0.0f, 0.0f)
                      : half.y == longest ? float3_of(0.0f, 0.5f * longest, 0.0f)
                                          : float3_of(0.0f, 0.0f, 0.5f * longest);
        half = float3_sub(half, step);
        centre = vec3_step(centre, vec3_of(step), lanes_select((places & bit) != 0, lanes_of(1.0f), lanes_of(-1.0f)));
    }
    Transform frame = proxy_transform(solid->proxy);
    CoverBalls balls = {transform_point(&frame, centre), lanes_of(radius + float3_length(half) + rounding),
                        solid->checker == CHECKER_PRIM ? -proxy_local_distance(solid->proxy, centre) - rounding
                                                       : lanes_of(-INFINITY)};
    return balls;
}

/* ---- Edges ---- */

/* Metres. The narrow phase may be half of this low, so a smaller tolerance could not be kept. */
#define LEAST_SOLID_TOLERANCE 2e-4f

/* A pair whose distance comes under its reach plus this blocks an edge. */
LW_INLINE float solid_blocking_gap(float tolerance)
{
    return 0.5f * larger(tolerance, LEAST_SOLID_TOLERANCE);
}

/* A stretch is free if a lower bound for it, from bounding volumes or solid_sweep_bound, is at least solid_reach. If
 * not, it is blocked where an upper bound or the distance at its start is within solid_blocking_gap of that. */
typedef enum StretchVerdict { STRETCH_UNSURE, STRETCH_BLOCKED, STRETCH_BLOCKED_AT_START } StretchVerdict;

/* The contact and the chord from which a reducer of stretches draws this verdict. */
LW_INLINE Contact verdict_contact(StretchVerdict verdict, ChordBound *chord)
{
    chord->error = 0.0f;
    chord->travel = verdict == STRETCH_BLOCKED_AT_START ? 0.0f : INFINITY;
    Contact contact = {lanes_of(-LARGEST_LENGTH), vec3_zero(),
                       lanes_of(verdict == STRETCH_UNSURE ? TIME_IN_DOUBT : 0.0f)};
    return contact;
}
