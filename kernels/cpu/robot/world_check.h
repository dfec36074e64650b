/* A group of the robot's spheres against an environment: the ball around it first, then its spheres. */
#pragma once

#include "broadphase/candidates.h"
#include "cpu/robot/rules_entry.h"
#include "shapes/voxel/local_bounds.h"

/* The part of a lane group that is in one environment. */
typedef struct Visit {
    int32_t env;
    const EnvParams *params;
    uint32_t members;
    float width; /* edges: the share of the edge that each lane's stretch covers */
} Visit;

LW_INLINE Spheres sphere_in_world(const RobotBatch *batch, bool swept, int32_t body, Float4 sphere)
{
    Transform now = body_transform(batch, 0, body);
    Spheres spheres = {transform_point(&now, vec3_of(float4_xyz(sphere))), vec3_zero(), lanes_of(sphere.w),
                       batch->anchor};
    if (swept) {
        Transform next = body_transform(batch, 1, body);
        spheres.move = vec3_sub(transform_point(&next, vec3_of(float4_xyz(sphere))), spheres.start);
    }
    return spheres;
}

/* Bounds on a voxel field within the chord error of the spheres' moves. */
LW_INLINE LocalBounds field_bounds_along(const ObstacleProxy *proxy, const Spheres *spheres)
{
    Lanes rounding = FLT_EPSILON * vec3_largest(vec3_abs(spheres->anchor));
    return voxel_bounds_along(proxy, vec3_add(spheres->start, spheres->anchor), spheres->move,
                              spheres->chord_error + rounding);
}

/* A group of spheres and an obstacle that its ball is near. */
typedef struct NearObstacle {
    Checker checker;
    const ObstacleProxy *proxy;
    const SphereGroup *group;
    ChordBound chord;
    float length; /* as in a Ruling; the spheres grow by it */
} NearObstacle;

/* Adding minus zero changes no float, so unlike adding zero, it costs nothing. */
#define NO_RULING ((Ruling){RULE_DEFAULT, -0.0f})

LW_INLINE Float4 grown_sphere(const RobotBatch *batch, const NearObstacle *near, uint32_t index)
{
    Float4 sphere = group_sphere(&batch->args->robot, near->group, index);
    sphere.w += near->length;
    return sphere;
}

/* The narrow phase for one of the group's spheres, in the lanes that are `close`. */
LW_INLINE void check_sphere(const RobotBatch *batch, KernelVariant variant, const NearObstacle *near, uint32_t index,
                            Mask close, ContactAccumulator *accumulator)
{
    Float4 own = grown_sphere(batch, near, index);
    Spheres sphere = sphere_in_world(batch, variant.swept, near->group->body, own);
    sphere.chord_error = near->chord.error;
    ChordBound felt = near->chord;
    Lanes reach = accumulator->limit + sphere.radius + felt.error;
    if (variant.edge && near->checker == CHECKER_VOXEL) {
        LocalBounds bounds = field_bounds_along(near->proxy, &sphere);
        close = close & (bounds.least < accumulator->limit + sphere.radius);
        /* A voxel field may change faster than a distance does, and then feels the chord's error more. */
        float lipschitz = -lane_group_least(lanes_select(close, -bounds.lipschitz, lanes_of(0.0f)));
        felt = (ChordBound){felt.error * lipschitz, felt.travel * lipschitz};
        reach = accumulator->limit + sphere.radius + felt.error;
    } else if (variant.swept || near->checker != CHECKER_PRIM) {
        close = close & (path_bound(near->checker, near->proxy, &sphere, variant.swept, lanes_of(0.0f), reach) < reach);
    }
    uint32_t wanted = lane_group_vote(close);
    if (!wanted)
        return;
    PairContact pair = {
        {lanes_of(0.0f)},  sphere.start, sphere.move, near->group->link, proxy_detail(near->proxy)->slot,
        near->group->body, -1,           felt};
    if (needs_shapes(batch, variant))
        pair.shapes = (PairShapes){sphere_shape(batch->args, index), NO_SHAPE, own.w};
    /* For a sphere that stands still beside a primitive, `close` already means a collision. */
    if (variant.swept || near->checker != CHECKER_PRIM || variant.mode != MODE_COLLIDE) {
        pair.contact = obstacle_contact(near->checker, near->proxy, &sphere, variant.swept, wanted, reach,
                                        variant.mode == MODE_COLLIDE && !variant.edge);
        close = close & (pair.contact.distance < reach);
        pair.contact.distance = pair.contact.distance - sphere.radius;
    }
    if (mask_any(close))
        reduce_pair(batch, variant, accumulator, close, &pair);
}

