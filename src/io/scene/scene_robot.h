/* The change that a scene makes to the robot that it is read for. It is gathered aside, and enters the model only if
 * the whole file is good. */
#pragma once

#include "robot/model.h"

typedef struct SceneRobot {
    LwModel *model;        /* may be NULL */
    LIST(int32_t) scenery; /* its solids that have become obstacles, and are to be removed */
} SceneRobot;

void scene_robot_commit(const SceneRobot *robot);
