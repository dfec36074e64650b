/* A group of the robot's spheres against an environment: the ball around it first, then its spheres. */
#pragma once

#include "broadphase/candidates.h"
#include "cpu/robot/accumulator.h"
#include "shapes/voxel/local_bounds.h"

/* The part of a lane group that is in one environment. */
typedef struct Visit {
    int32_t env;
    const EnvParams *params;
    uint32_t members;
    float width; /* edges: of each lane's stretch */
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

LW_INLINE void check_group_spheres(const RobotBatch *batch, KernelVariant variant, Checker checker,
                                   const ObstacleProxy *proxy, const SphereGroup *group, ChordBound chord, Mask lanes,
                                   ContactAccumulator *accumulator)
{
    for (uint32_t index = group->first; index < group->end; index++) {
        if (batch->args->query.masks.items && !(sphere_mask(batch->args, index) & lw_ldg(&proxy_detail(proxy)->groups)))
            continue;
        Spheres sphere =
            sphere_in_world(batch, variant.swept, group->body, group_sphere(&batch->args->robot, group, index));
        sphere.chord_error = chord.error;
        ChordBound felt = chord;
        Lanes reach = accumulator->limit + sphere.radius + chord.error, bound;
        Mask close;
        if (variant.edge && checker == CHECKER_VOXEL) {
            LocalBounds near = field_bounds_along(proxy, &sphere);
            bound = near.least;
            close = lanes & (bound < accumulator->limit + sphere.radius);
            /* A voxel field may change faster than a distance does, and then feels the chord's error more. */
            float lipschitz = -lane_group_least(lanes_select(close, -near.lipschitz, lanes_of(0.0f)));
            felt = (ChordBound){chord.error * lipschitz, chord.travel * lipschitz};
            reach = accumulator->limit + sphere.radius + felt.error;
        } else {
            bound = path_bound(checker, proxy, &sphere, variant.swept, lanes_of(0.0f), reach);
            close = lanes & (bound < reach);
        }
        PairContact pair = {{bound, vec3_zero(), lanes_of(0.0f)}, sphere.start, sphere.move, group->link,
                            lw_ldg(&proxy_detail(proxy)->slot),   group->body,  -1,          felt};
        if (checker == CHECKER_PRIM && !variant.swept && variant.mode == MODE_COLLIDE) { /* the bound is exact */
            reduce_pair(batch, variant, accumulator, close, &pair);
            continue;
        }
        uint32_t wanted = lane_group_vote(close);
        if (!wanted)
            continue;
        pair.contact = obstacle_contact(checker, proxy, &sphere, variant.swept, wanted, reach,
                                        variant.mode == MODE_COLLIDE && !variant.edge, batch->traversal);
        close = close & (pair.contact.distance < reach);
        pair.contact.distance = pair.contact.distance - sphere.radius;
        if (mask_any(close))
            reduce_pair(batch, variant, accumulator, close, &pair);
    }
}

LW_INLINE void check_group_in_world(const RobotBatch *batch, KernelVariant variant, const Visit *visit,
                                    const SphereGroup *group, ContactAccumulator *accumulator)
{
    const QueryArgs *query = &batch->args->query;
    ChordBound chord = {0.0f, 0.0f};
    if (variant.edge)
        chord = group_chord_in_world(batch, group, visit->width);
    Spheres ball = sphere_in_world(batch, variant.swept, group->body, group->bound);
    ball.radius = ball.radius + chord.error;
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
            if (lane_group_vote(close))
                check_group_spheres(batch, variant, checker, proxy, group, chord, close, accumulator);
        }
    }
}
