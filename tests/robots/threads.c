#include "test_robot.h"

Test(threads, robot_results_have_the_same_bits_for_any_count)
{
    RobotCase robot_case = robot_case_of(random_test_robot(7, 3), random_scene(3, 8, LW_CLOUD, 0.8, 0.3), 601, 5);
    size_t bytes = sizeof(float) * 601 * 5;
    LwDevice *one = cpu_with_threads(1), *several = cpu_with_threads(5);
    Run alone = run_start(one, &robot_case, LW_WANT_GRADIENT),
        shared = run_start(several, &robot_case, LW_WANT_GRADIENT);
    for (QueryMode mode = 0; mode < QUERY_MODES; mode++) {
        run_robot_query(&alone, &robot_case, mode);
        run_robot_query(&shared, &robot_case, mode);
        cr_assert(!memcmp(alone.out->value, shared.out->value, bytes) &&
                  !memcmp(alone.out->gradient, shared.out->gradient, 7 * bytes));
    }
    run_end(alone);
    run_end(shared);
    lw_device_release(one);
    lw_device_release(several);
}

Test(threads, edges_get_the_same_answers_for_any_count)
{
    enum { EDGES = 700 };
    const TestRobot *test_robot = random_test_robot(7, 3);
    RobotCase robot_case = robot_case_of(test_robot, random_scene(3, 8, LW_CYLINDER, 0.8, 0.3), EDGES, 1);
    robot_case.input.configs = random_configs(test_robot, EDGES, 2, 0.5);
    robot_case.input.flags = LW_ROBOT_EDGES;
    LwDevice *one = cpu_with_threads(1), *several = cpu_with_threads(5);
    Run alone = run_start(one, &robot_case, 0), shared = run_start(several, &robot_case, 0);
    OK(lw_robot_edges(alone.world, alone.buffer, NULL, &last_error));
    OK(lw_robot_edges(shared.world, shared.buffer, NULL, &last_error));
    int blocked = 0;
    for (int edge = 0; edge < EDGES; edge++) {
        NEAR(shared.out->value[edge], alone.out->value[edge], 0);
        blocked += alone.out->value[edge] == 1;
    }
    cr_assert(blocked > 0 && blocked < EDGES);
    run_end(alone);
    run_end(shared);
    lw_device_release(one);
    lw_device_release(several);
}
