#include "query.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *copy_in(LwMemory memory, const void *from, size_t bytes)
{
    return memory == LW_MEMORY_DEVICE ? copy_to_gpu(from, bytes) : duplicate(from, 1, bytes);
}

static void free_in(LwMemory memory, void *array)
{
    memory == LW_MEMORY_DEVICE ? release_on_gpu(array) : free(array);
}

static int64_t between_one_and(int64_t most, int64_t count)
{
    return count < 1 ? 1 : count < most ? count : most;
}

Batch bench_batch_make(const Workload *workload, int64_t rows, LwMemory memory)
{
    Workload shape = {.input = workload->input, .width = workload->width};
    shape.sphere_count = between_one_and(workload->sphere_count, rows);
    shape.horizon = between_one_and(workload->horizon, rows / shape.sphere_count);
    shape.batch = between_one_and(rows, rows / shape.sphere_count / shape.horizon);
    int64_t whole = workload->horizon * workload->sphere_count * shape.width,
            taken = shape.horizon * shape.sphere_count * shape.width;
    float *values = allocate(shape.batch * taken, sizeof *values);
    int32_t *env_idx = allocate(shape.batch, sizeof *env_idx);
    for (int64_t entry = 0; entry < shape.batch; entry++) {
        memcpy(values + entry * taken, workload->values + entry % workload->batch * whole,
               (size_t)taken * sizeof *values);
        env_idx[entry] = workload->env_idx[entry % workload->batch];
    }
    shape.values = copy_in(memory, values, (size_t)(shape.batch * taken) * sizeof *values);
    shape.env_idx = copy_in(memory, env_idx, (size_t)shape.batch * sizeof *env_idx);
    free(values);
    free(env_idx);
    return (Batch){shape, memory};
}

void bench_batch_release(Batch *batch)
{
    free_in(batch->memory, batch->shape.values);
    free_in(batch->memory, batch->shape.env_idx);
}

QuerySpec spec_of(const Workload *workload, QueryMode mode, bool swept)
{
    if (mode == CONTACTS)
        return (QuerySpec){mode, .activation = CONTACT_MARGIN};
    return (QuerySpec){mode, swept,
                       .activation = workload->input == INPUT_SPHERES || mode == COST ? WORKLOAD_ACTIVATION : 0};
}

bool spec_suits(QuerySpec spec, const Workload *workload)
{
    if (spec.swept && (spec.mode > COLLIDE || workload->horizon < 2))
        return false;
    return workload->input == INPUT_SPHERES ? spec.mode <= CONTACTS
                                            : (spec.mode == EDGES) == (workload->input == INPUT_EDGES);
}

SpecName spec_name(QuerySpec spec)
{
    static const char *const modes[MODE_COUNT] = {"cost",  "distance",   "collide", "contacts",
                                                  "edges", "kinematics", "goals"};
    SpecName name;
    snprintf(name.text, sizeof name.text, "%s%s%s", spec.swept ? "swept " : "", modes[spec.mode],
             spec.laden        ? " with a load"
             : spec.everything ? " with everything"
                               : "");
    return name;
}

/* A copy in the batch's memory that lasts as long as the query. */
static void *place(Query *query, const void *from, size_t bytes)
{
    return query->placed[query->placed_count++] = copy_in(query->batch->memory, from, bytes);
}

#define PLACE(query, Type, ...) place(query, (Type[]){__VA_ARGS__}, sizeof((Type[]){__VA_ARGS__}))

/* `count` copies of a word, but 0 for the second if `second_off`. */
static void *place_words(Query *query, const void *word, int64_t count, bool second_off)
{
    uint32_t *words = allocate(count, sizeof *words);
    for (int64_t i = 0; i < count; i++)
        if (i != 1 || !second_off)
            memcpy(words + i, word, sizeof *words);
    void *placed = place(query, words, (size_t)count * sizeof *words);
    free(words);
    return placed;
}

