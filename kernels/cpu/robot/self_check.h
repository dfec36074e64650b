/* Two groups of the robot's spheres against each other, in the frame of the second group. On an edge, the
 * spheres of the first group move in that frame. */
#pragma once

#include "cpu/robot/rules_entry.h"
#include "robot/pairs.h"

LW_INLINE Path group_path(const RobotBatch *batch, bool moves, uint32_t group)
{
    Path path = {scratch_vec3(batch, group_at(batch, 0, group)), vec3_zero()};
    if (moves)
        path.move = vec3_sub(scratch_vec3(batch, group_at(batch, 1, group)), path.start);
    return path;
}

LW_INLINE Transform body_seen_from(const RobotBatch *batch, int moment, int32_t viewer, int32_t body)
{
    Transform from = body_transform(batch, moment, viewer);
    return transform_relative(&from, body_transform(batch, moment, body));
}

LW_INLINE void check_group_pair(const RobotBatch *batch, KernelVariant variant, const SphereGroup *a,
                                const SphereGroup *b, ChordBound chord, Mask lanes, ContactAccumulator *accumulator)
{
    const RobotParams *robot = &batch->args->robot;
    Transform now = body_seen_from(batch, 0, b->body, a->body),
              next = variant.edge ? body_seen_from(batch, 1, b->body, a->body) : now;
    for (uint32_t i = a->first; i < a->end; i++) {
        Float4 own = group_sphere(robot, a, i);
        Path path = {transform_point(&now, vec3_of(float4_xyz(own))), vec3_zero()};
        if (variant.edge)
            path.move = vec3_sub(transform_point(&next, vec3_of(float4_xyz(own))), path.start);
        float own_radius = own.w + a->self_margin;
        Lanes reach = lanes_select(lanes, accumulator->limit + (own_radius + chord.error), lanes_of(-INFINITY));
        if (!mask_any(gap_is_under(path_gap(&path, variant.edge, vec3_of(float4_xyz(b->bound))), reach + b->bound.w)))
            continue;
        for (uint32_t j = b->first; j < b->end; j++) {
            Float4 other = group_sphere(robot, b, j);
            Vec3 gap = path_gap(&path, variant.edge, vec3_of(float4_xyz(other)));
            Mask close = gap_is_under(gap, reach + (other.w + b->self_margin));
            if (!mask_any(close))
                continue;
            Transform viewer = body_transform(batch, 0, b->body);
            Contact contact = pair_contact(gap, lanes_of(own_radius + other.w + b->self_margin));
            contact.gradient = axes_combine(viewer.axes, contact.gradient);
            PairContact pair = {
                contact, transform_point(&viewer, path.start), vec3_zero(), a->link, b->link, a->body, b->body, chord};
            if (needs_shapes(batch, variant))
                pair.shapes = (PairShapes){sphere_shape(batch->args, i), sphere_shape(batch->args, j), own_radius};
            KernelVariant still = {variant.mode, false, variant.edge, variant.only_prims};
            reduce_pair(batch, still, accumulator,
                        variant.edge ? close : close & (contact.distance < accumulator->limit), &pair);
        }
    }
}

/* On an edge, `width` is the share of the edge that each lane's stretch covers. */
LW_INLINE void check_self(const RobotBatch *batch, KernelVariant variant, float width, const Ruled *ruled,
                          ContactAccumulator *accumulator)
{
    const RobotParams *robot = &batch->args->robot;
    for (uint32_t index = 0; index < (uint32_t)robot->group_count; index++) {
        SphereGroup a = lw_ldg(robot->groups + index);
        Path own = group_path(batch, variant.edge, index);
        float own_radius = a.bound.w + (variant.edge ? group_chord_in_world(batch, &a, width).error : 0.0f);
        if (ruled)
            own_radius += most_length_in_self(ruled->rules);
        for (uint32_t row = a.first_partner; row < a.end_partner; row++) {
            Partner partner = lw_ldg(robot->partners + row);
            SphereGroup b = lw_ldg(robot->groups + partner.group);
            Path other = group_path(batch, variant.edge, partner.group),
                 relative = {own.start, vec3_sub(own.move, other.move)};
            float radii = own_radius + b.bound.w + (variant.edge ? group_chord_in_world(batch, &b, width).error : 0.0f);
            Mask close = gap_is_under(path_gap(&relative, variant.edge, other.start), accumulator->limit + radii);
            if (ruled)
                close = close & lane_group_mask(ruled->lanes);
            if (!mask_any(close))
                continue;
            if (ruled) {
                Ruling ruling = ruling_for_groups(ruled->rules, robot, &a, &b);
                if (ruling.verdict != RULE_DEFAULT)
                    continue;
                a.self_margin = robot->groups[index].self_margin + ruling.length;
            }
            ChordBound chord = {0.0f, 0.0f};
            if (variant.edge)
                chord = group_chord_seen_from(batch, &a, b.body, partner.common_body, width);
            check_group_pair(batch, variant, &a, &b, chord, close, accumulator);
        }
    }
}
