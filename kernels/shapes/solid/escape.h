/* The depth of an overlap between solids that are not convex.
 *
 * It looks for a short move of `a` that frees the pair, trying a few directions at growing lengths. There the pair has
 * a distance, a normal and a nearest point, and the depth is how far that point is behind its plane when `a` is moved
 * back. Near a touch this continues the distance; deeper, the normal points along a move that really parts the solids.
 */
#pragma once

#include "shapes/solid/convex.h"
#include "shapes/solid/inside.h"
#include "shapes/solid/surfaces.h"

/* The search of surfaces, and if they are apart, for a piece inside. A piece inside has no `parts`. */
LW_OUTLINE SurfaceResult cores_search(const PosedPair *pair, GjkGoal goal, float floor, ProbeKind inside_kind,
                                      KeyStack *stack, BvhTraversal *traversal)
{
    SurfaceResult result = surfaces_search(pair, false, goal, floor, stack);
    if (result.nearest.distance < goal.enough || floor >= pair->rounding)
        return result;
    Separation inside = piece_inside(pair, inside_kind, traversal);
    if (inside.distance < 0.0f) {
        result.nearest = inside;
        result.parts[SIDE_A] = result.parts[SIDE_B] = WHOLE_SOLID;
        result.found = true;
    }
    return result;
}

/* A side's outward normal where the surfaces cross. A mesh with no inside faces the other solid's centre. */
LW_INLINE Float3 crossing_normal(const PosedPair *pair, int side, PartId part, Float3 point)
{
    const PairSolid *solid = pair->sides + side;
    Vec3 local = solid->mesh ? child_vec3(part_block(solid, part), ROW_Z_AXIS, part % BVH_WIDTH)
                             : core_field(solid, pose_local(&solid->pose, vec3_of(point))).gradient;
    Float3 normal = vec3_first(axes_combine(pose_axes(&solid->pose), local));
    bool turned = !solid->filled && float3_dot(normal, float3_sub(pair->sides[1 - side].pose.origin, point)) < 0.0f;
    return turned ? float3_negate(normal) : normal;
}

/* The directions that are tried at each length. */
enum { WAY_FACE, WAY_LEARNT, WAY_BACK, WAY_OUTER, WAY_COUNT };

/* Metres. */
#define ESCAPE_FIRST_LENGTH 2.5e-4f
#define ESCAPE_GROWTH 3.0f
enum { ESCAPE_MOST_REFINEMENTS = 4 };

/* Takes in an overlap, and gives the next move to try. `outer` is the depth of the outer convexes. */
LW_INLINE Float3 escape_next(Escape *escape, const PosedPair *pair, const SurfaceResult *overlap, Separation outer)
{
    bool crossing = overlap->parts[SIDE_A] != WHOLE_SOLID || overlap->parts[SIDE_B] != WHOLE_SOLID;
    Float3 face = overlap->nearest.normal, out = face;
    if (crossing) {
        face = crossing_normal(pair, SIDE_B, overlap->parts[SIDE_B], overlap->nearest.point);
        out = float3_sub(face, crossing_normal(pair, SIDE_A, overlap->parts[SIDE_A], overlap->nearest.point));
    }
    if (escape->length == 0.0f) {
        float first = smaller(ESCAPE_FIRST_LENGTH, -0.5f * outer.distance) + 4.0f * pair->rounding;
        Escape start = {face, out, crossing ? first : first - overlap->nearest.distance, WAY_FACE};
        *escape = start;
    } else {
        if (escape->way == WAY_LEARNT)
            escape->learnt = float3_add(escape->learnt, out);
        escape->way = (escape->way + 1) % WAY_COUNT;
        escape->length *= escape->way ? 1.0f : ESCAPE_GROWTH;
    }
    Float3 way = escape->way == WAY_LEARNT  ? float3_unit(escape->learnt)
                 : escape->way == WAY_OUTER ? outer.normal
                 : escape->way == WAY_FACE  ? escape->face
                                            : float3_negate(escape->face);
    return float3_scale(way, escape->length);
}

/* Takes in what was found with `a` moved to a place that is free, and says whether a better place is worth trying. */
LW_INLINE bool escape_refine(PosedPair *pair, Separation plane)
{
    Float3 shift = pair->sides[SIDE_A].pose.origin;
    plane.distance -= float3_dot(plane.normal, shift);
    plane.point = float3_sub(plane.point, shift);
    if (plane.distance > 4.0f * pair->rounding) { /* the move has overshot, and something else is nearer */
        pair_shift(pair, float3_scale(shift, 0.6f));
        return true;
    }
    bool settled = float3_dot(plane.normal, pair->way_out.normal) > 0.999999f;
    SCRATCH_SET(pair->way_out, plane);
    pair_shift(pair, float3_scale(plane.normal, depth_clearance(pair, -plane.distance) - plane.distance));
    return !settled;
}

/* pair->outer is the depth of the outer convexes, which is the answer if no shorter move is found. */
LW_OUTLINE Separation escape_depth(PosedPair *pair, KeyStack *stack, BvhTraversal *traversal)
{
    const Float3 home = {0.0f, 0.0f, 0.0f};
    const Escape none = {home, home, 0.0f, 0};
    SCRATCH_SET(pair->escape, none);
    int refinements = 0; /* none until a move has freed the pair */
    LW_NO_UNROLL
    while (refinements <= ESCAPE_MOST_REFINEMENTS && pair->escape.length < -pair->outer.distance) {
        /* The caller has seen a touch, which this search must not lose to rounding. */
        float touch = 3.0f * pair->rounding, moved = float3_length(pair->sides[SIDE_A].pose.origin);
        bool at_home = pair->escape.length == 0.0f;
        GjkGoal goal = {touch + (refinements ? 1.01f * moved : 0.0f), touch};
        SurfaceResult found = cores_search(pair, goal, 0.0f, at_home ? PROBE_SIGNED : PROBE_INSIDE, stack, traversal);
        bool overlaps = found.nearest.distance < touch;
        if (overlaps && !refinements) {
            Escape escape = pair->escape;
            Float3 shift = escape_next(&escape, pair, &found, pair->outer);
            Separation by_move = {-escape.length, float3_unit(shift),
                                  at_home ? found.nearest.point : pair->way_out.point};
            SCRATCH_SET(pair->way_out, by_move);
            SCRATCH_SET(pair->escape, escape);
            pair_shift(pair, shift);
            continue;
        }
        if (overlaps || at_home || (refinements && !found.found)) /* free at home: they meet at a hole */
            break;
        if (refinements++ && !escape_refine(pair, found.nearest))
            break;
    }
    pair_shift(pair, home);
    return refinements && pair->way_out.distance > pair->outer.distance ? pair->way_out : pair->outer;
}
