/* Adds joints to a model, and finds them by name. */
#include "base/file.h"
#include "robot/model.h"

static const char *const type_names[] = {[LW_JOINT_FIXED] = "fixed",
                                         [LW_JOINT_REVOLUTE] = "revolute",
                                         [LW_JOINT_CONTINUOUS] = "continuous",
                                         [LW_JOINT_PRISMATIC] = "prismatic",
                                         [LW_JOINT_PLANAR] = "planar",
                                         [LW_JOINT_FLOATING] = "floating",
                                         [LW_JOINT_BALL] = "ball"};

const char *joint_type_name(LwJointType type)
{
    return type_names[type];
}

bool joint_type_from_name(const char *name, LwJointType *type)
{
    for (*type = LW_JOINT_FIXED; *type < COUNT_OF(type_names); ++*type)
        if (strcmp(name, type_names[*type]) == 0)
            return true;
    return false;
}

typedef struct Piece {
    const char *ending; /* of its name */
    LwJointType type;
} Piece;

static Piece piece_of(LwJointType whole, int32_t piece)
{
    static const char *const lengths[] = {"/x", "/y", "/z"};
    if (piece + 1 < joint_piece_count(whole))
        return (Piece){lengths[piece], LW_JOINT_PRISMATIC};
    return whole == LW_JOINT_PLANAR ? (Piece){"/theta", LW_JOINT_CONTINUOUS} : (Piece){"/rotation", LW_JOINT_BALL};
}

size_t joint_whole_name_length(const ModelJoint *joint)
{
    return strlen(joint->name) - (joint->whole ? strlen(piece_of(joint->whole, joint->piece).ending) : 0);
}

bool model_pieces_are_whole(const LwModel *model)
{
    for (size_t first = 0, count; first < model->joints.count; first += count) {
        const ModelJoint *joints = model->joints.items + first;
        count = (size_t)joint_piece_count(joints->whole);
        if (joints->whole && (count == 1 || first + count > model->joints.count))
            return false;
        for (int32_t i = 0; joints->whole && i < (int32_t)count; i++) {
            Piece piece = piece_of(joints->whole, i);
            bool same_motion = joints[i].type == piece.type || /* limits make a continuous joint revolute */
                               (joints[i].type == LW_JOINT_REVOLUTE && piece.type == LW_JOINT_CONTINUOUS);
            const char *ending = strrchr(joints[i].name, '/');
            if (joints[i].whole != joints->whole || joints[i].piece != i || !same_motion ||
                joints[i].child != joints->child || joints[i].mimic || !ending || strcmp(ending, piece.ending) != 0)
                return false;
        }
    }
    return true;
}

JointRange model_find_joints(const LwModel *model, const char *name)
{
    size_t length = strlen(name);
    for (int32_t i = 0; i < (int32_t)model->joints.count; i++) {
        const ModelJoint *joint = model->joints.items + i;
        if (strncmp(joint->name, name, length) != 0)
            continue;
        if (!joint->name[length])
            return (JointRange){i, 1};
        if (joint->whole && !joint->piece && strcmp(joint->name + length, "/x") == 0)
            return (JointRange){i, joint_piece_count(joint->whole)};
    }
    return (JointRange){-1, 0};
}

LwStatus model_need_joints(const LwModel *model, const char *name, JointRange *joints, LwError *error)
{
    if (model && name && (*joints = model_find_joints(model, name)).count)
        return LW_OK;
    joints->count = 1;
    return model_need_joint(model, name, &joints->first, error);
}

Pose joint_pose(const ModelJoint *joint, double value)
{
    const double *axis = joint->axis, *anchor = joint->anchor, *rotation = joint->rotation;
    value -= joint->reference;
    if (joint->type == LW_JOINT_FIXED)
        return joint->origin;
    if (joint->type == LW_JOINT_PRISMATIC)
        return pose_times(joint->origin, pose_at(value * axis[0], value * axis[1], value * axis[2]));
    double sine = sin(0.5 * value);
    Pose turn = {anchor[0], anchor[1], anchor[2], cos(0.5 * value), sine * axis[0], sine * axis[1], sine * axis[2]};
    if (joint->type == LW_JOINT_BALL && !isnan(value))
        turn = (Pose){anchor[0], anchor[1], anchor[2], rotation[0], rotation[1], rotation[2], rotation[3]};
    return pose_times(joint->origin, pose_times(turn, pose_at(-anchor[0], -anchor[1], -anchor[2])));
}

