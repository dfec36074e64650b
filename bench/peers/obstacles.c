/* Reading a world back, for a peer to build its own. */
#include "peers/peer.h"
#include "workloads/support.h"

#include <stdlib.h>
#include <string.h>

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

typedef struct Cylinder {
    int32_t env, slot;
    LwObstacleDef def;
} Cylinder;

/* With boxes in the environments that `boxed` marks, and with capsules in the others. */
static void enclose_cylinders(LwWorld *world, const Cylinder *cylinders, int64_t count, const bool *boxed)
{
    for (const Cylinder *cylinder = cylinders; cylinder < cylinders + count; cylinder++) {
        float radius = cylinder->def.radius, height = cylinder->def.height;
        LwObstacleDef around = {.kind = LW_CAPSULE, .radius = radius, .base[2] = -height / 2, .tip[2] = height / 2};
        if (boxed[cylinder->env])
            around = (LwObstacleDef){.kind = LW_CUBOID, .dims = {2 * radius, 2 * radius, height}};
        around.size = sizeof around;
        memcpy(around.pose, cylinder->def.pose, sizeof around.pose);
        must(lw_obstacle_set(world, cylinder->env, cylinder->slot, &around, &last_error));
    }
    must(lw_world_commit(world, &last_error));
}

void replace_cylinders(const Workload *workload, bool keep_ends_free)
{
    LwWorld *world = workload->world;
    Cylinder *cylinders = NULL;
    int64_t count = 0;
    for (Cylinder found = {0}; found.env < lw_world_env_count(world); found.env++) {
        for (found.slot = -1; next_obstacle(world, found.env, &found.slot, &found.def);) {
            if (found.def.kind != LW_CYLINDER)
                continue;
            cylinders = must_have(realloc(cylinders, (size_t)(count + 1) * sizeof found));
            cylinders[count++] = found;
        }
    }
    bool *boxed = allocate(lw_world_env_count(world), sizeof(bool));
    enclose_cylinders(world, cylinders, count, boxed);
    if (keep_ends_free) {
        for (int64_t problem = 0; problem < workload->batch; problem++)
            boxed[workload->env_idx[problem]] |= !problem_is_valid(workload, problem);
        enclose_cylinders(world, cylinders, count, boxed);
    }
    free(boxed);
    free(cylinders);
}

const LwCloudInfo *only_cloud(LwWorld *world)
{
    LwObstacleDef obstacle;
    int32_t slot = -1;
    if (lw_world_env_count(world) != 1 || !next_obstacle(world, 0, &slot, &obstacle) || obstacle.kind != LW_CLOUD)
        return NULL;
    return lw_obstacle_next(world, 0, slot) < 0 ? lw_cloud_info(obstacle.cloud) : NULL;
}
