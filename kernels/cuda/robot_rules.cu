/* The variants of the robot's kernel that obey a world's rules. */
#include "cuda/robot/check.cuh"

int launch_robot_ruled(const RobotArgs *args, size_t work_bytes, void *stream)
{
    auto kernel = args->query.next_rows               ? robot_kernel<SWEPT, EVERYTHING, ANY_MODE, RULED>
                  : args->query.mode == MODE_CONTACTS ? robot_kernel<STILL, EVERYTHING, ONLY_CONTACTS, RULED>
                                                      : robot_kernel<STILL, EVERYTHING, ANY_MODE, RULED>;
    return launch_warps(kernel, robot_launch_of(args), work_bytes, stream);
}