static double length_of(const double *numbers, int count)
{
    double sum = 0.0;
    for (int i = 0; i < count; i++)
        sum += numbers[i] * numbers[i];
    return sqrt(sum);
}

static LwStatus check_place(const LwModel *model, const ModelJoint *joint, LwError *error)
{
    const ModelLink *child = model->links.items + joint->child;
    if (model_find_joints(model, joint->name).count)
        return FAIL_ARGUMENT(error, "the name is repeated");
    if (model->joints.count == MOST_JOINTS)
        return FAIL_ARGUMENT(error, "there are more than the limit of %d joints", MOST_JOINTS);
    if (child->joint >= 0 && !joint->stacked)
        return FAIL_ARGUMENT(error, "its child \"%s\" already hangs from another joint; closed loops are not supported",
                             child->name);
    if (joint->stacked && (model_parent(model, joint->child) != joint->parent || joint->type == LW_JOINT_FIXED))
        return FAIL_ARGUMENT(error, "a further joint of the link \"%s\" must move, and have the same parent",
                             child->name);
    return LW_OK;
}

LwStatus joint_check_numbers(ModelJoint *joint, LwError *error)
{
    Pose origin = joint->origin;
    bool has_axis = joint->type != LW_JOINT_FIXED && joint->type != LW_JOINT_BALL && joint->type != LW_JOINT_FLOATING;
    double length = length_of(joint->axis, 3), turned = length_of(joint->rotation, QUATERNION_NUMBERS);
    if (!(fabs(origin.x) + fabs(origin.y) + fabs(origin.z) + fabs(origin.qw + origin.qx + origin.qy + origin.qz) +
              fabs(joint->multiplier) + fabs(joint->offset) <
          LARGEST_VALUE))
        return FAIL_ARGUMENT(error, "its origin or mimic has a number that is not finite");
    if (!(length_of(joint->anchor, 3) + fabs(joint->reference) + turned < LARGEST_VALUE))
        return FAIL_ARGUMENT(error, "its anchor or reference has a number that is not finite");
    if (has_axis && !(length > 1e-12 && length < LARGEST_VALUE))
        return FAIL_ARGUMENT(error, "its axis has no direction");
    if (!(joint->max_velocity >= 0.0))
        return FAIL_ARGUMENT(error, "its velocity limit is %g; it must not be negative", joint->max_velocity);
    if (joint_number_count(joint->type) > 1 && (joint->mimic || joint->reference != 0.0))
        return FAIL_ARGUMENT(error, "a %s joint can have no mimic and no reference", type_names[joint->type]);
    for (int i = 0; i < 3; i++)
        joint->axis[i] = has_axis ? joint->axis[i] / length : i == 2;
    for (int i = 0; i < QUATERNION_NUMBERS; i++)
        joint->rotation[i] = turned > 0.0 ? joint->rotation[i] / turned : i == 0;
    if (joint->type == LW_JOINT_CONTINUOUS)
        joint->lower = -(joint->upper = INFINITY);
    if (joint->type == LW_JOINT_BALL)
        joint->lower = -(joint->upper = joint->upper == 0.0 ? INFINITY : joint->upper);
    if (joint->type != LW_JOINT_FIXED && !(joint->lower <= joint->upper))
        return FAIL_ARGUMENT(error, "its lower limit, %g, is not under its upper one, %g", joint->lower, joint->upper);
    return LW_OK;
}

static LwStatus push_joint(LwModel *model, ModelJoint joint, LwError *error)
{
    bool mimics = joint.mimic && joint.type != LW_JOINT_FIXED;
    joint.name = text_copy(joint.name);
    joint.mimic = mimics ? text_copy(joint.mimic) : NULL;
    if (joint.name && (joint.mimic || !mimics) && LIST_PUSH(&model->joints, joint)) {
        model->links.items[joint.child].joint = (int32_t)model->joints.count - 1;
        return LW_OK;
    }
    free(joint.name);
    free(joint.mimic);
    return FAIL_MEMORY(error);
}

