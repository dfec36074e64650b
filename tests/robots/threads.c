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
