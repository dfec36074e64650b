/* Planning problems, solved by the example's RRT-Connect. */
#define PLAN_WITHOUT_MAIN
#include "../../examples/plan.c" // NOLINT(bugprone-suspicious-include): the example is what is measured

#include "workloads.h"
#include "workloads/support.h"

typedef struct Solver {
    const Workload *problems;
    Planner *planner;
    Config start, goal;
} Solver;

bool problem_is_valid(const Workload *problems, int64_t problem)
{
    const LwRobotBufferDef *def = LW_DEF(LwRobotBufferDef, .configs = problems->values + problem * problems->width,
                                         .batch = 1, .horizon = 2, .batch_env_idx = problems->env_idx + problem);
    LwRobotBuffer *ends = must_have(lw_robot_buffer_create(problems->robot, def, &last_error));
    must(lw_robot_distance(problems->world, ends, NULL, &last_error));
    const float *distances = lw_robot_buffer_output(ends)->value;
    bool valid = distances[0] > TOLERANCE && distances[1] > TOLERANCE;
    lw_robot_buffer_release(ends);
    return valid;
}

void *solver_create(const Workload *problems)
{
    if (problems->input != INPUT_EDGES || problems->horizon != 1 || problems->width / 2 > MOST_JOINTS)
        quit(2, "problems are starts and goals [B, 2, joints], for a robot of at most %d joints", MOST_JOINTS);
    Solver *solver = allocate(1, sizeof *solver);
    solver->problems = problems;
    solver->planner = must_have(planner_create(problems->world, problems->robot, &last_error));
    return solver;
}

void solver_release(void *solver)
{
    planner_release(((Solver *)solver)->planner);
    free(solver);
}

static void set_problem(Solver *solver, int64_t problem)
{
    int64_t joints = solver->problems->width / 2;
    const float *ends = solver->problems->values + 2 * joints * problem;
    memcpy(solver->start.q, ends, (size_t)joints * sizeof(float));
    memcpy(solver->goal.q, ends + joints, (size_t)joints * sizeof(float));
    solver->planner->env = solver->problems->env_idx[problem];
    solver->planner->random = (uint64_t)problem;
}

Solution solver_solve(void *state, int64_t problem)
{
    Solver *solver = state;
    Planner *planner = solver->planner;
    set_problem(solver, problem);
    double began = seconds_on(CLOCK_MONOTONIC);
    if (!plan(planner, &solver->start, &solver->goal, SOLVE_ROUNDS))
        return (Solution){0};
    double planned = seconds_on(CLOCK_MONOTONIC);
    shorten(planner);
    return (Solution){planner->path[0].q, MOST_JOINTS, planner->path_count, planned - began,
                      seconds_on(CLOCK_MONOTONIC) - planned};
}

typedef struct Recording {
    Workload edges;
    int64_t room;
    const Planner *planner;
} Recording;

static void record_edge(void *context, const Config *from, const Config *to)
{
    Recording *recording = context;
    Workload *edges = &recording->edges;
    if (edges->batch == recording->room) {
        recording->room = 2 * recording->room + 1024;
        edges->values = must_have(realloc(edges->values, (size_t)(recording->room * edges->width) * sizeof(float)));
        edges->env_idx = must_have(realloc(edges->env_idx, (size_t)recording->room * sizeof(int32_t)));
    }
    float *edge = edges->values + edges->batch * edges->width;
    memcpy(edge, from->q, (size_t)edges->width / 2 * sizeof(float));
    memcpy(edge + edges->width / 2, to->q, (size_t)edges->width / 2 * sizeof(float));
    edges->env_idx[edges->batch++] = recording->planner->env;
}

void workload_record_edges(Workload *problems)
{
    enum { RECORDED_ROUNDS = 1500 };
    Solver *solver = solver_create(problems);
    Recording recording = {*problems, 0, solver->planner};
    recording.edges.values = NULL;
    recording.edges.env_idx = NULL;
    recording.edges.batch = 0;
    solver->planner->on_edge = record_edge;
    solver->planner->context = &recording;
    for (int64_t problem = 0; problem < problems->batch; problem++) {
        set_problem(solver, problem);
        if (problem_is_valid(problems, problem))
            plan(solver->planner, &solver->start, &solver->goal, RECORDED_ROUNDS);
    }
    solver_release(solver);
    if (!recording.edges.batch)
        quit(2, "no problem has a free start and a free goal");
    free(problems->values);
    free(problems->env_idx);
    *problems = recording.edges;
}