/* The directions of a joint's pieces: two across its axis, then the axis. The first is as near as can be to the
 * coordinate axis that follows the nearest one in the cycle x, y, z. So z gives x and y, and x gives y and z. */
static void piece_axes(const double axis[3], double axes[3][3])
{
    int nearest = 2;
    for (int i = 0; i < 2; i++)
        nearest = fabs(axis[i]) > fabs(axis[nearest]) ? i : nearest;
    int next = (nearest + 1) % 3;
    for (int i = 0; i < 3; i++) {
        axes[0][i] = ((i == next) - axis[next] * axis[i]) / sqrt(1.0 - axis[next] * axis[next]);
        axes[2][i] = axis[i];
    }
    for (int i = 0; i < 3; i++)
        axes[1][i] = axis[(i + 1) % 3] * axes[0][(i + 2) % 3] - axis[(i + 2) % 3] * axes[0][(i + 1) % 3];
}

static LwStatus add_pieces(LwModel *model, const ModelJoint *whole, LwError *error)
{
    double axes[3][3];
    piece_axes(whole->axis, axes);
    for (int32_t i = 0; i < joint_piece_count(whole->type); i++) {
        Piece piece = piece_of(whole->type, i);
        ModelJoint joint = *whole;
        joint.type = piece.type;
        joint.whole = whole->type;
        joint.piece = i;
        joint.stacked |= i > 0;
        joint.origin = i ? POSE_IDENTITY : whole->origin;
        joint.lower = -(joint.upper = INFINITY);
        memcpy(joint.axis, axes[i < 2 ? i : 2], sizeof joint.axis);
        if (!(joint.name = text_format("%s%s", whole->name, piece.ending)))
            return FAIL_MEMORY(error);
        LwStatus status = model_add_joint(model, joint, error);
        free(joint.name);
        TRY(status);
    }
    return LW_OK;
}

void model_drop_joints(LwModel *model, size_t first)
{
    while (model->joints.count > first) {
        ModelJoint *joint = model->joints.items + --model->joints.count;
        free(joint->name);
        free(joint->mimic);
    }
}

LwStatus model_add_joint(LwModel *model, ModelJoint joint, LwError *error)
{
    if (check_place(model, &joint, error) != LW_OK || joint_check_numbers(&joint, error) != LW_OK) {
        error_add_place(error, "joint \"%s\"", joint.name);
        return LW_ERROR_ARGUMENT;
    }
    if (joint_piece_count(joint.type) == 1)
        return push_joint(model, joint, error);
    size_t count = model->joints.count;
    int32_t last = model->links.items[joint.child].joint;
    LwStatus status = add_pieces(model, &joint, error);
    if (status != LW_OK) {
        model_drop_joints(model, count);
        model->links.items[joint.child].joint = last;
    }
    return status;
}

LwStatus joint_from_def(const LwJointDef *def, ModelJoint *joint, LwError *error)
{
    if (!def->name || def->type > LW_JOINT_BALL)
        return FAIL_ARGUMENT(error, "a joint needs a name, and a type that is an LwJointType");
    if (joint_piece_count((LwJointType)def->type) > 1 && (def->lower != 0.0f || def->upper != 0.0f))
        return FAIL_ARGUMENT(error,
                             "joint \"%s\" has several numbers; set the limits of each, such as \"%s/x\", by itself",
                             def->name, def->name);
    *joint = (ModelJoint){.name = (char *)def->name,
                          .mimic = (char *)def->mimic,
                          .type = (LwJointType)def->type,
                          .origin = POSE_IDENTITY,
                          .axis = {def->axis[0], def->axis[1], def->axis[2]},
                          .lower = def->lower,
                          .upper = def->upper,
                          .multiplier = def->multiplier != 0.0f ? def->multiplier : 1.0,
                          .offset = def->offset,
                          .anchor = {def->anchor[0], def->anchor[1], def->anchor[2]},
                          .reference = def->reference,
                          .max_velocity = def->max_velocity};
    if (length_of(joint->axis, 3) == 0.0)
        joint->axis[joint->type == LW_JOINT_PLANAR ? 2 : 0] = 1.0;
    return LW_OK;
}
