/* Rows that time whole planning problems, and test the paths by sampling them. */
#include "program/bench.h"

#include <stdlib.h>

/* Eight times as many as VAMP's planner takes. */
enum { SAMPLES_PER_RADIAN = 256 };
/* Metres. An overlap counts once it is deeper than the error of leeway's distances. */
static const float least_overlap = 2e-5f;

/* One planner, and its figures for each problem that it has solved. */
typedef struct Side {
    Solution (*solve)(void *state, int64_t problem);
    void *state;
    double *plan_seconds, *total_seconds, *lengths;
    Solves solves;
} Side;

static double edge_length(const float *from, const float *to, int64_t joints)
{
    double length = 0.0;
    for (int64_t joint = 0; joint < joints; joint++)
        length = hypot(length, to[joint] - from[joint]);
    return length;
}

static bool edge_collides(const Workload *problems, int64_t problem, const float *from, const float *to)
{
    int64_t joints = problems->width / 2, steps = 1 + (int64_t)(SAMPLES_PER_RADIAN * edge_length(from, to, joints));
    Workload samples = {
        problems->world, problems->robot,      INPUT_CONFIGS,     .env_idx = problems->env_idx + problem,
        .batch = 1,      .horizon = steps + 1, .sphere_count = 1, .width = joints};
    samples.values = allocate(samples.horizon * joints, sizeof(float));
    for (int64_t step = 0; step <= steps; step++) {
        for (int64_t joint = 0; joint < joints; joint++)
            samples.values[step * joints + joint] =
                from[joint] + (to[joint] - from[joint]) * (float)step / (float)steps;
    }
    float *distances = query_once(&samples, MODE_DISTANCE);
    bool collides = false;
    for (int64_t step = 0; step <= steps; step++)
        collides |= distances[step] < -least_overlap;
    free(distances);
    free(samples.values);
    return collides;
}

/* A planner's answer to a problem is the same in every turn, so the first turn's path stands for all. */
static void take_turn(const Workload *problems, int64_t problem, int turn, Side *side)
{
    Solution solution = side->solve(side->state, problem);
    side->solves.problems += turn == 0;
    if (!solution.count)
        return;
    if (turn == 0) {
        bool collides = false;
        for (int64_t i = 1; i < solution.count; i++) {
            const float *to = solution.waypoints + i * solution.stride, *from = to - solution.stride;
            side->lengths[problem] += edge_length(from, to, problems->width / 2);
            collides = collides || edge_collides(problems, problem, from, to);
        }
        side->solves.solved++;
        side->solves.colliding += collides;
    }
    double total = solution.plan_seconds + solution.shorten_seconds;
    side->plan_seconds[problem] =
        turn ? fmin(side->plan_seconds[problem], solution.plan_seconds) : solution.plan_seconds;
    side->total_seconds[problem] = turn ? fmin(side->total_seconds[problem], total) : total;
}

static int larger_first(const void *a, const void *b)
{
    return (*(const double *)a < *(const double *)b) - (*(const double *)a > *(const double *)b);
}

/* Over the `solved` largest of the figures; the others are zero. */
static double percentile(double *figures, int64_t count, int64_t solved, int percent)
{
    qsort(figures, (size_t)count, sizeof *figures, larger_first);
    return figures[solved * (100 - percent) / 100];
}

static Solves finish_side(Side *side, int64_t count)
{
    Solves solves = side->solves;
    solves.plan_median = percentile(side->plan_seconds, count, solves.solved, 50);
    solves.plan_95th = percentile(side->plan_seconds, count, solves.solved, 95);
    solves.total_median = percentile(side->total_seconds, count, solves.solved, 50);
    solves.total_95th = percentile(side->total_seconds, count, solves.solved, 95);
    solves.median_length = percentile(side->lengths, count, solves.solved, 50);
    free(side->plan_seconds);
    free(side->total_seconds);
    free(side->lengths);
    return solves;
}

static Figure solve_in_turns(const Bench *bench, const Row *row, const Workload *problems, Side *sides, int side_count)
{
    int64_t count = problems->batch;
    for (Side *side = sides; side < sides + side_count; side++) {
        side->plan_seconds = allocate(count, sizeof(double));
        side->total_seconds = allocate(count, sizeof(double));
        side->lengths = allocate(count, sizeof(double));
    }
    for (int turn = 0; turn < (bench->once ? 1 : bench->rounds); turn++) {
        for (Side *side = sides; side < sides + side_count; side++) {
            for (int64_t problem = 0; problem < count; problem++) {
                if (problem_is_valid(problems, problem))
                    take_turn(problems, problem, turn, side);
            }
        }
    }
    Solves ours = finish_side(&sides[0], count), theirs = side_count > 1 ? finish_side(&sides[1], count) : (Solves){0};
    if (ours.colliding || !ours.solved)
        quit(1, "%s.%s: leeway solved %lld problems, and %lld of its paths collide", row->workload, row->name,
             (long long)ours.solved, (long long)ours.colliding);
    Figure figure = side_count > 1 ? figure_of(theirs.plan_median / ours.plan_median, "x as fast", "median, to plan")
                                   : figure_of(1e6 * ours.total_median, "us", "median, with shortening");
    figure.solves[0] = ours;
    figure.solves[1] = theirs;
    return figure;
}

Figure measure_solves(const Bench *bench, const Row *row)
{
    const Peer *peer = row->peer ? peer_named(row->peer) : NULL;
    if (row->peer && !peer)
        return (Figure){.skipped = "this peer is not built in"};
    Workload problems = row_workload(bench, row, bench->device);
    Side sides[2] = {{solver_solve, solver_create(&problems)}};
    if (peer)
        sides[1] = (Side){peer->solve, peer->create(&problems, MODE_TOUCH)};
    Figure figure = {.skipped = "the peer cannot take this robot or scene"};
    if (!peer || sides[1].state)
        figure = solve_in_turns(bench, row, &problems, sides, peer ? 2 : 1);
    if (peer && sides[1].state)
        peer->release(sides[1].state);
    solver_release(sides[0].state);
    workload_release(&problems);
    return figure;
}
