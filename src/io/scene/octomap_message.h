/* The octomap of a MoveIt planning scene. */
#pragma once

#include "io/scene/moveit.h"

/* Adds an OctomapWithPose message, which may be NULL, as the obstacle "<octomap>", which is MoveIt's name for it. Sets
 * nothing if it has no occupied cells. `planning_frame` is the pose of that frame in the environment. */
LwStatus moveit_add_octomap(PlanningScene *scene, const cJSON *message, Pose planning_frame, LwError *error);
