/* Tells the caller of a long call how far it has come, and lets the caller cancel it. */
#pragma once

#include "base/error.h"

typedef struct Progress {
    LwProgress *callback; /* may be NULL */
    void *context;
    double next_report; /* seconds on the monotonic clock; start it at 0 */
} Progress;

/* Cheap enough to call every millisecond: the callback hears of the first report, of a fraction of 1, and of 20 a
 * second between them. Fails with LW_ERROR_CANCELLED if the callback asks to stop. */
LwStatus progress_report(Progress *progress, double fraction, LwError *error);
