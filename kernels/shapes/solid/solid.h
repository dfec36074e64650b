/* The narrow phase between two solids; query.h says what it answers. A lane group of eight works on one pair. */
#pragma once

#include "shapes/solid/cloud.h"
#include "shapes/solid/escape.h"
#include "shapes/solid/voxels.h"

/* On the GPU it is in shared memory, one for each eight threads. */
typedef struct SolidScratch {
    PosedPair pair;
    StackLevel levels[KEY_STACK_LEVELS];
} SolidScratch;

/* Metres: the outer convexes' distance is the answer when their nearest points are this near to the solids' own. */
#define OUTER_TOLERANCE 5e-6f

/* How far each of two points is from its side's core, summed. A point that is known to be on its side's outer convex is
 * on the core too, if that is convex. */
LW_INLINE float outer_excess(const PosedPair *pair, Float3 on_a, Float3 on_b, ProbeKind kind, BvhTraversal *traversal)
{
    float sum = 0.0f;
    LW_NO_UNROLL
    for (int side = SIDE_A; side <= SIDE_B; side++) {
        const PairSolid *solid = pair->sides + side;
        if (solid->convex && (solid->mesh || kind == PROBE_SURFACE) && kind != PROBE_SIGNED)
            continue;
        float reach = kind == PROBE_INSIDE ? 0.0f : INFINITY;
        float distance = solid_probe(solid, side == SIDE_A ? on_a : on_b, kind, reach, traversal).distance;
        /* Inside an open mesh, the way out can be shorter than the way to a triangle. */
        bool has_depth = kind == PROBE_SIGNED && !solid_has_holes(solid);
        sum += has_depth ? distance : larger(distance, 0.0f);
    }
    return sum;
}

/* For a pair that is not convex, whose pair->outer is within reach. A distance under the pair's rounding says only
 * that the cores overlap. */
LW_INLINE Separation concave_separation(const PosedPair *pair, GjkGoal goal, KeyStack *stack, BvhTraversal *traversal)
{
    const Separation *outer = &pair->outer;
    bool apart = outer->distance >= pair->rounding;
    Float3 on_b = float3_step(outer->point, outer->normal, apart ? -outer->distance : 0.0f);
    float excess = outer_excess(pair, outer->point, on_b, apart ? PROBE_SURFACE : PROBE_INSIDE, traversal);
    float at_most = larger(outer->distance, 0.0f) + excess;
    if (excess <= OUTER_TOLERANCE || at_most < goal.enough)
        return *outer;

    GjkGoal nearer = {smaller(goal.reach, at_most + OUTER_TOLERANCE + 4.0f * pair->rounding), goal.enough};
    SurfaceResult result = cores_search(pair, nearer, outer->distance, PROBE_INSIDE, stack, traversal);
    if (!result.found) {
        result.nearest = *outer;
        /* Rounding alone can hide the points that gave `at_most`. */
        result.nearest.distance = nearer.reach < goal.reach ? outer->distance : goal.reach;
    }
    float margin = pair_margin(pair);
    if (outer->distance < margin && result.nearest.distance >= larger(goal.enough, margin) &&
        enters_a_hole(pair, stack, traversal))
        return *outer;
    return result.nearest;
}

/* For primitives and meshes. */
LW_INLINE Separation cores_separation(PosedPair *pair, Float3 guess, float reach, bool boolean_only, KeyStack *stack,
                                      BvhTraversal *traversal)
{
    bool convex = pair->sides[SIDE_A].convex && pair->sides[SIDE_B].convex;
    GjkGoal goal = {reach, convex && boolean_only ? reach : 0.0f};
    Separation found = outer_separation(pair, guess, goal);
    if (found.distance >= reach)
        return found;
    SCRATCH_SET(pair->outer, found);
    if (!convex) {
        GjkGoal own = {larger(reach, pair->rounding), boolean_only ? reach : pair->rounding};
        found = concave_separation(pair, own, stack, traversal);
    }
    if (boolean_only || found.distance >= pair->rounding)
        return found;

    Separation depth = outer_depth(pair, pair->outer, reach);
    if (!convex && depth.distance < smaller(reach, 0.0f)) {
        /* The outer convexes' depth will do if the solids themselves are a good part of it deep. */
        Float3 middle = float3_step(depth.point, depth.normal, -0.5f * depth.distance);
        SCRATCH_SET(pair->outer, depth);
        bool will_do = outer_excess(pair, middle, middle, PROBE_SIGNED, traversal) < 0.25f * depth.distance;
        depth = will_do ? pair->outer : escape_depth(pair, stack, traversal);
    }
    depth.distance = convex ? depth.distance : smaller(depth.distance, 0.5f * pair->rounding);
    return depth;
}

