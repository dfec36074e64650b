/* Loads a robot together with its scenes, since a MoveIt scene can pad the robot and place its base. */
#pragma once

#include "cli/robot.h"

typedef struct LoadedRobot {
    LwModel *model;
    LwRobot *robot;
    float *base_poses; /* [base_count, 7]; NULL if no scene moves the base from the origin */
    int64_t base_count;
} LoadedRobot;

/* Reads a robot, with the locks and the order of joints that the options give. The caller releases *model, even after a
 * failure. */
LwStatus load_model(const RobotOptions *options, const char *path, LwModel **model, LwError *error);

/* The first of the options' files is the robot, with the locks and the order of joints that the options give, and the
 * last is not read. Those between are the scenes. The caller releases the world and `loaded`, even after a failure. */
LwStatus load_robot_and_world(const RobotOptions *options, LoadedRobot *loaded, LwWorld **world, LwDeviceInfo *device,
                              LwError *error);
void loaded_robot_release(LoadedRobot *loaded);

/* For a command that draws environment `env` of the scene that is its first file. With a robot, the obstacles are given
 * in the frame of its root link. */
LwStatus load_scene_to_draw(const RobotOptions *options, const char *robot_path, int64_t env, LoadedRobot *loaded,
                            LwWorld **world, LwError *error);
