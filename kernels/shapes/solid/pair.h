/* Two solids, made ready for the narrow phase.
 *
 * All work is done in the pair's frame, which has the axes of `b` and its origin at the centre of `a`. There a box is
 * exact, and coordinates are small where they matter, however large `b` is.
 *
 * A solid is a core and a radius around it: a capsule's core is a box of no width. Each core lies in an *outer convex*,
 * which is the core itself for a primitive, and for a mesh its envelope or else its box. */
#pragma once

#include "layout/mesh_params.h"
#include "shapes/primitive/support.h"
#include "shapes/solid/query.h"
#include "shapes/solid/stack.h"

typedef struct SolidPose {
    Float3 x_axis, y_axis, z_axis, origin;
} SolidPose;

typedef struct PairSolid {
    SolidPose pose;
    uint32_t shape;   /* the core's PrimitiveShape; a cuboid for anything but a primitive */
    Float3 half_size; /* of the core's box; also its size as the shape defines that */
    float radius;
    float scale, per_metre;   /* as in Detail */
    const MeshParams *mesh;   /* NULL for any other kind */
    const Envelope *envelope; /* NULL if there is none */
    bool convex;              /* the core is its outer convex */
    bool filled;              /* it has an inside */
} PairSolid;

/* What is known about the cores of a pair. */
typedef struct Separation {
    float distance;
    Float3 normal; /* from `b` to `a` */
    Float3 point;  /* on `a` */
} Separation;

/* A search for a move of `a` that frees a pair; see escape.h. */
typedef struct Escape {
    Float3 face;   /* the normal of `b` at the first overlap */
    Float3 learnt; /* the sum of the ways out of all overlaps along this direction; it finds the way out of a corner */
    float length;
    int way;
} Escape;

enum { SIDE_A, SIDE_B };

typedef struct PosedPair {
    PairSolid sides[2];
    SolidPose frame; /* the pair's frame, in the query's */
    SolidPose a_end; /* for a sweep */
    float travel;    /* no point of `a` has its two ends farther apart than this; 0 unless swept */
    float chord_error;
    float rounding; /* the most by which floats can misplace a surface; cores nearer than this touch */

    /* What waits during long searches is kept here, since the GPU has no registers for it. */
    Separation outer; /* the distance or the depth of the outer convexes */
    Separation way_out;
    Escape escape;
} PosedPair;

LW_INLINE Axes pose_axes(const SolidPose *pose)
{
    Axes axes = {vec3_of(pose->x_axis), vec3_of(pose->y_axis), vec3_of(pose->z_axis)};
    return axes;
}

// clang-format off
LW_INLINE Vec3 pose_local(const SolidPose *pose, Vec3 point) { return axes_project(pose_axes(pose), vec3_sub(point, vec3_of(pose->origin))); }
LW_INLINE Vec3 pose_point(const SolidPose *pose, Vec3 local) { return vec3_add(axes_combine(pose_axes(pose), local), vec3_of(pose->origin)); }
LW_INLINE Float3 float3_negate(Float3 v) { return float3_scale(v, -1.0f); }
LW_INLINE Vec3 vec3_within(Vec3 v, Vec3 half_size) { return vec3_max(vec3_min(v, half_size), vec3_negate(half_size)); }
// clang-format on

/* `v` over its length; the z axis if it has none. */
LW_INLINE Vec3 vec3_unit(Vec3 v)
{
    return vec3_direction(v, vec3_length(v), vec3_of(float3_of(0.0f, 0.0f, 1.0f)));
}

LW_INLINE Float3 float3_unit(Float3 v)
{
    return vec3_first(vec3_unit(vec3_of(v)));
}

LW_INLINE SolidPose proxy_pose(const ObstacleProxy *proxy)
{
    SolidPose pose = {float4_xyz(proxy->x_axis), float4_xyz(proxy->y_axis), float4_xyz(proxy->z_axis),
                      float3_of(proxy->x_axis.w, proxy->y_axis.w, proxy->z_axis.w)};
    return pose;
}

LW_INLINE Float3 pose_project(const SolidPose *pose, Float3 v)
{
    return float3_of(float3_dot(pose->x_axis, v), float3_dot(pose->y_axis, v), float3_dot(pose->z_axis, v));
}

LW_INLINE SolidPose pose_in_frame(const SolidPose *frame, SolidPose pose)
{
    SolidPose relative = {pose_project(frame, pose.x_axis), pose_project(frame, pose.y_axis),
                          pose_project(frame, pose.z_axis),
                          pose_project(frame, float3_sub(pose.origin, frame->origin))};
    return relative;
}

