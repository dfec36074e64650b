/* The general kernel: everything that a lane group does for its rows, from their configurations to any output. */
#pragma once

#include "cpu/robot/edges.h"
#include "cpu/robot/link_jacobians.h"
#include "robot/goals.h"

LW_INLINE void store_vec3(const RobotBatch *batch, float *array, int64_t width, int64_t column, Vec3 v)
{
    v = vec3_select(batch->bad, vec3_of(float3_of(NAN, NAN, NAN)), v);
    store_column(batch, array, width, column, v.x);
    store_column(batch, array, width, column + 1, v.y);
    store_column(batch, array, width, column + 2, v.z);
}

LW_OUTLINE void store_places(const RobotBatch *batch)
{
    const RobotParams *robot = &batch->args->robot;
    const RobotOutput *out = &batch->args->out;
    for (int64_t index = 0, width = 7 * (int64_t)robot->link_count; out->link_poses && index < robot->link_count;
         index++) {
        Transform link = link_transform(batch, lw_ldg(robot->links + index));
        Quaternion turn = quaternion_of_axes(link.axes);
        store_vec3(batch, out->link_poses, width, 7 * index, vec3_add(link.origin, batch->anchor));
        store_column(batch, out->link_poses, width, 7 * index + 3, turn.w);
        store_vec3(batch, out->link_poses, width, 7 * index + 4, turn.v);
    }
    for (int64_t index = 0, width = 4 * (int64_t)robot->sphere_count; out->spheres && index < robot->sphere_count;
         index++) {
        SphereName name = lw_ldg(robot->sphere_names + index);
        Spheres sphere = sphere_in_world(batch, false, name.body, lw_ldg(robot->spheres + index));
        store_vec3(batch, out->spheres, width, 4 * (int64_t)name.index, vec3_add(sphere.start, batch->anchor));
        store_column(batch, out->spheres, width, 4 * (int64_t)name.index + 3, sphere.radius);
    }
}

LW_OUTLINE void store_held_spheres(const RobotBatch *batch)
{
    const RobotArgs *args = batch->args;
    for (uint32_t waiting = WHOLE_LANE_GROUP; waiting;) {
        int32_t env, body;
        uint32_t lanes = lane_group_next_env(batch->envs, &waiting, &env);
        for (int32_t held = 0; held < args->held_count; held++) {
            Float4 local = held_sphere_on_body(args, env, held, &body);
            Vec3 centre = vec3_add(sphere_in_world(batch, false, body, local).start, batch->anchor);
            centre = vec3_select(batch->bad, vec3_of(float3_of(NAN, NAN, NAN)), centre);
            EACH_BIT(lane, lanes) {
                const float sphere[] = {centre.x[lane], centre.y[lane], centre.z[lane], local.w};
                if (batch->first + lane <= batch->last)
                    memcpy(args->out.held_spheres + 4 * ((batch->first + lane) * args->held_count + held), sphere,
                           sizeof sphere);
            }
        }
    }
}

LW_OUTLINE void store_contact(const RobotBatch *batch, int32_t *array, Ints link, Ints other)
{
    store_column(batch, array, 2, 0, lanes_from_bits(ints_select(batch->bad, ints_of(OBSTACLE_BAD_INPUT), link)));
    store_column(batch, array, 2, 1, lanes_from_bits(ints_select(batch->bad, ints_of(OBSTACLE_BAD_INPUT), other)));
}

LW_INLINE Lanes value_of(const RobotBatch *batch, Mode mode, const ContactAccumulator *accumulator)
{
    return lanes_select(batch->bad, reducer_worst(mode), reducer_value(mode, accumulator->limit, accumulator->cost));
}

/* The bodies must be placed. */
LW_INLINE void store_checks(RobotBatch *batch, KernelVariant variant)
{
    const RobotArgs *args = batch->args;
    const RobotOutput *out = &args->out;
    int moments = variant.mode != MODE_COLLIDE && out->gradient ? 1 + (int)variant.swept : 0;
    for (int moment = 0; moment < moments; moment++)
        clear_wrenches(batch, moment);
    bool by_inputs = moments && LW_UNLIKELY(wants_input_gradients(args));
    if (by_inputs)
        clear_input_rows(batch, lane_group_mask(WHOLE_LANE_GROUP));
    ContactAccumulator world = accumulator_start(args->query.limit), self = accumulator_start(args->self_limit);
    allow_for_spread(batch, 1 + (int)variant.swept, &world, &self);
    ContactLists lists;
    if (variant.mode == MODE_CONTACTS)
        world.lists = self.lists = contact_lists_start(&lists, batch);
    check_robot(batch, variant, 0.0f, &world, &self);
    if (variant.mode == MODE_CONTACTS) {
        ISA_NAME(store_contact_lists)(batch, &lists);
        return;
    }

    if (variant.mode == MODE_DISTANCE && LW_UNLIKELY(robot_may_spread(&args->robot))) {
        world.limit =
            lanes_select(world.link != OBSTACLE_NONE, world.limit - batch->allowance, lanes_of(args->query.limit));
        self.limit =
            lanes_select(self.link != OBSTACLE_NONE, self.limit - batch->allowance, lanes_of(args->self_limit));
    }
    Lanes to_world = value_of(batch, variant.mode, &world), to_self = value_of(batch, variant.mode, &self);
    store_column(batch, out->value, 1, 0, reducer_merge(variant.mode, to_world, to_self));
    store_column(batch, out->value_world, 1, 0, to_world);
    store_column(batch, out->value_self, 1, 0, to_self);
    store_contact(batch, out->world_contact, world.link, world.other);
    store_contact(batch, out->self_contact, self.link, self.other);
    if (variant.mode == MODE_DISTANCE && moments) {
        Mask of_self = args->ignored_part ? lane_group_mask(gradients_ignore(args, true) ? 0 : WHOLE_LANE_GROUP)
                                          : to_self < to_world;
        pull_on_bodies(batch, variant.swept, &world, mask_not(of_self));
        pull_on_bodies(batch, false, &self, of_self);
        if (by_inputs) {
            pull_nearest_on_inputs(batch, false, &world, mask_not(of_self));
            pull_nearest_on_inputs(batch, true, &self, of_self);
        }
    }
    if (by_inputs)
        clear_input_rows(batch, batch->bad);
    for (int moment = 0; moment < moments; moment++)
        store_joint_gradient(batch, moment, moment ? out->gradient_next : out->gradient);
}

