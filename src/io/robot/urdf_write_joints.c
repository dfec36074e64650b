/* A model's joints as <joint> elements. A URDF joint turns about its child's origin, and is its child's only joint.
 * So a joint with an anchor, or one that another follows, gets a link of its own, named JOINT_frame. */
#include "base/file.h"
#include "io/robot/writers.h"

static const ModelJoint *last_piece(const ModelJoint *joint)
{
    return joint + joint_piece_count(joint->whole) - 1;
}

static bool has_anchor(const ModelJoint *joint)
{
    return joint->type != LW_JOINT_FIXED && (joint->whole || joint->type != LW_JOINT_PRISMATIC) &&
           (joint->anchor[0] != 0.0 || joint->anchor[1] != 0.0 || joint->anchor[2] != 0.0);
}

static Pose anchor_pose(const ModelJoint *joint)
{
    return has_anchor(joint) ? pose_at(joint->anchor[0], joint->anchor[1], joint->anchor[2]) : POSE_IDENTITY;
}

static bool is_last_of_link(const LwModel *model, const ModelJoint *joint)
{
    return last_piece(joint) == model->joints.items + model->links.items[joint->child].joint;
}

bool urdf_needs_extra_link(const LwModel *model, const ModelJoint *joint)
{
    return has_anchor(joint) || !is_last_of_link(model, joint);
}

/* The first piece of the joint that a stacked one follows. */
static const ModelJoint *earlier_joint(const ModelJoint *joint)
{
    const ModelJoint *earlier = joint - 1;
    while (earlier->child != joint->child)
        earlier--;
    return earlier - earlier->piece;
}

/* Writes ` attribute="JOINT" + ending`. */
static void write_name(FILE *stream, const char *attribute, const ModelJoint *joint, const char *ending, bool *failed)
{
    char *name = text_format("%.*s%s", (int)joint_whole_name_length(joint), joint->name, ending);
    *failed |= !name;
    write_attribute(stream, attribute, name ? name : "");
    free(name);
}

/* The extra link of `joint`, or if that is NULL the model's `link`. */
static void write_end(FILE *stream, const char *tag, const ModelJoint *joint, const ModelLink *link, bool *failed)
{
    fprintf(stream, "\n    <%s", tag);
    joint ? write_name(stream, "link", joint, "_frame", failed) : write_attribute(stream, "link", link->name);
    fputs("/>", stream);
}

/* Roll, pitch and yaw from half their sum and difference, which stays exact when the pitch is a right angle. */
void urdf_write_origin(Pose pose, FILE *stream)
{
    double sum = atan2(pose.qz + pose.qx, pose.qw - pose.qy), difference = atan2(pose.qz - pose.qx, pose.qw + pose.qy);
    double pitch =
        2.0 * atan2(hypot(pose.qw + pose.qy, pose.qz - pose.qx), hypot(pose.qw - pose.qy, pose.qz + pose.qx)) - M_PI_2;
    fprintf(stream, "<origin xyz=\"%.9g %.9g %.9g\" rpy=\"%.9g %.9g %.9g\"/>", pose.x, pose.y, pose.z, sum - difference,
            pitch, sum + difference);
}

/* The axis, limits and mimic of a joint that is not fixed. URDF demands an effort and a velocity in every <limit>. */
static void write_motion(const ModelJoint *joint, LwJointType type, FILE *stream)
{
    const double *axis = last_piece(joint)->axis;
    if (type != LW_JOINT_FLOATING && type != LW_JOINT_BALL)
        fprintf(stream, "\n    <axis xyz=\"%.9g %.9g %.9g\"/>", axis[0], axis[1], axis[2]);
    double velocity = isinf(joint->max_velocity) ? 0.0 : joint->max_velocity;
    if (type == LW_JOINT_REVOLUTE || type == LW_JOINT_PRISMATIC)
        fprintf(stream, "\n    <limit lower=\"%.9g\" upper=\"%.9g\" effort=\"0\" velocity=\"%.9g\"/>",
                fmax(joint->lower, -LARGEST_VALUE), fmin(joint->upper, LARGEST_VALUE), velocity);
    else if (velocity > 0.0)
        fprintf(stream, "\n    <limit effort=\"0\" velocity=\"%.9g\"/>", velocity);
    if (joint->mimic) {
        fputs("\n    <mimic", stream);
        write_attribute(stream, "joint", joint->mimic);
        fprintf(stream, " multiplier=\"%.9g\" offset=\"%.9g\"/>", joint->multiplier, joint->offset);
    }
}

/* Leads from the extra link at the joint's anchor to the model's link. */
static void write_anchor_joint(const LwModel *model, const ModelJoint *joint, FILE *stream, bool *failed)
{
    fputs("\n  <joint", stream);
    write_name(stream, "name", joint, "_anchor", failed);
    fputs(" type=\"fixed\">", stream);
    write_end(stream, "parent", joint, NULL, failed);
    write_end(stream, "child", NULL, model->links.items + joint->child, failed);
    fputs("\n    ", stream);
    urdf_write_origin(pose_inverse(anchor_pose(joint)), stream);
    fputs("\n  </joint>", stream);
}

bool urdf_write_joint(const LwModel *model, const ModelJoint *joint, FILE *stream)
{
    const ModelJoint *earlier = joint->stacked ? earlier_joint(joint) : NULL;
    LwJointType type = joint->whole ? joint->whole : joint->type;
    bool failed = false, extra = urdf_needs_extra_link(model, joint);
    if (extra) {
        fputs("\n  <link", stream);
        write_name(stream, "name", joint, "_frame", &failed);
        fputs("/>", stream);
    }
    fputs("\n  <joint", stream);
    write_name(stream, "name", joint, "", &failed);
    fprintf(stream, " type=\"%s\">", type == LW_JOINT_BALL ? "spherical" : joint_type_name(type));
    write_end(stream, "parent", earlier, model->links.items + joint->parent, &failed);
    write_end(stream, "child", extra ? joint : NULL, model->links.items + joint->child, &failed);
    Pose origin = pose_times(joint->reference != 0.0 ? joint_pose(joint, 0.0) : joint->origin, anchor_pose(joint));
    fputs("\n    ", stream);
    urdf_write_origin(earlier ? pose_times(pose_inverse(anchor_pose(earlier)), origin) : origin, stream);
    if (type != LW_JOINT_FIXED)
        write_motion(joint, type, stream);
    fputs("\n  </joint>", stream);
    if (extra && is_last_of_link(model, joint))
        write_anchor_joint(model, joint, stream, &failed);
    return !failed;
}

LwStatus urdf_check_extra_names(const LwModel *model, LwError *error)
{
    for (const ModelJoint *joint = model->joints.items; joint < model->joints.items + model->joints.count; joint++) {
        if (joint->piece || !urdf_needs_extra_link(model, joint))
            continue;
        int length = (int)joint_whole_name_length(joint);
        char *link = text_format("%.*s_frame", length, joint->name),
             *anchor = text_format("%.*s_anchor", length, joint->name);
        LwStatus status = link && anchor ? LW_OK : FAIL_MEMORY(error);
        if (status == LW_OK && (model_find_link(model, link) >= 0 || model_find_joints(model, anchor).count))
            status = FAIL_ARGUMENT(error,
                                   "as URDF, joint \"%.*s\" needs a link \"%s\" and a joint \"%s\", but one of those "
                                   "names is taken; keep the model's bytes or a pickle instead",
                                   length, joint->name, link, anchor);
        free(link);
        free(anchor);
        TRY(status);
    }
    return LW_OK;
}
