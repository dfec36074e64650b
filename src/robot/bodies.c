#include "robot/bodies.h"

#include "base/hash.h"
#include "robot/derivatives.h"

static Frame3 frame_of(Pose pose)
{
    Pose turn = {0.0, 0.0, 0.0, pose.qw, pose.qx, pose.qy, pose.qz};
    Pose x = pose_times(turn, pose_at(1.0, 0.0, 0.0)), y = pose_times(turn, pose_at(0.0, 1.0, 0.0)),
         z = pose_times(turn, pose_at(0.0, 0.0, 1.0));
    return (Frame3){{(float)x.x, (float)x.y, (float)x.z, (float)pose.x},
                    {(float)y.x, (float)y.y, (float)y.z, (float)pose.y},
                    {(float)z.x, (float)z.y, (float)z.z, (float)pose.z}};
}

static double distance_from_origin(Pose pose)
{
    return sqrt(pose.x * pose.x + pose.y * pose.y + pose.z * pose.z);
}

/* Adds the body that a joint moves, whose origin is the joint's anchor. `placed` is the pose of the joint's child, with
 * the joint at its reference, in the frame of the body `parent`. Returns the child's pose in the new body's frame. */
static Pose add_body(const ModelJoint *joint, Drive drive, int32_t parent, Pose placed, Parts *parts)
{
    bool slides = joint->type == LW_JOINT_PRISMATIC;
    Pose frame = pose_facing(joint->axis[0], joint->axis[1], joint->axis[2]);
    if (!slides)
        frame = pose_times(pose_at(joint->anchor[0], joint->anchor[1], joint->anchor[2]), frame);
    Pose rest = pose_times(placed, frame);
    Body body = {frame_of(rest),
                 parent,
                 drive.column,
                 (float)drive.multiplier,
                 (float)(drive.offset - joint->reference),
                 slides,
                 (float)distance_from_origin(rest),
                 .ball = joint->type == LW_JOINT_BALL};
    if (body.ball) /* see ball_joints_are_outside_limits */
        body.offset = joint->upper < M_PI ? (float)(0.5 + 0.5 * cos(joint->upper)) : 0.0f;
    parts->joints.ball_count += (int32_t)body.ball;
    parts->bodies.items[parts->bodies.count++] = body;
    return pose_inverse(frame);
}

/* A link that stands still far from its body's origin, as a robot's base does in a cell, gets a body of its own. Else
 * that distance would widen the bounds around its shapes, and those on their paths along an edge. */
static bool stands_apart(const LwModel *model, const Layout *layout, const ModelJoint *joint, Pose pose)
{
    bool is_mount = model->links.items[joint->child].part != model->links.items[joint->parent].part;
    return layout->columns.count && distance_from_origin(pose) > (is_mount ? 0.25 : 2.0);
}

/* It slides by zero times the first number. */
static int32_t add_still_body(int32_t parent, Pose rest, Parts *parts)
{
    parts->bodies.items[parts->bodies.count] =
        (Body){frame_of(rest), parent, .slides = true, .length = (float)distance_from_origin(rest)};
    return (int32_t)parts->bodies.count++;
}

static bool add_bodies(const LwModel *model, const Layout *layout, Parts *parts, Pose *poses, JointBody *moved)
{
    if (!LIST_RESERVE(&parts->links, model->links.count) || !LIST_RESERVE(&parts->bodies, model->joints.count + 1))
        return false;
    parts->links.count = model->links.count;
    RobotLink *links = parts->links.items;
    int32_t root = layout->order[0];
    poses[root] = POSE_IDENTITY;
    links[root] = (RobotLink){frame_of(POSE_IDENTITY), 0, root};
    parts->bodies.items[parts->bodies.count++] = (Body){frame_of(POSE_IDENTITY), .parent = -1};
    for (size_t i = 0; i < model->joints.count; i++) {
        const ModelJoint *joint = model->joints.items + layout->joint_order[i];
        Drive drive = layout->drives[layout->joint_order[i]];
        int32_t base = joint_base_link(joint), link = joint->child, body = links[base].body;
        if (drive.column < 0) {
            poses[link] = pose_times(poses[base], joint_pose(joint, drive.offset));
            if (stands_apart(model, layout, joint, poses[link])) {
                body = add_still_body(body, poses[link], parts);
                poses[link] = POSE_IDENTITY;
            }
        } else {
            poses[link] = add_body(joint, drive, body, pose_times(poses[base], joint->origin), parts);
            body = (int32_t)parts->bodies.count - 1;
            moved[layout->joint_order[i]] = (JointBody){body, poses[link]};
        }
        links[link] = (RobotLink){frame_of(poses[link]), body,
                                  joint->type == LW_JOINT_FIXED ? links[joint->parent].rigid_root : link};
    }
    for (size_t link = 0; link < model->links.count; link++)
        links[link].name_hash = hash_text(model->links.items[link].name);
    return true;
}

bool bodies_build(const LwModel *model, const Layout *layout, Parts *parts, Pose *poses)
{
    JointBody *moved = NEW_ARRAY(JointBody, model->joints.count);
    bool ready = moved && add_bodies(model, layout, parts, poses, moved) && freedoms_build(model, layout, moved, parts);
    free(moved);
    return ready;
}
