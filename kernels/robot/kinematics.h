/* A lane group's rows, its scratch, and kinematics forward and back. */
#pragma once

#include "robot/transform.h"
#include "shapes/narrow_phase.h"

/* What a check does. Where it is constant, the tests on it vanish. */
typedef struct KernelVariant {
    Mode mode;
    bool swept; /* from moment 0 to moment 1 */
    bool edge;  /* the paths between them bend */
    bool only_prims;
} KernelVariant;

typedef struct RobotBatch {
    const RobotArgs *args;
    LaneScratch scratch;
    LaneGroupTraversal *traversal;
    int64_t first, last; /* lanes beyond the last repeat it, and write nothing */
    Ints envs;
    Lanes dt;
    Mask bad;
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

/* A value for each batch entry. Neighbours are mostly in one, and a division is slow. */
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

/* Row `index` of an array of poses in the lanes of `given`, and no move in the rest. Marks unusable ones. */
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
    Lanes norm = p[3] * p[3] + p[4] * p[4] + p[5] * p[5] + p[6] * p[6];
    Mask usable = (lanes_abs(p[0]) + lanes_abs(p[1]) + lanes_abs(p[2]) < 0.1f * LARGEST_LENGTH) & (norm > 1e-20f) &
                  (norm < 1e20f);
    batch->bad = batch->bad | mask_not(usable);
    Vec3 v = vec3_select(usable, vec3(p[4], p[5], p[6]), vec3_zero());
    Transform transform = {axes_of_quaternion(v.x, v.y, v.z, lanes_select(usable, p[3], lanes_of(1.0f))),
                           vec3_select(usable, vec3(p[0], p[1], p[2]), vec3_zero())};
    return transform;
}

LW_INLINE void place_root(RobotBatch *batch, int moments)
{
    const RobotArgs *args = batch->args;
    Transform root = transform_of(lw_ldg(&args->robot.bodies->rest));
    if (args->base_poses)
        root = load_poses(batch, args->base_poses, 7, batch->envs,
                          (batch->envs >= 0) & (batch->envs < (int32_t)args->base_count));
    for (int moment = 0; moment < moments; moment++)
        set_body_transform(batch, moment, 0, root);
}

/* From the joints' values in the scratch. */
LW_OUTLINE void place_bodies(RobotBatch *batch, int moment)
{
    const RobotParams *robot = &batch->args->robot;
    for (int32_t index = 1; index < robot->body_count; index++) {
        Body body = lw_ldg(robot->bodies + index);
        Lanes value = scratch_get(batch->scratch, joint_at(batch, body.column)) * body.multiplier + body.offset;
        Mask usable = lanes_abs(value) < LARGEST_JOINT_VALUE;
        batch->bad = batch->bad | mask_not(usable);
        value = lanes_select(usable, value, lanes_of(0.0f));

        Transform parent = body_transform(batch, moment, body.parent),
                  own = transform_compose(&parent, transform_of(body.rest));
        if (body.slides) {
            own.origin = vec3_step(own.origin, own.axes.z, value);
        } else {
            Turn turn = turn_by(value);
            Vec3 x = own.axes.x;
            own.axes.x = vec3_step(vec3_scale(x, turn.cosine), own.axes.y, turn.sine);
            own.axes.y = vec3_step(vec3_scale(own.axes.y, turn.cosine), x, -turn.sine);
        }
        set_body_transform(batch, moment, index, own);
    }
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
        for (int i = WRENCH_AT; i < BODY_FLOATS; i++)
            scratch_set(batch->scratch, body_at(batch, moment, body) + i, lanes_of(0.0f));
}

/* Torques are about the root's origin, which keeps their precision for a robot far from the world's. */
LW_INLINE void add_wrench(const RobotBatch *batch, int moment, int32_t body, Vec3 force, Vec3 torque)
{
    int at = body_at(batch, moment, body) + WRENCH_AT;
    scratch_set_vec3(batch, at, vec3_add(scratch_vec3(batch, at), force));
    scratch_set_vec3(batch, at + 3, vec3_add(scratch_vec3(batch, at + 3), torque));
}

LW_INLINE Vec3 torque_of(const RobotBatch *batch, Vec3 point, Vec3 force)
{
    return vec3_cross(vec3_sub(point, scratch_vec3(batch, body_at(batch, 0, 0) + 9)), force);
}

LW_INLINE void add_force(const RobotBatch *batch, int moment, int32_t body, Vec3 point, Vec3 force)
{
    add_wrench(batch, moment, body, force, torque_of(batch, point, force));
}

LW_OUTLINE void store_joint_gradient(const RobotBatch *batch, int moment, float *gradient)
{
    const RobotParams *robot = &batch->args->robot;
    for (int32_t column = 0; column < robot->joint_count; column++)
        scratch_set(batch->scratch, joint_at(batch, column), lanes_of(0.0f));
    for (int32_t index = robot->body_count - 1; index > 0; index--) {
        Body body = lw_ldg(robot->bodies + index);
        int at = body_at(batch, moment, index), joint = joint_at(batch, body.column);
        Vec3 force = scratch_vec3(batch, at + WRENCH_AT), torque = scratch_vec3(batch, at + WRENCH_AT + 3);
        Vec3 pull = body.slides ? force : vec3_sub(torque, torque_of(batch, scratch_vec3(batch, at + 9), force));
        scratch_set(batch->scratch, joint,
                    scratch_get(batch->scratch, joint) + body.multiplier * vec3_dot(scratch_vec3(batch, at + 6), pull));
        add_wrench(batch, moment, body.parent, force, torque);
    }
    for (int32_t column = 0; column < robot->joint_count; column++)
        store_column(batch, gradient, robot->joint_count, column,
                     lanes_select(batch->bad, lanes_of(0.0f), scratch_get(batch->scratch, joint_at(batch, column))));
}
