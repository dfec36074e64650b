/* The outputs that say where the robot is, and which contact it names. */
#pragma once

#include "cuda/robot/accumulator.cuh"

/* `configurations` holds one, or an edge's two. */
LW_INLINE void store_outside_limits(const RobotWarp &warp, const float *configurations, uint32_t count)
{
    const RobotParams &robot = warp.args.robot;
    if (!warp.args.out.outside_limits)
        return;
    bool outside = false;
    EACH_IN_LANES(i, 0, count * robot.joint_count)
        outside |= joint_is_outside_limits(
            &robot, (int32_t)i - (i < (uint32_t)robot.joint_count ? 0 : robot.joint_count), lw_ldg(configurations + i));
    if (takes_ball_joints(warp) && robot.joints.ball_count && warp_lane() < count)
        outside |= ball_joints_are_outside_limits(&robot, configurations + warp_lane() * robot.joint_count);
    outside = warp_any(outside);
    if (warp_lane() == 0)
        warp.args.out.outside_limits[row_of(warp)] = outside;
}

LW_INLINE void store_three(float *at, Vec3 v, bool usable)
{
    at[0] = usable ? v.x : NAN, at[1] = usable ? v.y : NAN, at[2] = usable ? v.z : NAN;
}

/* The bodies are placed. */
LW_INLINE void store_places(const RobotWarp &warp, bool usable)
{
    const RobotParams &robot = warp.args.robot;
    const RobotOutput &out = warp.args.out;
    if (out.link_poses) {
        EACH_IN_LANES(index, 0, robot.link_count) {
            RobotLink link = lw_ldg(robot.links + index);
            Transform body = body_transform(warp, link.body, 0),
                      own = transform_compose(&body, transform_of(link.frame));
            Quaternion turn = quaternion_of_axes(own.axes);
            float *pose = out.link_poses + 7 * (row_of(warp) * robot.link_count + index);
            store_three(pose, vec3_add(own.origin, warp.anchor), usable);
            pose[3] = turn.w;
            store_three(pose + 4, turn.v, usable);
        }
    }
    if (out.spheres) {
        EACH_IN_LANES(index, 0, robot.sphere_count) {
            SphereName name = lw_ldg(robot.sphere_names + index);
            Float4 local = lw_ldg(robot.spheres + index);
            Transform body = body_transform(warp, name.body, 0);
            float *sphere = out.spheres + 4 * (row_of(warp) * robot.sphere_count + name.index);
            store_three(sphere, vec3_add(transform_point(&body, vec3_of(float4_xyz(local))), warp.anchor), usable);
            sphere[3] = local.w;
        }
    }
}

/* By one lane. `witness` is NULL if there is none. */
LW_INLINE void store_contact(const RobotWarp &warp, int32_t *array, const RobotContact *witness, bool usable)
{
    if (!array)
        return;
    int32_t none = usable ? OBSTACLE_NONE : OBSTACLE_BAD_INPUT;
    array[2 * row_of(warp)] = usable && witness ? witness->link : none;
    array[2 * row_of(warp) + 1] = usable && witness ? witness->other : none;
}
