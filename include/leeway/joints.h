/* A robot's joints, and the numbers of its configurations. Part of <leeway/leeway.h>.
 *
 * A configuration is a row of numbers. Most joints are one number; a planar joint is 3, a ball 4, and a floating one 7.
 * LwRobotInfo describes the numbers, although its fields are called joint_count, joint_names and joint_types, and so
 * does [joints] in the shape of a configuration. LwJointInfo describes the joints. */
#ifndef LEEWAY_JOINTS_H
#define LEEWAY_JOINTS_H

#include <leeway/base.h>

LW_BEGIN_C

/* What lw_robot_joints returns; owned by the robot. Later releases may append fields. */
typedef struct LwJointInfo {
    size_t size;
    const char *const *names;               /* [count]: the joints that a configuration sets, in its order */
    const int32_t *types;                   /* [count], each an LwJointType */
    const int32_t *first_numbers;           /* [count + 1]: where each joint's numbers start, and then number_count */
    const int32_t *first_velocities;        /* [count + 1]: likewise for velocities, of which a quaternion has three */
    const float *velocity_limits;           /* [velocity_count], in m/s or rad/s; infinite where there is none */
    const float *neutral;                   /* [number_count]: the configuration with each link at its given pose */
    const char *const *configuration_names; /* [configuration_count] */
    const float *configurations; /* [configuration_count, number_count]; neutral for a joint that one does not set */
    int32_t count;
    int32_t number_count; /* the same as LwRobotInfo.joint_count */
    int32_t velocity_count;
    int32_t derivative_count; /* the columns of gradients and Jacobians: number_count or velocity_count */
    int64_t configuration_count;
    uint32_t quaternion_order; /* LwQuaternionOrder */
    uint32_t derivatives;      /* LwDerivatives */
} LwJointInfo;

/* The joints of a robot, their velocity limits, and its named configurations. */
LW_API const LwJointInfo *lw_robot_joints(const LwRobot *robot);
/* Writes the configurations [count, numbers] that lie at `fractions` [count] of the `edges` [count, 2, numbers], on the
 * path that lw_robot_edges certifies: a quaternion turns the short way at a steady rate, and comes out of unit length.
 * All three arrays are in host memory. */
LW_API LwStatus lw_robot_interpolate(const LwRobot *robot, const float *edges, const float *fractions, int64_t count,
                                     float *configs, LwError *error);

LW_END_C

#endif
