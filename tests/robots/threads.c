#include "figure.h"

Test(threads, robot_results_have_the_same_bits_for_any_count)
{
    Trial trial = trial_of(random_figure(7, 3), random_room(3, 8, LW_CLOUD, 0.8, 0.3), 601, 5);
    size_t bytes = sizeof(float) * 601 * 5;
    LwDevice *one = cpu_with_threads(1), *several = cpu_with_threads(5);
    Run alone = run_start(one, &trial, LW_WANT_GRADIENT), shared = run_start(several, &trial, LW_WANT_GRADIENT);
    for (Question question = 0; question < QUESTIONS; question++) {
        run_question(&alone, &trial, question);
        run_question(&shared, &trial, question);
        cr_assert(!memcmp(alone.out->value, shared.out->value, bytes) &&
                  !memcmp(alone.out->gradient, shared.out->gradient, 7 * bytes));
    }
    run_end(alone);
    run_end(shared);
    lw_device_release(one);
    lw_device_release(several);
}