/* What a buffer of spheres and one of a robot have alike: the second obstacle and the second sphere are left out. */
#define ADD_SWITCHES(query, def, sphere_count)                                                  \
    do {                                                                                        \
        (def).enable_obs_env = PLACE(query, uint8_t, 1, 0);                                     \
        (def).enable_env_count = 1;                                                             \
        (def).enable_slot_count = 2;                                                            \
        (def).sphere_mask = place_words(query, &(uint32_t){~0u}, sphere_count, true);           \
        if ((query)->spec.swept)                                                                \
            (def).dt = place_words(query, &(float){0.05f}, (query)->batch->shape.batch, false); \
    } while (0)

static void list_output(Query *query, bool written, Output output)
{
    if (written && output.array)
        query->outputs[query->output_count++] = output;
}

/* What the lists of spheres and of a robot have alike. The distances must be the second output. */
#define LIST_CONTACT_OUTPUTS(query, out)                                                                        \
    do {                                                                                                        \
        list_output(query, true, (Output){"value", MEASURE, (out)->value, 1});                                  \
        list_output(query, true, (Output){"contact_distance", MEASURE, (out)->contact_distance, CONTACT_ROWS}); \
        list_output(query, true, (Output){"contact_count", IDENTITY, (out)->contact_count, 1});                 \
        list_output(query, true, of_list("contact_points", SLOPE, (out)->contact_points, 6));                   \
        list_output(query, true, of_list("contact_normal", SLOPE, (out)->contact_normal, 3));                   \
        list_output(query, true, of_list("contact_slope", SLOPE, (out)->contact_slope, 1));                     \
        list_output(query, true, of_list("contact_obstacle", IDENTITY, (out)->contact_obstacle, 1));            \
    } while (0)

static Output of_list(const char *name, OutputKind kind, const void *array, int64_t width)
{
    return (Output){name, kind, array, width * CONTACT_ROWS, .is_list = true};
}

static void bind_spheres(Query *query)
{
    const Workload *shape = &query->batch->shape;
    QuerySpec spec = query->spec;
    bool smooth = spec.mode != COLLIDE;
    LwOutput wanted = {sizeof wanted, .omit = smooth ? 0 : LW_OMIT_GRADIENT};
    if (spec.mode == CONTACTS)
        wanted = (LwOutput){sizeof wanted, .omit = LW_OMIT_GRADIENT, .contact_capacity = CONTACT_ROWS};
    LwBufferDef def = {sizeof def,
                       shape->values,
                       shape->batch,
                       shape->horizon,
                       shape->sphere_count,
                       shape->env_idx,
                       .flags = spec.swept ? LW_BUFFER_SWEPT : 0,
                       .memory = query->batch->memory,
                       .out_buffer = &wanted};
    LwOutput with_radii = wanted;
    if (spec.everything && spec.mode == COST) {
        with_radii.gradient_radius = place_words(query, &(float){0}, workload_count(shape), false);
        def.out_buffer = &with_radii;
    }
    if (spec.everything) {
        ADD_SWITCHES(query, def, shape->sphere_count);
        if (spec.mode != CONTACTS)
            def.out_buffer_prim = def.out_buffer_mesh = def.out_buffer_voxel = def.out_buffer_cloud = &wanted;
    }
    query->spheres = must_have(lw_buffer_create(query->scenario->workload.world, &def, &last_error));
    if (spec.mode == CONTACTS) {
        LIST_CONTACT_OUTPUTS(query, lw_buffer_output(query->spheres, LW_CHECKER_COMBINED));
        return;
    }
    for (unsigned checker = LW_CHECKER_COMBINED; checker <= LW_CHECKER_CLOUD; checker = checker ? 2 * checker : 1) {
        const LwOutput *out = lw_buffer_output(query->spheres, (LwChecker)checker);
        if (!out)
            continue;
        list_output(query, true,
                    (Output){checker ? "a checker's value" : "value", smooth ? MEASURE : VERDICT, out->value, 1});
        list_output(query, smooth, (Output){"gradient", SLOPE, out->gradient, 3});
        list_output(query, smooth && spec.swept, (Output){"gradient_next", SLOPE, out->gradient_next, 3});
        list_output(query, true, (Output){"gradient_radius", SLOPE, out->gradient_radius, 1});
        list_output(query, spec.mode == DISTANCE, (Output){"obstacle", IDENTITY, out->obstacle, 1});
    }
}

