/* Everything that a crew does for its rows, from their configurations to their outputs. */
#pragma once

#include "robot/edges.h"
#include "robot/goals.h"

LW_INLINE Mask outside_limits(const RobotParams *robot, int32_t column, Lanes value)
{
    const float *limits = robot->limits + 2 * (ptrdiff_t)column;
    return mask_not((value >= lw_ldg(limits)) & (value <= lw_ldg(limits + 1)));
}

/* The rows' own configurations; or at moment 1 the next step's, where there is one. */
LW_OUTLINE void place_rows(Rows *rows, int moment)
{
    const RobotArgs *args = rows->args;
    const QueryArgs *query = &args->query;
    int32_t joints = args->robot.joint_count;
    const float *configs[LW_LANES];
    EACH_OWN_LANE(lane) {
        bool moves = moment && (uint64_t)(query->phase + row_of(rows, lane) + 1) % (uint64_t)query->per_batch;
        configs[lane % LW_LANES] = (moves ? query->next_spheres : query->spheres) + row_of(rows, lane) * joints;
    }
    Mask outside = crew_mask(0);
    for (int32_t column = 0; column < joints; column++) {
        Lanes values = lanes_of(0.0f);
        LW_UNROLL
        for (int lane = 0; lane < LW_LANES; lane++)
            LANE(values, lane) = lw_ldg(configs[lane] + column);
        pad_set(rows->pad, joint_at(rows, column), values);
        outside = outside | outside_limits(&args->robot, column, values);
    }
    if (!moment)
        store_column(rows, args->out.outside_limits, 1, 0,
                     lanes_from_bits(ints_select(outside, ints_of(1), ints_of(0))));
    place_bodies(rows, moment);
}

LW_INLINE void store_vec3(const Rows *rows, float *array, int64_t width, int64_t column, Vec3 v)
{
    v = vec3_select(rows->bad, vec3_of(float3_of(NAN, NAN, NAN)), v);
    store_column(rows, array, width, column, v.x);
    store_column(rows, array, width, column + 1, v.y);
    store_column(rows, array, width, column + 2, v.z);
}

LW_OUTLINE void store_places(const Rows *rows)
{
    const RobotParams *robot = &rows->args->robot;
    const RobotOutput *out = &rows->args->out;
    for (int64_t index = 0, width = 7 * (int64_t)robot->link_count; out->link_poses && index < robot->link_count;
         index++) {
        Placing link = link_placing(rows, lw_ldg(robot->links + index));
        Quaternion turn = quaternion_of_axes(link.axes);
        store_vec3(rows, out->link_poses, width, 7 * index, link.origin);
        store_column(rows, out->link_poses, width, 7 * index + 3, turn.w);
        store_vec3(rows, out->link_poses, width, 7 * index + 4, turn.v);
    }
    for (int64_t index = 0, width = 4 * (int64_t)robot->sphere_count; out->spheres && index < robot->sphere_count;
         index++) {
        SphereName name = lw_ldg(robot->sphere_names + index);
        Spheres sphere = sphere_in_world(rows, false, name.body, lw_ldg(robot->spheres + index));
        store_vec3(rows, out->spheres, width, 4 * (int64_t)name.index, sphere.start);
        store_column(rows, out->spheres, width, 4 * (int64_t)name.index + 3, sphere.radius);
    }
}

LW_OUTLINE void store_contact(const Rows *rows, int32_t *array, Ints link, Ints other)
{
    store_column(rows, array, 2, 0, lanes_from_bits(ints_select(rows->bad, ints_of(OBSTACLE_BAD_INPUT), link)));
    store_column(rows, array, 2, 1, lanes_from_bits(ints_select(rows->bad, ints_of(OBSTACLE_BAD_INPUT), other)));
}

LW_INLINE Lanes value_of(const Rows *rows, Mode mode, const Finding *finding)
{
    Lanes limit = lanes_select(rows->bad, lanes_of(-INFINITY), finding->limit);
    return mode == MODE_DISTANCE  ? limit
           : mode == MODE_COLLIDE ? lanes_one_if(limit < 0.0f)
                                  : lanes_select(rows->bad, lanes_of(INFINITY), finding->cost);
}

