#include "robot/joint_info.h"

#include "base/file.h"

/* Writes one joint's value, with a ball's w first, as a configuration has it. */
static void write_value(const LwModel *model, const ModelJoint *joint, const double *value, float *numbers)
{
    bool ball = joint->type == LW_JOINT_BALL;
    for (int i = 0; i < joint_number_count(joint->type); i++)
        numbers[ball ? quaternion_place(model->quaternion_order, i) : i] = (float)value[i];
}

static bool describe_numbers(const LwModel *model, const Layout *layout, JointInfo *info)
{
    size_t count = layout->columns.count;
    char **names = NEW_ARRAY(char *, count);
    float *limits = NEW_ARRAY(float, 2 * count), *neutral = NEW_ARRAY(float, count);
    int32_t *types = NEW_ARRAY(int32_t, count);
    *info = (JointInfo){
        {sizeof(LwJointInfo), .neutral = neutral, .number_count = (int32_t)count}, (const char **)names, limits, types};
    bool ready = names && limits && neutral && types;
    for (size_t column = 0; ready && column < count;) {
        const ModelJoint *joint = model->joints.items + layout->columns.items[column];
        bool ball = joint->type == LW_JOINT_BALL;
        write_value(model, joint, (double[QUATERNION_NUMBERS]){ball ? 1.0 : joint->reference}, neutral + column);
        for (int i = 0; ready && i < joint_number_count(joint->type); i++) {
            size_t at = column + (size_t)(ball ? quaternion_place(model->quaternion_order, i) : i);
            names[at] = ball ? text_format("%.*s/q%c", (int)joint_whole_name_length(joint), joint->name, "wxyz"[i])
                             : text_copy(joint->name);
            limits[2 * at] = ball ? -INFINITY : (float)joint->lower;
            limits[2 * at + 1] = ball ? INFINITY : (float)joint->upper;
            types[at] = (int32_t)joint->type;
            ready = names[at];
        }
        column += (size_t)joint_number_count(joint->type);
    }
    return ready;
}

static bool describe_joints(const LwModel *model, const Layout *layout, LwJointInfo *info)
{
    size_t most = layout->columns.count;
    char **names = NEW_ARRAY(char *, most);
    int32_t *types = NEW_ARRAY(int32_t, most), *numbers = NEW_ARRAY(int32_t, most + 1),
            *velocities = NEW_ARRAY(int32_t, most + 1);
    float *limits = NEW_ARRAY(float, most);
    info->names = (const char **)names;
    info->types = types;
    info->first_numbers = numbers;
    info->first_velocities = velocities;
    info->velocity_limits = limits;
    bool ready = names && types && numbers && velocities && limits;
    for (size_t column = 0; ready && column < most;) {
        const ModelJoint *first = model->joints.items + layout->columns.items[column];
        int32_t pieces = layout_pieces_at(model, layout, column), index = info->count++;
        int length = (int)(pieces > 1 ? joint_whole_name_length(first) : strlen(first->name));
        ready = (names[index] = text_format("%.*s", length, first->name));
        types[index] = (int32_t)(pieces > 1 ? first->whole : first->type);
        for (const ModelJoint *piece = first; piece < first + pieces; piece++)
            for (int i = 0; i < joint_velocity_count(piece->type); i++)
                limits[info->velocity_count++] = piece->max_velocity > 0.0 ? (float)piece->max_velocity : INFINITY;
        column += (size_t)joint_number_count((LwJointType)types[index]);
        numbers[index + 1] = (int32_t)column;
        velocities[index + 1] = info->velocity_count;
    }
    return ready;
}

static bool describe_configurations(const LwModel *model, const Layout *layout, LwJointInfo *info)
{
    size_t count = model->configuration_names.count, width = layout->columns.count;
    char **names = NEW_ARRAY(char *, count);
    float *rows = NEW_ARRAY(float, (count * width));
    info->configuration_names = (const char **)names;
    info->configurations = rows;
    info->configuration_count = (int64_t)count;
    bool ready = names && rows;
    for (size_t i = 0; ready && i < count; i++) {
        memcpy(rows + i * width, info->neutral, width * sizeof *rows);
        ready = (names[i] = text_copy(model->configuration_names.items[i]));
    }
    for (size_t i = 0; ready && i < model->named_values.count; i++) {
        const NamedValue *value = model->named_values.items + i;
        int32_t column = layout->drives[value->joint].column;
        if (column >= 0 && layout->columns.items[column] == value->joint)
            write_value(model, model->joints.items + value->joint, value->numbers,
                        rows + (size_t)value->configuration * width + column);
    }
    return ready;
}

bool joint_info_build(const LwModel *model, const Layout *layout, JointInfo *info)
{
    LwJointInfo *joints = &info->joints;
    if (!describe_numbers(model, layout, info) || !describe_joints(model, layout, joints))
        return false;
    joints->derivative_count = model->derivatives == LW_BY_NUMBERS ? joints->number_count : joints->velocity_count;
    joints->quaternion_order = model->quaternion_order;
    joints->derivatives = model->derivatives;
    return describe_configurations(model, layout, joints);
}

static void free_names(const char *const *names, int64_t count)
{
    for (int64_t i = 0; names && i < count; i++)
        free((void *)names[i]);
    free((void *)names);
}

void joint_info_free(JointInfo *info)
{
    const LwJointInfo *joints = &info->joints;
    free_names(info->number_names, joints->number_count);
    free_names(joints->names, joints->count);
    free_names(joints->configuration_names, joints->configuration_count);
    const void *owned[] = {info->limits,          info->number_types,       joints->types,
                           joints->first_numbers, joints->first_velocities, joints->velocity_limits,
                           joints->neutral,       joints->configurations};
    for (size_t i = 0; i < COUNT_OF(owned); i++)
        free((void *)owned[i]);
}
