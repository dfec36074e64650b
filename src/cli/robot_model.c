#include "base/text.h"
#include "cli/robot.h"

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
        double value;
        if (!equals || !word_number((Word){equals + 1, (int)strlen(equals + 1)}, &value))
            return FAIL_ARGUMENT(error, "\"%s\" is not JOINT=VALUE", lock);
        *equals = 0;
        TRY(lw_model_lock_joint(model, lock, (float)value, error));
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

LwStatus load_robot(const RobotOptions *options, LwDevice *device, LwRobot **robot, LwError *error)
{
    LwModel *model = lw_model_create(LW_DEF(LwModelDef, .path = options->common.files.items[0], .srdf = options->srdf,
                                            .urdf = options->urdf, .package_path = options->common.package_path,
                                            .warn = print_warning),
                                     error);
    LwStatus status = model ? LW_OK : error->status;
    if (status == LW_OK && options->joints)
        status = apply(choose_joints, "--joints", options->joints, model, error);
    for (size_t i = 0; status == LW_OK && i < options->locks.count; i++)
        status = apply(lock_joints, "--lock", options->locks.items[i], model, error);
    if (status == LW_OK && !(*robot = lw_robot_create(device, model, LW_DEF(LwRobotDef, .warn = print_warning), error)))
        status = error->status;
    lw_model_release(model);
    return status;
}
