/* The public calls that add, lock, choose and limit a model's joints, and name its configurations. */
#include "base/def.h"
#include "robot/model.h"

/* ---- Adding ---- */

/* Moves the joints from `first` on to the place `to`, and renumbers all that refers to a joint. */
static void move_joints(LwModel *model, int32_t first, int32_t to)
{
    ModelJoint *joints = model->joints.items, moved[MOST_PIECES];
    int32_t count = (int32_t)model->joints.count - first;
    LW_ASSERT(count <= MOST_PIECES);
    memcpy(moved, joints + first, (size_t)count * sizeof *joints);
    memmove(joints + to + count, joints + to, (size_t)(first - to) * sizeof *joints);
    memcpy(joints + to, moved, (size_t)count * sizeof *joints);
    for (int32_t i = 0; i < (int32_t)model->joints.count; i++)
        model->links.items[joints[i].child].joint = i;
    for (size_t i = 0; i < model->chosen.count; i++)
        model->chosen.items[i] += model->chosen.items[i] >= to ? count : 0;
    for (size_t i = 0; i < model->named_values.count; i++)
        model->named_values.items[i].joint += model->named_values.items[i].joint >= to ? count : 0;
}

/* Removes a fixed joint, whose link has later joints. Nothing else refers to a fixed joint by its index. */
static void remove_fixed_joint(LwModel *model, int32_t index)
{
    ModelJoint *joints = model->joints.items;
    free(joints[index].name);
    memmove(joints + index, joints + index + 1, (--model->joints.count - (size_t)index) * sizeof *joints);
    for (size_t i = 0; i < model->links.count; i++)
        model->links.items[i].joint -= model->links.items[i].joint > index;
    for (size_t i = 0; i < model->chosen.count; i++)
        model->chosen.items[i] -= model->chosen.items[i] > index;
    for (size_t i = 0; i < model->named_values.count; i++)
        model->named_values.items[i].joint -= model->named_values.items[i].joint > index;
}

/* The new joint may have the fixed one's name, which by default is the link's. */
static LwStatus replace_fixed_joint(LwModel *model, int32_t index, ModelJoint joint, LwError *error)
{
    ModelJoint fixed = model->joints.items[index];
    joint.origin = fixed.origin;
    model->joints.items[index].name = (char *)"";
    model->links.items[joint.child].joint = -1;
    LwStatus status = model_add_joint(model, joint, error);
    model->joints.items[index].name = fixed.name;
    if (status == LW_OK)
        remove_fixed_joint(model, index);
    else
        model->links.items[joint.child].joint = index;
    return status;
}

LwStatus lw_model_add_joint(LwModel *model, const LwJointDef *given, LwError *error)
{
    LwJointDef def;
    ModelJoint joint;
    TRY(DEF_READ(LwJointDef, &def, given, error));
    TRY(joint_from_def(&def, &joint, error));
    TRY(model_need_link(model, def.link, &joint.child, error));
    int32_t last = model->links.items[joint.child].joint;
    if (last < 0)
        return FAIL_ARGUMENT(error, "\"%s\" is the root link; to let it move, add a virtual joint", def.link);
    if (joint.type == LW_JOINT_FIXED)
        return FAIL_ARGUMENT(error, "joint \"%s\" needs a type that is not fixed", def.name);
    joint.parent = model->joints.items[last].parent;
    joint.stacked = model->joints.items[last].type != LW_JOINT_FIXED;
    return joint.stacked ? model_add_joint(model, joint, error) : replace_fixed_joint(model, last, joint, error);
}

