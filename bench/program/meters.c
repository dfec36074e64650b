/* Measuring time and memory. */
#include "program/bench.h"

#include <malloc.h>
#include <stdarg.h>
#include <stdio.h>

/* Not inlined, so that bench/counts.py can count the instructions of each task by this name. */
__attribute__((noinline)) static void run_task_once(const Task *task)
{
    task->run(task->context);
}

static clockid_t clock_of(const Bench *bench)
{
    return bench->cpu_time ? CLOCK_PROCESS_CPUTIME_ID : CLOCK_MONOTONIC;
}

void time_in_turns(const Bench *bench, Task *tasks, int count)
{
    if (bench->once) {
        for (int i = 0; i < count; i++) {
            run_task_once(&tasks[i]);
            tasks[i].seconds = NAN;
        }
        return;
    }
    clockid_t clock = clock_of(bench);
    /* Short tasks get more turns than were asked for: they cost little, and steady the best. */
    double until = seconds_on(clock) + (bench->quick ? 0.005 : 0.06) * bench->rounds;
    for (int round = 0; round < bench->rounds || seconds_on(clock) < until; round++) {
        for (int i = 0; i < count; i++) {
            double start = seconds_on(clock);
            tasks[i].run(tasks[i].context);
            double seconds = seconds_on(clock) - start;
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

double time_once(const Bench *bench, void (*run)(void *context), void *context)
{
    double start = seconds_on(clock_of(bench));
    run_task_once(&(Task){run, context});
    return seconds_on(clock_of(bench)) - start;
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
