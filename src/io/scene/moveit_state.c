/* A planning scene's robot state: where the virtual joint puts the robot, and where its joints put its links. */
#include "io/scene/moveit.h"

bool moveit_is_identity(Pose pose)
{
    return fabs(pose.x) + fabs(pose.y) + fabs(pose.z) + fabs(pose.qx) + fabs(pose.qy) + fabs(pose.qz) < 1e-7;
}

/* What a joint of this type keeps of a transform. A planar one keeps the z part of the rotation vector. */
static Pose constrained(VirtualJointType type, Pose pose)
{
    if (type != VIRTUAL_PLANAR)
        return type == VIRTUAL_FLOATING ? pose : POSE_IDENTITY;
    double sine = sqrt(pose.qx * pose.qx + pose.qy * pose.qy + pose.qz * pose.qz);
    double half_angle = sine > 0.0 ? atan2(sine, fabs(pose.qw)) * pose.qz / copysign(sine, pose.qw) : 0.0;
    return (Pose){.x = pose.x, .y = pose.y, .qw = cos(half_angle), .qz = sin(half_angle)};
}

/* For a multi-DOF joint that the model lacks. Without an SRDF's virtual joint, a scene's only one can be nothing else.
 */
static LwStatus move_base(PlanningScene *scene, const char *name, Pose pose, bool is_only, LwError *error)
{
    const LwModel *model = scene->model;
    if (!model)
        return moveit_not_applied(scene, error,
                                  "the multi-DOF joint \"%.80s\" moves the robot away from the origin, "
                                  "which is applied only if the scene is read with its robot",
                                  name);
    const VirtualJoint *joint = &model->virtual_joint;
    if (joint->name ? strcmp(joint->name, name) != 0 : !is_only)
        return FAIL_INPUT(error, "the joint \"%.80s\" is not the virtual joint of the robot's SRDF", name);
    const char *root =
        model->cut_base.urdf_root ? model->cut_base.urdf_root : model->links.items[scene->layout.order[0]].name;
    if (joint->name && strcmp(joint->child_link, root) != 0)
        return FAIL_INPUT(error, "the virtual joint \"%.80s\" holds \"%.80s\", but the robot's root link is \"%s\"",
                          name, joint->child_link, root);
    scene->urdf_root = joint->name ? constrained(joint->type, pose) : pose;
    if (!moveit_is_identity(pose_times(pose_inverse(scene->urdf_root), pose)))
        warn(&scene->reader->load, "the virtual joint \"%.80s\" is %s, as in MoveIt", name,
             joint->type == VIRTUAL_PLANAR ? "planar, so the height and tilt of its transform are dropped"
                                           : "fixed, so its transform is dropped");
    return LW_OK;
}

/* A joint's value in the scene; NaN if it has none. A ball's is 0 if it has a rotation. */
typedef struct JointState {
    double value;
    Pose rotation;
    bool has_rotation;
} JointState;

/* The model's own planar, floating or ball joint places only the links that objects may be given in. */
static void move_own_joint(const LwModel *model, JointRange pieces, Pose pose, JointState *values)
{
    for (int32_t i = pieces.first; i < pieces.first + pieces.count; i++) {
        const ModelJoint *piece = model->joints.items + i;
        const double *axis = piece->axis;
        if (piece->type == LW_JOINT_BALL)
            values[i] = (JointState){0.0, pose, true};
        else if (piece->type == LW_JOINT_PRISMATIC)
            values[i].value = axis[0] * pose.x + axis[1] * pose.y + axis[2] * pose.z;
        else
            values[i].value = 2.0 * atan2(axis[0] * pose.qx + axis[1] * pose.qy + axis[2] * pose.qz, pose.qw);
    }
}

/* Here and below, `values` has a place for each of the model's joints, if there is a model. */
static LwStatus read_multi_dof(PlanningScene *scene, const cJSON *state, JointState *values, LwError *error)
{
    const cJSON *names, *transforms;
    if (state)
        TRY(check_keys(state, "joint_names transforms ", "header twist wrench ", error));
    TRY(moveit_read_list(state, "joint_names", MOST_LINKS, &names, error));
    TRY(moveit_read_list(state, "transforms", MOST_LINKS, &transforms, error));
    int count = cJSON_GetArraySize(names);
    if (count != cJSON_GetArraySize(transforms))
        return FAIL_INPUT(error, "joint_names and transforms must be lists of one length");
    for (int i = 0; i < count; i++) {
        const char *name;
        Pose pose;
        TRY(read_text(cJSON_GetArrayItem(names, i), "each of joint_names", &name, error));
        TRY(moveit_read_pose(cJSON_GetArrayItem(transforms, i), &pose, error));
        JointRange own = scene->model ? model_find_joints(scene->model, name) : (JointRange){0};
        if (own.count > 1 || (own.count && scene->model->joints.items[own.first].type == LW_JOINT_BALL))
            move_own_joint(scene->model, own, pose, values);
        else if (!moveit_is_identity(pose))
            TRY(move_base(scene, name, pose, count == 1, error));
    }
    return LW_OK;
}

