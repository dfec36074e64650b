#include "robot/buffer.h"

#include "base/def.h"
#include "layout/robot_masks.h"

static LwStatus read_attachments(const LwAttachments *given, RobotArgs *args, LwError *error)
{
    LwAttachments held;
    TRY(DEF_READ(LwAttachments, &held, given, error));
    bool has_shape = held.env_count && held.count;
    if (held.env_count < 0 || held.count < 0 || held.count > MOST_ROBOT_SPHERES ||
        (has_shape ? !held.spheres || !held.links : held.spheres || held.links || held.may_touch))
        return FAIL_ARGUMENT(error,
                             "attachments need spheres and links, and a positive env_count and count for their shape");
    if (held.flags & ~(uint64_t)(LW_ATTACHMENTS_NAMED | LW_ATTACHMENTS_UNMASKED))
        return FAIL_ARGUMENT(error, "attachments.flags has bits that leeway %s does not know", lw_version());
    args->masked_held_count = held.flags & LW_ATTACHMENTS_UNMASKED ? 0 : held.count;
    args->names_held = (held.flags & LW_ATTACHMENTS_NAMED) != 0;
    args->held_spheres = held.spheres;
    args->held_links = held.links;
    args->may_touch = held.may_touch;
    args->held_env_count = held.env_count;
    args->held_count = held.count;
    return LW_OK;
}

static LwStatus read_goals(const LwGoals *given, RobotArgs *args, LwError *error)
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
    args->goal_poses = goals.poses;
    args->goal_weights = goals.weights;
    args->goal_idx = goals.goal_idx;
    args->goal_links = goals.links;
    args->goal_count = goals.goal_count;
    args->choice_count = goals.choice_count;
    args->goal_link_count = (int32_t)goals.link_count;
    return LW_OK;
}

static LwStatus read_mask_count(const LwRobotBufferDef *def, RobotArgs *args, LwError *error)
{
    QueryArgs *query = &args->query;
    int64_t shapes = query->masks.count = masks_in_set(args);
    if (!def->sphere_mask || !def->mask_count || def->mask_count == shapes)
        return LW_OK;
    int64_t sets = shapes && def->mask_count % shapes == 0 ? def->mask_count / shapes : -1;
    if (!shapes || (sets != query->per_batch && sets != query->count))
        return FAIL_ARGUMENT(error, "mask_count is %lld; it must be N, H * N or B * H * N, where N is %lld",
                             (long long)def->mask_count, (long long)shapes);
    if (query->count > INT32_MAX / shapes || sets > INT32_MAX / shapes)
        return FAIL_ARGUMENT(error, "with masks for each step, B * H * N must be under 2^31; split the batch");
    query->masks.count = def->mask_count;
    return LW_OK;
}

static LwStatus read_inputs(const LwRobotBufferDef *def, RobotArgs *args, LwError *error)
{
    if (def->flags > LW_ROBOT_EDGES)
        return FAIL_ARGUMENT(error, "flags must be 0, LW_ROBOT_SWEPT or LW_ROBOT_EDGES");
    if (def->base_count < 0 || def->base_count > INT32_MAX || (def->base_poses && !def->base_count))
        return FAIL_ARGUMENT(error, "base_poses needs its length: a positive base_count");
    args->task = def->flags == LW_ROBOT_EDGES ? TASK_EDGES : TASK_CHECK;
    args->base_poses = def->base_poses;
    args->base_count = def->base_count;
    TRY(batch_read_def(&(BatchDef){"configs", def->configs, SHARED_FIELDS(*def), .row_floats = robot_row_floats(args),
                                   .swept = def->flags == LW_ROBOT_SWEPT},
                       &args->query, error));
    if (def->attachments)
        TRY(read_attachments(def->attachments, args, error));
    TRY(read_mask_count(def, args, error));
    return def->goals ? read_goals(def->goals, args, error) : LW_OK;
}

static LwStatus bind_output(Binding *binding, const LwRobotBufferDef *def, RobotArgs *args, LwRobotOutput *out,
                            LwError *error)
{
    TRY(DEF_READ(LwRobotOutput, out, def->out_buffer, error));
    uint64_t known = LW_WANT_CONTACT_JACOBIAN;
    for (size_t i = 0; out->want && i < COUNT_OF(robot_outputs); i++)
        known |= robot_outputs[i].bit;
    if (out->want & ~known)
        return FAIL_ARGUMENT(error, "want has bits that leeway %s does not know", lw_version());
    /* The kernels write the gradients of a swept query together, and the others only with those. */
    uint64_t wanted = out->want | (out->held_gradient || out->held_gradient_next ? LW_WANT_HELD_GRADIENT : 0);
    if (out->gradient || out->gradient_next || out->base_gradient ||
        wanted & (LW_WANT_BASE_GRADIENT | LW_WANT_HELD_GRADIENT))
        wanted |= LW_WANT_GRADIENT;
    uint32_t features = (def->flags == LW_ROBOT_EDGES ? IF_EDGES : UNLESS_EDGES) |
                        (def->flags == LW_ROBOT_SWEPT ? IF_SWEPT : 0) | (def->goals ? IF_GOALS : 0) |
                        (args->held_count && def->flags != LW_ROBOT_EDGES ? IF_HELD : 0);
    OutputRequest request = {robot_output_group(), out, wanted, .features = features, .owned = binding->batch->owned};
    TRY(binding_add_output(binding, &request, &args->query, error));
    return binding_add_contacts(binding, request, out->contact_capacity, &args->query, error);
}

static LwStatus bind(LwRobotBuffer *buffer, Binding *binding, const LwRobotBufferDef *given, LwError *error)
{
    LwRobotBufferDef def;
    RobotArgs args = {.robot = buffer->robot->params};
    LwRobotOutput output;
    Columns columns;
    TRY(DEF_READ(LwRobotBufferDef, &def, given, error));
    binding->memory = (LwMemory)def.memory;
    TRY(read_inputs(&def, &args, error));
    TRY(bind_output(binding, &def, &args, &output, error));
    if (args.names_held && (args.out.world_contact || args.out.self_contact))
        args.query.extras |= WORLD_RULED;
    columns_of_robot(&args, &columns);
    TRY(binding_check_arrays(binding, &columns, error));
    LwDevice *device = buffer->batch.device;
    TRY(device->backend->prepare_robot(device, &args, binding->memory, &buffer->batch.scratch, error));
    buffer->args = args;
    buffer->output = output;
    return LW_OK;
}

LwStatus lw_robot_buffer_bind(LwRobotBuffer *buffer, const LwRobotBufferDef *def, LwError *error)
{
    if (!buffer)
        return fail_missing(error, "the buffer");
    Binding binding;
    binding_start(&binding, &buffer->batch);
    return binding_finish(&binding, bind(buffer, &binding, def, error));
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
    buffer->batch.device = device_retain(robot->device);
    buffer->batch.of_robot = true;
    buffer->batch.robot = &robot->info;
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
    batch_release(&buffer->batch);
    lw_robot_release(buffer->robot);
    free(buffer);
}

const LwRobotOutput *lw_robot_buffer_output(const LwRobotBuffer *buffer)
{
    return buffer ? &buffer->output : NULL;
}
