/* One way to run a workload, whether it holds spheres, configurations or edges. */
#include "program/bench.h"

#include <stdlib.h>
#include <string.h>

Query query_create(const Workload *workload, Mode mode)
{
    Query query = {.workload = workload, .mode = mode, .activation = mode_activation(mode)};
    bool swept = mode == MODE_SWEPT_COST;
    if (workload->input == INPUT_SPHERES) {
        const LwBufferDef *def = LW_DEF(LwBufferDef, .spheres = workload->values, .batch = workload->batch,
                                        .horizon = workload->horizon, .sphere_count = workload->sphere_count,
                                        .batch_env_idx = workload->env_idx, .flags = swept ? LW_BUFFER_SWEPT : 0);
        query.buffer = must_have(lw_buffer_create(workload->world, def, &last_error));
        return query;
    }
    bool edges = workload->input == INPUT_EDGES, smooth = !edges && mode != MODE_COLLIDE && mode != MODE_TOUCH;
    Workload bound = *workload;
    if (workload->one_a_call) {
        bound.values = query.row = allocate(workload->width, sizeof(float));
        bound.env_idx = query.env = allocate(1, sizeof(int32_t));
        bound.batch = bound.horizon = 1;
        query.values = allocate(workload_count(workload), sizeof(float));
    }
    LwRobotOutput output = {sizeof output, smooth ? LW_WANT_GRADIENT : 0};
    if (mode == MODE_CONTACTS)
        output = (LwRobotOutput){sizeof output, LW_WANT_CONTACT_JACOBIAN, .contact_capacity = WORKLOAD_CONTACTS};
    const LwRobotBufferDef *def =
        LW_DEF(LwRobotBufferDef, .configs = bound.values, .batch = bound.batch, .horizon = bound.horizon,
               .batch_env_idx = bound.env_idx, .flags = edges ? LW_ROBOT_EDGES : 0, .out_buffer = &output);
    query.robot_buffer = must_have(lw_robot_buffer_create(workload->robot, def, &last_error));
    return query;
}

static LwStatus run_spheres(const Query *query)
{
    const LwQueryDef *def = LW_DEF(LwQueryDef, .activation = query->activation);
    if (query->mode == MODE_DISTANCE)
        return lw_query_distance(query->workload->world, query->buffer, def, &last_error);
    if (query->mode == MODE_COLLIDE || query->mode == MODE_TOUCH)
        return lw_query_collide(query->workload->world, query->buffer, def, &last_error);
    return lw_query_cost(query->workload->world, query->buffer, def, &last_error);
}

static LwStatus run_robot(const Query *query)
{
    const LwRobotQueryDef *def =
        LW_DEF(LwRobotQueryDef, .activation = query->activation, .self_activation = query->activation);
    if (query->workload->input == INPUT_EDGES)
        return lw_robot_edges(query->workload->world, query->robot_buffer, def, &last_error);
    if (query->mode == MODE_CONTACTS)
        return lw_robot_contacts(query->workload->world, query->robot_buffer,
                                 LW_DEF(LwRobotQueryDef, .margin = WORKLOAD_MARGIN), &last_error);
    if (query->mode == MODE_DISTANCE)
        return lw_robot_distance(query->workload->world, query->robot_buffer, def, &last_error);
    if (query->mode == MODE_COLLIDE || query->mode == MODE_TOUCH)
        return lw_robot_collide(query->workload->world, query->robot_buffer, def, &last_error);
    return lw_robot_cost(query->workload->world, query->robot_buffer, def, &last_error);
}

/* Copying each row in and its answer out is timed too. */
static void run_one_a_call(const Query *query)
{
    const Workload *workload = query->workload;
    const float *answer = lw_robot_buffer_output(query->robot_buffer)->value;
    for (int64_t entry = 0; entry < workload->batch; entry++) {
        *query->env = workload->env_idx[entry];
        for (int64_t i = entry * workload->horizon; i < (entry + 1) * workload->horizon; i++) {
            memcpy(query->row, workload->values + i * workload->width, (size_t)workload->width * sizeof(float));
            must(run_robot(query));
            query->values[i] = *answer;
        }
    }
}

void query_run(void *context)
{
    const Query *query = context;
    if (query->values)
        run_one_a_call(query);
    else
        must(query->buffer ? run_spheres(query) : run_robot(query));
}

const float *query_values(const Query *query)
{
    if (query->values)
        return query->values;
    if (query->buffer)
        return lw_buffer_output(query->buffer, LW_CHECKER_COMBINED)->value;
    return lw_robot_buffer_output(query->robot_buffer)->value;
}

void query_release(Query *query)
{
    lw_buffer_release(query->buffer);
    lw_robot_buffer_release(query->robot_buffer);
    free(query->row);
    free(query->env);
    free(query->values);
}

float *query_once(const Workload *workload, Mode mode)
{
    Workload whole = *workload;
    whole.one_a_call = false;
    Query query = query_create(&whole, mode);
    query_run(&query);
    float *values = duplicate(query_values(&query), workload_count(workload), sizeof(float));
    query_release(&query);
    return values;
}

double query_rate(const Query *query, double seconds)
{
    return (double)workload_count(query->workload) / seconds / 1e6;
}

const char *rate_unit(const Workload *workload)
{
    static const char *const units[] = {"M spheres/s", "M configs/s", "M edges/s"};
    return units[workload->input];
}
