/* A robot's solids on the host: built from the model, and kept for as long as kernels may read their meshes. */
#pragma once

#include "layout/robot_solids.h"
#include "robot/model.h"
#include "world/env.h"

typedef struct Parts Parts;

typedef struct RobotSolids {
    Env shapes; /* solid i is the obstacle in slot i */
    Geometries geometries;
    /* Until the robot is made. The Details point to the meshes on the host, or after solids_upload on the device. */
    RobotSolid *solids;
    SolidCover *covers;
    LIST(SolidPair) pairs;
    LIST(SolidPairRun) runs;
    size_t count, solid_pair_count; /* the pairs after these have a group of spheres */
    bool spheres_for_world;
} RobotSolids;

/* `solids` is zero but for its geometries' device. The bodies, links and groups of `parts` are built. */
LwStatus solids_build(const LwModel *model, const Layout *layout, const Parts *parts, RobotSolids *solids,
                      LwError *error);
/* Lists the pairs and their runs. False if memory ran out. */
bool solids_find_pairs(const LwModel *model, const Layout *layout, const Parts *parts, RobotSolids *solids);
/* Puts the meshes on the device. */
LwStatus solids_upload(RobotSolids *solids, LwError *error);
/* Frees the arrays, of which the device has a copy. */
void solids_free_arrays(RobotSolids *solids);
void solids_free(RobotSolids *solids);