LW_INLINE void check_group_spheres(const RobotBatch *batch, KernelVariant variant, const NearObstacle *near, Mask lanes,
                                   ContactAccumulator *accumulator)
{
    /* Most spheres that stand still are ruled out by their distance alone, which is cheapest in the primitive's frame.
     */
    bool by_distance = near->checker == CHECKER_PRIM && !variant.swept;
    Transform body = body_transform(batch, 0, near->group->body);
    if (by_distance) {
        Primitive frame = primitive_of(*near->proxy);
        body = transform_relative(&(Transform){frame.axes, vec3_sub(frame.centre, batch->anchor)}, body);
    }
    for (uint32_t index = near->group->first; index < near->group->end; index++) {
        if (batch->args->query.masks.items && !(sphere_mask(batch->args, index) & proxy_detail(near->proxy)->groups))
            continue;
        Float4 own = grown_sphere(batch, near, index);
        Mask close = lanes;
        if (by_distance) {
            Lanes distance = proxy_local_distance(*near->proxy, transform_point(&body, vec3_of(float4_xyz(own))));
            close = close & (distance < accumulator->limit + own.w);
        }
        if (mask_any(close))
            check_sphere(batch, variant, near, index, close, accumulator);
    }
}

LW_INLINE void check_group_in_world(const RobotBatch *batch, KernelVariant variant, const Visit *visit,
                                    const Ruled *ruled, const SphereGroup *group, ContactAccumulator *accumulator)
{
    const QueryArgs *query = &batch->args->query;
    ChordBound chord = {0.0f, 0.0f};
    if (variant.edge)
        chord = group_chord_in_world(batch, group, visit->width);
    Spheres ball = sphere_in_world(batch, variant.swept, group->body, group->bound);
    ball.radius = ball.radius + chord.error;
    if (ruled)
        ball.radius = ball.radius + most_length_in_world(ruled->rules, ruled->own);
    EACH_BIT(bit, variant.only_prims ? 1u << CHECKER_PRIM : lw_ldg(&visit->params->needs)) {
        Checker checker = variant.only_prims ? CHECKER_PRIM : (Checker)bit;
        Candidates candidates =
            candidates_start(visit->params, checker, visit->members & lane_group_vote(accumulator->limit > -INFINITY));
        for (const ObstacleProxy *proxy; (proxy = candidates_next(&candidates, &ball, variant.swept, accumulator->limit,
                                                                  variant.mode == MODE_DISTANCE));) {
            if (query->enable_obs_env && !query_enables(query, visit->env, lw_ldg(&proxy_detail(proxy)->slot)))
                continue;
            Mask close = lane_group_mask(candidates.members) &
                         (path_bound(checker, proxy, &ball, variant.swept, ball.radius, accumulator->limit) <
                          accumulator->limit);
            if (!lane_group_vote(close))
                continue;
            Ruling ruling = ruled ? ruling_in_world(ruled->rules, ruled->own, proxy_detail(proxy)->slot) : NO_RULING;
            if (ruling.verdict != RULE_ALLOW)
                check_group_spheres(batch, variant, &(NearObstacle){checker, proxy, group, chord, ruling.length}, close,
                                    accumulator);
        }
    }
}