/* MoveIt also takes a virtual joint's numbers in joint_state, under names such as "base/theta". */
static bool moves_base(const char *name, double position)
{
    static const char *const variables[] = {"/x",       "/y",     "/theta", "/trans_x", "/trans_y",
                                            "/trans_z", "/rot_x", "/rot_y", "/rot_z"};
    const char *slash = strrchr(name, '/');
    for (size_t i = 0; slash && position != 0.0 && i < COUNT_OF(variables); i++)
        if (strcmp(slash, variables[i]) == 0)
            return true;
    return false;
}

static LwStatus read_positions(const PlanningScene *scene, const cJSON *state, JointState *values, LwError *error)
{
    const cJSON *names, *positions;
    if (state)
        TRY(check_keys(state, "name position ", "header velocity effort ", error));
    TRY(moveit_read_list(state, "name", MOST_LINKS, &names, error));
    TRY(moveit_read_list(state, "position", MOST_LINKS, &positions, error));
    if (cJSON_GetArraySize(positions) && cJSON_GetArraySize(positions) != cJSON_GetArraySize(names))
        return FAIL_INPUT(error, "name and position must be lists of one length");
    const cJSON *item = names ? names->child : NULL;
    for (const cJSON *position = positions ? positions->child : NULL; item && position;
         position = position->next, item = item->next) {
        const char *name;
        float value;
        TRY(read_text(item, "each name", &name, error));
        TRY(read_number(position, "each position", &value, error));
        int32_t joint = scene->model ? model_find_joint(scene->model, name) : -1;
        if (joint >= 0 && scene->model->joints.items[joint].type != LW_JOINT_BALL)
            values[joint].value = isfinite(value) ? position->valuedouble : NAN;
        else if (moves_base(name, value))
            return FAIL_INPUT(error, "\"%.80s\" moves the robot's base; give its pose in multi_dof_joint_state", name);
    }
    return LW_OK;
}

/* NaN if neither the scene nor a lock gives it. The layout has shown that every chain of mimics ends. */
static double joint_value(const LwModel *model, const JointState *values, int32_t index)
{
    const ModelJoint *joint = model->joints.items + index;
    if (joint->mimic && !joint->locked) {
        double leader = joint_value(model, values, model_find_joint(model, joint->mimic));
        return isnan(leader) ? values[index].value : joint->multiplier * leader + joint->offset;
    }
    return isnan(values[index].value) && joint->locked ? joint->value : values[index].value;
}

static void place_links(PlanningScene *scene, const JointState *values)
{
    const LwModel *model = scene->model;
    scene->link_poses[scene->layout.order[0]] = POSE_IDENTITY;
    for (size_t i = 0; i < model->joints.count; i++) {
        int32_t index = scene->layout.joint_order[i];
        ModelJoint joint = model->joints.items[index];
        Pose turn = values[index].rotation;
        if (values[index].has_rotation)
            memcpy(joint.rotation, (double[]){turn.qw, turn.qx, turn.qy, turn.qz}, sizeof joint.rotation);
        scene->link_poses[joint.child] = pose_times(scene->link_poses[joint_base_link(&joint)],
                                                    joint_pose(&joint, joint_value(model, values, index)));
    }
}

static LwStatus read_joints(PlanningScene *scene, const cJSON *state, JointState *values, LwError *error)
{
    const cJSON *multi_dof = member(state, "multi_dof_joint_state");
    TRY(within("multi_dof_joint_state", read_multi_dof(scene, multi_dof, values, error), error));
    TRY(within("joint_state", read_positions(scene, member(state, "joint_state"), values, error), error));
    if (!scene->model)
        return LW_OK;
    if (!(scene->link_poses = NEW_ARRAY(Pose, scene->model->links.count)))
        return FAIL_MEMORY(error);
    place_links(scene, values);
    return LW_OK;
}

LwStatus moveit_read_state(PlanningScene *scene, const cJSON *state, LwError *error)
{
    scene->urdf_root = POSE_IDENTITY;
    if (state)
        TRY(check_keys(state, "joint_state multi_dof_joint_state attached_collision_objects is_diff ", "", error));
    size_t count = scene->model ? scene->model->joints.count : 0;
    JointState *values = NEW_ARRAY(JointState, count);
    for (size_t i = 0; values && i < count; i++)
        values[i].value = NAN;
    LwStatus status = values ? read_joints(scene, state, values, error) : FAIL_MEMORY(error);
    free(values);
    return status;
}
