#include "base/progress.h"

#include <time.h>

#define SECONDS_BETWEEN_REPORTS 0.05

LwStatus progress_report(Progress *progress, double fraction, LwError *error)
{
    if (!progress->callback)
        return LW_OK;
    struct timespec clock;
    clock_gettime(CLOCK_MONOTONIC, &clock);
    double now = (double)clock.tv_sec + 1e-9 * (double)clock.tv_nsec;
    if (now < progress->next_report && fraction < 1.0)
        return LW_OK;
    progress->next_report = now + SECONDS_BETWEEN_REPORTS;
    if (progress->callback(progress->context, fraction))
        return FAIL(error, LW_ERROR_CANCELLED, "the progress callback cancelled the call at %.0f%%", 100.0 * fraction);
    return LW_OK;
}
