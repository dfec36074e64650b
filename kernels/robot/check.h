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
LW_OUTLINE SphereGroup group_in(const RobotArgs *args, int32_t env, int32_t index)
{
    const RobotParams *robot = &args->robot;
    if (index < robot->group_count)
        return lw_ldg(robot->groups + index);
    int64_t row = (int64_t)env * args->held_count + (index - robot->group_count);
    const float *sphere = args->held_spheres + 4 * row;
    Float3 centre = float3_of(lw_ldg(sphere), lw_ldg(sphere + 1), lw_ldg(sphere + 2));
    SphereGroup group = {{0.0f, 0.0f, 0.0f, lw_ldg(sphere + 3)}, 0, 0, 0, 0, 0.0f, 0.0f, 0, 0};
    if (group.bound.w < 0.0f)
        return group;
    group.link = lw_ldg(args->held_links + row);
    if ((uint32_t)group.link >= (uint32_t)robot->link_count ||
        !(fabsf(centre.x) + fabsf(centre.y) + fabsf(centre.z) + group.bound.w < 1e9f)) {
        group.link = -1;
        return group;
    }
    RobotLink link = lw_ldg(robot->links + group.link);
    Transform frame = transform_of(link.frame);
    centre = vec3_first(transform_point(&frame, vec3_of(centre)));
    Float4 bound = {centre.x, centre.y, centre.z, group.bound.w};
    group.bound = bound;
    group.body = link.body;
    group.lever = float3_length(centre);
    group.first = (uint32_t)(robot->sphere_count + index - robot->group_count);
    group.end = group.first + 1;
    return group;
}

LW_INLINE bool may_touch(const RobotArgs *args, int32_t env, const SphereGroup *held, int32_t link)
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
LW_OUTLINE void check_held_against_robot(const RobotBatch *batch, KernelVariant variant, const Visit *visit,
                                         int32_t index, const SphereGroup *held, ContactAccumulator *accumulator)
{
    const RobotArgs *args = batch->args;
    for (int32_t before = 0; before < index; before++) {
        SphereGroup other = group_in(args, visit->env, before);
        if (other.first == other.end ||
            lw_ldg(&args->robot.links[other.link].rigid_root) == lw_ldg(&args->robot.links[held->link].rigid_root) ||
            may_touch(args, visit->env, held, other.link) || may_touch(args, visit->env, &other, held->link))
            continue;
        ChordBound chord = {0.0f, 0.0f};
        if (variant.edge)
            chord = chord_bound_seen_from(batch, held, other.body, common_body_of(&args->robot, held->body, other.body),
                                          visit->width);
        check_group_pair(batch, variant, held, &other, chord, lane_group_mask(visit->members), accumulator);
    }
}

/* Whether the answer no longer depends on anything else. */
LW_INLINE bool is_settled(const RobotBatch *batch, KernelVariant variant, const ContactAccumulator *accumulator)
{
    if (variant.edge)
        return lane_group_vote(batch->args->out.fraction ? accumulator->blocked_here & lane_group_mask(1)
                                                         : accumulator->blocked) != 0;
    return variant.mode == MODE_COLLIDE && !lane_group_vote(accumulator->limit > -INFINITY);
}

LW_INLINE void check_in_world(RobotBatch *batch, KernelVariant variant, float width, ContactAccumulator *accumulator)
{
    const RobotArgs *args = batch->args;
    WorldParams header = lw_ldg(args->query.world);
    for (uint32_t waiting = WHOLE_LANE_GROUP; waiting;) {
        Visit visit = {0, NULL, 0, width};
        visit.members = lane_group_next_env(batch->envs, &waiting, &visit.env);
        visit.params = query_env(&args->query, header, visit.env);
        bool usable = visit.params != NULL;
        for (int32_t index = 0; usable && index < args->robot.group_count + held_in(args, visit.env); index++) {
            SphereGroup group = group_in(args, visit.env, index);
            usable = group.link >= 0;
            if (group.first < group.end && !is_settled(batch, variant, accumulator))
                check_group_in_world(batch, variant, &visit, &group, accumulator);
        }
        if (!usable)
            batch->bad = batch->bad | lane_group_mask(visit.members);
    }
}

LW_INLINE void check_all_held(const RobotBatch *batch, KernelVariant variant, float width,
                              ContactAccumulator *accumulator)
{
    const RobotArgs *args = batch->args;
    for (uint32_t waiting = lane_group_vote(mask_not(batch->bad)); waiting;) {
        Visit visit = {0, NULL, 0, width};
        visit.members = lane_group_next_env(batch->envs, &waiting, &visit.env);
        for (int32_t held = 0; held < held_in(args, visit.env); held++) {
            SphereGroup group = group_in(args, visit.env, args->robot.group_count + held);
            if (group.first < group.end)
                check_held_against_robot(batch, variant, &visit, args->robot.group_count + held, &group, accumulator);
        }
    }
}

/* The bodies are placed. `width` is that of an edge's stretches. */
LW_INLINE void check_robot(RobotBatch *batch, KernelVariant variant, float width, ContactAccumulator *world,
                           ContactAccumulator *self)
{
    const RobotArgs *args = batch->args;
    check_in_world(batch, variant, width, world);
    bool both_wanted = args->out.value_self || args->out.self_contact;
    if (variant.edge ? is_settled(batch, variant, world) : !both_wanted && is_settled(batch, variant, world))
        return;
    if (variant.mode != MODE_COST && !variant.edge && !both_wanted)
        self->limit =
            lanes_min(self->limit, variant.mode == MODE_DISTANCE ? world->limit : world->limit + LARGEST_LENGTH);
    if (args->held_count)
        check_all_held(batch, variant, width, self);
    for (int moment = 0; moment <= (int)variant.edge; moment++)
        place_groups(batch, moment);
    check_self(batch, variant, width, self);
}
