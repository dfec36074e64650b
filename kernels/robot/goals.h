/* The cost of the links' distance from their goals. */
#pragma once

#include "robot/lane_batch.h"

/* A link's error in the goal's frame, and the weights of its parts. */
typedef struct GoalError {
    Transform goal;
    Vec3 position, rotation, position_weights, rotation_weights;
    Lanes angle, half_cotangent; /* (angle / 2) * cot(angle / 2) */
} GoalError;

LW_INLINE Vec3 load_weights(const RobotArgs *args, int32_t row, int first)
{
    if (!args->goal_weights)
        return vec3_of(float3_of(1.0f, 1.0f, 1.0f));
    const float *weights = args->goal_weights + 6 * (ptrdiff_t)row + first;
    return vec3_of(float3_of(lw_ldg(weights), lw_ldg(weights + 1), lw_ldg(weights + 2)));
}

/* `choices` counts over all goals. */
LW_INLINE GoalError goal_error(RobotBatch *batch, const Transform *link, int32_t row, Ints choices)
{
    const RobotArgs *args = batch->args;
    Transform goal = load_poses(batch, args->goal_poses + 7 * (ptrdiff_t)row, 7 * (int64_t)args->goal_link_count,
                                choices, mask_not(batch->bad));
    goal.origin = vec3_sub(goal.origin, batch->anchor);
    Transform seen = transform_relative(&goal, *link);
    Quaternion turn = quaternion_of_axes(seen.axes);
    Lanes sine = vec3_length(turn.v), angle = 2.0f * lanes_atan2(sine, turn.w);
    Lanes per_sine = lanes_select(sine > 1e-6f, angle / lanes_max(sine, lanes_of(1e-6f)), lanes_of(2.0f));
    GoalError error = {goal,
                       seen.origin,
                       vec3_scale(turn.v, per_sine),
                       load_weights(args, row, 0),
                       load_weights(args, row, 3),
                       angle,
                       0.5f * per_sine * turn.w};
    return error;
}

LW_INLINE void pull_toward_goal(const RobotBatch *batch, int32_t body, const Transform *link, const GoalError *error,
                                float weight)
{
    Vec3 force = vec3_scale(vec3_times(error->position_weights, error->position), lanes_of(2.0f * weight));
    /* By the rotation vector, then through the transpose of the inverse of its left Jacobian. */
    Vec3 pull = vec3_scale(vec3_times(error->rotation_weights, error->rotation), lanes_of(2.0f * weight));
    Vec3 across = vec3_cross(error->rotation, pull);
    Lanes bend =
        lanes_select(error->angle > 0.2f, (1.0f - error->half_cotangent) / (error->angle * error->angle + TINY),
                     lanes_of(1.0f / 12));
    Vec3 torque = vec3_step(vec3_step(pull, across, lanes_of(0.5f)), vec3_cross(error->rotation, across), bend);
    Wrench wrench = wrench_at(link->origin, axes_combine(error->goal.axes, force));
    wrench.torque = vec3_add(wrench.torque, axes_combine(error->goal.axes, torque));
    add_wrench(batch, 0, body, wrench);
}

/* The cost of one choice in each lane; with `pulling`, also its wrenches. */
LW_OUTLINE Lanes choice_cost(RobotBatch *batch, Ints choices, bool pulling)
{
    const RobotArgs *args = batch->args;
    Lanes cost = lanes_of(0.0f);
    for (int32_t row = 0; row < args->goal_link_count; row++) {
        int32_t index = lw_ldg(args->goal_links + row);
        if ((uint32_t)index >= (uint32_t)args->robot.link_count)
            return lanes_of(NAN);
        RobotLink link = lw_ldg(args->robot.links + index);
        Transform transform = link_transform(batch, link);
        GoalError error = goal_error(batch, &transform, row, choices);
        cost = cost + vec3_dot(vec3_times(error.position_weights, error.position), error.position) +
               vec3_dot(vec3_times(error.rotation_weights, error.rotation), error.rotation);
        if (pulling)
            pull_toward_goal(batch, link.body, &transform, &error, args->query.weight);
    }
    return cost;
}

/* The bodies are placed. */
LW_INLINE void store_goal_costs(RobotBatch *batch)
{
    const RobotArgs *args = batch->args;
    Ints goals = load_by_entry(batch, args->goal_idx), nearest = ints_of(0);
    batch->bad = batch->bad | (goals < 0) | (goals >= args->goal_count);
    Ints first = ints_select(batch->bad, ints_of(0), goals) * args->choice_count;
    Lanes least = lanes_of(INFINITY);
    for (int32_t choice = 0; choice < args->choice_count; choice++) {
        Lanes cost = choice_cost(batch, first + choice, false);
        batch->bad = batch->bad | mask_not(lanes_abs(cost) < INFINITY);
        nearest = ints_select(cost < least, ints_of(choice), nearest);
        least = lanes_select(cost < least, cost, least);
    }
    store_column(batch, args->out.value, 1, 0,
                 lanes_select(batch->bad, lanes_of(INFINITY), args->query.weight * least));
    store_column(batch, args->out.goal_choice, 1, 0,
                 lanes_from_bits(ints_select(batch->bad, ints_of(OBSTACLE_BAD_INPUT), nearest)));
    if (!args->out.gradient)
        return;
    clear_wrenches(batch, 0);
    choice_cost(batch, first + nearest, true);
    store_joint_gradient(batch, 0, args->out.gradient);
}
