/* The output link_jacobians: [links, 6, derivatives] for each row. */
#pragma once

#include "robot/lane_batch.h"

/* The bodies are placed, and no later moment has been. */
LW_OUTLINE void store_link_jacobians(const RobotBatch *batch)
{
    const RobotParams *robot = &batch->args->robot;
    int64_t columns = robot->joints.derivative_count, width = 6 * columns * robot->link_count;
    for (int64_t index = 0; index < robot->link_count; index++) {
        RobotLink link = lw_ldg(robot->links + index);
        Vec3 origin = link_transform(batch, link).origin;
        for (int64_t column = 0; column < columns; column++) {
            Twist twist = {vec3_zero(), vec3_zero()};
            EACH_FREEDOM(freedom, robot, column)
                if (freedom_moves(freedom, link.body))
                    twist = twist_add_screw(twist, screw_of(batch, 0, freedom), origin);
            Lanes rows[6] = {twist.linear.x,  twist.linear.y,  twist.linear.z,
                             twist.angular.x, twist.angular.y, twist.angular.z};
            for (int row = 0; row < 6; row++)
                store_column(batch, batch->args->out.link_jacobians, width, (6 * index + row) * columns + column,
                             lanes_select(batch->bad, lanes_of(0.0f), rows[row]));
        }
    }
}
