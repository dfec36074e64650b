/* Rigid poses on the host, in double precision. */
#pragma once

#include "simd/float3.h"

typedef struct Pose {
    double x, y, z;
    double qw, qx, qy, qz; /* of unit length */
} Pose;

#define POSE_IDENTITY ((Pose){.qw = 1.0})

static inline Pose pose_normalised(Pose pose)
{
    double norm = sqrt(pose.qw * pose.qw + pose.qx * pose.qx + pose.qy * pose.qy + pose.qz * pose.qz);
    return (Pose){pose.x, pose.y, pose.z, pose.qw / norm, pose.qx / norm, pose.qy / norm, pose.qz / norm};
}

/* A quaternion of zeros is no rotation, as in a definition struct. */
static inline Pose pose_from_floats(const float p[7])
{
    int unset = p[3] == 0.0f && p[4] == 0.0f && p[5] == 0.0f && p[6] == 0.0f;
    return pose_normalised((Pose){p[0], p[1], p[2], unset ? 1.0 : p[3], p[4], p[5], p[6]});
}

static inline void pose_to_floats(Pose pose, float p[7])
{
    const double all[7] = {pose.x, pose.y, pose.z, pose.qw, pose.qx, pose.qy, pose.qz};
    for (int i = 0; i < 7; i++)
        p[i] = (float)all[i];
}

/* Composes two poses: world_from_inner = world_from_outer * outer_from_inner. */
static inline Pose pose_times(Pose a, Pose b)
{
    double tx = 2.0 * (a.qy * b.z - a.qz * b.y), ty = 2.0 * (a.qz * b.x - a.qx * b.z),
           tz = 2.0 * (a.qx * b.y - a.qy * b.x);
    return (Pose){
        a.x + b.x + a.qw * tx + a.qy * tz - a.qz * ty,         a.y + b.y + a.qw * ty + a.qz * tx - a.qx * tz,
        a.z + b.z + a.qw * tz + a.qx * ty - a.qy * tx,         a.qw * b.qw - a.qx * b.qx - a.qy * b.qy - a.qz * b.qz,
        a.qw * b.qx + a.qx * b.qw + a.qy * b.qz - a.qz * b.qy, a.qw * b.qy - a.qx * b.qz + a.qy * b.qw + a.qz * b.qx,
        a.qw * b.qz + a.qx * b.qy - a.qy * b.qx + a.qz * b.qw};
}

static inline Pose pose_at(double x, double y, double z)
{
    return (Pose){x, y, z, 1.0, 0.0, 0.0, 0.0};
}

static inline Float3 pose_place(Pose pose, Float3 point)
{
    Pose placed = pose_times(pose, pose_at(point.x, point.y, point.z));
    return float3_of((float)placed.x, (float)placed.y, (float)placed.z);
}

static inline Pose pose_inverse(Pose pose)
{
    return pose_times((Pose){0.0, 0.0, 0.0, pose.qw, -pose.qx, -pose.qy, -pose.qz}, pose_at(-pose.x, -pose.y, -pose.z));
}

/* A rotation that takes the z axis to this direction, which need not have unit length. */
static inline Pose pose_facing(double x, double y, double z)
{
    double length = sqrt(x * x + y * y + z * z);
    if (z >= 0.0)
        return pose_normalised((Pose){0.0, 0.0, 0.0, length + z, -y, x, 0.0});
    return pose_times(pose_normalised((Pose){0.0, 0.0, 0.0, length - z, y, -x, 0.0}), (Pose){.qx = 1.0});
}
