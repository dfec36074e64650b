#include "bench.h"

#include <stdio.h>

/* Microseconds for one query of `rows` rows. */
static void measure_size(Bench *bench, const Scenario *cpu, const Scenario *gpu, int64_t rows)
{
    QuerySpec spec;
    timed_spec(&cpu->workload, 0, &spec);
    Batch on_host = bench_batch_make(&cpu->workload, rows, LW_MEMORY_HOST),
          on_gpu = bench_batch_make(&cpu->workload, rows, LW_MEMORY_DEVICE);
    Query expected = query_bind(cpu, &on_host, spec), resident = query_bind(gpu, &on_gpu, spec),
          staged = query_bind(gpu, &on_host, spec);
    cudaGraphExec_t graph = graph_capture(&bench->timer, query_run, &resident);

    double on_cpu = seconds_until_done(&bench->timer, query_run, &expected);
    double replayed = seconds_until_done(&bench->timer, graph_replay, graph);
    bench->passed &= queries_agree("a graph", &resident, 0, &expected);
    double called = seconds_until_done(&bench->timer, query_run, &resident);
    double between_events = seconds_on_gpu(&bench->timer, graph_replay, graph);
    double from_host = seconds_until_done(&bench->timer, query_run, &staged);
    bench->passed &= queries_agree("the GPU on host arrays", &staged, 0, &expected);
    printf("| %s | %s | %lld | %.1f | %.1f | %.1f | %.1f | %.1f |\n", cpu->name, spec_name(spec).text,
           (long long)workload_count(&on_host.shape), 1e6 * called, 1e6 * replayed, 1e6 * between_events,
           1e6 * from_host, 1e6 * on_cpu);

    must_cuda(cudaGraphExecDestroy(graph));
    query_release(&staged);
    query_release(&resident);
    query_release(&expected);
    bench_batch_release(&on_gpu);
    bench_batch_release(&on_host);
}

void measure_latency(Bench *bench, const char *const *names)
{
    static const char *const usual[] = {"shelves", "configs", "edges", "humanoid", NULL};
    /* 2,048 is rounded down to one whole trajectory of spheres. */
    static const int64_t sizes[] = {1, 16, 128, 1024, 2048, 16384, 131072, 1 << 20};
    const int quick_sizes = 2;
    printf("\nMicroseconds from the call until the results are there, the median of runs that each start on an idle "
           "GPU:\n\n");
    printf("| Workload | Query | Rows | Call | Graph | Graph, between events | Host arrays | CPU |\n");
    printf("|---|---|--:|--:|--:|--:|--:|--:|\n");
    for (names = *names ? names : usual; *names; names++) {
        Scenario cpu = scenario_load(bench->cpu, *names, bench->scale),
                 gpu = scenario_load(bench->gpu, *names, bench->scale);
        /* A million rows of a large robot would keep the CPU for many seconds. */
        bool heavy = cpu.workload.robot && lw_robot_info(cpu.workload.robot)->sphere_count > 256;
        for (int i = 0; i < (bench->scale == FULL ? COUNT_OF(sizes) - heavy : quick_sizes); i++)
            measure_size(bench, &cpu, &gpu, sizes[i]);
        scenario_release(&gpu);
        scenario_release(&cpu);
    }
}
