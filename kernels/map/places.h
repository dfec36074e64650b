/* Poses in plain floats, and the frames of a map's grid and of its sensor. */
#pragma once

#include "layout/map_args.h"

/* A pose whose quaternion has unit length. */
typedef struct MapPose {
    Float3 position, v;
    float w;
} MapPose;

LW_INLINE MapPose map_pose_at(const float pose[7])
{
    Float3 v = float3_at(pose + 4);
    float factor = 1.0f / sqrtf(pose[3] * pose[3] + float3_dot(v, v));
    MapPose unit = {float3_at(pose), float3_scale(v, factor), pose[3] * factor};
    return unit;
}

LW_INLINE Float3 map_rotate(MapPose pose, Float3 vector)
{
    Float3 twice = float3_scale(float3_cross(pose.v, vector), 2.0f);
    return float3_add(float3_step(vector, twice, pose.w), float3_cross(pose.v, twice));
}

LW_INLINE Float3 map_unrotate(MapPose pose, Float3 vector)
{
    pose.w = -pose.w;
    return map_rotate(pose, vector);
}

LW_INLINE Float3 grid_middle(const MapGrid *grid)
{
    return float3_of(0.5f * (float)grid->nx, 0.5f * (float)grid->ny, 0.5f * (float)grid->nz);
}

/* A place in the grid, in metres in the world. */
LW_INLINE Float3 grid_to_world(const MapGrid *grid, Float3 place)
{
    MapPose pose = {float3_at(grid->pose), float3_at(grid->pose + 4), grid->pose[3]};
    return float3_step(pose.position, map_rotate(pose, float3_sub(place, grid_middle(grid))), grid->voxel_size);
}

/* For the steps after MAP_BEGIN_FRAME. */
LW_INLINE MapSensor map_sensor(const MapGrid *grid)
{
    return lw_ldg((const MapSensor *)&grid->state->sensor);
}

LW_INLINE float half_cell_along(Float3 axis)
{
    return 0.5f * (fabsf(axis.x) + fabsf(axis.y) + fabsf(axis.z));
}

/* Places the sensor in the grid, and starts the frame's counts. */
LW_INLINE void map_begin_frame(const MapArgs *args, uint32_t only)
{
    (void)only;
    const MapGrid *grid = &args->grid;
    float given[7];
    LW_UNROLL
    for (int i = 0; i < 7; i++)
        given[i] = args->frame.device_pose ? args->frame.device_pose[i] : args->frame.pose[i];
    MapPose pose = map_pose_at(given), own = map_pose_at(grid->pose);
    Float3 offset = float3_add(float3_sub(pose.position, own.position), map_rotate(pose, args->frame.origin));

    MapSensor sensor;
    sensor.x_axis = map_unrotate(own, map_rotate(pose, float3_of(1.0f, 0.0f, 0.0f)));
    sensor.y_axis = map_unrotate(own, map_rotate(pose, float3_of(0.0f, 1.0f, 0.0f)));
    sensor.z_axis = float3_cross(sensor.x_axis, sensor.y_axis);
    sensor.origin = float3_step(grid_middle(grid), map_unrotate(own, offset), 1.0f / grid->voxel_size);
    sensor.half_cell =
        float3_of(half_cell_along(sensor.x_axis), half_cell_along(sensor.y_axis), half_cell_along(sensor.z_axis));
    sensor.usable =
        float3_length(offset) < LARGEST_LENGTH && fabsf(pose.w * pose.w + float3_dot(pose.v, pose.v) - 1.0f) < 1e-5f;

    MapState *state = grid->state;
    state->sensor = sensor;
    state->frames++;
    state->frames_skipped += !sensor.usable;
    state->skipped_since_field |= !sensor.usable;
    LW_UNROLL
    for (int fate = 0; fate < POINT_NOT_MEASURED; fate++) {
        state->earlier_points[fate] += state->points[fate];
        state->points[fate] = 0;
    }
}

/* world_from_shape = world_from_link * link_from_shape */
LW_INLINE void map_pose_mount(const MapArgs *args, uint32_t index)
{
    MapMount mount = lw_ldg(args->mounts.mounts + index);
    MapPose link = map_pose_at(args->mounts.link_poses + 7 * mount.link), shape = map_pose_at(mount.pose);
    Float3 position = float3_add(link.position, map_rotate(link, shape.position));
    Float3 v = float3_step(float3_step(float3_cross(link.v, shape.v), shape.v, link.w), link.v, shape.w);
    const float pose[7] = {position.x, position.y, position.z, link.w * shape.w - float3_dot(link.v, shape.v),
                           v.x,        v.y,        v.z};
    LW_UNROLL
    for (int i = 0; i < 7; i++)
        args->mounts.poses[7 * index + i] = pose[i];
}