LW_INLINE void store_edge_contact(const RobotBatch *batch, int32_t *array, const ContactAccumulator *accumulator,
                                  bool blames, int lane)
{
    store_contact(batch, array, ints_of(blames ? lane_group_pick_int(accumulator->link, lane) : -1),
                  ints_of(blames ? lane_group_pick_int(accumulator->other, lane) : -1));
}

LW_INLINE void store_edge(RobotBatch *batch, KernelVariant variant)
{
    const RobotArgs *args = batch->args;
    const float *start = args->query.rows + batch->first * 2 * args->robot.joint_count;
    ContactAccumulator world = accumulator_start(0.0f), self = world;
    Verdict verdict = certify_edge(batch, variant, start, &world, &self);
    batch->bad = lane_group_mask(lane_group_vote(batch->bad) ? WHOLE_LANE_GROUP : 0);
    store_column(batch, args->out.value, 1, 0, lanes_of(verdict.blocked ? 1.0f : 0.0f));
    store_column(batch, args->out.fraction, 1, 0, lanes_of(verdict.fraction));

    uint32_t by_self = lane_group_vote(args->out.fraction ? self.blocked_here & mask_not(world.blocked_here)
                                                          : self.blocked & mask_not(world.blocked));
    store_edge_contact(batch, args->out.world_contact, &world, verdict.blocked && !(by_self >> verdict.lane & 1),
                       verdict.lane);
    store_edge_contact(batch, args->out.self_contact, &self, verdict.blocked && by_self >> verdict.lane & 1,
                       verdict.lane);
    Mask outside = lane_group_mask(0);
    for (int32_t i = 0, joints = args->robot.joint_count; args->out.outside_limits && i < 2 * joints; i++)
        outside =
            outside | joint_is_outside_limits(&args->robot, i < joints ? i : i - joints, lanes_of(lw_ldg(start + i)));
    for (int32_t end = 0; args->out.outside_limits && args->robot.joints.ball_count && end < 2; end++)
        if (ball_joints_are_outside_limits(&args->robot, start + (ptrdiff_t)end * args->robot.joint_count))
            outside = lane_group_mask(WHOLE_LANE_GROUP);
    store_column(batch, args->out.outside_limits, 1, 0, lanes_from_bits(ints_select(outside, ints_of(1), ints_of(0))));
}

/* A lane group's worth of rows from `first` on, or one edge. */
LW_INLINE void robot_task(const RobotArgs *args, RobotTask task, KernelVariant variant, int64_t first,
                          LaneScratch scratch)
{
    RobotBatch batch = {.args = args,
                        .scratch = scratch,
                        .first = first,
                        .last = task == TASK_EDGES ? first : args->query.count - 1,
                        .dt = lanes_of(1.0f)};
    batch.envs = load_by_entry(&batch, args->query.batch_env_idx);
    batch.bad = batch.envs < 0;
    if (variant.swept && args->query.dt) {
        batch.dt = lanes_from_bits(load_by_entry(&batch, (const int32_t *)args->query.dt));
        batch.bad = batch.bad | mask_not((batch.dt > SHORTEST_DT) & (batch.dt < INFINITY));
    }
    place_root(&batch, 1 + (int)variant.swept);
    if (task == TASK_EDGES) {
        store_edge(&batch, variant);
        return;
    }
    place_rows(&batch, 0);
    store_places(&batch);
    if (args->out.link_jacobians)
        store_link_jacobians(&batch);
    if (args->out.held_spheres)
        store_held_spheres(&batch);
    if (variant.swept)
        place_rows(&batch, 1);
    if (task == TASK_CHECK)
        store_checks(&batch, variant);
    if (task == TASK_GOALS)
        store_goal_costs(&batch);
}
