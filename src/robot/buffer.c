#include "robot/buffer.h"

#include "base/def.h"

static LwStatus check_array(const LwRobotBuffer *buffer, const void *array, size_t alignment, const char *name,
                            LwError *error)
{
    return device_check_array(buffer->robot->device, array, alignment, buffer->memory, name, error);
}

static LwStatus bind_attachments(LwRobotBuffer *buffer, const LwAttachments *given, LwError *error)
{
    LwAttachments held;
    TRY(DEF_READ(LwAttachments, &held, given, error));
    if (held.env_count < 0 || held.count < 0 || held.count > MOST_ROBOT_SPHERES ||
        (held.spheres != NULL) != (held.env_count && held.count) || (held.spheres && !held.links))
        return FAIL_ARGUMENT(error,
                             "attachments need spheres and links, and a positive env_count and count for their shape");
    TRY(check_array(buffer, held.spheres, sizeof(float), "the attachments' spheres", error));
    TRY(check_array(buffer, held.links, sizeof(int32_t), "the attachments' links", error));
    TRY(check_array(buffer, held.may_touch, 1, "may_touch", error));
    RobotArgs *args = &buffer->args;
    args->held_spheres = held.spheres;
    args->held_links = held.links;
    args->may_touch = held.may_touch;
    args->held_env_count = held.env_count;
    args->held_count = held.count;
    args->query.masks.count = args->robot.sphere_count + held.count;
    return LW_OK;
}

static LwStatus bind_goals(LwRobotBuffer *buffer, const LwGoals *given, LwError *error)
{
    LwGoals goals;
    TRY(DEF_READ(LwGoals, &goals, given, error));
    goals.choice_count += goals.choice_count == 0;
    goals.link_count += goals.link_count == 0;
    if (!goals.poses || !goals.links || goals.goal_count < 1 || goals.choice_count < 1 || goals.link_count < 1 ||
        goals.link_count > MOST_LINKS || (int64_t)goals.goal_count * goals.choice_count > INT32_MAX)
        return FAIL_ARGUMENT(
            error,
            "goals need poses and links, and a positive goal_count, choice_count and link_count for their shape");
    TRY(check_array(buffer, goals.poses, sizeof(float), "the goals' poses", error));
    TRY(check_array(buffer, goals.goal_idx, sizeof(int32_t), "goal_idx", error));
    TRY(check_array(buffer, goals.links, sizeof(int32_t), "the goals' links", error));
    TRY(check_array(buffer, goals.weights, sizeof(float), "the goals' weights", error));
    RobotArgs *args = &buffer->args;
    args->goal_poses = goals.poses;
    args->goal_weights = goals.weights;
    args->goal_idx = goals.goal_idx;
    args->goal_links = goals.links;
    args->goal_count = goals.goal_count;
    args->choice_count = goals.choice_count;
    args->goal_link_count = (int32_t)goals.link_count;
    return LW_OK;
}

_Static_assert(sizeof(LwRobotOutput) - offsetof(LwRobotOutput, value) == sizeof(RobotOutput),
               "the two list the same arrays");

static LwStatus bind_output(LwRobotBuffer *buffer, const LwRobotOutput *given, LwError *error)
{
    LwRobotOutput out;
    TRY(DEF_READ(LwRobotOutput, &out, given, error));
    if (out.want >= 2 * (uint64_t)LW_WANT_GOAL_CHOICE)
        return FAIL_ARGUMENT(error, "want has bits that leeway %s does not know", lw_version());
    RobotArgs *args = &buffer->args;
    size_t joints = (size_t)args->robot.joint_count;
    bool edges = args->task == TASK_EDGES, gradient = out.want & LW_WANT_GRADIENT || out.gradient_next || out.gradient;
    const struct {
        const char *name;
        bool possible, wanted;
        size_t width;
    } arrays[ROBOT_ARRAYS] = {
        {"value", true, true, 1},
        {"value_world", !edges, out.want & LW_WANT_PARTS, 1},
        {"value_self", !edges, out.want & LW_WANT_PARTS, 1},
        {"gradient", !edges, gradient, joints},
        {"gradient_next", args->query.next_rows != NULL, gradient, joints},
        {"world_contact", true, out.want & LW_WANT_CONTACTS, 2},
        {"self_contact", true, out.want & LW_WANT_CONTACTS, 2},
        {"outside_limits", true, out.want & LW_WANT_LIMITS, 1},
        {"link_poses", !edges, out.want & LW_WANT_LINK_POSES, 7 * (size_t)args->robot.link_count},
        {"spheres", !edges, out.want & LW_WANT_SPHERES, 4 * (size_t)args->robot.sphere_count},
        {"fraction", edges, out.want & LW_WANT_FRACTION, 1},
        {"goal_choice", args->goal_poses != NULL, out.want & LW_WANT_GOAL_CHOICE, 1},
    };
    void *pointers[ROBOT_ARRAYS];
    memcpy(pointers, (char *)&out + offsetof(LwRobotOutput, value), sizeof pointers);
    for (int i = 0; i < ROBOT_ARRAYS; i++) {
        ArrayNeed need = {arrays[i].name, arrays[i].possible && (arrays[i].wanted || pointers[i]), 0, pointers[i]};
        if (__builtin_mul_overflow(arrays[i].width, (size_t)args->query.count, &need.words) ||
            need.words > SIZE_MAX / 16)
            return FAIL_ARGUMENT(error, "the batch is too large for %s", need.name);
        TRY(bind_array(buffer->robot->device, buffer->memory, need, buffer->owned + i, pointers + i, error));
    }
    memcpy((char *)&out + offsetof(LwRobotOutput, value), pointers, sizeof pointers);
    memcpy(&args->out, pointers, sizeof pointers);
    buffer->output = out;
    return LW_OK;
}

