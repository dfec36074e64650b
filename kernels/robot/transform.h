/* Rigid frames and rotations in every lane. */
#pragma once

#include "layout/robot_params.h"
#include "simd/vec3.h"

typedef struct Transform {
    Axes axes;
    Vec3 origin;
} Transform;

LW_INLINE Transform transform_of(Frame3 frame)
{
    Transform transform = {
        {vec3_of(float4_xyz(frame.x_axis)), vec3_of(float4_xyz(frame.y_axis)), vec3_of(float4_xyz(frame.z_axis))},
        vec3_of(float3_of(frame.x_axis.w, frame.y_axis.w, frame.z_axis.w))};
    return transform;
}

LW_INLINE Vec3 transform_point(const Transform *transform, Vec3 point)
{
    return vec3_step(vec3_step(vec3_step(transform->origin, transform->axes.x, point.x), transform->axes.y, point.y),
                     transform->axes.z, point.z);
}

/* world_from_inner = world_from_outer * outer_from_inner */
LW_INLINE Transform transform_compose(const Transform *outer, Transform inner)
{
    Transform transform = {{axes_combine(outer->axes, inner.axes.x), axes_combine(outer->axes, inner.axes.y),
                            axes_combine(outer->axes, inner.axes.z)},
                           transform_point(outer, inner.origin)};
    return transform;
}

/* viewer_from_other = inverse(world_from_viewer) * world_from_other */
LW_INLINE Transform transform_relative(const Transform *viewer, Transform other)
{
    Transform transform = {{axes_project(viewer->axes, other.axes.x), axes_project(viewer->axes, other.axes.y),
                            axes_project(viewer->axes, other.axes.z)},
                           axes_project(viewer->axes, vec3_sub(other.origin, viewer->origin))};
    return transform;
}

/* A pose [x, y, z, qw, qx, qy, qz]. Where it is unusable, the result is no move at all. */
LW_INLINE Transform transform_of_pose(const Lanes pose[7], Mask *usable)
{
    Vec3 origin = vec3(pose[0], pose[1], pose[2]), v = vec3(pose[4], pose[5], pose[6]);
    Lanes norm = pose[3] * pose[3] + vec3_dot(v, v);
    *usable = (lanes_abs(origin.x) + lanes_abs(origin.y) + lanes_abs(origin.z) < 0.1f * LARGEST_LENGTH) &
              (norm > 1e-20f) & (norm < 1e20f);
    v = vec3_select(*usable, v, vec3_zero());
    Transform transform = {axes_of_quaternion(v.x, v.y, v.z, lanes_select(*usable, pose[3], lanes_of(1.0f))),
                           vec3_select(*usable, origin, vec3_zero())};
    return transform;
}

typedef struct Quaternion {
    Lanes w;
    Vec3 v;
} Quaternion;

/* With w not negative. Each of four multiples of it is a sum of the entries; the longest is the accurate one. */
LW_INLINE Quaternion quaternion_of_axes(Axes m)
{
    Vec3 skew = vec3(m.y.z - m.z.y, m.z.x - m.x.z, m.x.y - m.y.x),
         sums = vec3(m.y.z + m.z.y, m.z.x + m.x.z, m.x.y + m.y.x);
    Lanes ww = 1.0f + m.x.x + m.y.y + m.z.z, xx = 1.0f + m.x.x - m.y.y - m.z.z;
    Lanes yy = 1.0f - m.x.x + m.y.y - m.z.z, zz = 1.0f - m.x.x - m.y.y + m.z.z;
    Lanes most = lanes_max(lanes_max(ww, xx), lanes_max(yy, zz));
    Mask by_w = ww == most, by_x = xx == most, by_y = yy == most;
    Lanes w = lanes_select(by_w, ww, lanes_select(by_x, skew.x, lanes_select(by_y, skew.y, skew.z)));
    Vec3 v = vec3_select(by_w, skew,
                         vec3_select(by_x, vec3(xx, sums.z, sums.y),
                                     vec3_select(by_y, vec3(sums.z, yy, sums.x), vec3(sums.y, sums.x, zz))));
    Lanes factor = lanes_copysign(1.0f / lanes_sqrt(w * w + vec3_dot(v, v)), w);
    Quaternion quaternion = {w * factor, vec3_scale(v, factor)};
    return quaternion;
}

/* Radians or metres. Beyond it, floats are too far apart to mean an angle. */
#define LARGEST_JOINT_VALUE 1e5f

typedef struct Turn {
    Lanes cosine, sine;
} Turn;

/* To 2e-7. CUDA's sincosf would bring local memory and doubles. */
LW_INLINE Turn turn_by(Lanes angle)
{
    Ints half_turns = ints_from_lanes(angle * 0.318309886f + lanes_copysign(lanes_of(0.5f), angle));
    Lanes k = lanes_from_ints(half_turns);
    /* Pi in three parts, the first two of which multiply exactly. */
    Lanes x = angle - k * 3.140625f - k * 9.67502593994140625e-4f - k * 1.509957991e-7f, u = x * x;
    Lanes sine =
        x + x * u * (-1.0f / 6 + u * (1.0f / 120 + u * (-1.0f / 5040 + u * (1.0f / 362880 + u * (-1.0f / 39916800)))));
    Lanes cosine =
        1.0f +
        u * (-0.5f +
             u * (1.0f / 24 + u * (-1.0f / 720 + u * (1.0f / 40320 + u * (-1.0f / 3628800 + u * (1.0f / 479001600))))));
    Lanes sign = lanes_from_ints(1 - 2 * (half_turns & 1));
    Turn turn = {cosine * sign, sine * sign};
    return turn;
}
