/* One configuration or one edge at a time. */
#include "base/def.h"
#include "robot/query.h"

/* A buffer of one row, with the arguments of its query. */
typedef struct PreparedQuery {
    LwRobotBuffer *buffer;
    RobotArgs args;
} PreparedQuery;

struct LwValidator {
    PreparedQuery config, edge;
    int32_t env;
    int32_t joint_count;
    float row[]; /* [2, joints] */
};

static LwStatus read_inputs(const LwRobotBufferDef *given, LwRobotBufferDef *inputs, LwError *error)
{
    TRY(DEF_READ(LwRobotBufferDef, inputs, given, error));
    if (inputs->configs || inputs->batch || inputs->horizon || inputs->batch_env_idx || inputs->dt || inputs->goals ||
        inputs->flags || inputs->memory || inputs->out_buffer)
        return FAIL_ARGUMENT(error, "a validator's inputs may only set enable_obs_env, sphere_mask, base_poses, "
                                    "attachments, their counts, and checkers");
    return LW_OK;
}

static LwStatus prepare(LwValidator *validator, LwRobot *robot, const LwRobotQueryDef *options, LwRobotBufferDef inputs,
                        RobotTask task, LwError *error)
{
    PreparedQuery *query = task == TASK_EDGES ? &validator->edge : &validator->config;
    inputs.configs = validator->row;
    inputs.batch = 1;
    inputs.batch_env_idx = &validator->env;
    inputs.flags = task == TASK_EDGES ? LW_ROBOT_EDGES : 0;
    query->buffer = lw_robot_buffer_create(robot, &inputs, error);
    if (!query->buffer)
        return error->status;
    return robot_query_args(query->buffer, task, MODE_COLLIDE, options, &query->args, error);
}

static LwStatus create(LwRobot *robot, const LwRobotQueryDef *given_options, const LwRobotBufferDef *given_inputs,
                       LwValidator **validator, LwError *error)
{
    if (!robot)
        return fail_missing(error, "the robot");
    LwRobotQueryDef options;
    LwRobotBufferDef inputs;
    TRY(DEF_READ(LwRobotQueryDef, &options, given_options, error));
    TRY(read_inputs(given_inputs, &inputs, error));
    if (options.stream)
        return FAIL_ARGUMENT(error, "a validator waits for each answer, and takes no stream");
    *validator = calloc(1, sizeof **validator + 2 * (size_t)robot->info.joint_count * sizeof(float));
    if (!*validator)
        return FAIL_MEMORY(error);
    (*validator)->joint_count = robot->info.joint_count;
    TRY(prepare(*validator, robot, &options, inputs, TASK_CHECK, error));
    return prepare(*validator, robot, &options, inputs, TASK_EDGES, error);
}

LwValidator *lw_validator_create(LwRobot *robot, const LwRobotQueryDef *options, const LwRobotBufferDef *inputs,
                                 LwError *error)
{
    LwError unread = {LW_OK};
    LwValidator *validator = NULL;
    LwStatus status = create(robot, options, inputs, &validator, error ? error : &unread);
    if (status != LW_OK)
        lw_validator_release(validator);
    return handle_or_null(status, status == LW_OK ? validator : NULL, error);
}

void lw_validator_release(LwValidator *validator)
{
    if (!validator)
        return;
    lw_robot_buffer_release(validator->config.buffer);
    lw_robot_buffer_release(validator->edge.buffer);
    free(validator);
}

static bool all_given(const LwWorld *world, const LwValidator *validator, bool configs_given, LwError *error)
{
    if (world && validator && configs_given)
        return true;
    fail_missing(error, !validator ? "the validator" : !world ? "the world" : "a configuration");
    return false;
}

static int32_t is_free(const LwWorld *world, PreparedQuery *query, LwError *error)
{
    /* Without what the last world added. */
    query->args.query.checkers = query->buffer->args.query.checkers;
    query->args.query.extras = query->buffer->args.query.extras;
    LwStatus status = batch_launch(&query->buffer->batch, world, &query->args.query, NULL, error);
    return status == LW_OK && query->args.out.value[0] == 0.0f;
}

int32_t lw_config_is_free(const LwWorld *world, LwValidator *validator, int32_t env, const float *config,
                          LwError *error)
{
    if (!all_given(world, validator, config, error))
        return 0;
    validator->env = env;
    memcpy(validator->row, config, (size_t)validator->joint_count * sizeof *config);
    return is_free(world, &validator->config, error);
}

int32_t lw_edge_is_free(const LwWorld *world, LwValidator *validator, int32_t env, const float *start, const float *end,
                        LwError *error)
{
    if (!all_given(world, validator, start && end, error))
        return 0;
    validator->env = env;
    memcpy(validator->row, start, (size_t)validator->joint_count * sizeof *start);
    memcpy(validator->row + validator->joint_count, end, (size_t)validator->joint_count * sizeof *end);
    return is_free(world, &validator->edge, error);
}
