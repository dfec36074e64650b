#include "robot/derivatives.h"

static Freedom freedom_of(const Parts *parts, int32_t body, FreedomKind kind, Float3 axis)
{
    int32_t end = body + 1;
    while (end < (int32_t)parts->bodies.count && parts->bodies.items[end].parent >= body)
        end++;
    return (Freedom){axis, kind, body, end - body, parts->bodies.items[body].column};
}

/* For a body that turns about its z axis or slides along it. */
static Freedom freedom_along_z(const Parts *parts, int32_t index)
{
    const Body *body = parts->bodies.items + index;
    return freedom_of(parts, index, body->slides ? FREEDOM_SLIDE : FREEDOM_TURN,
                      float3_of(0.0f, 0.0f, body->multiplier));
}

/* A ball's body has the axes of its link. */
static Freedom *write_ball(const LwModel *model, const Parts *parts, int32_t body, Freedom *freedoms)
{
    bool by_numbers = model->derivatives == LW_BY_NUMBERS;
    for (int i = by_numbers ? 0 : 1; i < QUATERNION_NUMBERS; i++)
        freedoms[by_numbers ? quaternion_place(model->quaternion_order, i) : i - 1] =
            freedom_of(parts, body, by_numbers ? FREEDOM_QUATERNION : FREEDOM_TURN,
                       float3_of((float)(i == 1), (float)(i == 2), (float)(i == 3)));
    return freedoms + (by_numbers ? QUATERNION_NUMBERS : 3);
}

/* Pinocchio moves a planar or floating joint along axes that turn with the link. `turning` is the joint's last piece.
 */
static Freedom slide_with_link(const Parts *parts, const ModelJoint *piece, JointBody turning)
{
    Pose rotation = {0.0, 0.0, 0.0, turning.link.qw, turning.link.qx, turning.link.qy, turning.link.qz};
    Float3 axis = float3_of((float)piece->axis[0], (float)piece->axis[1], (float)piece->axis[2]);
    return freedom_of(parts, turning.body, FREEDOM_SLIDE, pose_place(rotation, axis));
}

/* Writes the freedoms of the joint, as the caller sees it, that starts in a column. Moves *column past the joint, and
 * returns the place after the last freedom. */
static Freedom *write_joint(const LwModel *model, const Layout *layout, const JointBody *moved, const Parts *parts,
                            size_t *column, Freedom *freedoms)
{
    int32_t first = layout->columns.items[*column], last = first + layout_pieces_at(model, layout, *column) - 1;
    for (int32_t index = first; index <= last; index++) {
        const ModelJoint *joint = model->joints.items + index;
        if (joint->type == LW_JOINT_BALL)
            freedoms = write_ball(model, parts, moved[index].body, freedoms);
        else if (index < last && model->derivatives == LW_BY_PINOCCHIO_VELOCITIES)
            *freedoms++ = slide_with_link(parts, joint, moved[last]);
        else
            *freedoms++ = freedom_along_z(parts, moved[index].body);
        *column += (size_t)joint_number_count(joint->type);
    }
    return freedoms;
}

/* Chains a mimic's freedom to that of its leader, which is the derivative in the same column of a configuration. */
static void add_mimic(Parts *parts, int32_t body)
{
    Freedom *freedoms = parts->freedoms.items, *leader = freedoms, mimic = freedom_along_z(parts, body);
    while (leader->column != mimic.column)
        leader++;
    mimic.next = leader->next;
    leader->next = (uint32_t)parts->freedoms.count;
    freedoms[parts->freedoms.count++] = mimic;
}

bool freedoms_build(const LwModel *model, const Layout *layout, const JointBody *moved, Parts *parts)
{
    if (!LIST_RESERVE(&parts->freedoms, layout->columns.count + parts->bodies.count))
        return false;
    Freedom *end = parts->freedoms.items;
    for (size_t column = 0; column < layout->columns.count;)
        end = write_joint(model, layout, moved, parts, &column, end);
    parts->freedoms.count = (size_t)(end - parts->freedoms.items);
    parts->joints.derivative_count = (int32_t)parts->freedoms.count;
    parts->joints.w_last = model->quaternion_order == LW_QUATERNION_XYZW;
    for (int32_t joint = 0; joint < (int32_t)model->joints.count; joint++)
        if (moved[joint].body && layout->columns.items[layout->drives[joint].column] != joint)
            add_mimic(parts, moved[joint].body);
    return true;
}
