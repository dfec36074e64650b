/* Kinematics forward and back with a configuration in each lane of a lane group, and its state in the lanes' scratch.
 * The CPU's general kernel works this way, and so does the GPU's kernel for goal costs. A move has two moments: 0 is
 * its start and 1 its end. */
#pragma once

#include "robot/freedoms.h"
#include "shapes/narrow_phase.h"

/* What a check does. Where a field is a constant, the compiler drops the code for its other values. */
typedef struct KernelVariant {
    Mode mode;
    bool swept;      /* the spheres move from moment 0 to moment 1 */
    bool edge;       /* they move on curves, as the joints carry them */
    bool only_prims; /* and no rules, solids, or gradients but those of `value` by the joints */
    bool only_held;  /* the robot's own spheres are known to be free of the world and of each other */
} KernelVariant;

typedef struct RobotBatch {
    const RobotArgs *args;
    LaneScratch scratch;
    int64_t first, last; /* rows; a lane beyond `last` repeats that row, and writes nothing */
    Ints envs;
    Lanes dt;
    Mask bad;
    Vec3 anchor;     /* see joints.h */
    Lanes allowance; /* see spread.h */
} RobotBatch;

LW_INLINE int64_t row_of(const RobotBatch *batch, int lane)
{
    return batch->first + lane < batch->last ? batch->first + lane : batch->last;
}

LW_INLINE int64_t entry_of(const RobotBatch *batch, int lane)
{
    const QueryArgs *query = &batch->args->query;
    return (int64_t)((uint64_t)(query->phase + row_of(batch, lane)) / (uint64_t)query->per_batch);
}

/* Each lane's value from an array with one for each batch entry. Neighbouring rows mostly share their entry, which
 * saves a division for each lane. */
LW_OUTLINE Ints load_by_entry(const RobotBatch *batch, const int32_t *array)
{
    Ints values = ints_of(0);
    if (!array)
        return values;
    if (LW_LANES > 1 && entry_of(batch, 0) == entry_of(batch, LANE_GROUP_SIZE - 1))
        return ints_of(lw_ldg(array + entry_of(batch, 0)));
    EACH_OWN_LANE(lane)
        LANE(values, lane) = lw_ldg(array + entry_of(batch, lane));
    return values;
}

/* Into column `column` of an array with `width` for each row. Bits pass through unchanged. */
LW_OUTLINE void store_column(const RobotBatch *batch, void *array, int64_t width, int64_t column, Lanes values)
{
    EACH_OWN_LANE(lane)
        if (array && batch->first + lane <= batch->last)
            ((float *)array)[(batch->first + lane) * width + column] = LANE(values, lane);
}

/* ---- Scratch; see robot_scratch_floats ---- */

enum { WRENCH_AT = 12 };

LW_INLINE int moment_at(const RobotBatch *batch, int moment)
{
    return moment * (batch->args->robot.body_count * BODY_FLOATS + batch->args->robot.group_count * GROUP_FLOATS);
}

LW_INLINE int body_at(const RobotBatch *batch, int moment, int32_t body)
{
    return moment_at(batch, moment) + body * BODY_FLOATS;
}

LW_INLINE int group_at(const RobotBatch *batch, int moment, uint32_t group)
{
    return body_at(batch, moment, batch->args->robot.body_count) + (int)group * GROUP_FLOATS;
}

LW_INLINE int joint_at(const RobotBatch *batch, int32_t column)
{
    return moment_at(batch, 2) + column;
}

LW_INLINE Vec3 scratch_vec3(const RobotBatch *batch, int at)
{
    return vec3(scratch_get(batch->scratch, at), scratch_get(batch->scratch, at + 1),
                scratch_get(batch->scratch, at + 2));
}

LW_INLINE void scratch_set_vec3(const RobotBatch *batch, int at, Vec3 v)
{
    scratch_set(batch->scratch, at, v.x);
    scratch_set(batch->scratch, at + 1, v.y);
    scratch_set(batch->scratch, at + 2, v.z);
}

