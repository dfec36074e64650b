/* A crew's rows, its scratch, and kinematics forward and back. */
#pragma once

#include "robot/transform.h"
#include "simd/lane_group.h"

/* What a check does. Where it is constant, the tests on it vanish. */
typedef struct Style {
    Mode mode;
    bool swept; /* from moment 0 to moment 1 */
    bool edge;  /* the paths between them bend */
    bool only_prims;
} Style;

typedef struct Rows {
    const RobotArgs *args;
    Pad pad;
    CrewWalk *walk;
    int64_t first, last; /* lanes beyond the last repeat it, and write nothing */
    Ints envs;
    Lanes dt;
    Mask bad;
} Rows;

LW_INLINE int64_t row_of(const Rows *rows, int lane)
{
    return rows->first + lane < rows->last ? rows->first + lane : rows->last;
}

LW_INLINE int64_t entry_of(const Rows *rows, int lane)
{
    const QueryArgs *query = &rows->args->query;
    return (int64_t)((uint64_t)(query->phase + row_of(rows, lane)) / (uint64_t)query->per_batch);
}

/* A value for each batch entry. Neighbours are mostly in one, and a division is slow. */
LW_OUTLINE Ints load_by_entry(const Rows *rows, const int32_t *array)
{
    Ints values = ints_of(0);
    if (!array)
        return values;
    if (LW_LANES > 1 && entry_of(rows, 0) == entry_of(rows, CREW_SIZE - 1))
        return ints_of(lw_ldg(array + entry_of(rows, 0)));
    EACH_OWN_LANE(lane)
        LANE(values, lane) = lw_ldg(array + entry_of(rows, lane));
    return values;
}

/* Into column `column` of an array with `width` for each row. Bits pass through unchanged. */
LW_OUTLINE void store_column(const Rows *rows, void *array, int64_t width, int64_t column, Lanes values)
{
    EACH_OWN_LANE(lane)
        if (array && rows->first + lane <= rows->last)
            ((float *)array)[(rows->first + lane) * width + column] = LANE(values, lane);
}

/* ---- Scratch; see robot_scratch_floats ---- */

enum { WRENCH_AT = 12 };

LW_INLINE int moment_at(const Rows *rows, int moment)
{
    return moment * (rows->args->robot.body_count * BODY_FLOATS + rows->args->robot.group_count * GROUP_FLOATS);
}

LW_INLINE int body_at(const Rows *rows, int moment, int32_t body)
{
    return moment_at(rows, moment) + body * BODY_FLOATS;
}

LW_INLINE int group_at(const Rows *rows, int moment, uint32_t group)
{
    return body_at(rows, moment, rows->args->robot.body_count) + (int)group * GROUP_FLOATS;
}

LW_INLINE int joint_at(const Rows *rows, int32_t column)
{
    return moment_at(rows, 2) + column;
}

LW_INLINE Vec3 pad_vec3(const Rows *rows, int at)
{
    return vec3(pad_get(rows->pad, at), pad_get(rows->pad, at + 1), pad_get(rows->pad, at + 2));
}

LW_INLINE void pad_set_vec3(const Rows *rows, int at, Vec3 v)
{
    pad_set(rows->pad, at, v.x);
    pad_set(rows->pad, at + 1, v.y);
    pad_set(rows->pad, at + 2, v.z);
}

LW_INLINE Placing body_placing(const Rows *rows, int moment, int32_t body)
{
    int at = body_at(rows, moment, body);
    Placing placing = {{pad_vec3(rows, at), pad_vec3(rows, at + 3), pad_vec3(rows, at + 6)}, pad_vec3(rows, at + 9)};
    return placing;
}

LW_INLINE void set_body_placing(const Rows *rows, int moment, int32_t body, Placing placing)
{
    int at = body_at(rows, moment, body);
    pad_set_vec3(rows, at, placing.axes.x);
    pad_set_vec3(rows, at + 3, placing.axes.y);
    pad_set_vec3(rows, at + 6, placing.axes.z);
    pad_set_vec3(rows, at + 9, placing.origin);
}

LW_INLINE Placing link_placing(const Rows *rows, RobotLink link)
{
    Placing body = body_placing(rows, 0, link.body);
    return placing_within(&body, placing_of(link.frame));
}

/* ---- Forward ---- */

/* Row `index` of an array of poses in the lanes of `given`, and no move in the rest. Marks unusable ones. */
LW_OUTLINE Placing load_poses(Rows *rows, const float *poses, int64_t stride, Ints index, Mask given)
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
    rows->bad = rows->bad | mask_not(usable);
    Vec3 v = vec3_select(usable, vec3(p[4], p[5], p[6]), vec3_zero());
    Placing placing = {axes_of_quaternion(v.x, v.y, v.z, lanes_select(usable, p[3], lanes_of(1.0f))),
                       vec3_select(usable, vec3(p[0], p[1], p[2]), vec3_zero())};
    return placing;
}

