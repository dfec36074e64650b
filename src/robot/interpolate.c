/* The configurations along an edge, in double precision. kernels/robot/ball_joint.h has the kernels' own. */
#include "robot/robot.h"

static void normalise(const float *given, double unit[QUATERNION_NUMBERS])
{
    double length = hypot(hypot((double)given[0], (double)given[1]), hypot((double)given[2], (double)given[3]));
    for (int i = 0; i < QUATERNION_NUMBERS; i++)
        unit[i] = given[i] / length;
}

/* An end that is no rotation gives NaN. */
static void turn_the_short_way(const float *start, const float *end, double fraction, float *between)
{
    double from[QUATERNION_NUMBERS], to[QUATERNION_NUMBERS], cosine = 0.0, rounding = 0.0;
    normalise(start, from);
    normalise(end, to);
    for (int i = 0; i < QUATERNION_NUMBERS; i++) {
        cosine += from[i] * to[i];
        rounding += HALF_TURN_ROUNDING * fabs(from[i] * to[i]);
    }
    double sign = cosine < -rounding ? -1.0 : 1.0, angle = fmax(acos(fmin(sign * cosine, 1.0)), 1e-6);
    for (int i = 0; i < QUATERNION_NUMBERS; i++)
        between[i] =
            (float)((from[i] * sin((1.0 - fraction) * angle) + sign * to[i] * sin(fraction * angle)) / sin(angle));
}

LwStatus lw_robot_interpolate(const LwRobot *robot, const float *edges, const float *fractions, int64_t count,
                              float *configs, LwError *error)
{
    if (!robot)
        return fail_missing(error, "the robot");
    int64_t numbers = robot->info.joint_count;
    if (count < 0 || (count && numbers && !(edges && fractions && configs)))
        return FAIL_ARGUMENT(error, "edges, fractions and configs must each hold `count` rows");
    for (int64_t row = 0; numbers && row < count; row++) {
        const float *start = edges + 2 * row * numbers, *end = start + numbers;
        float *between = configs + row * numbers;
        for (int64_t i = 0; i < numbers; i += joint_number_count((LwJointType)robot->info.joint_types[i])) {
            if (robot->info.joint_types[i] == LW_JOINT_BALL)
                turn_the_short_way(start + i, end + i, fractions[row], between + i);
            else
                between[i] = (float)((1.0 - fractions[row]) * start[i] + (double)fractions[row] * end[i]);
        }
    }
    return LW_OK;
}
