/* The links' Jacobians. A warp places a configuration, and then each lane takes one column of one link. */
#include "cuda/robot/kinematics.cuh"
#include "cuda/robot/launch.cuh"
#include "cuda/robot/link_jacobians.cuh"

static __global__ void __launch_bounds__(WARP_SIZE) link_jacobians_kernel(const __grid_constant__ RobotLaunch launch)
{
    const RobotParams &robot = launch.args.robot;
    RobotWarp warp = robot_warp_of(launch, {STILL, MODE_COST, EVERYTHING});
    const float *configuration = configuration_at(warp, 0);
    bool usable = place_root(&warp) && warp.env >= 0;
    usable &= !place_bodies(&warp, {configuration, configuration, 0.0f});

    const uint32_t columns = (uint32_t)robot.joints.derivative_count, items = (uint32_t)robot.link_count * columns;
    float *jacobians = launch.args.out.link_jacobians + 6 * row_of(warp) * items;
    EACH_IN_LANES(item, 0, items) {
        uint32_t index = item / columns, column = item - index * columns;
        RobotLink link = lw_ldg(robot.links + index);
        Transform body = body_transform(warp, link.body, 0);
        Vec3 origin = transform_point(&body, transform_of(link.frame).origin);
        Twist twist = {vec3_zero(), vec3_zero()};
        EACH_FREEDOM(freedom, &robot, column)
            if (usable && freedom_moves(freedom, link.body))
                twist = twist_add_screw(twist, screw_of(warp, 0, freedom), origin);
        const float rows[6] = {twist.linear.x,  twist.linear.y,  twist.linear.z,
                               twist.angular.x, twist.angular.y, twist.angular.z};
        LW_UNROLL
        for (uint32_t row = 0; row < 6; row++)
            jacobians[(size_t)(6 * index + row) * columns + column] = rows[row];
    }
}

int launch_link_jacobians(const RobotArgs *args, size_t work_bytes, void *stream)
{
    return launch_warps(link_jacobians_kernel, robot_launch_of(args), work_bytes, stream);
}
