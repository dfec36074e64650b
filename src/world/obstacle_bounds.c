/* The bounds of an obstacle on the host, for fitting and pictures. */
#include "base/pose.h"
#include "world/shape_fields.h"

static float reach_along(const Obstacle *obstacle, Pose world_from_obstacle, Float3 direction)
{
    Pose turn_back = pose_inverse(world_from_obstacle);
    turn_back.x = turn_back.y = turn_back.z = 0.0;
    Float4 ball = kind_of(obstacle->kind)->support(obstacle, pose_place(turn_back, direction));
    return float3_dot(pose_place(world_from_obstacle, float4_xyz(ball)), direction) + ball.w;
}

Aabb obstacle_bounds(const LwObstacleDef *def, const Float3 axes[3])
{
    if (!kind_of(def->kind)->support)
        return aabb_empty();
    Obstacle obstacle = {0};
    shape_fields_pack(def, &obstacle);
    Pose pose = pose_from_floats(def->pose);
    float low[3], high[3];
    for (int i = 0; i < 3; i++) {
        low[i] = -reach_along(&obstacle, pose, float3_scale(axes[i], -1.0f));
        high[i] = reach_along(&obstacle, pose, axes[i]);
    }
    return (Aabb){float3_at(low), float3_at(high)};
}