static LwStatus bind(LwRobotBuffer *buffer, const LwRobotBufferDef *given, LwError *error)
{
    LwRobotBufferDef def;
    TRY(DEF_READ(LwRobotBufferDef, &def, given, error));
    if (def.flags > LW_ROBOT_EDGES)
        return FAIL_ARGUMENT(error, "flags must be 0, LW_ROBOT_SWEPT or LW_ROBOT_EDGES");
    if (def.base_count < 0 || def.base_count > INT32_MAX || (def.base_poses && !def.base_count))
        return FAIL_ARGUMENT(error, "base_poses needs its length: a positive base_count");
    const LwRobot *robot = buffer->robot;
    RobotArgs *args = &buffer->args;
    *args = (RobotArgs){.robot = robot->params,
                        .task = def.flags == LW_ROBOT_EDGES ? TASK_EDGES : TASK_CHECK,
                        .base_poses = def.base_poses,
                        .base_count = def.base_count};
    LwBufferDef rows = {sizeof rows,
                        def.configs,
                        def.batch,
                        def.horizon,
                        1,
                        def.batch_env_idx,
                        def.enable_obs_env,
                        def.enable_env_count,
                        def.enable_slot_count,
                        def.sphere_mask,
                        1,
                        def.dt,
                        def.flags == LW_ROBOT_SWEPT ? LW_BUFFER_SWEPT : 0,
                        def.memory,
                        def.checkers};
    TRY(read_rows(robot->device, &rows, "configs", sizeof(float), &args->query, error));
    if (args->query.next_rows && args->query.count)
        args->query.next_rows = def.configs + robot->info.joint_count;
    buffer->memory = (LwMemory)def.memory;
    TRY(check_array(buffer, def.base_poses, sizeof(float), "base_poses", error));
    TRY(bind_attachments(buffer, def.attachments, error));
    if (def.goals)
        TRY(bind_goals(buffer, def.goals, error));
    TRY(bind_output(buffer, def.out_buffer, error));
    return robot->device->backend->prepare_robot(robot->device, args, buffer->memory, &buffer->scratch, error);
}

LwStatus lw_robot_buffer_bind(LwRobotBuffer *buffer, const LwRobotBufferDef *def, LwError *error)
{
    if (!buffer)
        return fail_missing(error, "the buffer");
    LwRobotBuffer next = *buffer;
    LwStatus status = bind(&next, def, error);
    free_owned(buffer->robot->device, status == LW_OK ? buffer->owned : next.owned,
               status == LW_OK ? next.owned : buffer->owned, ROBOT_ARRAYS);
    if (status == LW_OK)
        *buffer = next;
    return status;
}

LwRobotBuffer *lw_robot_buffer_create(LwRobot *robot, const LwRobotBufferDef *def, LwError *error)
{
    if (!robot)
        return handle_or_null(fail_missing(error, "the robot"), NULL, error);
    LwRobotBuffer *buffer = NEW(LwRobotBuffer);
    if (!buffer)
        return handle_or_null(FAIL_MEMORY(error), NULL, error);
    reference_add(&robot->references);
    buffer->robot = robot;
    LwStatus status = lw_robot_buffer_bind(buffer, def, error);
    if (status == LW_OK)
        return buffer;
    lw_robot_buffer_release(buffer);
    return handle_or_null(status, NULL, error);
}

void lw_robot_buffer_release(LwRobotBuffer *buffer)
{
    if (!buffer)
        return;
    LwDevice *device = buffer->robot->device;
    if (buffer->scratch)
        device->backend->free_scratch(device, buffer->scratch);
    free_owned(device, buffer->owned, NULL, ROBOT_ARRAYS);
    lw_robot_release(buffer->robot);
    free(buffer);
}

const LwRobotOutput *lw_robot_buffer_output(const LwRobotBuffer *buffer)
{
    return buffer ? &buffer->output : NULL;
}
