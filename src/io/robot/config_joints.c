/* Which joints of a robot YAML or an XRDF make a configuration, and where the others are locked. */
#include "io/robot/config.h"

static LwStatus read_locks(const LoadContext *load, const RobotConfig *config, LwModel *model, LwError *error)
{
    EACH_SETTING(item, config->locks) {
        int32_t index;
        float value;
        LwError why;
        TRY(config_read_finite(item, &value, error));
        if (model_need_joint(model, item->string, &index, &why) != LW_OK) {
            warn(load, "%s: %s", config_key(config->locks), why.message);
            continue;
        }
        ModelJoint *joint = model->joints.items + index;
        joint->value = value;
        joint->locked = !config->is_xrdf && joint->type != LW_JOINT_FIXED;
    }
    return LW_OK;
}

static LwStatus read_joint_names(const cJSON *names, LwModel *model, LwError *error)
{
    model->has_chosen = names != NULL;
    EACH_ITEM(item, names) {
        const char *name;
        int32_t index;
        TRY(read_text(item, "each joint", &name, error));
        TRY(model_need_joint(model, name, &index, error));
        const ModelJoint *joint = model->joints.items + index;
        if (config_first_listed(names, name) != item)
            return FAIL_INPUT(error, "joint \"%s\" is repeated", name);
        if (joint->type == LW_JOINT_FIXED)
            return FAIL_INPUT(error, "joint \"%s\" is fixed in the URDF", name);
        if (!joint->locked && !joint->mimic && !LIST_PUSH(&model->chosen, index))
            return FAIL_MEMORY(error);
    }
    return LW_OK;
}

/* Marks the joints that move spheres, and the joints that those mimic. Each walk stops at a marked joint, since
 * loops are refused only later. */
static void mark_carriers(const LwModel *model, bool *carries)
{
    for (size_t i = 0; i < model->spheres.count; i++)
        for (int32_t joint = model->links.items[model->spheres.items[i].link].joint; joint >= 0 && !carries[joint];
             joint = model->links.items[model->joints.items[joint].parent].joint)
            carries[joint] = true;
    for (size_t i = 0; i < model->joints.count; i++)
        for (int32_t joint = (int32_t)i; carries[joint] && model->joints.items[joint].mimic &&
                                         (joint = model_find_joint(model, model->joints.items[joint].mimic)) >= 0 &&
                                         !carries[joint];)
            carries[joint] = true;
}

/* A joint that moves no spheres need not be mentioned. Any other is refused when a robot is made, unless it is
 * locked by then. */
static LwStatus lock_unmentioned(const RobotConfig *config, LwModel *model, LwError *error)
{
    bool *stays_free = NEW_ARRAY(bool, model->joints.count);
    if (!stays_free)
        return FAIL_MEMORY(error);
    if (!config->is_xrdf)
        mark_carriers(model, stays_free);
    for (size_t i = 0; i < model->chosen.count; i++)
        stays_free[model->chosen.items[i]] = true;
    for (size_t i = 0; model->has_chosen && i < model->joints.count; i++) {
        ModelJoint *joint = model->joints.items + i;
        joint->locked |= !stays_free[i] && !joint->mimic && joint->type != LW_JOINT_FIXED;
    }
    free(stays_free);
    return LW_OK;
}

/* In an XRDF, a joint without a default position stands at zero, or at the limit nearest to zero. */
static void clamp_locked_joints(const LoadContext *load, const RobotConfig *config, LwModel *model)
{
    const double rounding = 1e-3; /* Isaac's editor writes the positions of a simulation, to four decimals */
    for (ModelJoint *joint = model->joints.items; joint < model->joints.items + model->joints.count; joint++) {
        if (!joint->locked)
            continue;
        double clamped = fmin(fmax(joint->value, joint->lower), joint->upper);
        if (setting(config->locks, joint->name) && fabs(clamped - joint->value) > rounding)
            warn(load, "%s: joint \"%s\" is at %g, outside its limits; it is locked at %g", config_key(config->locks),
                 joint->name, joint->value, clamped);
        joint->value = clamped;
    }
}

LwStatus config_apply_joints(const LoadContext *load, const RobotConfig *config, LwModel *model, LwError *error)
{
    TRY(within(config_key(config->locks), read_locks(load, config, model, error), error));
    TRY(within("cspace: joint_names", read_joint_names(config->joint_names, model, error), error));
    TRY(lock_unmentioned(config, model, error));
    if (config->is_xrdf)
        clamp_locked_joints(load, config, model);
    return LW_OK;
}