static LwStatus check_virtual_joint(const LwModel *model, uint32_t type, LwError *error)
{
    const VirtualJoint *given = &model->virtual_joint;
    int32_t root = model_root(model);
    if (type && type != LW_JOINT_PLANAR && type != LW_JOINT_FLOATING)
        return FAIL_ARGUMENT(error, "a virtual joint is planar or floating");
    if (root < 0)
        return FAIL_ARGUMENT(error, "the model has no root link for a virtual joint to hold");
    if (!type && (!given->name || given->type == VIRTUAL_FIXED))
        return FAIL_ARGUMENT(error, "no SRDF gives a planar or floating <virtual_joint>; say which type to add");
    if (model->cut_base.urdf_root)
        return FAIL_ARGUMENT(error, "a virtual joint holds the URDF's root link \"%s\", which is above the base link",
                             model->cut_base.urdf_root);
    if (given->name && model_find_joints(model, given->name).count)
        return FAIL_ARGUMENT(error, "the model has a joint \"%s\" already", given->name);
    if (given->name && strcmp(given->child_link, model->links.items[root].name) != 0)
        return FAIL_ARGUMENT(error, "the virtual joint \"%s\" holds \"%s\", but the robot's root link is \"%s\"",
                             given->name, given->child_link, model->links.items[root].name);
    return LW_OK;
}

LwStatus lw_model_add_virtual_joint(LwModel *model, uint32_t type, LwError *error)
{
    if (!model)
        return fail_missing(error, "the model");
    TRY(check_virtual_joint(model, type, error));
    const VirtualJoint *given = &model->virtual_joint;
    ModelJoint joint = {.name = given->name ? given->name : (char *)"root_joint",
                        .parent = (int32_t)model->links.count,
                        .child = model_root(model),
                        .type = type                            ? (LwJointType)type
                                : given->type == VIRTUAL_PLANAR ? LW_JOINT_PLANAR
                                                                : LW_JOINT_FLOATING,
                        .origin = POSE_IDENTITY,
                        .axis = {0.0, 0.0, 1.0}};
    size_t first = model->joints.count, pieces = (size_t)joint_piece_count(joint.type);
    if (!LIST_RESERVE(&model->chosen, model->chosen.count + pieces))
        return FAIL_MEMORY(error);
    const char *frame = given->name ? given->parent_frame : "world";
    LwStatus status = model_add_link(model, model_find_link(model, frame) < 0 ? frame : "virtual_root", error);
    if (status == LW_OK && (status = model_add_joint(model, joint, error)) != LW_OK)
        free(model->links.items[--model->links.count].name);
    if (status != LW_OK) {
        error_add_place(error, "adding a virtual joint and its parent link");
        return status;
    }
    move_joints(model, (int32_t)first, 0);
    if (model->has_chosen) {
        memmove(model->chosen.items + pieces, model->chosen.items, model->chosen.count * sizeof(int32_t));
        model->chosen.count += pieces;
        for (size_t i = 0; i < pieces; i++)
            model->chosen.items[i] = (int32_t)i;
    }
    return LW_OK;
}

/* ---- Locking, choosing and limits ---- */

static LwStatus need_free_joints(const LwModel *model, const char *name, JointRange *range, LwError *error)
{
    TRY(model_need_joints(model, name, range, error));
    const ModelJoint *joint = model->joints.items + range->first;
    if (joint->mimic)
        return FAIL_ARGUMENT(error, "joint \"%s\" mimics \"%s\"; name that one instead", name, joint->mimic);
    return joint->type == LW_JOINT_FIXED ? FAIL_ARGUMENT(error, "joint \"%s\" is fixed", name) : LW_OK;
}

/* Reads one joint's numbers, as a configuration has them. A ball's get unit length, and w first. Returns whether they
 * can be used. */
static bool read_value(const LwModel *model, const ModelJoint *joint, const float *numbers, double *value)
{
    if (joint->type != LW_JOINT_BALL)
        return fabs(*value = *numbers) < LARGEST_VALUE;
    double length = hypot(hypot((double)numbers[0], (double)numbers[1]), hypot((double)numbers[2], (double)numbers[3]));
    for (int i = 0; i < QUATERNION_NUMBERS; i++)
        value[i] = numbers[quaternion_place(model->quaternion_order, i)] / length;
    return length > 0.0 && length < INFINITY;
}