LW_INLINE Transform body_transform(const RobotBatch *batch, int moment, int32_t body)
{
    int at = body_at(batch, moment, body);
    Transform transform = {{scratch_vec3(batch, at), scratch_vec3(batch, at + 3), scratch_vec3(batch, at + 6)},
                           scratch_vec3(batch, at + 9)};
    return transform;
}

LW_INLINE void set_body_transform(const RobotBatch *batch, int moment, int32_t body, Transform transform)
{
    int at = body_at(batch, moment, body);
    scratch_set_vec3(batch, at, transform.axes.x);
    scratch_set_vec3(batch, at + 3, transform.axes.y);
    scratch_set_vec3(batch, at + 6, transform.axes.z);
    scratch_set_vec3(batch, at + 9, transform.origin);
}

LW_INLINE Transform link_transform(const RobotBatch *batch, RobotLink link)
{
    Transform body = body_transform(batch, 0, link.body);
    return transform_compose(&body, transform_of(link.frame));
}

/* ---- Forward ---- */

/* Row `index` of an array of poses in the lanes of `given`, and the identity in the rest. Marks the lanes with an
 * unusable pose as bad. */
LW_OUTLINE Transform load_poses(RobotBatch *batch, const float *poses, int64_t stride, Ints index, Mask given)
{
    Lanes p[7];
    LW_UNROLL
    for (int i = 0; i < 7; i++) {
        p[i] = lanes_of(i == 3 ? 1.0f : 0.0f);
        EACH_OWN_LANE(lane)
            if (LANE(given, lane))
                LANE(p[i], lane) = lw_ldg(poses + LANE(index, lane) * stride + i);
    }
    Mask usable;
    Transform transform = transform_of_pose(p, &usable);
    batch->bad = batch->bad | mask_not(usable);
    return transform;
}

LW_INLINE void place_root(RobotBatch *batch, int moments)
{
    const RobotArgs *args = batch->args;
    Transform root = transform_of(lw_ldg(&args->robot.bodies->rest));
    if (args->base_poses)
        root = load_poses(batch, args->base_poses, 7, batch->envs,
                          (batch->envs >= 0) & (batch->envs < (int32_t)args->base_count));
    batch->anchor = root.origin;
    root.origin = vec3_zero();
    for (int moment = 0; moment < moments; moment++)
        set_body_transform(batch, moment, 0, root);
}

/* The quaternion that starts in this column of the scratch. */
LW_INLINE BallRotation ball_rotation_at(const RobotBatch *batch, int32_t column)
{
    BallNumbers numbers;
    LW_UNROLL
    for (int i = 0; i < 4; i++)
        numbers.items[i] = scratch_get(batch->scratch, joint_at(batch, column + i));
    return ball_rotation(&batch->args->robot, numbers);
}

LW_OUTLINE void place_ball_joint(RobotBatch *batch, int moment, int32_t index)
{
    Body body = lw_ldg(batch->args->robot.bodies + index);
    BallRotation rotation = ball_rotation_at(batch, body.column);
    batch->bad = batch->bad | mask_not(rotation.usable);
    Transform parent = body_transform(batch, moment, body.parent);
    set_body_transform(batch, moment, index,
                       ball_joint_move(transform_compose(&parent, transform_of(body.rest)), rotation.quaternion));
}

LW_INLINE void move_each_body(RobotBatch *batch, int moment, bool ball_joints)
{
    const RobotParams *robot = &batch->args->robot;
    for (int32_t index = 1; index < robot->body_count; index++) {
        Body body = lw_ldg(robot->bodies + index);
        LW_ASSERT(body.parent < index);
        if (ball_joints && body.ball) {
            place_ball_joint(batch, moment, index);
            continue;
        }
        Lanes value = joint_value(body, scratch_get(batch->scratch, joint_at(batch, body.column)));
        Mask usable = joint_value_is_usable(value);
        batch->bad = batch->bad | mask_not(usable);
        Transform parent = body_transform(batch, moment, body.parent);
        set_body_transform(batch, moment, index,
                           joint_move(transform_compose(&parent, transform_of(body.rest)), body.slides,
                                      lanes_select(usable, value, lanes_of(0.0f))));
    }
}

