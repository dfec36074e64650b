/* A group of the robot's spheres against an environment: the ball around it first, then its spheres. */
#pragma once

#include "broadphase/candidates.h"
#include "robot/accumulator.h"

/* The part of a crew that is in one environment. */
typedef struct Visit {
    int32_t env;
    const EnvParams *params;
    uint32_t members;
    float width; /* edges: of each lane's stretch */
} Visit;

LW_INLINE Spheres sphere_in_world(const Rows *rows, bool swept, int32_t body, Float4 sphere)
{
    Placing now = body_placing(rows, 0, body);
    Spheres spheres = {placing_point(&now, vec3_of(float4_xyz(sphere))), vec3_zero(), lanes_of(sphere.w)};
    if (swept) {
        Placing next = body_placing(rows, 1, body);
        spheres.move = vec3_sub(placing_point(&next, vec3_of(float4_xyz(sphere))), spheres.start);
    }
    return spheres;
}

LW_INLINE bool sphere_admits(const RobotArgs *args, uint32_t index, const Hull *hull)
{
    if (!args->query.masks.items)
        return true;
    int64_t named =
        index < (uint32_t)args->robot.sphere_count ? lw_ldg(&args->robot.sphere_names[index].index) : (int64_t)index;
    return lw_ldg_at(args->query.masks, named) & lw_ldg(&hull_detail(hull)->groups);
}

LW_INLINE void check_group_spheres(const Rows *rows, Style style, Checker checker, const Hull *hull, const Group *group,
                                   Bending bending, Mask lanes, Finding *finding)
{
    /* A voxel field may change faster than a distance does. */
    float steepness =
        style.edge && checker == CHECKER_VOXEL ? voxel_steepness(lw_ldg(hull_detail(hull)).geometry) : 1.0f;
    Bending felt = {bending.stray * steepness, bending.travel * steepness};
    for (uint32_t index = group->first; index < group->end; index++) {
        if (!sphere_admits(rows->args, index, hull))
            continue;
        Spheres sphere =
            sphere_in_world(rows, style.swept, group->body, group_sphere(&rows->args->robot, group, index));
        Lanes reach = finding->limit + sphere.radius + felt.stray;
        Lanes bound = path_bound(checker, hull, &sphere, style.swept, lanes_of(0.0f), reach);
        Mask close = lanes & (bound < reach);
        Meeting meeting = {{bound, vec3_zero(), lanes_of(0.0f)}, sphere.start, sphere.move, group->link,
                           lw_ldg(&hull_detail(hull)->slot),     group->body,  -1,          felt};
        if (checker == CHECKER_PRIM && !style.swept && style.mode == MODE_COLLIDE) { /* the bound is exact */
            fold_meeting(rows, style, finding, close, &meeting);
            continue;
        }
        uint32_t wanted = crew_bits(close);
        if (!wanted)
            continue;
        meeting.contact = obstacle_contact(checker, hull, &sphere, style.swept, wanted, reach,
                                           style.mode == MODE_COLLIDE && !style.edge, rows->walk);
        close = close & (meeting.contact.distance < reach);
        meeting.contact.distance = meeting.contact.distance - sphere.radius;
        if (mask_any(close))
            fold_meeting(rows, style, finding, close, &meeting);
    }
}

LW_INLINE void check_group_in_world(const Rows *rows, Style style, const Visit *visit, const Group *group,
                                    Finding *finding)
{
    const QueryArgs *query = &rows->args->query;
    Bending bending = {0.0f, 0.0f};
    if (style.edge)
        bending = bending_in_world(rows, group, visit->width);
    Spheres ball = sphere_in_world(rows, style.swept, group->body, group->bound);
    ball.radius = ball.radius + bending.stray;
    EACH_BIT(bit, style.only_prims ? 1u << CHECKER_PRIM : lw_ldg(&visit->params->needs)) {
        Checker checker = style.only_prims ? CHECKER_PRIM : (Checker)bit;
        Near near = near_start(visit->params, checker, visit->members & crew_bits(finding->limit > -INFINITY));
        for (const Hull *hull;
             (hull = near_next(&near, &ball, style.swept, finding->limit, style.mode == MODE_DISTANCE));) {
            if (query->enable_obs_env && !query_enables(query, visit->env, lw_ldg(&hull_detail(hull)->slot)))
                continue;
            Mask close = crew_mask(near.members) &
                         (path_bound(checker, hull, &ball, style.swept, ball.radius, finding->limit) < finding->limit);
            if (crew_bits(close))
                check_group_spheres(rows, style, checker, hull, group, bending, close, finding);
        }
    }
}
