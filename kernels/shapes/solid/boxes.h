/* Lower bounds on the distance between oriented boxes, a pair in each lane. */
#pragma once

#include "shapes/solid/probe.h"
#include "shapes/solid/support.h"

typedef struct OrientedBox {
    Axes axes;
    Vec3 centre, half_size;
} OrientedBox;

/* A solid's own box, in its own frame. */
LW_INLINE OrientedBox whole_box(const PairSolid *solid)
{
    Lanes zero = lanes_of(0.0f), one = lanes_of(1.0f);
    OrientedBox box = {
        {vec3(one, zero, zero), vec3(zero, one, zero), vec3(zero, zero, one)}, vec3_zero(), vec3_of(solid->half_size)};
    return box;
}

/* From a solid's own frame to the pair's. */
LW_INLINE OrientedBox box_posed(OrientedBox box, const SolidPose *pose)
{
    Axes turn = pose_axes(pose);
    OrientedBox posed = {
        {axes_combine(turn, box.axes.x), axes_combine(turn, box.axes.y), axes_combine(turn, box.axes.z)},
        pose_point(pose, box.centre),
        box.half_size};
    return posed;
}

LW_INLINE OrientedBox box_seen_from(const OrientedBox *viewer, OrientedBox box)
{
    OrientedBox seen = {{axes_project(viewer->axes, box.axes.x), axes_project(viewer->axes, box.axes.y),
                         axes_project(viewer->axes, box.axes.z)},
                        axes_project(viewer->axes, vec3_sub(box.centre, viewer->centre)),
                        box.half_size};
    return seen;
}

LW_INLINE Vec3 box_nearest_point(const OrientedBox *box, Vec3 point)
{
    Vec3 local = vec3_within(axes_project(box->axes, vec3_sub(point, box->centre)), box->half_size);
    return vec3_add(box->centre, axes_combine(box->axes, local));
}

/* The least of dot(direction, point) over the box. */
LW_INLINE Lanes box_lowest(const OrientedBox *box, Vec3 direction)
{
    return vec3_dot(direction, box->centre) - vec3_dot(vec3_abs(axes_project(box->axes, direction)), box->half_size);
}

LW_INLINE Axes axes_abs(Axes axes)
{
    Axes sizes = {vec3_abs(axes.x), vec3_abs(axes.y), vec3_abs(axes.z)};
    return sizes;
}

/* The signed distance that gaps along three axes at right angles add up to. */
LW_INLINE Lanes gaps_combined(Vec3 gaps)
{
    return vec3_length(vec3_max(gaps, vec3_zero())) + lanes_min(vec3_largest(gaps), lanes_of(0.0f));
}

typedef struct BoxGap {
    Lanes gap;   /* negative where no direction that was tried parts the boxes */
    Vec3 normal; /* one of those directions, from `b` to `a` */
} BoxGap;

/* All in the pair's frame. If `a_end` is not NULL, the bound holds for the hull of `a` and `a_end`, whose points move
 * by `travel` at most. It tries the six face normals, and the direction between two near points. */
LW_INLINE BoxGap boxes_gap(OrientedBox a, const OrientedBox *a_end, float travel, const OrientedBox *b)
{
    a = box_seen_from(b, a);
    Axes spread = axes_abs(a.axes);
    Vec3 along_b = vec3_sub(vec3_abs(a.centre), axes_combine(spread, a.half_size));
    Vec3 along_a = vec3_sub(vec3_abs(axes_project(a.axes, a.centre)), axes_project(spread, b->half_size));

    Vec3 on_a = box_nearest_point(&a, vec3_within(a.centre, b->half_size));
    on_a = box_nearest_point(&a, vec3_within(on_a, b->half_size));
    Vec3 normal = vec3_unit(vec3_step(vec3_sub(on_a, vec3_within(on_a, b->half_size)), a.centre, lanes_of(1e-6f)));
    Lanes lowest = box_lowest(&a, normal);
    if (a_end) {
        OrientedBox end = box_seen_from(b, *a_end);
        Vec3 sides = vec3_copysign(vec3_of(float3_of(1.0f, 1.0f, 1.0f)), a.centre);
        along_b =
            vec3_min(along_b, vec3_sub(vec3_times(sides, end.centre), axes_combine(axes_abs(end.axes), end.half_size)));
        lowest = lanes_min(lowest, box_lowest(&end, normal));
    }
    Lanes by_faces = lanes_max(gaps_combined(vec3_sub(along_b, b->half_size)),
                               gaps_combined(vec3_sub(along_a, a.half_size)) - travel);
    BoxGap gap = {lanes_max(by_faces, lowest - vec3_dot(vec3_abs(normal), b->half_size)),
                  axes_combine(b->axes, normal)};
    return gap;
}

/* A tighter bound for a round primitive, against a box in the pair's frame. */
LW_INLINE Lanes round_core_gap(const PairSolid *solid, OrientedBox box)
{
    OrientedBox frame = {pose_axes(&solid->pose), vec3_of(solid->pose.origin), vec3_zero()};
    box = box_seen_from(&frame, box);
    Vec3 in_box = box.centre, normal = in_box;
    LW_NO_UNROLL
    for (int round = 0; round < 2; round++) {
        Field field = core_field(solid, in_box);
        normal = field.gradient;
        in_box = box_nearest_point(&box, vec3_step(in_box, normal, -lanes_positive(field.distance)));
    }
    return box_lowest(&box, normal) - vec3_dot(normal, core_support_point(solid, normal));
}