LwStatus lw_model_lock_joint_at(LwModel *model, const char *name, const float *numbers, int32_t count, LwError *error)
{
    JointRange range;
    TRY(need_free_joints(model, name, &range, error));
    ModelJoint *joints = model->joints.items + range.first;
    LwJointType type = range.count > 1 ? joints->whole : joints->type;
    if (!numbers || count != joint_number_count(type))
        return FAIL_ARGUMENT(error, "joint \"%s\" is %s, and is locked at %d number%s, not %d", name,
                             joint_type_name(type), joint_number_count(type), joint_number_count(type) > 1 ? "s" : "",
                             numbers ? count : 0);
    double tried[QUATERNION_NUMBERS];
    for (int32_t i = 0; i < range.count; i++) /* only the last piece can have several numbers */
        if (!read_value(model, joints + i, numbers + i, tried))
            return joints[i].type == LW_JOINT_BALL
                       ? FAIL_ARGUMENT(error, "joint \"%s\" cannot be locked at a quaternion that is no rotation", name)
                       : FAIL_ARGUMENT(error, "joint \"%s\" cannot be locked at %g", name, numbers[i]);
    for (int32_t i = 0; i < range.count; i++) {
        joints[i].locked = true;
        read_value(model, joints + i, numbers + i,
                   joints[i].type == LW_JOINT_BALL ? joints[i].rotation : &joints[i].value);
    }
    size_t kept = 0;
    for (size_t i = 0; i < model->chosen.count; i++)
        if (model->chosen.items[i] < range.first || model->chosen.items[i] >= range.first + range.count)
            model->chosen.items[kept++] = model->chosen.items[i];
    model->chosen.count = kept;
    return LW_OK;
}

LwStatus lw_model_lock_joint(LwModel *model, const char *joint, float value, LwError *error)
{
    return lw_model_lock_joint_at(model, joint, &value, 1, error);
}

static LwStatus check_choice(const LwModel *model, const char *const *names, int32_t count, bool *taken, LwError *error)
{
    for (int32_t i = 0; i < count; i++) {
        JointRange range;
        TRY(need_free_joints(model, names[i], &range, error));
        for (int32_t joint = range.first; joint < range.first + range.count; joint++) {
            if (taken[joint])
                return FAIL_ARGUMENT(error, "joint \"%s\" is chosen twice", names[i]);
            taken[joint] = true;
        }
    }
    return LW_OK;
}

LwStatus lw_model_choose_joints(LwModel *model, const char *const *joints, int32_t count, LwError *error)
{
    if (!model)
        return fail_missing(error, "the model");
    if (count < 0 || (count && !joints))
        return FAIL_ARGUMENT(error, "joints must hold `count` names");
    bool *taken = NEW_ARRAY(bool, model->joints.count);
    LwStatus status = taken && LIST_RESERVE(&model->chosen, model->joints.count)
                          ? check_choice(model, joints, count, taken, error)
                          : FAIL_MEMORY(error);
    free(taken);
    TRY(status);
    model->chosen.count = 0;
    for (int32_t i = 0; i < count; i++) {
        JointRange range = model_find_joints(model, joints[i]);
        for (int32_t joint = range.first; joint < range.first + range.count; joint++) {
            model->chosen.items[model->chosen.count++] = joint;
            model->joints.items[joint].locked = false;
        }
    }
    model->has_chosen = true;
    return LW_OK;
}