LW_OUTLINE void place_moving_bodies(RobotBatch *batch, int moment)
{
    if (LW_LANES == 1 || LW_UNLIKELY(batch->args->robot.joints.ball_count))
        move_each_body(batch, moment, true);
    else /* without a call, the loop keeps its constants in vector registers */
        move_each_body(batch, moment, false);
}

/* Moves the anchor to the last body in the lanes where that is far away. Returns whether there are any. */
LW_INLINE bool follow_with_anchor(RobotBatch *batch)
{
    Vec3 last = body_transform(batch, 0, batch->args->robot.body_count - 1).origin;
    Mask far = vec3_largest(vec3_abs(last)) > ANCHOR_REACH;
    if (!mask_any(far))
        return false;
    Vec3 anchor = vec3_select(far, vec3_add(batch->anchor, last), batch->anchor);
    Transform root = body_transform(batch, 0, 0);
    root.origin = vec3_add(root.origin, vec3_sub(batch->anchor, anchor));
    batch->anchor = anchor;
    for (int moment = 0; moment < 2; moment++)
        set_body_transform(batch, moment, 0, root);
    return true;
}

/* Places the bodies from the joints' values in the scratch. Moment 0 comes first, and chooses the anchor for both. */
LW_INLINE void place_bodies(RobotBatch *batch, int moment)
{
    place_moving_bodies(batch, moment);
    if (LW_UNLIKELY(moment == 0 && follow_with_anchor(batch)))
        place_moving_bodies(batch, 0);
}

/* Copies the rows' configurations to the scratch; at moment 1, the next step's where there is a next step. Returns the
 * lanes in which a number is outside its limits. */
LW_INLINE Mask load_configurations(const RobotBatch *batch, int moment)
{
    const RobotArgs *args = batch->args;
    const QueryArgs *query = &args->query;
    int32_t joints = args->robot.joint_count;
    const float *configs[LW_LANES];
    EACH_OWN_LANE(lane) {
        bool moves = moment && (uint64_t)(query->phase + row_of(batch, lane) + 1) % (uint64_t)query->per_batch;
        configs[lane % LW_LANES] = (moves ? query->next_rows : query->rows) + row_of(batch, lane) * joints;
    }
    Mask outside = lane_group_mask(0);
    for (int32_t column = 0; column < joints; column++) {
        Lanes values = lanes_of(0.0f);
        LW_UNROLL
        for (int lane = 0; lane < LW_LANES; lane++)
            LANE(values, lane) = lw_ldg(configs[lane] + column);
        scratch_set(batch->scratch, joint_at(batch, column), values);
        outside = outside | joint_is_outside_limits(&args->robot, column, values);
    }
    return outside;
}

LW_OUTLINE void place_rows(RobotBatch *batch, int moment)
{
    const RobotArgs *args = batch->args;
    Ints outside = ints_select(load_configurations(batch, moment), ints_of(1), ints_of(0));
    if (LW_UNLIKELY(args->robot.joints.ball_count) && !moment && args->out.outside_limits)
        EACH_OWN_LANE(lane)
            LANE(outside, lane) |= ball_joints_are_outside_limits(
                &args->robot, args->query.rows + row_of(batch, lane) * args->robot.joint_count);
    if (!moment)
        store_column(batch, args->out.outside_limits, 1, 0, lanes_from_bits(outside));
    place_bodies(batch, moment);
}

