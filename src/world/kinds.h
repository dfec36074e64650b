/* The table of obstacle kinds. Definitions, scenes, saving, bounds, fitting, pictures and Python all follow it.
 *
 * A new kind is a name in LwKind and a row in kinds.c. A new primitive also has its maths, in one file of
 * kernels/shapes/primitive/ that shape_list.h lists. */
#pragma once

#include "world/env.h"

typedef struct Kind {
    LwKindInfo info;
    const char *name; /* as in scene files */
    Checker checker;
    /* Sets the proxy's size and shape, and where the proxy lacks the obstacle's own frame, the local pose. */
    void (*describe)(const Obstacle *obstacle, ObstacleProxy *proxy, LocalPose *local_pose, Detail *detail);
    /* The support mapping of a convex solid that holds the obstacle: a ball (x, y, z, radius) of that solid that
     * reaches farthest along a unit direction, both in the obstacle's frame. NULL if the kind is not bounded. */
    Float4 (*support)(const Obstacle *obstacle, Float3 direction);
    uint32_t optional; /* LwShapeField bits: the fields that may be left at zero */
} Kind;

/* NULL if there is none. They are numbered from 1 without gaps. */
const Kind *kind_of(uint32_t kind);

/* The largest magnitude in its scale; 1 for a kind without one. */
float obstacle_uniform_scale(const Obstacle *obstacle);

/* Of an obstacle as lw_obstacle_get gives it, along three unit axes. It is empty if the kind is not bounded. */
Aabb obstacle_bounds(const LwObstacleDef *def, const Float3 axes[3]);

/* Copies the caller's definition into one of today's size, and checks that it has the handles that it needs. */
LwStatus obstacle_def_read(const LwObstacleDef *given, LwObstacleDef *def, LwError *error);
/* Checks the definition and puts the obstacle in the environment, which need not be in a world yet. */
LwStatus env_define(Env *env, Geometries *geometries, int32_t slot, const LwObstacleDef *def, LwError *error);
/* The inverse of env_define. It fills as much of `def` as its size says. */
void obstacle_def(const Env *env, size_t index, LwObstacleDef *def);

LwStatus check_pose(const float pose[7], LwError *error);
