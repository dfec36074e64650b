/* A model's joints. Each one turns about an axis, slides along it, is a ball, or is fixed. A planar or floating joint
 * is kept as several of those in a row, its pieces, which move the same link. */
#pragma once

#include "base/error.h"
#include "base/pose.h"

#include <leeway/model.h>

enum { MOST_JOINTS = 1 << 13, MOST_CONFIGURATIONS = 1 << 12, MOST_PIECES = 4, QUATERNION_NUMBERS = 4 };

/* Metres or radians; far beyond any robot, and safe to square. */
#define LARGEST_VALUE 1e9

typedef struct ModelJoint {
    char *name;
    char *mimic; /* NULL unless it follows another */
    int32_t parent, child;
    LwJointType type;
    Pose origin;    /* of the child, with the joint at its reference, in the frame of joint_base_link */
    double axis[3]; /* of unit length, in the child's frame */
    /* A ball's limits are those of the angle that it turns by. */
    double lower, upper, multiplier, offset;
    bool locked;
    double value; /* if it is locked */

    bool stacked;      /* it moves the child further, from where an earlier joint of the same child leaves it */
    LwJointType whole; /* planar or floating for a piece of such a joint; else 0 */
    int32_t piece;     /* its place among the pieces */
    double anchor[3];  /* the point that it turns about, in the child's frame */
    double reference;
    double max_velocity;                 /* 0 if there is no limit */
    double rotation[QUATERNION_NUMBERS]; /* of a locked ball, w first; zeros are no rotation */
} ModelJoint;

/* One joint's value in a named configuration. A ball has all four numbers, w first. */
typedef struct NamedValue {
    int32_t configuration, joint;
    double numbers[QUATERNION_NUMBERS];
} NamedValue;

/* The link whose frame the joint's origin is given in. For a stacked joint that is the child, as far as it has moved.
 */
static inline int32_t joint_base_link(const ModelJoint *joint)
{
    return joint->stacked ? joint->child : joint->parent;
}

/* Whether a configuration must set it. */
static inline bool joint_is_free(const ModelJoint *joint)
{
    return joint->type != LW_JOINT_FIXED && !joint->mimic && !joint->locked;
}

static inline int32_t joint_piece_count(LwJointType type)
{
    return type == LW_JOINT_PLANAR ? 3 : type == LW_JOINT_FLOATING ? 4 : 1;
}

/* How many numbers of a configuration a joint of this type takes. */
static inline int32_t joint_number_count(LwJointType type)
{
    return type == LW_JOINT_BALL       ? QUATERNION_NUMBERS
           : type == LW_JOINT_FLOATING ? 3 + QUATERNION_NUMBERS
           : type == LW_JOINT_FIXED    ? 0
                                       : joint_piece_count(type);
}

static inline int32_t joint_velocity_count(LwJointType type)
{
    return joint_number_count(type) - (type == LW_JOINT_BALL || type == LW_JOINT_FLOATING);
}

/* Where a quaternion's w, x, y or z, counted from 0, stands among its numbers in a configuration. */
static inline int quaternion_place(LwQuaternionOrder order, int component)
{
    return order == LW_QUATERNION_XYZW ? (component + 3) % QUATERNION_NUMBERS : component;
}

/* Such as "revolute" or "ball". */
const char *joint_type_name(LwJointType type);
bool joint_type_from_name(const char *name, LwJointType *type);
/* The length of the name by which the caller knows the joint: for a piece, without the ending such as "/x". */
size_t joint_whole_name_length(const ModelJoint *joint);

/* The pose of the joint's child in the frame of joint_base_link. A ball is at the rotation that it is locked at. The
 * pose is NaN if the value is, unless the joint is fixed. */
Pose joint_pose(const ModelJoint *joint, double value);

/* Fills in all but the joint's links and origin. It borrows the names. */
LwStatus joint_from_def(const LwJointDef *def, ModelJoint *joint, LwError *error);
/* Also gives the axis and a ball's rotation unit length, and fills in the limits that the type implies. */
LwStatus joint_check_numbers(ModelJoint *joint, LwError *error);
/* Checks the joint and copies its names, or fails and adds nothing. A planar or floating joint is added as its pieces.
 * To give a link several joints, set `stacked` in each but the first, with the same parent and an identity origin. */
LwStatus model_add_joint(LwModel *model, ModelJoint joint, LwError *error);
/* Frees the joints from `first` on. The caller mends what refers to them. */
void model_drop_joints(LwModel *model, size_t first);
/* Whether each piece stands among the others of its planar or floating joint, as model_add_joint leaves them. */
bool model_pieces_are_whole(const LwModel *model);

/* The joints that a name stands for: one, or all the pieces of a planar or floating joint. */
typedef struct JointRange {
    int32_t first, count; /* count is 0 if there is no such name */
} JointRange;

JointRange model_find_joints(const LwModel *model, const char *name);
/* Fails if there is no such name, with a message that suggests a similar one. */
LwStatus model_need_joints(const LwModel *model, const char *name, JointRange *joints, LwError *error);

/* Returns an index, or -1. */
int32_t model_find_configuration(const LwModel *model, const char *name);
/* Adds a configuration in which no joint has a value yet. */
LwStatus model_add_configuration_name(LwModel *model, const char *name, int32_t *index, LwError *error);
