/* A running fit's progress, and the flag that cancels it. Any thread may use them. */
#pragma once

#include "base/progress.h"

#include <stdatomic.h>

typedef struct FitTask {
    atomic_bool cancelled;
    atomic_llong done; /* in billionths of a stage */
    atomic_int stages; /* how many fits the task is; 0 is one */
} FitTask;

static inline void fit_task_advance(FitTask *task, double fraction)
{
    atomic_fetch_add_explicit(&task->done, (long long)(1e9 * fraction), memory_order_relaxed);
}

typedef LwStatus FitWork(const void *context, LwError *error);

/* Runs `work`, which is to fail soon after task->cancelled is set. If there is a progress callback, the work gets a
 * thread of its own, so that the calling thread is free to report at a steady rate. */
LwStatus fit_task_run(FitTask *task, Progress *progress, FitWork *work, const void *context, LwError *error);
