/* Rows that time queries. */
#include "program/bench.h"

#include <stdlib.h>
#include <string.h>

static double percent_near(const Query *query)
{
    const float *values = query_values(query);
    int64_t count = workload_count(query->workload), near = 0;
    for (int64_t i = 0; i < count; i++)
        near += query->mode == MODE_DISTANCE || query->mode == MODE_CONTACTS ? values[i] < 0.0f : values[i] > 0.0f;
    return 100.0 * (double)near / (double)count;
}

Figure measure_rate(const Bench *bench, const Row *row)
{
    Workload workload = row_workload(bench, row, bench->device);
    Query query = query_create(&workload, row->mode);
    double seconds = time_alone(bench, query_run, &query);
    if (bench->check)
        check_query(row, &query);
    Figure figure = figure_of(query_rate(&query, seconds), rate_unit(&workload), "%lld in %.3g ms; %.2g%% hit",
                              (long long)workload_count(&workload), 1e3 * seconds, percent_near(&query));
    query_release(&query);
    workload_release(&workload);
    return figure;
}

Figure time_ratio(const Bench *bench, const Row *row, Query first, Query second, const char *unit)
{
    Task tasks[] = {{query_run, &first}, {query_run, &second}};
    time_in_turns(bench, tasks, 2);
    if (bench->check) {
        check_query(row, &first);
        check_query(row, &second);
    }
    size_t bytes = workload_count(first.workload) * sizeof(float);
    if (row->measure == measure_two_threads && memcmp(query_values(&first), query_values(&second), bytes) != 0)
        quit(1, "%s.%s: two threads give other values than one", row->workload, row->name);
    query_release(&first);
    query_release(&second);
    return figure_of(tasks[0].seconds / tasks[1].seconds, unit, "%.3g ms / %.3g ms", 1e3 * tasks[0].seconds,
                     1e3 * tasks[1].seconds);
}

static Figure mode_ratio(const Bench *bench, const Row *row, Mode first, Mode second, const char *unit)
{
    Workload workload = row_workload(bench, row, bench->device);
    Figure figure = time_ratio(bench, row, query_create(&workload, first), query_create(&workload, second), unit);
    workload_release(&workload);
    return figure;
}

Figure measure_collide_gain(const Bench *bench, const Row *row)
{
    return mode_ratio(bench, row, MODE_COST, MODE_COLLIDE, "x as fast");
}

Figure measure_swept_price(const Bench *bench, const Row *row)
{
    return mode_ratio(bench, row, MODE_SWEPT_COST, MODE_COST, "x as long");
}

Figure measure_contacts_price(const Bench *bench, const Row *row)
{
    return mode_ratio(bench, row, MODE_CONTACTS, MODE_COST, "x as long");
}

Figure measure_two_threads(const Bench *bench, const Row *row)
{
    const LwDeviceInfo *info = lw_device_info(bench->device);
    if (info->gpu >= 0)
        return (Figure){.skipped = "it is about the CPU"};
    if (bench->cpu_time)
        return (Figure){.skipped = "--cpu-time adds up the threads"};
    Workload workloads[2];
    for (int i = 0; i < 2; i++) {
        const LwDeviceDef *def =
            LW_DEF(LwDeviceDef, .name = "cpu", .instruction_set = info->instruction_set, .threads = i + 1);
        LwDevice *device = must_have(lw_device_create(def, &last_error));
        workloads[i] = row_workload(bench, row, device);
        lw_device_release(device);
    }
    Figure figure = time_ratio(bench, row, query_create(&workloads[0], row->mode),
                               query_create(&workloads[1], row->mode), "x as fast");
    workload_release(&workloads[0]);
    workload_release(&workloads[1]);
    return figure;
}

Figure measure_sign_price(const Bench *bench, const Row *row)
{
    Workload solid = row_workload(bench, row, bench->device), shell = solid;
    LwObstacleDef obstacle = {.size = sizeof obstacle};
    must(lw_obstacle_get(solid.world, 0, 0, &obstacle, &last_error));
    obstacle.flags |= LW_OBSTACLE_NOT_SOLID;
    shell.world = must_have(lw_world_create(bench->device, NULL, &last_error));
    must(lw_obstacle_set(shell.world, 0, 0, &obstacle, &last_error));
    must(lw_world_commit(shell.world, &last_error));
    Figure ratio =
        time_ratio(bench, row, query_create(&solid, row->mode), query_create(&shell, row->mode), "x as long");
    Figure figure = figure_of(ratio.value, ratio.unit, "%s; %lld boundary edges", ratio.note,
                              (long long)lw_mesh_info(obstacle.mesh)->boundary_edge_count);
    lw_world_release(shell.world);
    workload_release(&solid);
    return figure;
}

typedef struct SmallCalls {
    const Workload *trajectories;
    Query query; /* bound to one step's spheres */
} SmallCalls;

/* Each call gets the next step's spheres, as in a control loop. Copying them in is timed too. */
static void run_small_calls(void *context)
{
    SmallCalls *calls = context;
    const Workload *all = calls->trajectories;
    int64_t floats = all->sphere_count * all->width;
    for (int64_t step = 0; step < all->batch * all->horizon; step++) {
        memcpy(calls->query.workload->values, all->values + step * floats, floats * sizeof(float));
        query_run(&calls->query);
    }
}

Figure measure_small_call(const Bench *bench, const Row *row)
{
    Workload all = row_workload(bench, row, bench->device), one = all;
    one.batch = one.horizon = 1;
    one.values = allocate(one.sphere_count, sizeof(float[4]));
    SmallCalls calls = {&all, query_create(&one, row->mode)};
    int64_t count = all.batch * all.horizon;
    double seconds = time_alone(bench, run_small_calls, &calls);
    if (bench->check)
        check_query(row, &calls.query);
    query_release(&calls.query);
    free(one.values);
    workload_release(&all);
    return figure_of(1e6 * seconds / (double)count, "us", "mean of %lld calls", (long long)count);
}