LW_INLINE void place_root(Rows *rows, int moments)
{
    const RobotArgs *args = rows->args;
    Placing root = placing_of(lw_ldg(&args->robot.bodies->rest));
    if (args->base_poses)
        root = load_poses(rows, args->base_poses, 7, rows->envs,
                          (rows->envs >= 0) & (rows->envs < (int32_t)args->base_count));
    for (int moment = 0; moment < moments; moment++)
        set_body_placing(rows, moment, 0, root);
}

/* From the joints' values in the scratch. */
LW_OUTLINE void place_bodies(Rows *rows, int moment)
{
    const RobotParams *robot = &rows->args->robot;
    for (int32_t index = 1; index < robot->body_count; index++) {
        Body body = lw_ldg(robot->bodies + index);
        Lanes value = pad_get(rows->pad, joint_at(rows, body.column)) * body.multiplier + body.offset;
        Mask usable = lanes_abs(value) < LARGEST_JOINT_VALUE;
        rows->bad = rows->bad | mask_not(usable);
        value = lanes_select(usable, value, lanes_of(0.0f));

        Placing parent = body_placing(rows, moment, body.parent), own = placing_within(&parent, placing_of(body.rest));
        if (body.slides) {
            own.origin = vec3_step(own.origin, own.axes.z, value);
        } else {
            Turn turn = turn_by(value);
            Vec3 x = own.axes.x;
            own.axes.x = vec3_step(vec3_scale(x, turn.cosine), own.axes.y, turn.sine);
            own.axes.y = vec3_step(vec3_scale(own.axes.y, turn.cosine), x, -turn.sine);
        }
        set_body_placing(rows, moment, index, own);
    }
}

LW_OUTLINE void place_groups(const Rows *rows, int moment)
{
    const RobotParams *robot = &rows->args->robot;
    for (uint32_t index = 0; index < (uint32_t)robot->group_count; index++) {
        Placing body = body_placing(rows, moment, lw_ldg(&robot->groups[index].body));
        pad_set_vec3(rows, group_at(rows, moment, index),
                     placing_point(&body, vec3_of(float4_xyz(lw_ldg(&robot->groups[index].bound)))));
    }
}

/* ---- Back: from gradients by points to gradients by joints ---- */

LW_OUTLINE void clear_wrenches(const Rows *rows, int moment)
{
    for (int32_t body = 0; body < rows->args->robot.body_count; body++)
        for (int i = WRENCH_AT; i < BODY_FLOATS; i++)
            pad_set(rows->pad, body_at(rows, moment, body) + i, lanes_of(0.0f));
}

/* Torques are about the root's origin, which keeps their precision for a robot far from the world's. */
LW_INLINE void add_wrench(const Rows *rows, int moment, int32_t body, Vec3 force, Vec3 torque)
{
    int at = body_at(rows, moment, body) + WRENCH_AT;
    pad_set_vec3(rows, at, vec3_add(pad_vec3(rows, at), force));
    pad_set_vec3(rows, at + 3, vec3_add(pad_vec3(rows, at + 3), torque));
}

LW_INLINE Vec3 torque_of(const Rows *rows, Vec3 point, Vec3 force)
{
    return vec3_cross(vec3_sub(point, pad_vec3(rows, body_at(rows, 0, 0) + 9)), force);
}

LW_INLINE void add_force(const Rows *rows, int moment, int32_t body, Vec3 point, Vec3 force)
{
    add_wrench(rows, moment, body, force, torque_of(rows, point, force));
}

LW_OUTLINE void store_joint_gradient(const Rows *rows, int moment, float *gradient)
{
    const RobotParams *robot = &rows->args->robot;
    for (int32_t column = 0; column < robot->joint_count; column++)
        pad_set(rows->pad, joint_at(rows, column), lanes_of(0.0f));
    for (int32_t index = robot->body_count - 1; index > 0; index--) {
        Body body = lw_ldg(robot->bodies + index);
        int at = body_at(rows, moment, index), joint = joint_at(rows, body.column);
        Vec3 force = pad_vec3(rows, at + WRENCH_AT), torque = pad_vec3(rows, at + WRENCH_AT + 3);
        Vec3 pull = body.slides ? force : vec3_sub(torque, torque_of(rows, pad_vec3(rows, at + 9), force));
        pad_set(rows->pad, joint, pad_get(rows->pad, joint) + body.multiplier * vec3_dot(pad_vec3(rows, at + 6), pull));
        add_wrench(rows, moment, body.parent, force, torque);
    }
    for (int32_t column = 0; column < robot->joint_count; column++)
        store_column(rows, gradient, robot->joint_count, column,
                     lanes_select(rows->bad, lanes_of(0.0f), pad_get(rows->pad, joint_at(rows, column))));
}