LW_OUTLINE void place_groups(const RobotBatch *batch, int moment)
{
    const RobotParams *robot = &batch->args->robot;
    for (uint32_t index = 0; index < (uint32_t)robot->group_count; index++) {
        Transform body = body_transform(batch, moment, lw_ldg(&robot->groups[index].body));
        scratch_set_vec3(batch, group_at(batch, moment, index),
                         transform_point(&body, vec3_of(float4_xyz(lw_ldg(&robot->groups[index].bound)))));
    }
}

/* ---- Back: from gradients by points to gradients by joints ---- */

LW_OUTLINE void clear_wrenches(const RobotBatch *batch, int moment)
{
    for (int32_t body = 0; body < batch->args->robot.body_count; body++)
        for (int i = WRENCH_AT; i < WRENCH_AT + 6; i++)
            scratch_set(batch->scratch, body_at(batch, moment, body) + i, lanes_of(0.0f));
}

LW_INLINE Wrench body_wrench(const RobotBatch *batch, int moment, int32_t body)
{
    int at = body_at(batch, moment, body) + WRENCH_AT;
    Wrench wrench = {scratch_vec3(batch, at), scratch_vec3(batch, at + 3)};
    return wrench;
}

LW_INLINE void add_wrench(const RobotBatch *batch, int moment, int32_t body, Wrench wrench)
{
    int at = body_at(batch, moment, body) + WRENCH_AT;
    wrench = wrench_add(body_wrench(batch, moment, body), wrench);
    scratch_set_vec3(batch, at, wrench.force);
    scratch_set_vec3(batch, at + 3, wrench.torque);
}

LW_INLINE void add_force(const RobotBatch *batch, int moment, int32_t body, Vec3 point, Vec3 force)
{
    add_wrench(batch, moment, body, wrench_at(point, force));
}

/* The scratch must hold that moment's configuration. */
LW_INLINE Screw screw_of(const RobotBatch *batch, int moment, Freedom freedom)
{
    Transform body = body_transform(batch, moment, freedom.body);
    return LW_UNLIKELY(freedom.kind == FREEDOM_QUATERNION)
               ? screw_of_quaternion(freedom, body, ball_rotation_at(batch, freedom.column))
               : screw_of_axis(freedom, body);
}

/* One column of the derivative of a value whose wrench acts on `body`, and the opposite way on `other_body`. For an
 * obstacle, that is 0 or less. It changes nothing, and needs a batch that is placed at moment 0 only. */
LW_INLINE Lanes pair_derivative(const RobotBatch *batch, int32_t column, Ints body, Ints other_body, Wrench wrench)
{
    Lanes sum = lanes_of(0.0f);
    EACH_FREEDOM(freedom, &batch->args->robot, column)
        sum = sum + freedom_share(freedom, body, other_body) * screw_derivative(screw_of(batch, 0, freedom), wrench);
    return sum;
}

/* Turns the bodies' wrenches into a gradient. Each body is left with the wrench on all that it carries. */
LW_OUTLINE void store_joint_gradient(const RobotBatch *batch, int moment, float *gradient)
{
    const RobotParams *robot = &batch->args->robot;
    if (LW_UNLIKELY(robot->joints.ball_count) && batch->args->query.next_rows)
        load_configurations(batch, moment);
    for (int32_t index = robot->body_count - 1; index > 0; index--)
        add_wrench(batch, moment, lw_ldg(&robot->bodies[index].parent), body_wrench(batch, moment, index));
    for (int32_t column = 0; column < robot->joints.derivative_count; column++) {
        Lanes sum = lanes_of(0.0f);
        EACH_FREEDOM(freedom, robot, column)
            sum = sum + screw_derivative(screw_of(batch, moment, freedom), body_wrench(batch, moment, freedom.body));
        store_column(batch, gradient, robot->joints.derivative_count, column,
                     lanes_select(batch->bad, lanes_of(0.0f), sum));
    }
}
