/* The variants of the robot's kernel that list contacts. */
#include "cuda/robot/check.cuh"

int launch_robot_contacts(const RobotArgs *args, size_t work_bytes, void *stream)
{
    RobotLaunch launch = robot_launch_of(args);
    auto kernel = scope_needed(launch) == EVERYTHING ? robot_kernel<STILL, EVERYTHING, ONLY_CONTACTS>
                                                     : robot_kernel<STILL, ATTACHMENTS, ONLY_CONTACTS>;
    return launch_warps(kernel, launch, work_bytes, stream);
}
