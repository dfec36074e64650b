/* Rows that time leeway and a peer in turns, on the same input. */
#include "program/bench.h"

#include <stdlib.h>
#include <string.h>

static const Peer *const peers[] = {
    &plain_peer,
#ifdef BENCH_PEERS
    &embree_peer,     &fcl_peer,        &nanoflann_peer,
#endif
#ifdef BENCH_PINOCCHIO
    &pinocchio_peer,
#endif
#ifdef BENCH_VAMP
    &vamp_robot_peer, &vamp_cloud_peer, &vamp_cloud_eights_peer,
#endif
};

const Peer *peer_named(const char *name)
{
    for (int i = 0; i < COUNT_OF(peers); i++) {
        if (strcmp(peers[i]->name, name) == 0)
            return peers[i];
    }
    return NULL;
}

typedef struct PeerRun {
    const Peer *peer;
    void *state;
    Answers answers;
} PeerRun;

static void run_peer(void *context)
{
    const PeerRun *run = context;
    run->peer->run(run->state, &run->answers);
}

static Figure race(const Bench *bench, const Row *row, const Workload *workload, PeerRun *run)
{
    int64_t count = workload_count(workload);
    run->answers = (Answers){allocate(count, sizeof(float)), allocate(count, sizeof(float[3]))};
    Query query = query_create(workload, row->mode);
    Task tasks[] = {{query_run, &query}, {run_peer, run}};
    time_in_turns(bench, tasks, 2);
    int64_t only_ours = check_peer(row, run->peer, &query, &run->answers);

    double ours = query_rate(&query, tasks[0].seconds), theirs = query_rate(&query, tasks[1].seconds);
    Figure figure = figure_of(ours / theirs, "x as fast", "%.3g / %.3g %s", ours, theirs, rate_unit(workload));
    if (only_ours > 0)
        figure = figure_of(figure.value, figure.unit, "%s; only leeway blocks %lld", figure.note, (long long)only_ours);
    figure.only_ours = only_ours;
    figure.ours = ours;
    figure.theirs = theirs;
    query_release(&query);
    free(run->answers.value);
    free(run->answers.gradient);
    return figure;
}

Figure measure_race(const Bench *bench, const Row *row)
{
    const Peer *peer = peer_named(row->peer);
    if (!peer)
        return (Figure){.skipped = "this peer is not built in"};
    Workload workload = row_workload(bench, row, bench->device);
    if (row->stride)
        workload_thin(&workload, row->stride);
    Figure figure = {.skipped = "the peer cannot take this robot or scene"};
    PeerRun run = {peer, peer->create(&workload, row->mode)};
    if (run.state) {
        figure = race(bench, row, &workload, &run);
        peer->release(run.state);
    }
    workload_release(&workload);
    return figure;
}
