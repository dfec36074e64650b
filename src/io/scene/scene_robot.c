#include "io/scene/scene_robot.h"

static int highest_first(const void *a, const void *b)
{
    return *(const int32_t *)b - *(const int32_t *)a;
}

void scene_robot_commit(const SceneRobot *robot)
{
    if (robot->scenery.count)
        qsort(robot->scenery.items, robot->scenery.count, sizeof(int32_t), highest_first);
    for (size_t i = 0; i < robot->scenery.count; i++)
        model_remove_solid(robot->model, (size_t)robot->scenery.items[i]);
}
