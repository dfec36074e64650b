/* Forward kinematics by a warp: every joint's own move at once, then the products from the root outward. */
#pragma once

#include "cuda/robot/screws.cuh"
#include "robot/spread.h"

/* The joint values that a warp places: `first` at moment 0 and `second` at moment 1, or for an edge those between the
 * two at the ends of the stretches that start at `from`. */
struct Configurations {
    const float *first, *second;
    float from;
};

LW_INLINE float value_at(const RobotWarp &warp, Configurations configurations, int32_t column, uint32_t moment)
{
    if (warp.variant.motion != EDGES)
        return lw_ldg((moment ? configurations.second : configurations.first) + column);
    float start = lw_ldg(configurations.first + column), end = lw_ldg(configurations.second + column);
    return start + (configurations.from + (float)moment * warp.width) * (end - start);
}

LW_INLINE BallNumbers ball_numbers_of(const RobotWarp &warp, Configurations configurations, int32_t column,
                                      uint32_t moment)
{
    if (warp.variant.motion != EDGES)
        return ball_numbers_at((moment ? configurations.second : configurations.first) + column);
    Arc arc = arc_between(configurations.first + column, configurations.second + column);
    return arc_at(&arc, configurations.from + (float)moment * warp.width);
}

/* Anchors the robot at its base. Returns whether that pose is usable. */
LW_INLINE bool place_root(RobotWarp *warp)
{
    const RobotArgs &args = warp->args;
    Transform root = {{vec3(1.0f, 0.0f, 0.0f), vec3(0.0f, 1.0f, 0.0f), vec3(0.0f, 0.0f, 1.0f)}, vec3_zero()};
    bool usable = true;
    if (args.base_poses && warp->env >= 0 && warp->env < args.base_count) {
        float pose[7];
        LW_UNROLL
        for (int i = 0; i < 7; i++)
            pose[i] = lw_ldg(args.base_poses + 7 * (int64_t)warp->env + i);
        root = transform_of_pose(pose, &usable);
    }
    warp->anchor = root.origin;
    if (warp_lane() < moments_of(*warp))
        set_body_transform(*warp, 0, warp_lane(), {root.axes, vec3_zero()});
    return usable;
}

/* Gives each moving body its transform within its parent. Returns the lanes that met an unusable joint value. */
LW_INLINE uint32_t move_joints(const RobotWarp &warp, Configurations configurations)
{
    bool usable = true;
    EACH_IN_LANES(item, moments_of(warp), warp.args.robot.body_count * moments_of(warp)) {
        auto [index, moment] = split_moment(warp, item);
        Body body = lw_ldg(warp.args.robot.bodies + index);
        if (takes_ball_joints(warp) && body.ball) {
            BallRotation rotation =
                ball_rotation(&warp.args.robot, ball_numbers_of(warp, configurations, body.column, moment));
            usable &= rotation.usable;
            set_body_transform(warp, index, moment, ball_joint_move(transform_of(body.rest), rotation.quaternion));
            continue;
        }
        float value = joint_value(body, value_at(warp, configurations, body.column, moment));
        usable &= joint_value_is_usable(value);
        set_body_transform(warp, index, moment,
                           joint_move(transform_of(body.rest), body.slides, usable ? value : 0.0f));
    }
    return warp_vote(!usable);
}

/* Multiplies each of those by its parent's, in place. A lane takes one row of the matrices at one moment. */
LW_INLINE void compose_bodies(const RobotWarp &warp)
{
    const RobotParams &robot = warp.args.robot;
    const bool works = warp_lane() < 3 * moments_of(warp);
    const uint32_t moment = works && moments_of(warp) > 1 ? warp_lane() / 3 : 0, own_row = works ? warp_lane() : 0;
    __syncwarp();
    Float4 outer = workspace_load<Float4>(warp, own_row);
    LW_UNROLL_TWICE
    for (uint32_t body = 1; body < (uint32_t)robot.body_count; body++) {
        uint32_t parent = (uint32_t)lw_ldg(&robot.bodies[body].parent);
        LW_ASSERT(parent < body);
        if (works && parent != body - 1)
            outer = workspace_load<Float4>(warp, transform_at(warp, parent, 0) + own_row);
        Transform inner = body_transform(warp, body, moment);
        Vec3 along = vec3_of(float4_xyz(outer)), axes = axes_project(inner.axes, along);
        outer = {axes.x, axes.y, axes.z, shifted_dot(along, inner.origin, outer.w)};
        __syncwarp();
        if (works)
            workspace_store(warp, transform_at(warp, body, 0) + own_row, outer);
    }
    __syncwarp();
}

