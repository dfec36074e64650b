/* Gradients by the base, by held spheres and of one part, against the brute force's finite differences. */
#include "test_robot.h"

enum { WANT = LW_WANT_PARTS | LW_WANT_BASE_GRADIENT | LW_WANT_HELD_GRADIENT };
enum { WORLD, SELF };

static double exact_part(const RobotCase *robot_case, QueryMode mode, int64_t row, int part)
{
    Configuration configuration = configuration_at(robot_case, row);
    ExpectedValues values = exact_values(robot_case, row, &configuration, NULL, NULL);
    return (mode == QUERY_COST ? values.cost : values.distance)[part].low;
}

/* NAN at a kink, where the slopes on the two sides differ. */
static double slope_by(float *number, const RobotCase *robot_case, QueryMode mode, int64_t row, int part)
{
    const float given = *number, step = 1.0f / 8192;
    double values[3];
    for (int i = 0; i < 3; i++) {
        *number = given + step * (float)(i - 1);
        values[i] = exact_part(robot_case, mode, row, part);
    }
    *number = given;
    return fabs(values[0] - 2 * values[1] + values[2]) < 0.01 * step ? (values[2] - values[0]) / (2 * step) : NAN;
}

static int check_slope(double actual, double expected)
{
    if (!isnan(expected))
        NEAR(actual, expected, 0.02);
    return fabs(expected) > 0.05;
}

/* Returns how many of the slopes are clearly not zero. */
static int check_row(const RobotCase *robot_case, const LwRobotOutput *out, QueryMode mode, int64_t row, int part)
{
    const LwAttachments *held = robot_case->input.attachments;
    int env = env_of(robot_case, row), sloped = 0;
    if (env >= robot_case->input.base_count)
        return 0;
    for (int axis = 0; axis < 3; axis++)
        sloped +=
            check_slope(out->base_gradient[6 * row + axis],
                        slope_by((float *)robot_case->input.base_poses + 7 * env + axis, robot_case, mode, row, part));
    for (int i = 0; i < held->count; i++)
        sloped += check_slope(
            out->held_gradient[4 * (row * held->count + i) + 3],
            slope_by((float *)held->spheres + 4 * (env * held->count + i) + 3, robot_case, mode, row, part));
    return sloped;
}

Test(input_gradients, are_those_of_the_part_that_is_named)
{
    RobotCase robot_case = robot_case_of(random_test_robot(5, 2), random_scene(3, 6, LW_PLANE, 0.6, 0.4), 19, 1);
    add_bases_and_attachments(&robot_case);
    robot_case.query.activation = robot_case.query.self_activation = 0.15f;
    for (Devices on = {0}; next_device(&on);) {
        Run run = run_start(on.device, &robot_case, WANT);
        for (QueryMode mode = QUERY_DISTANCE; mode <= QUERY_COST; mode++)
            for (int part = WORLD; part <= SELF; part++) {
                robot_case.query.flags = part == SELF ? LW_QUERY_GRADIENT_OF_SELF : LW_QUERY_GRADIENT_OF_WORLD;
                run_robot_query(&run, &robot_case, mode);
                int sloped = 0;
                for (int64_t row = 0; row < robot_case.input.batch; row++)
                    sloped += check_row(&robot_case, run.out, mode, row, part);
                cr_assert(sloped > 0, "mode %d, part %d", mode, part);
            }
        run_end(run);
    }
}

Test(input_gradients, of_one_part_need_the_parts)
{
    RobotCase robot_case = robot_case_of(pointer_robot(0.1f), (TestScene){0}, 1, 1);
    robot_case.query.flags = LW_QUERY_GRADIENT_OF_SELF;
    LwDevice *device = cpu_with_threads(1);
    Run run = run_start(device, &robot_case, LW_WANT_GRADIENT);
    REFUSED(lw_robot_cost(run.world, run.buffer, &robot_case.query, &last_error), LW_ERROR_ARGUMENT, "LW_WANT_PARTS");
    run_end(run);
    lw_device_release(device);
}
