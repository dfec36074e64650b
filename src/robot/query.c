/* The queries of a robot. */
#include "robot/query.h"

#include "base/def.h"

/* Metres. Under the least, float rounding would be a good part of it. */
#define DEFAULT_TOLERANCE 1e-3f
#define LEAST_TOLERANCE 2e-5f

static bool needs_world(RobotTask task)
{
    return task == TASK_CHECK || task == TASK_EDGES;
}

static RobotOutput what_it_writes(RobotOutput all, RobotTask task, Mode mode)
{
    RobotOutput places = {.outside_limits = all.outside_limits,
                          .link_poses = all.link_poses,
                          .spheres = all.spheres,
                          .link_jacobians = all.link_jacobians,
                          .held_spheres = all.held_spheres};
    if (task == TASK_KINEMATICS)
        return places;
    places.value = all.value;
    if (mode == MODE_CONTACTS)
        return places;
    if (task == TASK_GOALS) {
        places.gradient = all.gradient;
        places.goal_choice = all.goal_choice;
        return places;
    }
    all.goal_choice = NULL;
    if (mode == MODE_COLLIDE)
        all.gradient = all.gradient_next = all.base_gradient = all.held_gradient = all.held_gradient_next = NULL;
    return all;
}

static LwStatus check_task(const RobotArgs *args, RobotTask task, LwError *error)
{
    if ((task == TASK_EDGES) != (args->task == TASK_EDGES))
        return FAIL_ARGUMENT(error,
                             "lw_robot_edges needs a buffer with LW_ROBOT_EDGES, and the other queries one without");
    return task == TASK_GOALS && !args->goal_poses ? FAIL_ARGUMENT(error, "the buffer has no goals") : LW_OK;
}

enum { PART_FLAGS = LW_QUERY_GRADIENT_OF_WORLD | LW_QUERY_GRADIENT_OF_SELF };

/* Without value_self, the kernels would skip the robot's own pairs that are further apart than the world is. */
static LwStatus read_part(uint32_t flags, RobotArgs *args, LwError *error)
{
    if (flags == PART_FLAGS || !args->out.value_self || !args->out.gradient)
        return FAIL_ARGUMENT(error, "LW_QUERY_GRADIENT_OF_WORLD or LW_QUERY_GRADIENT_OF_SELF, not both, needs a "
                                    "distance or a cost with LW_WANT_PARTS and LW_WANT_GRADIENT");
    args->ignored_part = flags == LW_QUERY_GRADIENT_OF_WORLD ? PART_SELF : PART_WORLD;
    return LW_OK;
}

LwStatus robot_query_args(const LwRobotBuffer *buffer, RobotTask task, Mode mode, const LwRobotQueryDef *def,
                          RobotArgs *args, LwError *error)
{
    TRY(check_task(&buffer->args, task, error));
    if (!(def->self_activation >= 0.0f && def->self_activation < LARGEST_LENGTH))
        return FAIL_ARGUMENT(error, "self_activation is %g; it must be finite and not negative", def->self_activation);
    if (def->tolerance != 0.0f && !(def->tolerance >= LEAST_TOLERANCE && def->tolerance < LARGEST_LENGTH))
        return FAIL_ARGUMENT(error, "tolerance is %g; it must be finite and at least %g", def->tolerance,
                             LEAST_TOLERANCE);

    *args = buffer->args;
    LwQueryDef shared = {
        sizeof shared, def->activation, def->weight, def->max_distance, def->flags & ~(uint32_t)PART_FLAGS,
        def->stream,   def->margin};
    TRY(read_query_options(&shared, mode, &args->query, error));
    args->task = task;
    args->self_limit = mode == MODE_DISTANCE || mode == MODE_CONTACTS ? args->query.limit : def->self_activation;
    args->tolerance = def->tolerance != 0.0f ? def->tolerance : DEFAULT_TOLERANCE;
    args->out = what_it_writes(args->out, task, mode);
    if (!needs_world(task))
        args->query.next_rows = args->query.dt = NULL;
    return def->flags & PART_FLAGS ? read_part(def->flags & PART_FLAGS, args, error) : LW_OK;
}

static LwStatus query(const LwWorld *world, LwRobotBuffer *buffer, RobotTask task, Mode mode,
                      const LwRobotQueryDef *given, LwError *error)
{
    if (!buffer || (needs_world(task) && !world))
        return fail_missing(error, buffer ? "the world" : "the buffer");
    LwRobotQueryDef def;
    RobotArgs args;
    TRY(DEF_READ(LwRobotQueryDef, &def, given, error));
    TRY(robot_query_args(buffer, task, mode, &def, &args, error));
    return batch_launch(&buffer->batch, world, &args.query, def.stream, error);
}

LwStatus lw_robot_distance(const LwWorld *world, LwRobotBuffer *buffer, const LwRobotQueryDef *def, LwError *error)
{
    return query(world, buffer, TASK_CHECK, MODE_DISTANCE, def, error);
}

LwStatus lw_robot_cost(const LwWorld *world, LwRobotBuffer *buffer, const LwRobotQueryDef *def, LwError *error)
{
    return query(world, buffer, TASK_CHECK, MODE_COST, def, error);
}

LwStatus lw_robot_collide(const LwWorld *world, LwRobotBuffer *buffer, const LwRobotQueryDef *def, LwError *error)
{
    return query(world, buffer, TASK_CHECK, MODE_COLLIDE, def, error);
}

LwStatus lw_robot_contacts(const LwWorld *world, LwRobotBuffer *buffer, const LwRobotQueryDef *def, LwError *error)
{
    return query(world, buffer, TASK_CHECK, MODE_CONTACTS, def, error);
}

LwStatus lw_robot_edges(const LwWorld *world, LwRobotBuffer *buffer, const LwRobotQueryDef *def, LwError *error)
{
    return query(world, buffer, TASK_EDGES, MODE_COLLIDE, def, error);
}

LwStatus lw_robot_kinematics(LwRobotBuffer *buffer, const LwRobotQueryDef *def, LwError *error)
{
    return query(NULL, buffer, TASK_KINEMATICS, MODE_COST, def, error);
}

LwStatus lw_robot_goal_cost(LwRobotBuffer *buffer, const LwRobotQueryDef *def, LwError *error)
{
    return query(NULL, buffer, TASK_GOALS, MODE_COST, def, error);
}
