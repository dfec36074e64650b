/* A link's shapes other than its spheres. Each is described as an obstacle is, with its pose in the link's frame. */
#pragma once

#include "base/error.h"

#include <leeway/leeway.h>

/* Far above any real robot; it keeps the table of pairs small. */
enum { MOST_ROBOT_SOLIDS = 1 << 14 };

/* Metres. Files may have sizes of zero, which a solid cannot. */
#define LEAST_SOLID_SIZE 1e-7f

typedef struct ModelSolid {
    int32_t link;
    LwObstacleDef def; /* the model owns its name, which may be NULL, and a reference to its mesh */

    /* A mesh that a file names. While def.mesh is NULL, the model makes no robot, and `problem` says why. */
    char *file, *problem;

    /* As MuJoCo's contype and conaffinity, but inverted, so that zero checks every pair: two solids of one part are
     * checked only if one's type shares a bit with the other's affinity. */
    uint32_t not_type, not_affinity;
    int32_t part; /* solids from different mounted models have different numbers */
} ModelSolid;

/* Checks the solid, and copies its name and file. It retains the mesh, which may be NULL if there is a file. */
LwStatus model_add_solid(LwModel *model, ModelSolid solid, LwError *error);
void model_solid_release(ModelSolid *solid);
/* Both also remove the pairs that name what they remove. */
void model_remove_solid(LwModel *model, size_t index);
void model_clear_solids(LwModel *model);
/* Gives a model without solids the real shapes of another, spheres included, as solids. Links are matched by name. */
LwStatus model_copy_shapes(LwModel *model, const LwModel *real, LwError *error);

/* Fails, naming the link and the paths that were tried, if a mesh could not be read. */
LwStatus model_need_meshes(const LwModel *model, LwError *error);

/* Whether two solids, given by their indices, are checked against each other. */
typedef struct Layout Layout;
bool layout_solids_checked(const LwModel *model, const Layout *layout, int32_t a, int32_t b);
