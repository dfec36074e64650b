/* The whole robot, with what it holds, against the world and itself. */
#pragma once

#include "robot/self_check.h"
#include "robot/world_check.h"

LW_INLINE int32_t held_in(const RobotArgs *args, int32_t env)
{
    return env < args->held_env_count ? args->held_count : 0;
}

/* The robot's own groups come first, then one for each held sphere. That one is empty if the sphere is off,
 * and its link is -1 if it is unusable. */
LW_OUTLINE Group group_in(const RobotArgs *args, int32_t env, int32_t index)
{
    const RobotParams *robot = &args->robot;
    if (index < robot->group_count)
        return lw_ldg(robot->groups + index);
    int64_t row = (int64_t)env * args->held_count + (index - robot->group_count);
    const float *sphere = args->held_spheres + 4 * row;
    Float3 centre = float3_of(lw_ldg(sphere), lw_ldg(sphere + 1), lw_ldg(sphere + 2));
    Group group = {{0.0f, 0.0f, 0.0f, lw_ldg(sphere + 3)}, 0, 0, 0, 0, 0.0f, 0.0f, 0, 0};
    if (group.bound.w < 0.0f)
        return group;
    group.link = lw_ldg(args->held_links + row);
    if ((uint32_t)group.link >= (uint32_t)robot->link_count ||
        !(fabsf(centre.x) + fabsf(centre.y) + fabsf(centre.z) + group.bound.w < 1e9f)) {
        group.link = -1;
        return group;
    }
    RobotLink link = lw_ldg(robot->links + group.link);
    Placing frame = placing_of(link.frame);
    centre = vec3_first(placing_point(&frame, vec3_of(centre)));
    Float4 bound = {centre.x, centre.y, centre.z, group.bound.w};
    group.bound = bound;
    group.body = link.body;
    group.lever = float3_length(centre);
    group.first = (uint32_t)(robot->sphere_count + index - robot->group_count);
    group.end = group.first + 1;
    return group;
}

LW_INLINE bool may_touch(const RobotArgs *args, int32_t env, const Group *held, int32_t link)
{
    int64_t index = (int64_t)held->first - args->robot.sphere_count;
    return index >= 0 && args->may_touch &&
           lw_ldg(args->may_touch + ((int64_t)env * args->held_count + index) * args->robot.link_count + link);
}

LW_INLINE int32_t common_body_of(const RobotParams *robot, int32_t a, int32_t b)
{
    while (a != b) {
        int32_t parent = lw_ldg(&robot->bodies[a > b ? a : b].parent);
        b = a > b ? b : a;
        a = parent;
    }
    return a;
}

/* Against every group before it. */
LW_OUTLINE void check_held_against_robot(const Rows *rows, Style style, const Visit *visit, int32_t index,
                                         const Group *held, Finding *finding)
{
    const RobotArgs *args = rows->args;
    for (int32_t before = 0; before < index; before++) {
        Group other = group_in(args, visit->env, before);
        if (other.first == other.end ||
            lw_ldg(&args->robot.links[other.link].rigid_root) == lw_ldg(&args->robot.links[held->link].rigid_root) ||
            may_touch(args, visit->env, held, other.link) || may_touch(args, visit->env, &other, held->link))
            continue;
        Bending bending = {0.0f, 0.0f};
        if (style.edge)
            bending = bending_seen_from(rows, held, other.body, common_body_of(&args->robot, held->body, other.body),
                                        visit->width);
        check_group_pair(rows, style, held, &other, bending, crew_mask(visit->members), finding);
    }
}

/* Whether the answer no longer depends on anything else. */
LW_INLINE bool is_settled(const Rows *rows, Style style, const Finding *finding)
{
    if (style.edge)
        return crew_bits(rows->args->out.fraction ? finding->blocked_here & crew_mask(1) : finding->blocked) != 0;
    return style.mode == MODE_COLLIDE && !crew_bits(finding->limit > -INFINITY);
}

LW_INLINE void check_in_world(Rows *rows, Style style, float width, Finding *finding)
{
    const RobotArgs *args = rows->args;
    WorldParams header = lw_ldg(args->query.world);
    for (uint32_t waiting = WHOLE_CREW; waiting;) {
        Visit visit = {0, NULL, 0, width};
        visit.members = crew_next_env(rows->envs, &waiting, &visit.env);
        visit.params = query_env(&args->query, header, visit.env);
        bool usable = visit.params != NULL;
        for (int32_t index = 0; usable && index < args->robot.group_count + held_in(args, visit.env); index++) {
            Group group = group_in(args, visit.env, index);
            usable = group.link >= 0;
            if (group.first < group.end && !is_settled(rows, style, finding))
                check_group_in_world(rows, style, &visit, &group, finding);
        }
        if (!usable)
            rows->bad = rows->bad | crew_mask(visit.members);
    }
}

LW_INLINE void check_all_held(const Rows *rows, Style style, float width, Finding *finding)
{
    const RobotArgs *args = rows->args;
    for (uint32_t waiting = crew_bits(mask_not(rows->bad)); waiting;) {
        Visit visit = {0, NULL, 0, width};
        visit.members = crew_next_env(rows->envs, &waiting, &visit.env);
        for (int32_t held = 0; held < held_in(args, visit.env); held++) {
            Group group = group_in(args, visit.env, args->robot.group_count + held);
            if (group.first < group.end)
                check_held_against_robot(rows, style, &visit, args->robot.group_count + held, &group, finding);
        }
    }
}

/* The bodies are placed. `width` is that of an edge's stretches. */
LW_INLINE void check_robot(Rows *rows, Style style, float width, Finding *world, Finding *self)
{
    const RobotArgs *args = rows->args;
    check_in_world(rows, style, width, world);
    bool both_wanted = args->out.value_self || args->out.self_contact;
    if (style.edge ? is_settled(rows, style, world) : !both_wanted && is_settled(rows, style, world))
        return;
    if (style.mode != MODE_COST && !style.edge && !both_wanted)
        self->limit =
            lanes_min(self->limit, style.mode == MODE_DISTANCE ? world->limit : world->limit + LARGEST_LENGTH);
    if (args->held_count)
        check_all_held(rows, style, width, self);
    for (int moment = 0; moment <= (int)style.edge; moment++)
        place_groups(rows, moment);
    check_self(rows, style, width, self);
}