/* Moves the anchor to the last body if that is far away, and returns whether it did. */
LW_INLINE bool follow_with_anchor(RobotWarp *warp)
{
    Vec3 last = body_transform(*warp, (uint32_t)warp->args.robot.body_count - 1, 0).origin;
    if (!warp_any(vec3_largest(vec3_abs(last)) > ANCHOR_REACH))
        return false;
    Vec3 anchor = vec3_add(warp->anchor, last);
    if (warp_lane() < moments_of(*warp)) {
        Transform root = body_transform(*warp, 0, warp_lane());
        root.origin = vec3_add(root.origin, vec3_sub(warp->anchor, anchor));
        set_body_transform(*warp, 0, warp_lane(), root);
    }
    __syncwarp();
    warp->anchor = anchor;
    return true;
}

/* The root is placed. Returns the lanes that met an unusable joint value; in a sweep, the odd ones have moment 1. */
LW_INLINE uint32_t place_bodies(RobotWarp *warp, Configurations configurations)
{
    LW_NO_UNROLL
    for (bool again = false;; again = true) {
        __syncwarp();
        uint32_t unusable = move_joints(*warp, configurations);
        compose_bodies(*warp);
        if (again || !follow_with_anchor(warp))
            return unusable;
    }
}

/* See robot/spread.h. The bodies are placed. It is worked out again wherever it is needed, which spares a register. */
LW_INLINE float allowance_of(const RobotWarp &warp)
{
    const RobotParams &robot = warp.args.robot;
    if (warp.variant.scope == PRIMITIVES || !robot_may_spread(&robot))
        return 0.0f;
    float spread = 0.0f;
    EACH_IN_LANES(item, 0, robot.body_count * moments_of(warp)) {
        auto [body, moment] = split_moment(warp, item);
        spread = larger(spread, body_spread(&robot, (int32_t)body, body_transform(warp, body, moment).origin));
    }
    return spread_allowance(&robot, -warp_least(-spread));
}

/* The bound with which the check against the world, or against the robot itself, starts. */
LW_INLINE float first_bound(const RobotWarp &warp, bool self)
{
    float limit = self ? warp.args.self_limit : warp.args.query.limit;
    return warp.variant.scope == PRIMITIVES ? limit : limit + allowance_of(warp);
}

/* Makes a group of each held sphere. Returns whether they are all usable. */
LW_INLINE bool gather_held(const RobotWarp &warp)
{
    if (warp.variant.scope == PRIMITIVES || !warp.args.held_count)
        return true;
    bool usable = true;
    EACH_IN_LANES(held, 0, held_count_of(warp)) {
        SphereGroup group = held_group(&warp.args, warp.env, (int32_t)held);
        usable &= group.link >= 0;
        workspace_store(warp, warp.launch.layout.held + 3 * held, group);
    }
    __syncwarp();
    return !warp_any(!usable);
}

/* The bodies are placed. */
LW_INLINE void place_balls(const RobotWarp &warp)
{
    EACH_IN_LANES(item, 0, group_count_of(warp) * moments_of(warp)) {
        auto [index, moment] = split_moment(warp, item);
        SphereGroup group = group_at(warp, index);
        Transform body = body_transform(warp, group.body, moment);
        Vec3 centre = transform_point(&body, vec3_of(float4_xyz(group.bound)));
        float radius = warp.variant.scope == PRIMITIVES || group.first < group.end ? group.bound.w : -INFINITY;
        if (warp.variant.motion == EDGES)
            radius += chord_bound_in_world(chain_to(warp, group.body), group.lever, warp.width).error;
        workspace_store(warp, warp.launch.layout.balls + item, Float4{centre.x, centre.y, centre.z, radius});
    }
    __syncwarp();
}
