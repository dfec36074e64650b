#include "fit/task.h"

#include <math.h>
#include <pthread.h>
#include <time.h>

typedef struct Worker {
    FitWork *work;
    const void *context;
    LwStatus status;
    LwError error;
} Worker;

static void *run_worker(void *argument)
{
    Worker *worker = argument;
    worker->status = worker->work(worker->context, &worker->error);
    return NULL;
}

static bool joins_soon(pthread_t thread)
{
    enum { WAIT_NANOSECONDS = 20000000, SECOND = 1000000000 };
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_sec += (until.tv_nsec + WAIT_NANOSECONDS) / SECOND;
    until.tv_nsec = (until.tv_nsec + WAIT_NANOSECONDS) % SECOND;
    return pthread_timedjoin_np(thread, NULL, &until) == 0;
}

LwStatus fit_task_run(FitTask *task, Progress *progress, FitWork *work, const void *context, LwError *error)
{
    Worker worker = {work, context};
    pthread_t thread;
    TRY(progress_report(progress, 0.0, error));
    /* If the system refuses a thread, the fit still runs, and only the reports in between are lost. */
    if (!progress->callback || pthread_create(&thread, NULL, run_worker, &worker) != 0)
        return work(context, error);
    while (!joins_soon(thread)) {
        double fraction = 1e-9 * (double)atomic_load_explicit(&task->done, memory_order_relaxed);
        fraction = fmin(fraction / fmax(atomic_load(&task->stages), 1.0), 0.99);
        LwStatus status = progress_report(progress, fraction, error);
        if (status != LW_OK) {
            atomic_store(&task->cancelled, true);
            pthread_join(thread, NULL);
            return status;
        }
    }
    return worker.status == LW_OK ? LW_OK : FAIL(error, worker.status, "%s", worker.error.message);
}
