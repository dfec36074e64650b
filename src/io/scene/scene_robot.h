/* The changes that scenes make to the robot that they are read for. They are gathered aside, and enter the model only
 * if the whole file is good. One model serves many scenes, so where those differ, the stricter one counts. */
#pragma once

#include "io/text/load_context.h"
#include "robot/pair_rules.h"

/* Against the world, each sphere of a link has the radius `scale` * its own + `padding`. */
typedef struct LinkInflation {
    float padding, scale;
} LinkInflation;

typedef struct SceneRobot {
    LwModel *model;            /* may be NULL */
    LinkInflation *inflations; /* [links]; NULL until a scene gives them */
    PairRules pairs;           /* has no table until a scene enables a pair */
    LIST(int32_t) scenery;     /* its solids that have become obstacles, and are to be removed */
} SceneRobot;

/* `links` has an entry for each of the model's links. */
LwStatus scene_robot_inflate(SceneRobot *robot, const LoadContext *load, const LinkInflation *links, LwError *error);
/* Enables the pairs that `wanted` enables and the model skips, and warns of those that only `wanted` ignores. */
LwStatus scene_robot_check_pairs(SceneRobot *robot, const LoadContext *load, const Layout *layout,
                                 const PairRules *wanted, LwError *error);
/* Changes the model, or fails and leaves it. */
LwStatus scene_robot_commit(const SceneRobot *robot, LwError *error);
void scene_robot_free(SceneRobot *robot);
