/* A mesh's BVH: split.c halves the triangles down to leaves, and bvh.c gathers the halves into nodes of
 * eight oriented boxes. */
#pragma once

#include "geometry/mesh.h"
#include "simd/lanes.h"

/* Three halvings always fit one node. */
enum { SPLIT_DEPTH = 3 * (BVH_DEPTH - 1) };

typedef struct SplitNode {
    uint32_t first, count; /* its triangles */
    uint32_t left;         /* the right half follows it; 0 in a leaf */
    uint32_t height;
    /* costs[n] is the least summed area of the wide nodes below when it may take n + 1 places in its parent.
     * Its left half then takes shares[n] of them, or with 0 it is a node itself and `own_share` is of eight. */
    float costs[BVH_WIDTH - 1];
    uint8_t shares[BVH_WIDTH - 1], own_share;
} SplitNode;

typedef struct Triangle {
    Quad corners[3]; /* from the centre of the mesh's box */
} Triangle;

typedef struct Split {
    LIST(SplitNode) nodes; /* the root first */
    Triangle *triangles;   /* leaf by leaf */
    uint32_t *faces;       /* the index of each */
} Split;

bool split_build(const Surface *surface, Float3 centre, Split *split);
void split_free(Split *split);

/* Writes the BVH if `blocks` is not NULL. Returns its size in blocks. */
size_t bvh_write(const Split *split, BvhBlock *blocks);

/* An origin, three orthonormal axes and three sizes. */
typedef struct Frame {
    double origin[3], axes[3][3], size[3];
} Frame;

/* As shapes/mesh/triangle.h defines it. */
Frame triangle_frame(const Triangle *triangle);
/* A small box around the triangles, with its half extents. */
Frame box_frame(const Triangle *triangles, size_t count);
