#include "cli/robot_model.h"

#include "base/text.h"

/* Cuts `list` at its commas. */
static LwStatus choose_joints(LwModel *model, char *list, LwError *error)
{
    Texts names = {0};
    bool ready = true;
    char *rest = NULL;
    for (char *name = strtok_r(list, ",", &rest); ready && name; name = strtok_r(NULL, ",", &rest))
        ready = LIST_PUSH(&names, name + strspn(name, " "));
    LwStatus status =
        ready ? lw_model_choose_joints(model, names.items, (int32_t)names.count, error) : FAIL_MEMORY(error);
    free(names.items);
    return status;
}

/* Cuts `list` at its commas and equals signs. */
static LwStatus lock_joints(LwModel *model, char *list, LwError *error)
{
    char *rest = NULL;
    for (char *lock = strtok_r(list, ",", &rest); lock; lock = strtok_r(NULL, ",", &rest)) {
        char *equals = strrchr(lock, '=');
        float numbers[8]; /* one more than any joint has */
        int32_t count = 0;
        Scanner scanner = {equals ? equals + 1 : "", 1};
        for (Word word; count < (int32_t)COUNT_OF(numbers) && (word = scan_any_word(&scanner)).length;) {
            double value;
            if (!word_number(word, &value))
                return FAIL_ARGUMENT(error, "\"%s\" is not JOINT=VALUE", lock);
            numbers[count++] = (float)value;
        }
        if (!count)
            return FAIL_ARGUMENT(error, "\"%s\" is not JOINT=VALUE", lock);
        *equals = 0;
        TRY(lw_model_lock_joint_at(model, lock, numbers, count, error));
    }
    return LW_OK;
}

static LwStatus apply(LwStatus (*edit)(LwModel *, char *, LwError *), const char *option, const char *text,
                      LwModel *model, LwError *error)
{
    char *copy = text_copy(text);
    LwStatus status = copy ? edit(model, copy, error) : FAIL_MEMORY(error);
    free(copy);
    if (status != LW_OK)
        error_add_place(error, "%s", option);
    return status;
}

static bool is_choice(const char *given, const char *choice)
{
    return given && strcmp(given, choice) == 0;
}

static LwStatus set_up_joints(const RobotOptions *options, LwModel *model, LwError *error)
{
    TRY(lw_model_set_conventions(model,
                                 is_choice(options->quaternion_order, "xyzw") ? LW_QUATERNION_XYZW : LW_QUATERNION_WXYZ,
                                 is_choice(options->derivatives, "mujoco")      ? LW_BY_MUJOCO_VELOCITIES
                                 : is_choice(options->derivatives, "pinocchio") ? LW_BY_PINOCCHIO_VELOCITIES
                                                                                : LW_BY_NUMBERS,
                                 error));
    uint32_t type = is_choice(options->virtual_joint, "planar")     ? LW_JOINT_PLANAR
                    : is_choice(options->virtual_joint, "floating") ? LW_JOINT_FLOATING
                                                                    : 0;
    LwStatus status = options->virtual_joint ? lw_model_add_virtual_joint(model, type, error) : LW_OK;
    if (status != LW_OK)
        error_add_place(error, "--virtual-joint");
    return status;
}

static LwStatus set_self_shapes(const RobotOptions *options, LwModel *model, LwError *error)
{
    LwModel *real = lw_model_create(LW_DEF(LwModelDef, .path = options->self_shapes, .up_axis = options->up_axis,
                                           .package_path = options->common.package_path, .warn = print_warning),
                                    error);
    LwStatus status = real ? lw_model_set_self_shapes(model, real, error) : error->status;
    lw_model_release(real);
    if (status != LW_OK)
        error_add_place(error, "--self-shapes");
    return status;
}

LwStatus load_model(const RobotOptions *options, const char *path, LwModel **model, LwError *error)
{
    LwJointOrder order = options->joint_order || options->joints ? LW_JOINT_ORDER_FILE : LW_JOINT_ORDER_DEFAULT;
    if (options->joint_order && options->joints)
        return FAIL_ARGUMENT(error, "--joints gives the order itself, so it does not go with --joint-order");
    if (is_choice(options->joint_order, "curobo"))
        order = LW_JOINT_ORDER_CUROBO;
    *model = lw_model_create(LW_DEF(LwModelDef, .path = path, .srdf = options->srdf, .urdf = options->urdf,
                                    .package_path = options->common.package_path, .warn = print_warning,
                                    .joint_order = order, .up_axis = options->up_axis),
                             error);
    if (!*model)
        return error->status;
    if (options->self_shapes)
        TRY(set_self_shapes(options, *model, error));
    TRY(set_up_joints(options, *model, error));
    if (options->joints)
        TRY(apply(choose_joints, "--joints", options->joints, *model, error));
    for (size_t i = 0; i < options->locks.count; i++)
        TRY(apply(lock_joints, "--lock", options->locks.items[i], *model, error));
    return LW_OK;
}