/* The bodies are placed. */
LW_INLINE void store_checks(Rows *rows, Style style)
{
    const RobotArgs *args = rows->args;
    const RobotOutput *out = &args->out;
    int moments = style.mode != MODE_COLLIDE && out->gradient ? 1 + (int)style.swept : 0;
    for (int moment = 0; moment < moments; moment++)
        clear_wrenches(rows, moment);
    Finding world = finding_start(args->query.limit), self = finding_start(args->self_limit);
    check_robot(rows, style, 0.0f, &world, &self);

    Lanes to_world = value_of(rows, style.mode, &world), to_self = value_of(rows, style.mode, &self);
    store_column(rows, out->value, 1, 0,
                 style.mode == MODE_DISTANCE ? lanes_min(to_world, to_self)
                 : style.mode == MODE_COST   ? to_world + to_self
                                             : lanes_max(to_world, to_self));
    store_column(rows, out->value_world, 1, 0, to_world);
    store_column(rows, out->value_self, 1, 0, to_self);
    store_contact(rows, out->world_contact, world.link, world.other);
    store_contact(rows, out->self_contact, self.link, self.other);
    if (style.mode == MODE_DISTANCE && moments) {
        pull_on_bodies(rows, style.swept, &world, to_world <= to_self);
        pull_on_bodies(rows, false, &self, to_self < to_world);
    }
    for (int moment = 0; moment < moments; moment++)
        store_joint_gradient(rows, moment, moment ? out->gradient_next : out->gradient);
}

LW_INLINE void store_edge_contact(const Rows *rows, int32_t *array, const Finding *finding, bool blames, int lane)
{
    store_contact(rows, array, ints_of(blames ? crew_pick_int(finding->link, lane) : -1),
                  ints_of(blames ? crew_pick_int(finding->other, lane) : -1));
}

LW_INLINE void store_edge(Rows *rows, Style style)
{
    const RobotArgs *args = rows->args;
    const float *start = args->query.spheres + rows->first * 2 * args->robot.joint_count;
    Finding world = finding_start(0.0f), self = world;
    Verdict verdict = certify_edge(rows, style, start, &world, &self);
    rows->bad = crew_mask(crew_bits(rows->bad) ? WHOLE_CREW : 0);
    store_column(rows, args->out.value, 1, 0, lanes_of(verdict.blocked ? 1.0f : 0.0f));
    store_column(rows, args->out.fraction, 1, 0, lanes_of(verdict.fraction));

    uint32_t by_self = crew_bits(args->out.fraction ? self.blocked_here & mask_not(world.blocked_here)
                                                    : self.blocked & mask_not(world.blocked));
    store_edge_contact(rows, args->out.world_contact, &world, verdict.blocked && !(by_self >> verdict.lane & 1),
                       verdict.lane);
    store_edge_contact(rows, args->out.self_contact, &self, verdict.blocked && by_self >> verdict.lane & 1,
                       verdict.lane);
    Mask outside = crew_mask(0);
    for (int32_t i = 0, joints = args->robot.joint_count; args->out.outside_limits && i < 2 * joints; i++)
        outside = outside | outside_limits(&args->robot, i < joints ? i : i - joints, lanes_of(lw_ldg(start + i)));
    store_column(rows, args->out.outside_limits, 1, 0, lanes_from_bits(ints_select(outside, ints_of(1), ints_of(0))));
}

/* A crew's worth of rows from `first` on, or one edge. */
LW_INLINE void robot_task(const RobotArgs *args, RobotTask task, Style style, int64_t first, Pad pad, CrewWalk *walk)
{
    Rows rows = {
        args,           pad,         walk, first, task == TASK_EDGES ? first : args->query.count - 1, ints_of(0),
        lanes_of(1.0f), crew_mask(0)};
    rows.envs = load_by_entry(&rows, args->query.batch_env_idx);
    rows.bad = rows.envs < 0;
    if (style.swept && args->query.dt) {
        rows.dt = lanes_from_bits(load_by_entry(&rows, (const int32_t *)args->query.dt));
        rows.bad = rows.bad | mask_not((rows.dt > SHORTEST_DT) & (rows.dt < INFINITY));
    }
    place_root(&rows, 1 + (int)style.swept);
    if (task == TASK_EDGES) {
        store_edge(&rows, style);
        return;
    }
    place_rows(&rows, 0);
    store_places(&rows);
    if (style.swept)
        place_rows(&rows, 1);
    if (task == TASK_CHECK)
        store_checks(&rows, style);
    if (task == TASK_GOALS)
        store_goal_costs(&rows);
}
