/* GJK between two convex pieces in each lane: the outer convexes of a pair, or its triangles.
 *
 * The distance that it gives is always a gap that it has measured between two support points. So an iteration that does
 * not settle can only answer too low. */
#pragma once

#include "shapes/solid/simplex.h"
#include "shapes/solid/support.h"

/* Flat faces take under 10 steps, and curved ones up to about 25. */
enum { GJK_MOST_STEPS = 48 };

/* Metres: the iteration has settled when a step would gain less than this, and the rounding of that gain. */
#define GJK_TOLERANCE 1e-7f

typedef struct GjkGoal {
    float reach;  /* a distance of this or more needs no more work */
    float enough; /* nor does one under this */
} GjkGoal;

typedef struct GjkResult {
    Lanes distance; /* the gap along the normal; where it is negative, it need not be near the depth */
    Vec3 normal;
    Vec3 point; /* on `a`; for pieces that overlap, on both */
} GjkResult;

/* `triangles` is NULL for the outer convex. A primitive has no triangles, and is taken whole. */
LW_INLINE Vec3 piece_support_point(const PairSolid *solid, const TriangleLanes *triangles, Vec3 direction)
{
    if (!triangles)
        return outer_support_point(solid, direction);
    return solid->mesh ? triangle_support_point(triangles, direction) : core_support_point(solid, direction);
}

LW_INLINE Vec3 moved_support_point(const PairSolid *solid, const TriangleLanes *triangles, const SolidPose *pose,
                                   Vec3 direction)
{
    return pose_point(pose, piece_support_point(solid, triangles, axes_project(pose_axes(pose), direction)));
}

/* The corner of the Minkowski difference that is lowest along a normal. A swept `a` is the hull of both its ends. */
LW_INLINE SimplexCorner lowest_corner(const PosedPair *pair, const TriangleLanes *triangles, bool swept, Vec3 normal)
{
    const PairSolid *a = pair->sides + SIDE_A, *b = pair->sides + SIDE_B;
    SimplexCorner corner = {
        moved_support_point(a, triangles, &a->pose, vec3_negate(normal)),
        vec3_add(piece_support_point(b, triangles ? triangles + SIDE_B : NULL, normal), vec3_of(b->pose.origin))};
    if (swept) {
        Vec3 end = moved_support_point(a, triangles, &pair->a_end, vec3_negate(normal));
        corner.a = vec3_select(vec3_dot(vec3_sub(end, corner.a), normal) < 0.0f, end, corner.a);
    }
    return corner;
}

/* `triangles` is NULL, or has an entry for each side. `normal` is a guess, of unit length. Only `open` lanes are worked
 * out. */
LW_INLINE GjkResult gjk(const PosedPair *pair, const TriangleLanes *triangles, bool swept, Vec3 normal, GjkGoal goal,
                        Mask open)
{
    SimplexCorner corner = lowest_corner(pair, triangles, swept, normal);
    GjkResult result = {vec3_dot(normal, vec3_sub(corner.a, corner.b)), normal, corner.a};
    open = open & (result.distance < goal.reach);
    if (!mask_any(open))
        return result;
    Simplex simplex;
    simplex.normal = normal;
    simplex_start(&simplex, corner);
    float enough = larger(goal.enough, 0.5f * pair->rounding);
    /* Between thin solids, the last simplex lies flat and its normal is the short way out. That gap is measured too. */
    bool wants_depth = !triangles && goal.enough == 0.0f;
    Mask holds = ints_of(0) != 0;

    LW_NO_UNROLL
    for (int step = 0; step < GJK_MOST_STEPS; step++) {
        Mask touching = holds | (simplex.distance < enough);
        if (!wants_depth)
            open = open & mask_not(touching);
        if (!mask_any(open))
            break;
        scratch_reread();
        corner = lowest_corner(pair, triangles, swept, simplex.normal);
        Vec3 edge = simplex_edge(corner, simplex.corners[0]), rises = vec3_times(edge, simplex.normal);
        Lanes gap = vec3_dot(simplex.normal, vec3_sub(corner.a, corner.b));
        Lanes noise = 2e-7f * (vec3_largest(vec3_abs(edge)) + simplex.distance);
        Mask settled = rises.x + rises.y + rises.z <= GJK_TOLERANCE + noise;
        Mask better = open & ((gap > result.distance) | (settled & (gap > result.distance - pair->rounding)));
        result.distance = lanes_select(better, gap, result.distance);
        result.normal = vec3_select(better, simplex.normal, result.normal);
        open = open & mask_not(settled | touching) & (gap < goal.reach);
        if (!mask_any(open))
            break;
        holds = simplex_add(&simplex, corner, open & (result.distance <= 0.0f));
        result.point = vec3_select(open, simplex.on_a, result.point);
    }
    return result;
}
