/* What each kind of obstacle needs of its definition, and the proxy that stands for it. */
#pragma once

#include "world/env.h"

typedef struct Kind {
    const char *name; /* as in scene files */
    Checker checker;
    /* Checks the fields that this kind uses, and copies them. */
    LwStatus (*take)(const LwObstacleDef *def, Obstacle *obstacle, LwError *error);
    /* Sets the proxy's size and shape, and where it is not the obstacle's own frame, the local pose. */
    void (*describe)(const Obstacle *obstacle, ObstacleProxy *proxy, LocalPose *local_pose, Detail *detail);
} Kind;

/* NULL if there is none. They are numbered from 1 without gaps. */
const Kind *kind_of(uint32_t kind);

/* Checks the definition and puts the obstacle in the environment, which need not be in a world yet. */
LwStatus env_define(Env *env, Geometries *geometries, int32_t slot, const LwObstacleDef *def, LwError *error);

LwStatus check_pose(const float pose[7], LwError *error);

/* The inverse of env_define. It fills as much of `def` as its size says. */
void obstacle_def(const Env *env, size_t index, LwObstacleDef *def);
