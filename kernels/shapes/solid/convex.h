/* The distance and the depth between the outer convexes of a pair. */
#pragma once

#include "shapes/solid/gjk.h"

/* A point well inside a solid's box, as near to `target` as the box's longer sides allow. */
LW_INLINE Float3 box_middle_near(const PairSolid *solid, Float3 target)
{
    Float3 size = solid->half_size;
    float thinnest = smaller(size.x, smaller(size.y, size.z));
    /* This share of the box lies within every round primitive. */
    Float3 play = float3_scale(float3_sub(size, float3_of(thinnest, thinnest, thinnest)),
                               solid->shape == SHAPE_CUBOID ? 1.0f : 0.57f);
    return vec3_first(pose_point(&solid->pose, vec3_within(pose_local(&solid->pose, vec3_of(target)), vec3_of(play))));
}

/* Likewise inside its outer convex. */
LW_INLINE Float3 outer_middle_near(const PairSolid *solid, Float3 target)
{
    if (!solid->envelope)
        return box_middle_near(solid, target);
    Float3 middle = float3_scale(lw_ldg(solid->envelope).middle, solid->scale);
    return vec3_first(pose_point(&solid->pose, vec3_of(middle)));
}

/* From inside the outer convex of `b` to inside that of `a`. */
LW_INLINE Float3 pair_axis(const PosedPair *pair)
{
    Float3 in_b = outer_middle_near(pair->sides + SIDE_B, pair->sides[SIDE_A].pose.origin);
    return float3_sub(outer_middle_near(pair->sides + SIDE_A, in_b), in_b);
}

LW_INLINE Separation outer_separation_of(const PosedPair *pair, bool swept, Float3 guess, GjkGoal goal)
{
    GjkResult found = gjk(pair, NULL, swept, vec3_unit(vec3_of(guess)), goal, ints_of(0) == 0);
    Separation separation = {lanes_first(found.distance), vec3_first(found.normal), vec3_first(found.point)};
    return separation;
}

/* `guess` is a normal of any length. Where they overlap, the point is in both. */
LW_OUTLINE Separation outer_separation(const PosedPair *pair, Float3 guess, GjkGoal goal)
{
    return outer_separation_of(pair, false, guess, goal);
}

/* How far past its last known plane a solid is moved out, so that GJK has a distance to measure. */
LW_INLINE float depth_clearance(const PosedPair *pair, float depth)
{
    return 0.05f * larger(depth, 0.0f) + 2e-5f + 8.0f * pair->rounding;
}

enum { DEPTH_MOST_ROUNDS = 16 };

/* For outer convexes that overlap: minus the length of a move of `a` that parts them, and that no turn of its direction
 * would shorten. It stops early at `reach`. `best` is the widest gap that GJK has seen.
 *
 * Each round moves `a` out past the last separating plane, where GJK finds a better plane. The first rounds move it
 * along the pair's axis, and so cast a ray: near a touch, that ray leaves the overlap at once, which makes the depth
 * continuous. The later rounds move it along the best normal. */
LW_OUTLINE Separation outer_depth(PosedPair *pair, Separation best, float reach)
{
    Float3 home = {0.0f, 0.0f, 0.0f}, ray = float3_unit(pair_axis(pair));
    Separation plane = {-INFINITY, ray, home};
    bool casting = true;
    LW_NO_UNROLL
    for (int round = 0; round < DEPTH_MOST_ROUNDS && best.distance < reach; round++) {
        /* The first round only measures the gap along the ray. */
        float clearance = depth_clearance(pair, -best.distance);
        Float3 way = casting ? ray : best.normal;
        float length = round ? (clearance - plane.distance) / float3_dot(way, plane.normal) : 0.0f;
        Float3 shift = float3_scale(way, length);
        GjkGoal goal = {round ? INFINITY : -INFINITY, 0.0f};
        pair_shift(pair, shift);
        plane = outer_separation(pair, plane.normal, goal);
        bool ray_has_landed = round && (plane.distance < 1.5f * clearance || round == DEPTH_MOST_ROUNDS / 2 ||
                                        float3_dot(ray, plane.normal) < 1e-3f);
        plane.distance -= float3_dot(plane.normal, shift);
        plane.point = float3_sub(plane.point, shift);

        float gain = plane.distance - best.distance;
        if (gain > -pair->rounding)
            best = plane;
        if (round && float3_dot(way, best.normal) > 0.999999f && gain < pair->rounding)
            break;
        if (!casting && !(gain > GJK_TOLERANCE))
            break;
        casting = casting && !ray_has_landed;
        plane = casting ? plane : best;
    }
    pair_shift(pair, home);
    return best;
}