LwStatus lw_model_set_limits(LwModel *model, const char *name, float lower, float upper, float max_velocity,
                             LwError *error)
{
    JointRange range;
    TRY(need_free_joints(model, name, &range, error));
    if (range.count > 1)
        return FAIL_ARGUMENT(
            error, "joint \"%s\" has several numbers; set the limits of each, such as \"%s/x\", by itself", name, name);
    ModelJoint joint = model->joints.items[range.first];
    joint.lower = isnan(lower) ? joint.lower : lower;
    joint.upper = isnan(upper) ? joint.upper : upper;
    joint.max_velocity = isnan(max_velocity) ? joint.max_velocity : max_velocity;
    if (joint.type == LW_JOINT_CONTINUOUS && (joint.lower != -INFINITY || joint.upper != INFINITY))
        joint.type = LW_JOINT_REVOLUTE;
    if (joint_check_numbers(&joint, error) != LW_OK) {
        error_add_place(error, "joint \"%s\"", name);
        return LW_ERROR_ARGUMENT;
    }
    model->joints.items[range.first] = joint;
    return LW_OK;
}

/* ---- Conventions and named configurations ---- */

LwStatus lw_model_set_conventions(LwModel *model, uint32_t quaternion_order, uint32_t derivatives, LwError *error)
{
    if (!model)
        return fail_missing(error, "the model");
    if (quaternion_order > LW_QUATERNION_XYZW || derivatives > LW_BY_PINOCCHIO_VELOCITIES)
        return FAIL_ARGUMENT(error, "quaternion_order must be an LwQuaternionOrder, and derivatives an LwDerivatives");
    model->quaternion_order = (LwQuaternionOrder)quaternion_order;
    model->derivatives = (LwDerivatives)derivatives;
    return LW_OK;
}

int32_t model_find_configuration(const LwModel *model, const char *name)
{
    for (size_t i = 0; i < model->configuration_names.count; i++)
        if (strcmp(model->configuration_names.items[i], name) == 0)
            return (int32_t)i;
    return -1;
}

LwStatus model_add_configuration_name(LwModel *model, const char *name, int32_t *index, LwError *error)
{
    if (!name || !*name)
        return FAIL_ARGUMENT(error, "a configuration has no name");
    if (model_find_configuration(model, name) >= 0)
        return FAIL_ARGUMENT(error, "the configuration \"%.100s\" is repeated", name);
    if (model->configuration_names.count == MOST_CONFIGURATIONS)
        return FAIL_ARGUMENT(error, "there are more than the limit of %d named configurations", MOST_CONFIGURATIONS);
    *index = (int32_t)model->configuration_names.count;
    char *copy = text_copy(name);
    if (copy && LIST_PUSH(&model->configuration_names, copy))
        return LW_OK;
    free(copy);
    return FAIL_MEMORY(error);
}

static LwStatus add_named_values(LwModel *model, const Layout *layout, const float *numbers, int32_t count,
                                 LwError *error)
{
    if ((size_t)count != layout->columns.count || (count && !numbers))
        return FAIL_ARGUMENT(error, "it has %d numbers, but the model's joints take %zu", numbers ? count : 0,
                             layout->columns.count);
    for (int32_t column = 0; column < count;) {
        NamedValue value = {(int32_t)model->configuration_names.count, layout->columns.items[column]};
        const ModelJoint *joint = model->joints.items + value.joint;
        if (!read_value(model, joint, numbers + column, value.numbers))
            return FAIL_ARGUMENT(error, "the value of joint \"%s\" is not finite, or is no rotation", joint->name);
        if (!LIST_PUSH(&model->named_values, value))
            return FAIL_MEMORY(error);
        column += joint_number_count(joint->type);
    }
    return LW_OK;
}

LwStatus lw_model_add_configuration(LwModel *model, const char *name, const float *numbers, int32_t count,
                                    LwError *error)
{
    if (!model)
        return fail_missing(error, "the model");
    Layout layout;
    int32_t index;
    size_t before = model->named_values.count;
    LwStatus status = layout_build_columns(model, &layout, error);
    if (status == LW_OK && (status = add_named_values(model, &layout, numbers, count, error)) != LW_OK)
        error_add_place(error, "configuration \"%.100s\"", name ? name : "");
    if (status == LW_OK)
        status = model_add_configuration_name(model, name, &index, error);
    if (status != LW_OK)
        model->named_values.count = before;
    layout_free(&layout);
    return status;
}
