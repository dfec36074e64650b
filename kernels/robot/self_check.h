/* Two groups of the robot's spheres against each other, in the frame of the second, where its spheres stand
 * still. Only on an edge does the first move. */
#pragma once

#include "robot/accumulator.h"

/* A point, and on an edge its move. */
typedef struct Path {
    Vec3 start, move;
} Path;

/* The shortest way from a point to the path. */
LW_INLINE Vec3 path_gap(const Path *path, bool moves, Vec3 point)
{
    Vec3 gap = vec3_sub(path->start, point);
    if (!moves)
        return gap;
    return vec3_step(gap, path->move,
                     lanes_unit_clamp(-vec3_dot(gap, path->move) * (1.0f / (vec3_dot(path->move, path->move) + TINY))));
}

LW_INLINE Mask gap_is_under(Vec3 gap, Lanes reach)
{
    return vec3_dot(gap, gap) < reach * lanes_abs(reach);
}

LW_INLINE Path group_path(const Rows *rows, bool moves, uint32_t group)
{
    Path path = {pad_vec3(rows, group_at(rows, 0, group)), vec3_zero()};
    if (moves)
        path.move = vec3_sub(pad_vec3(rows, group_at(rows, 1, group)), path.start);
    return path;
}

LW_INLINE Placing body_seen_from(const Rows *rows, int moment, int32_t seat, int32_t body)
{
    Placing from = body_placing(rows, moment, seat);
    return placing_seen_from(&from, body_placing(rows, moment, body));
}

LW_INLINE void check_group_pair(const Rows *rows, Style style, const Group *a, const Group *b, Bending bending,
                                Mask lanes, Finding *finding)
{
    const RobotParams *robot = &rows->args->robot;
    Placing now = body_seen_from(rows, 0, b->body, a->body),
            next = style.edge ? body_seen_from(rows, 1, b->body, a->body) : now;
    for (uint32_t i = a->first; i < a->end; i++) {
        Float4 own = group_sphere(robot, a, i);
        Path path = {placing_point(&now, vec3_of(float4_xyz(own))), vec3_zero()};
        if (style.edge)
            path.move = vec3_sub(placing_point(&next, vec3_of(float4_xyz(own))), path.start);
        float own_radius = own.w + a->self_margin;
        Lanes reach = lanes_select(lanes, finding->limit + (own_radius + bending.stray), lanes_of(-INFINITY));
        if (!mask_any(gap_is_under(path_gap(&path, style.edge, vec3_of(float4_xyz(b->bound))), reach + b->bound.w)))
            continue;
        for (uint32_t j = b->first; j < b->end; j++) {
            Float4 other = group_sphere(robot, b, j);
            Vec3 gap = path_gap(&path, style.edge, vec3_of(float4_xyz(other)));
            Mask close = gap_is_under(gap, reach + (other.w + b->self_margin));
            if (!mask_any(close))
                continue;
            Placing seat = body_placing(rows, 0, b->body);
            Lanes length = vec3_length(gap), distance = length - (own_radius + other.w + b->self_margin);
            Meeting meeting = {
                {distance, axes_combine(seat.axes, vec3_direction(gap, length, vec3_of(float3_of(0.0f, 0.0f, 1.0f)))),
                 lanes_of(0.0f)},
                placing_point(&seat, path.start),
                vec3_zero(),
                a->link,
                b->link,
                a->body,
                b->body,
                bending};
            Style still = {style.mode, false, style.edge, style.only_prims};
            fold_meeting(rows, still, finding, style.edge ? close : close & (distance < finding->limit), &meeting);
        }
    }
}

/* `width` is that of an edge's stretches. */
LW_INLINE void check_self(const Rows *rows, Style style, float width, Finding *finding)
{
    const RobotParams *robot = &rows->args->robot;
    for (uint32_t index = 0; index < (uint32_t)robot->group_count; index++) {
        Group a = lw_ldg(robot->groups + index);
        Path own = group_path(rows, style.edge, index);
        float own_radius = a.bound.w + (style.edge ? bending_in_world(rows, &a, width).stray : 0.0f);
        for (uint32_t row = a.first_partner; row < a.end_partner; row++) {
            Partner partner = lw_ldg(robot->partners + row);
            Group b = lw_ldg(robot->groups + partner.group);
            Path other = group_path(rows, style.edge, partner.group),
                 relative = {own.start, vec3_sub(own.move, other.move)};
            float radii = own_radius + b.bound.w + (style.edge ? bending_in_world(rows, &b, width).stray : 0.0f);
            Mask close = gap_is_under(path_gap(&relative, style.edge, other.start), finding->limit + radii);
            if (!mask_any(close))
                continue;
            Bending bending = {0.0f, 0.0f};
            if (style.edge)
                bending = bending_seen_from(rows, &a, b.body, partner.common_body, width);
            check_group_pair(rows, style, &a, &b, bending, close, finding);
        }
    }
}