static bool moves_base(const float pose[7])
{
    return pose[0] != 0.0f || pose[1] != 0.0f || pose[2] != 0.0f || pose[4] != 0.0f || pose[5] != 0.0f ||
           pose[6] != 0.0f;
}

typedef struct RobotFiles {
    const char *robot;
    const char *const *scenes;
    size_t scene_count;
} RobotFiles;

static LwStatus read_files(const RobotOptions *options, RobotFiles files, LoadedRobot *loaded, LwWorld *world,
                           LwError *error)
{
    TRY(load_model(options, files.robot, &loaded->model, error));
    for (size_t i = 0; i < files.scene_count; i++)
        TRY(lw_world_read(world,
                          LW_DEF(LwSceneDef, .path = files.scenes[i], .first_env = i ? lw_world_env_count(world) : 0,
                                 .package_path = options->common.package_path, .warn = print_warning,
                                 .model = loaded->model, .base_poses = loaded->base_poses,
                                 .base_count = loaded->base_count),
                          error));
    TRY(lw_world_commit(world, error));
    loaded->robot =
        lw_robot_create(lw_world_device(world), loaded->model, LW_DEF(LwRobotDef, .warn = print_warning), error);
    return loaded->robot ? LW_OK : error->status;
}

static LwStatus load_files(const RobotOptions *options, RobotFiles files, LoadedRobot *loaded, LwWorld **world,
                           LwDeviceInfo *device, LwError *error)
{
    TRY(load_world(&options->common, NULL, 0, world, device, error));
    return read_files(options, files, loaded, *world, error);
}

LwStatus load_robot_and_world(const RobotOptions *options, LoadedRobot *loaded, LwWorld **world, LwDeviceInfo *device,
                              LwError *error)
{
    const Texts *paths = &options->common.files;
    /* In any environments beyond these, lw_world_read places the obstacles around a base at the origin instead. */
    int64_t room = loaded->base_count = (int64_t)paths->count + (1 << 16);
    if (!(loaded->base_poses = NEW_ARRAY(float, 7 * room)))
        return FAIL_MEMORY(error);
    TRY(load_files(options, (RobotFiles){paths->items[0], paths->items + 1, paths->count - 2}, loaded, world, device,
                   error));
    loaded->base_count = 0;
    for (int64_t env = 0; env < room && env < lw_world_env_count(*world); env++)
        loaded->base_count = moves_base(loaded->base_poses + 7 * env) ? env + 1 : loaded->base_count;
    if (!loaded->base_count) {
        free(loaded->base_poses);
        loaded->base_poses = NULL;
    }
    return LW_OK;
}

static bool holds_anything(LwWorld *world, int32_t env)
{
    LwObstacleDef obstacle = {.size = sizeof obstacle};
    for (int32_t slot = -1; !obstacle.link && (slot = lw_obstacle_next(world, env, slot)) >= 0;)
        lw_obstacle_get(world, env, slot, &obstacle, NULL);
    return obstacle.link;
}

LwStatus load_scene_to_draw(const RobotOptions *options, const char *robot_path, int64_t env, LoadedRobot *loaded,
                            LwWorld **world, LwError *error)
{
    const char *const *scene = options->common.files.items;
    LwDeviceInfo device;
    if (!robot_path && has_model_options(options))
        return FAIL_ARGUMENT(error, "options such as --srdf, --joints and --lock describe a robot; add --robot");
    TRY(robot_path ? load_files(options, (RobotFiles){robot_path, scene, 1}, loaded, world, &device, error)
                   : load_world(&options->common, scene, 1, world, &device, error));
    if (env >= lw_world_env_count(*world))
        return FAIL_INPUT(error, "%s: --env is %d, but its environments are numbered 0 to %d", *scene, (int)env,
                          lw_world_env_count(*world) - 1);
    if (!robot_path && holds_anything(*world, (int32_t)env))
        print_warning(NULL, "what the robot holds is drawn only with --robot");
    return LW_OK;
}

void loaded_robot_release(LoadedRobot *loaded)
{
    lw_model_release(loaded->model);
    lw_robot_release(loaded->robot);
    free(loaded->base_poses);
}