static void list_robot_outputs(Query *query, const LwRobotInfo *robot)
{
    const LwRobotOutput *out = lw_robot_buffer_output(query->robot);
    QueryMode mode = query->spec.mode;
    if (mode == CONTACTS) {
        LIST_CONTACT_OUTPUTS(query, out);
        list_output(query, true, of_list("contact_jacobian", SLOPE, out->contact_jacobian, robot->joint_count));
        list_output(query, true, of_list("contact_links", IDENTITY, out->contact_links, 2));
        list_output(query, true, of_list("contact_shapes", IDENTITY, out->contact_shapes, 2));
        return;
    }
    bool checks = mode <= EDGES, smooth = mode == COST || mode == DISTANCE || mode == GOALS;
    bool places = mode != EDGES && mode != GOALS;
    list_output(query, mode != KINEMATICS, (Output){"value", smooth ? MEASURE : VERDICT, out->value, 1});
    /* Equal spheres that sweep through one board are equally deep in it, so a sweep may name any of them. */
    OutputKind contact = smooth && !query->spec.swept ? IDENTITY : WITNESS;
    OutputKind part = smooth ? MEASURE : mode == EDGES ? IDENTITY : VERDICT;
    list_output(query, checks, (Output){"value_world", part, out->value_world, 1});
    list_output(query, checks, (Output){"value_self", part, out->value_self, 1});
    list_output(query, smooth, (Output){"gradient", SLOPE, out->gradient, robot->joint_count});
    list_output(query, smooth && query->spec.swept,
                (Output){"gradient_next", SLOPE, out->gradient_next, robot->joint_count});
    list_output(query, checks, (Output){"world_contact", contact, out->world_contact, 2});
    list_output(query, checks, (Output){"self_contact", contact, out->self_contact, 2});
    list_output(query, places, (Output){"outside_limits", IDENTITY, out->outside_limits, 1});
    list_output(query, places, (Output){"link_poses", POSES, out->link_poses, 7 * (int64_t)robot->link_count});
    list_output(query, places, (Output){"spheres", MEASURE, out->spheres, 4 * (int64_t)robot->sphere_count});
    list_output(
        query, places,
        (Output){"link_jacobians", MEASURE, out->link_jacobians, 6 * (int64_t)robot->link_count * robot->joint_count});
    list_output(query, mode == EDGES, (Output){"fraction", FRACTION, out->fraction, 1});
    list_output(query, mode == GOALS, (Output){"goal_choice", IDENTITY, out->goal_choice, 1});
}

static uint64_t wanted_of_robot(QuerySpec spec)
{
    uint64_t placing = LW_WANT_LIMITS | LW_WANT_LINK_POSES | LW_WANT_SPHERES, naming = LW_WANT_PARTS | LW_WANT_CONTACTS;
    switch (spec.mode) {
    case COLLIDE:
        return spec.everything ? naming | placing : 0;
    case CONTACTS:
        return LW_WANT_CONTACT_JACOBIAN;
    case EDGES:
        return spec.everything ? naming | LW_WANT_FRACTION : 0;
    case KINEMATICS:
        return spec.everything ? placing | LW_WANT_LINK_JACOBIANS : LW_WANT_SPHERES;
    case GOALS:
        return LW_WANT_GRADIENT | (spec.everything ? LW_WANT_GOAL_CHOICE : 0);
    default:
        return LW_WANT_GRADIENT | (spec.everything ? naming | placing : 0);
    }
}

/* A rod that sticks out of the hand. */
static const float *place_held_spheres(Query *query, int32_t count)
{
    float(*spheres)[4] = allocate(count, sizeof *spheres);
    for (int32_t i = 0; i < count; i++)
        memcpy(spheres[i], (float[]){0.1f + 0.04f * (float)i / (float)count, 0.0f, 0.15f, 0.01f}, sizeof *spheres);
    const float *placed = place(query, spheres, (size_t)count * sizeof *spheres);
    free(spheres);
    return placed;
}

