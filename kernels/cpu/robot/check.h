/* The whole robot, with what it holds, against the world and itself. */
#pragma once

#include "cpu/robot/self_check.h"
#include "cpu/robot/solids_entry.h"
#include "cpu/robot/world_check.h"

/* A held sphere, which is group `index`, against every group before that. */
LW_OUTLINE void check_held_against_robot(const RobotBatch *batch, KernelVariant variant, const Visit *visit,
                                         int32_t index, const SphereGroup *held, ContactAccumulator *accumulator)
{
    const RobotArgs *args = batch->args;
    for (int32_t before = 0; before < index; before++) {
        SphereGroup other = group_in(args, visit->env, before);
        if (!held_is_checked(args, visit->env, held, &other))
            continue;
        ChordBound chord = {0.0f, 0.0f};
        if (variant.edge)
            chord = group_chord_seen_from(batch, held, other.body, common_body_of(&args->robot, held->body, other.body),
                                          visit->width);
        check_group_pair(batch, variant, held, &other, chord, lane_group_mask(visit->members), accumulator);
    }
}

/* Whether a collision has been found that no further check could change the answer for. */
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
        int32_t end = args->robot.group_count + held_in(args, visit.env);
        for (int32_t index = variant.only_held ? args->robot.group_count : 0; usable && index < end; index++) {
            SphereGroup group = group_in(args, visit.env, index);
            usable = group.link >= 0;
            if (group.first < group.end && !is_settled(batch, variant, accumulator))
                check_group_in_world(batch, variant, &visit, NULL, &group, accumulator);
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

/* The bodies must be placed. On an edge, `width` is the share of the edge that each lane's stretch covers. */
LW_INLINE void check_robot(RobotBatch *batch, KernelVariant variant, float width, ContactAccumulator *world,
                           ContactAccumulator *self)
{
    const RobotArgs *args = batch->args;
    const bool has_solids = !variant.only_prims && query_has_solids(args);
    const bool ruled = !variant.only_prims && args->query.extras & WORLD_RULED;
    if (LW_UNLIKELY(ruled))
        ISA_NAME(check_ruled_in_world)(batch, variant, width, world);
    else
        check_in_world(batch, variant, width, world);
    if (LW_UNLIKELY(has_solids))
        ISA_NAME(check_solids_in_world)(batch, variant, width, world);
    bool both_wanted = args->out.value_self || args->out.self_contact;
    if (variant.edge ? is_settled(batch, variant, world) : !both_wanted && is_settled(batch, variant, world))
        return;
    if (variant.mode != MODE_COST && !variant.edge && !both_wanted)
        self->limit =
            lanes_min(self->limit, variant.mode == MODE_DISTANCE ? world->limit : world->limit + LARGEST_LENGTH);
    if (LW_UNLIKELY(ruled))
        ISA_NAME(check_ruled_in_self)(batch, variant, width, self);
    if (!ruled && args->held_count)
        check_all_held(batch, variant, width, self);
    if (!ruled && !variant.only_held) {
        for (int moment = 0; moment <= (int)variant.edge; moment++)
            place_groups(batch, moment);
        check_self(batch, variant, width, NULL, self);
    }
    if (LW_UNLIKELY(has_solids))
        ISA_NAME(check_solids_in_self)(batch, variant, width, self);
}
