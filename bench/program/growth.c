/* Rows that compare a workload with one ten times its size. */
#include "program/bench.h"

typedef struct Sized {
    Workload workload;
    Query query;
    double bytes; /* of the world, the input and the output */
} Sized;

/* The larger comes first. */
static void make_both(const Bench *bench, const Row *row, Sized both[2])
{
    for (int i = 0; i < 2; i++) {
        WorkloadSize size = i == 0 ? row->larger : row->size;
        size.quick = bench->quick;
        double before = heap_bytes();
        both[i].workload = workload_make(bench->device, row->workload, size);
        both[i].query = query_create(&both[i].workload, row->mode);
        both[i].bytes = heap_bytes() - before;
    }
}

static void release_both(Sized both[2])
{
    for (int i = 0; i < 2; i++) {
        query_release(&both[i].query);
        workload_release(&both[i].workload);
    }
}

Figure measure_time_growth(const Bench *bench, const Row *row)
{
    Sized both[2];
    make_both(bench, row, both);
    Task tasks[] = {{query_run, &both[0].query}, {query_run, &both[1].query}};
    time_in_turns(bench, tasks, 2);
    if (bench->check)
        check_query(row, &both[0].query);
    release_both(both);
    return figure_of(tasks[0].seconds / tasks[1].seconds, "x as long", "%.3g ms / %.3g ms", 1e3 * tasks[0].seconds,
                     1e3 * tasks[1].seconds);
}

Figure measure_memory_growth(const Bench *bench, const Row *row)
{
    Sized both[2];
    make_both(bench, row, both);
    release_both(both);
    return figure_of(both[0].bytes / both[1].bytes, "x the memory", "%.3g MB / %.3g MB", both[0].bytes / 1e6,
                     both[1].bytes / 1e6);
}