static void bind_robot(Query *query)
{
    const Workload *shape = &query->batch->shape;
    QuerySpec spec = query->spec;
    LwRobot *robot = query->scenario->workload.robot;
    const LwRobotInfo *info = lw_robot_info(robot);
    int32_t hand = info->link_count - 1;
    LwRobotOutput wanted = {sizeof wanted, wanted_of_robot(spec),
                            .contact_capacity = spec.mode == CONTACTS ? CONTACT_ROWS : 0};
    LwAttachments held = {sizeof held, .env_count = 1, .count = spec.laden ? LADEN_SPHERES : 2};
    LwGoals goals = {sizeof goals, .goal_count = 1, .choice_count = 2};
    LwRobotBufferDef def = {sizeof def,
                            shape->values,
                            shape->batch,
                            shape->horizon,
                            shape->env_idx,
                            .flags = spec.mode == EDGES ? LW_ROBOT_EDGES
                                     : spec.swept       ? LW_ROBOT_SWEPT
                                                        : 0,
                            .memory = query->batch->memory,
                            .out_buffer = &wanted};
    if (spec.everything) {
        ADD_SWITCHES(query, def, info->sphere_count + info->solid_count + held.count);
        def.base_poses = PLACE(query, float, 0.01f, 0.02f, 0.0f, 0.9998f, 0.0f, 0.0f, 0.02f);
        def.base_count = 1;
        held.spheres = place_held_spheres(query, held.count);
        held.links = place_words(query, &hand, held.count, false);
        def.attachments = &held;
    }
    if (spec.mode == GOALS) {
        goals.poses = PLACE(query, float, 0.4f, 0.0f, 0.4f, 1, 0, 0, 0, 0.2f, 0.3f, 0.5f, 0, 1, 0, 0);
        goals.links = PLACE(query, int32_t, hand);
        def.goals = &goals;
    }
    query->robot = must_have(lw_robot_buffer_create(robot, &def, &last_error));
    list_robot_outputs(query, info);
}

Query query_bind(const Scenario *scenario, const Batch *batch, QuerySpec spec)
{
    Query query = {scenario, batch, spec};
    scenario->workload.robot ? bind_robot(&query) : bind_spheres(&query);
    return query;
}

void query_run(const void *context, cudaStream_t stream)
{
    static __typeof__(lw_query_cost) *const of_spheres[] = {lw_query_cost, lw_query_distance, lw_query_collide,
                                                            lw_query_contacts};
    static __typeof__(lw_robot_cost) *const of_robot[] = {lw_robot_cost, lw_robot_distance, lw_robot_collide,
                                                          lw_robot_contacts, lw_robot_edges};
    const Query *query = context;
    const LwWorld *world = query->scenario->workload.world;
    QueryMode mode = query->spec.mode;
    float activation = query->spec.activation;
    /* A verdict has one activation distance for the world and for the robot itself, so that one clearance explains it.
     */
    const LwRobotQueryDef *def =
        LW_DEF(LwRobotQueryDef, .activation = activation, .stream = stream, .margin = activation,
               .flags = mode == CONTACTS && query->spec.everything ? LW_QUERY_PER_LINK_PAIR : 0,
               .self_activation = mode == COST && !query->spec.everything ? 0 : activation);
    must(query->spheres
             ? of_spheres[mode](world, query->spheres,
                                LW_DEF(LwQueryDef, .activation = activation, .stream = stream, .margin = activation),
                                &last_error)
         : mode == KINEMATICS ? lw_robot_kinematics(query->robot, def, &last_error)
         : mode == GOALS      ? lw_robot_goal_cost(query->robot, def, &last_error)
                              : of_robot[mode](world, query->robot, def, &last_error));
}

void query_release(Query *query)
{
    lw_buffer_release(query->spheres);
    lw_robot_buffer_release(query->robot);
    for (int i = 0; i < query->placed_count; i++)
        free_in(query->batch->memory, query->placed[i]);
}
