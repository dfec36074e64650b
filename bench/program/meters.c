/* Measuring time and memory. */
#include "program/bench.h"

#include <malloc.h>
#include <stdarg.h>
#include <stdio.h>
#include <time.h>

static double now(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

void time_in_turns(const Bench *bench, Task *tasks, int count)
{
    if (bench->check_only) {
        for (int i = 0; i < count; i++) {
            tasks[i].run(tasks[i].context);
            tasks[i].seconds = NAN;
        }
        return;
    }
    clockid_t clock = bench->cpu_time ? CLOCK_PROCESS_CPUTIME_ID : CLOCK_MONOTONIC;
    /* Short tasks get more turns than were asked for: they cost little, and steady the best. */
    double until = now(clock) + (bench->quick ? 0.005 : 0.06) * bench->rounds;
    for (int round = 0; round < bench->rounds || now(clock) < until; round++) {
        for (int i = 0; i < count; i++) {
            double start = now(clock);
            tasks[i].run(tasks[i].context);
            double seconds = now(clock) - start;
            tasks[i].seconds = round == 0 ? seconds : fmin(seconds, tasks[i].seconds);
        }
    }
}

double time_alone(const Bench *bench, void (*run)(void *context), void *context)
{
    Task task = {run, context};
    time_in_turns(bench, &task, 1);
    return task.seconds;
}

double heap_bytes(void)
{
    struct mallinfo2 heap = mallinfo2();
    return (double)(heap.uordblks + heap.hblkhd);
}

Figure figure_of(double value, const char *unit, const char *note_format, ...)
{
    Figure figure = {.value = value, .unit = unit};
    va_list arguments;
    va_start(arguments, note_format);
    vsnprintf(figure.note, sizeof figure.note, note_format, arguments);
    va_end(arguments);
    return figure;
}
