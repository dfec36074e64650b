/* GJK's simplex in each lane, and its point nearest to the origin. Three things keep it sound in float32:
 *
 * - A corner keeps its points on both solids, so that a short edge of one is not rounded away beside a long edge of the
 *   other.
 * - Directions are made perpendicular to the simplex's edges. They do not come from the nearest point, whose rounding
 *   would swamp them near a touch.
 * - Among vertex, edges and faces, the winner is the one whose direction shows the widest gap. Their distances differ
 * only in the second order, and tie in floats; their gaps differ in the first. */
#pragma once

#include "simd/vec3.h"

/* The point a - b of the Minkowski difference. */
typedef struct SimplexCorner {
    Vec3 a, b;
} SimplexCorner;

typedef struct Simplex {
    SimplexCorner corners[3]; /* the newest first; unused places repeat it */
    Lanes count;
    Lanes distance; /* from the origin */
    Vec3 normal;    /* from the origin toward its nearest point */
    Vec3 on_a;      /* that point's place on `a` */
} Simplex;

/* How far outside an edge or a face, as a share of its size, a point still counts as on it. */
#define SIMPLEX_SLACK 1e-5f

LW_INLINE Vec3 simplex_edge(SimplexCorner from, SimplexCorner to)
{
    return vec3_sub(vec3_sub(to.a, from.a), vec3_sub(to.b, from.b));
}

LW_INLINE void simplex_start(Simplex *simplex, SimplexCorner corner)
{
    Vec3 point = vec3_sub(corner.a, corner.b);
    simplex->corners[0] = simplex->corners[1] = simplex->corners[2] = corner;
    simplex->count = lanes_of(1.0f);
    simplex->distance = vec3_length(point);
    simplex->normal = vec3_direction(point, simplex->distance, simplex->normal);
    simplex->on_a = corner.a;
}

/* The new corner with none, one or two of the old ones. */
typedef struct Feature {
    Vec3 normal;
    Lanes distance;
    Lanes gap;        /* along the normal, from the origin to the lowest of all four corners */
    Lanes first;      /* the old corners are this one and the next */
    Lanes count;      /* with the new corner */
    Lanes weights[2]; /* of the old corners */
} Feature;

LW_INLINE void feature_offer(Feature *best, Feature feature, Mask holds_foot, const Vec3 edges[3])
{
    Lanes drop = lanes_min(lanes_min(vec3_dot(feature.normal, edges[0]), vec3_dot(feature.normal, edges[1])),
                           lanes_min(vec3_dot(feature.normal, edges[2]), lanes_of(0.0f)));
    Lanes gap = feature.distance + drop;
    Mask better = holds_foot & (gap >= best->gap);
    best->normal = vec3_select(better, feature.normal, best->normal);
    best->distance = lanes_select(better, feature.distance, best->distance);
    best->gap = lanes_select(better, gap, best->gap);
    best->first = lanes_select(better, feature.first, best->first);
    best->count = lanes_select(better, feature.count, best->count);
    best->weights[0] = lanes_select(better, feature.weights[0], best->weights[0]);
    best->weights[1] = lanes_select(better, feature.weights[1], best->weights[1]);
}

/* The feature whose nearest point is `foot`. */
LW_INLINE Feature feature_at(Vec3 foot, int first, int count, Lanes weight)
{
    Lanes distance = vec3_length(foot), zero = lanes_of(0.0f);
    Feature feature = {vec3_scale(foot, 1.0f / (distance + TINY)),
                       distance,
                       lanes_of(-INFINITY),
                       lanes_of((float)first),
                       lanes_of((float)count),
                       {weight, zero}};
    return feature;
}

