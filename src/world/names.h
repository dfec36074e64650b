/* Finds what a name in a rule stands for, and suggests another name where there is none. */
#pragma once

#include "world/world.h"

/* The next obstacle that the name stands for: the one of that name, or if there is none, its parts "name/0",
 * "name/1" ... Start with `after` at -1. Returns its index, or -1. */
ptrdiff_t env_next_named(const Env *env, const char *name, ptrdiff_t after);

/* The search for the name that is most like `wanted`. */
typedef struct Suggestion {
    const char *wanted;
    const char *nearest; /* NULL until one has been offered */
    int slips;
} Suggestion;

void suggest(Suggestion *suggestion, const char *name);
void suggest_obstacles(Suggestion *suggestion, const Env *env);
/* `robot` may be NULL. */
void suggest_links(Suggestion *suggestion, const LwRobotInfo *robot);
/* Fails with: there is no WHAT "wanted"; did you mean "nearest"? */
LwStatus fail_with_suggestion(const Suggestion *suggestion, const char *what, LwError *error);

/* -1 if there is none. */
int32_t robot_info_link(const LwRobotInfo *robot, const char *name);
LwStatus robot_info_need_link(const LwRobotInfo *robot, const char *name, int32_t *link, LwError *error);
/* Fails if the committed environments name a link that the robot lacks. The caller is inside the world's gate. */
LwStatus world_check_robot(const LwWorld *world, const LwRobotInfo *robot, LwError *error);
