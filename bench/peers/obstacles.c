/* Reading a world back, for a peer to build its own. */
#include "peers/peer.h"
#include "workloads/support.h"

bool next_obstacle(LwWorld *world, int32_t env, int32_t *slot, LwObstacleDef *obstacle)
{
    do {
        *slot = lw_obstacle_next(world, env, *slot);
        if (*slot < 0)
            return false;
        *obstacle = (LwObstacleDef){.size = sizeof *obstacle};
        must(lw_obstacle_get(world, env, *slot, obstacle, &last_error));
    } while (obstacle->flags & LW_OBSTACLE_DISABLED);
    for (int axis = 0; axis < 3; axis++)
        obstacle->scale[axis] = obstacle->scale[axis] != 0.0f ? obstacle->scale[axis] : 1.0f;
    return true;
}

Placement obstacle_placement(const LwObstacleDef *obstacle)
{
    Pose pose = pose_from_floats(obstacle->pose);
    Placement placed = {.half = {obstacle->radius, obstacle->radius, obstacle->height / 2}};
    if (obstacle->kind == LW_CAPSULE) {
        const float *base = obstacle->base, *tip = obstacle->tip;
        double x = (tip[0] - base[0]) / 2, y = (tip[1] - base[1]) / 2, z = (tip[2] - base[2]) / 2;
        placed.half[2] = (float)sqrt(x * x + y * y + z * z);
        pose = pose_times(pose, pose_at(base[0] + x, base[1] + y, base[2] + z));
        if (placed.half[2] > 0.0f)
            pose = pose_times(pose, pose_facing(x, y, z));
    }
    place_point(pose, 0, 0, 0, placed.centre);
    pose.x = pose.y = pose.z = 0.0;
    for (int axis = 0; axis < 3; axis++) {
        place_point(pose, axis == 0, axis == 1, axis == 2, placed.axes[axis]);
        if (obstacle->kind == LW_CUBOID)
            placed.half[axis] = obstacle->dims[axis] / 2;
    }
    return placed;
}

const LwCloudInfo *only_cloud(LwWorld *world)
{
    LwObstacleDef obstacle;
    int32_t slot = -1;
    if (lw_world_env_count(world) != 1 || !next_obstacle(world, 0, &slot, &obstacle) || obstacle.kind != LW_CLOUD)
        return NULL;
    return lw_obstacle_next(world, 0, slot) < 0 ? lw_cloud_info(obstacle.cloud) : NULL;
}