/* Offers the edge from the new corner at `point` to an old corner, and the face that also has the next old corner. */
LW_INLINE void simplex_offer_side(const Simplex *simplex, Vec3 point, const Vec3 edges[3], int first, Feature *best)
{
    int second = (first + 1) % 3;
    Vec3 edge = edges[first];
    Lanes per_squared = 1.0f / (vec3_dot(edge, edge) + TINY), along = -vec3_dot(point, edge) * per_squared;
    Vec3 foot = vec3_step(point, edge, along);
    foot = vec3_step(foot, edge, -vec3_dot(foot, edge) * per_squared);
    feature_offer(best, feature_at(foot, first, 2, along),
                  (simplex->count > (float)first) & (along > 0.0f) & (along < 1.0f + SIMPLEX_SLACK), edges);

    Mask has_face = simplex->count > (first ? 2.0f : 1.0f);
    if (!mask_any(has_face))
        return;
    /* The shorter of the other two edges has the less rounding. */
    Vec3 other = edges[second], base = simplex_edge(simplex->corners[first], simplex->corners[second]);
    Vec3 across = vec3_select(vec3_dot(base, base) < vec3_dot(other, other), base, other);
    across = vec3_step(across, edge, -vec3_dot(across, edge) * per_squared);
    Vec3 normal = vec3_cross(edge, across);
    Lanes area = vec3_length(normal), height = vec3_dot(normal, foot);
    Lanes per_area = lanes_copysign(1.0f / (area + TINY), height);
    Lanes second_weight = -vec3_dot(foot, across) / (vec3_dot(across, across) + TINY);
    Lanes first_weight = along - second_weight * vec3_dot(other, edge) * per_squared;
    Feature face = {vec3_scale(normal, per_area), height * per_area, lanes_of(-INFINITY),
                    lanes_of((float)first),       lanes_of(3.0f),    {first_weight, second_weight}};
    Lanes least_weight = lanes_min(lanes_min(first_weight, second_weight), 1.0f - first_weight - second_weight);
    feature_offer(best, face, has_face & (area > NO_LENGTH) & (least_weight > -SIMPLEX_SLACK), edges);
}

LW_INLINE SimplexCorner corner_select(Mask mask, SimplexCorner yes, SimplexCorner no)
{
    SimplexCorner corner = {vec3_select(mask, yes.a, no.a), vec3_select(mask, yes.b, no.b)};
    return corner;
}

/* Where on `a` the origin is, if the tetrahedron of the old corners and the new one holds the origin. */
LW_INLINE Vec3 simplex_common_point(const Simplex *simplex, SimplexCorner corner, const Vec3 edges[3])
{
    Vec3 point = vec3_sub(corner.a, corner.b), common = corner.a;
    LW_UNROLL
    for (int i = 0; i < 3; i++) {
        Vec3 across = vec3_cross(edges[(i + 1) % 3], edges[(i + 2) % 3]);
        Lanes volume = vec3_dot(across, edges[i]);
        Lanes weight = -vec3_dot(across, point) / (volume + lanes_copysign(lanes_of(TINY), volume));
        common = vec3_step(common, vec3_sub(simplex->corners[i].a, corner.a), lanes_unit_clamp(weight));
    }
    return common;
}

/* Adds a corner that is beyond the simplex along its normal, and drops those that its nearest point does not need.
 * Returns the lanes in which the four corners hold the origin, of those that `may_hold` it; `on_a` is then a point that
 * the solids share. */
LW_INLINE Mask simplex_add(Simplex *simplex, SimplexCorner corner, Mask may_hold)
{
    const SimplexCorner *old = simplex->corners;
    Vec3 point = vec3_sub(corner.a, corner.b);
    Vec3 edges[3] = {simplex_edge(corner, old[0]), simplex_edge(corner, old[1]), simplex_edge(corner, old[2])};
    Feature best = feature_at(point, 0, 1, lanes_of(0.0f));
    feature_offer(&best, best, best.distance >= 0.0f, edges);
    LW_UNROLL
    for (int first = 0; first < 3; first++)
        if (first == 0 || mask_any(simplex->count > (float)first))
            simplex_offer_side(simplex, point, edges, first, &best);

    Mask from_0 = best.first == 0.0f, from_1 = best.first == 1.0f;
    SimplexCorner first = corner_select(from_0, old[0], corner_select(from_1, old[1], old[2]));
    SimplexCorner second = corner_select(from_0, old[1], corner_select(from_1, old[2], old[0]));
    simplex->on_a = vec3_step(vec3_step(corner.a, vec3_sub(first.a, corner.a), best.weights[0]),
                              vec3_sub(second.a, corner.a), best.weights[1]);
    Mask holds = may_hold & (simplex->count == 3.0f) & (best.gap <= 0.0f);
    if (mask_any(holds))
        simplex->on_a = vec3_select(holds, simplex_common_point(simplex, corner, edges), simplex->on_a);

    simplex->corners[0] = corner;
    simplex->corners[1] = corner_select(best.count > 1.0f, first, corner);
    simplex->corners[2] = corner_select(best.count > 2.0f, second, corner);
    simplex->count = best.count;
    simplex->distance = best.distance;
    simplex->normal = best.normal;
    return holds;
}