/* Posed in the query's frame. */
LW_INLINE PairSolid pair_solid(const PosedSolid *given)
{
    PairSolid solid;
    solid.pose = proxy_pose(&given->proxy);
    solid.shape = given->proxy.link & PROXY_SHAPE_BITS;
    solid.half_size = given->proxy.size;
    solid.radius = 0.0f;
    solid.scale = solid.per_metre = 1.0f;
    solid.mesh = NULL;
    solid.envelope = NULL;
    solid.convex = given->checker == CHECKER_PRIM;
    solid.filled = true;
    if (given->checker == CHECKER_MESH) {
        Detail detail = lw_ldg(given->detail);
        const MeshParams *mesh = (const MeshParams *)detail.geometry;
        uint64_t envelope = lw_ldg(&mesh->envelope);
        solid.half_size = float3_scale(lw_ldg(&mesh->grid).half_size, detail.scale);
        solid.radius = detail.margin;
        solid.scale = detail.scale;
        solid.per_metre = detail.per_metre;
        solid.mesh = mesh;
        solid.envelope = envelope ? AT_OFFSET(const Envelope, mesh, envelope) : NULL;
        solid.filled = detail.solid != 0;
        solid.convex = envelope && solid.filled && lw_ldg(&mesh->convex);
    } else if (given->checker == CHECKER_CLOUD) {
        solid.radius = lw_ldg(&given->detail->margin);
    } else if (solid.shape == SHAPE_CAPSULE) {
        solid.shape = SHAPE_CUBOID;
        solid.radius = given->proxy.size.x;
        solid.half_size = float3_of(0.0f, 0.0f, given->proxy.size.z);
    } else if (solid.shape == SHAPE_CYLINDER) {
        solid.half_size.y = solid.half_size.x;
    }
    return solid;
}

/* Cuts a box or a half-space `b` down to its part around `a`, whose points are all within `extent` of the origin.
 * Neither their distance nor their depth changes, since each new face is farther than the way out through an old one.
 */
LW_INLINE void clip_box(PairSolid *box, float extent)
{
    Float3 low = float3_sub(box->pose.origin, box->half_size), high = float3_add(box->pose.origin, box->half_size);
    if (box->shape == SHAPE_PLANE) {
        low = float3_of(-INFINITY, -INFINITY, -INFINITY);
        high = float3_of(INFINITY, INFINITY, box->pose.origin.z);
    }
    float depth = larger(-float3_largest(float3_max(low, float3_negate(high))), 0.0f);
    float most = 2.0f * depth + 3.0f * extent + 1e-3f;
    Aabb part = {float3_min(float3_max(low, float3_of(-most, -most, -most)), high),
                 float3_max(float3_min(high, float3_of(most, most, most)), low)};
    box->shape = SHAPE_CUBOID;
    box->pose.origin = aabb_centre(part);
    box->half_size = float3_scale(aabb_size(part), 0.5f);
}

/* `motion` is NULL for solids at rest. */
LW_INLINE void pair_init(PosedPair *pair, const SolidQuery *query, const SolidMotion *motion)
{
    PairSolid a = pair_solid(&query->a), b = pair_solid(&query->b);
    LW_ASSERT(a.mesh || (query->a.checker == CHECKER_PRIM && a.shape != SHAPE_PLANE));
    SolidPose frame = b.pose;
    frame.origin = a.pose.origin;
    SolidPose upright = {{1.0f, 0.0f, 0.0f},
                         {0.0f, 1.0f, 0.0f},
                         {0.0f, 0.0f, 1.0f},
                         pose_project(&frame, float3_sub(b.pose.origin, frame.origin))};
    a.pose = pose_in_frame(&frame, a.pose);
    b.pose = upright;

    scratch_barrier();
    float travel = 0.0f;
    if (motion) {
        SolidPose end = pose_in_frame(&frame, proxy_pose(&motion->a_end));
        travel = float3_length(end.origin) + a.half_size.x * float3_length(float3_sub(end.x_axis, a.pose.x_axis)) +
                 a.half_size.y * float3_length(float3_sub(end.y_axis, a.pose.y_axis)) +
                 a.half_size.z * float3_length(float3_sub(end.z_axis, a.pose.z_axis));
        pair->a_end = end;
    }
    float extent = float3_length(a.half_size) + travel;
    if (query->b.checker == CHECKER_PRIM && (b.shape == SHAPE_CUBOID || b.shape == SHAPE_PLANE))
        clip_box(&b, extent);
    pair->sides[SIDE_A] = a;
    pair->sides[SIDE_B] = b;
    pair->frame = frame;
    pair->travel = travel;
    pair->chord_error = motion ? motion->chord_error : 0.0f;
    pair->rounding = 4e-7f + 3e-7f * (extent + float3_length(upright.origin)) + 2e-7f * float3_largest(b.half_size);
    scratch_barrier();
}

/* Moves `a` to this place, in a search for the way out of an overlap. Its own place is the origin. */
LW_INLINE void pair_shift(PosedPair *pair, Float3 shift)
{
    SCRATCH_SET(pair->sides[SIDE_A].pose.origin, shift);
}

/* What is taken off the distance between the cores. */
LW_INLINE float pair_margin(const PosedPair *pair)
{
    return pair->sides[SIDE_A].radius + pair->sides[SIDE_B].radius + pair->rounding;
}