/* A cloud's or a voxel field's distance, to be compared with `reach`. */
LW_INLINE Separation sensed_separation(const PosedPair *pair, const PosedSolid *b, float reach, bool boolean_only,
                                       KeyStack *stack, BvhTraversal *traversal)
{
    const void *geometry = lw_ldg(&b->detail->geometry);
    GjkGoal goal = {reach, boolean_only ? reach : -INFINITY};
    if (b->checker == CHECKER_VOXEL)
        return voxel_separation(pair, (const VoxelParams *)geometry, goal, stack, traversal);
    return cloud_separation(pair, (const CloudParams *)geometry, goal, stack, traversal);
}

LW_INLINE bool checker_is_sensed(Checker checker)
{
    return checker == CHECKER_VOXEL || checker == CHECKER_CLOUD;
}

/* False for a pose with a NaN or an infinity, which must never read as free. */
LW_INLINE bool pair_is_finite(const PosedPair *pair)
{
    const SolidPose *pose = &pair->sides[SIDE_A].pose;
    return pair->rounding + pair->chord_error + float3_dot(pose->x_axis, pose->y_axis) + pose->z_axis.z <
           LARGEST_LENGTH;
}

/* distance - margin, on the side of `reach` that `distance` is of reach + margin, whatever the rounding. */
LW_INLINE float less_margin(float distance, float margin, float reach)
{
    float just_under = reach - (fabsf(reach) * FLT_EPSILON + TINY);
    if (distance >= reach + margin)
        return larger(distance - margin, reach);
    return distance - margin < reach ? distance - margin : just_under;
}

/* The normal's guess, in the pair's frame. */
LW_INLINE Float3 pair_guess(const PosedPair *pair, const SolidQuery *query)
{
    return float3_dot(query->direction, query->direction) > TINY ? pose_project(&pair->frame, query->direction)
                                                                 : pair_axis(pair);
}

LW_INLINE SolidContact solid_distance(const SolidQuery *query, SolidScratch *scratch, BvhTraversal *traversal)
{
    PosedPair *pair = &scratch->pair;
    KeyStack stack = {scratch->levels, 0};
    pair_init(pair, query, NULL);
    SolidContact contact = {-INFINITY};
    if (!pair_is_finite(pair))
        return contact;
    bool voxels = query->b.checker == CHECKER_VOXEL;
    float margin = voxels ? 0.0f : pair_margin(pair), reach = query->reach + margin;
    Separation found =
        checker_is_sensed(query->b.checker)
            ? sensed_separation(pair, &query->b, reach, query->boolean_only, &stack, traversal)
            : cores_separation(pair, pair_guess(pair, query), reach, query->boolean_only, &stack, traversal);
    contact.distance = less_margin(found.distance, margin, query->reach);
    contact.slope = 1.0f;
    if (voxels) {
        contact.slope = float3_length(found.normal);
        found.normal = float3_unit(found.normal);
    }
    contact.normal = vec3_first(axes_combine(pose_axes(&pair->frame), vec3_of(found.normal)));
    if (query->boolean_only || contact.distance >= query->reach)
        return contact;
    Float3 on_a = float3_step(found.point, found.normal, voxels ? 0.0f : -pair->sides[SIDE_A].radius);
    contact.point_a = vec3_first(pose_point(&pair->frame, vec3_of(on_a)));
    contact.point_b = float3_step(contact.point_a, contact.normal, -contact.distance);
    return contact;
}

/* A distance that the cores' chords never come under. */
LW_INLINE float cores_sweep_bound(const PosedPair *pair, Float3 guess, float reach, KeyStack *stack,
                                  BvhTraversal *traversal)
{
    bool convex = pair->sides[SIDE_A].convex && pair->sides[SIDE_B].convex;
    GjkGoal goal = {reach, reach};
    float outer = outer_separation_of(pair, true, guess, goal).distance;
    if (convex || outer >= reach)
        return outer;
    /* Surfaces that stay apart keep each piece on the side where it starts. */
    bool proved = !surfaces_search(pair, true, goal, -INFINITY, stack).found &&
                  piece_inside(pair, PROBE_INSIDE, traversal).distance >= 0.0f &&
                  !enters_a_hole(pair, stack, traversal);
    return proved ? reach : outer > pair_margin(pair) + pair->chord_error ? outer : -INFINITY;
}

LW_INLINE float solid_sweep_bound(const SolidQuery *query, const SolidMotion *motion, SolidScratch *scratch,
                                  BvhTraversal *traversal)
{
    PosedPair *pair = &scratch->pair;
    KeyStack stack = {scratch->levels, 0};
    pair_init(pair, query, motion);
    if (!pair_is_finite(pair))
        return -INFINITY;
    Checker checker = query->b.checker;
    float margin = pair_margin(pair) + pair->chord_error + (checker == CHECKER_CLOUD ? pair->travel : 0.0f);
    margin = checker == CHECKER_VOXEL ? 0.0f : margin;
    float reach = query->reach + margin;
    if (!checker_is_sensed(checker))
        return less_margin(cores_sweep_bound(pair, pair_guess(pair, query), reach, &stack, traversal), margin,
                           query->reach);
    bool proved = sensed_separation(pair, &query->b, reach, true, &stack, traversal).distance >= reach;
    return proved ? query->reach : -INFINITY;
}
