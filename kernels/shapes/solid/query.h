/* The narrow phase between two solids: what it is asked and what it answers. Lengths are metres.
 *
 * The CPU calls solid_distance_one or solid_sweep_bound_one, from code of any width. On the GPU, eight neighbouring
 * threads call solid_distance or solid_sweep_bound of shapes/solid/solid.h together, with the same query and the
 * same SolidScratch, and all get the same result. */
#pragma once

#include "layout/world_params.h"

/* A link's shape, a held object or an obstacle, at a pose. */
typedef struct PosedSolid {
    /* Of its `link`, only the shape bits are read. Both solids of a query are posed in one frame, whose origin should
     * be near them. */
    ObstacleProxy proxy;
    const Detail *detail; /* Params; not read for CHECKER_PRIM */
    Checker checker;
} PosedSolid;

typedef struct SolidQuery {
    PosedSolid a; /* a bounded primitive or a mesh; a mesh is much faster with an envelope (geometry/envelope.h) */
    PosedSolid b; /* any kind */
    /* A distance at or beyond this does not matter: the result is then only a lower bound, of `reach` or more. It may
     * be negative or infinite. */
    float reach;
    /* Only whether the distance is under `reach`, which is then not negative. If it is under, the result has some
     * distance under `reach`, and no points or normal. */
    bool boolean_only;
    /* A guess at the result's normal, of any length; zero for none. It can change the result's last bits. */
    Float3 direction;
} SolidQuery;

/* In the query's frame. point_a - point_b = distance * normal. */
typedef struct SolidContact {
    float distance; /* under zero if the solids overlap or touch */
    Float3 point_a, point_b;
    /* The derivative of the distance by a move of `a`. Its length is 1, but against a voxel field see `slope`. For
     * solids beyond reach it is a good `direction` for the next query, or zero. */
    Float3 normal;
    float slope; /* the derivative is slope * normal; 1 but for a voxel field, which need not be a distance */
} SolidContact;

/* A short stretch of motion, as `b` sees it: `b` stands still, and `a` goes from its pose in the query to `a_end`. */
typedef struct SolidMotion {
    ObstacleProxy a_end; /* only its axes and centre are read */
    /* No point of `a` is ever farther than this from the straight line between its own two ends. */
    float chord_error;
} SolidMotion;

#if !LW_CUDA
SolidContact ISA_NAME(solid_distance_one)(const SolidQuery *query);

/* A distance that the solids never come under during the motion; `boolean_only` is taken as true. A result of `reach`
 * or more, where `reach` is over zero, proves the stretch free. Any other proves nothing: ask about the poses
 * themselves, and about shorter stretches, with which the bound closes in on the distance.
 *
 * Primitives and meshes are bounded by the convex hulls of their parts at both ends, so sliding past at a small gap
 * takes one query. Against a cloud or a voxel field, and at the hole of an open mesh, `a` is grown by its travel. */
float ISA_NAME(solid_sweep_bound_one)(const SolidQuery *query, const SolidMotion *motion);
#endif
