/* A point cloud as kernels read it: one allocation, with places given as offsets. */
#pragma once

#include "layout/mesh_params.h"

/* A leaf is this many points in a row, from any place: those past its own are real points too. */
enum { LEAF_POINTS = 32 };

/* Eight boxes side by side. Unused places have sizes of minus infinity. */
typedef struct LW_ALIGN(16) CloudNode {
    float centres[3][BVH_WIDTH], half_sizes[3][BVH_WIDTH];
    uint32_t links[BVH_WIDTH]; /* a node's index * 2, or a leaf's first point * 2 + 1 */
} CloudNode;

/* Followed by the nodes, the root first. Only the grid's coordinates are relative to `centre`. */
typedef struct LW_ALIGN(64) CloudParams {
    MeshGrid grid;
    Float4 centre;    /* of the bounding box */
    uint64_t gaps;    /* a byte for each cell: the squared gap, in cells, to the nearest that holds a point */
    uint64_t axes[3]; /* every x, every y, every z */
    uint32_t point_count;
} CloudParams;

static_assert(sizeof(CloudNode) == 224 && sizeof(CloudParams) == 128, "kernels load these in 16-byte words");

LW_INLINE const CloudNode *cloud_nodes(const CloudParams *cloud)
{
    return (const CloudNode *)(cloud + 1);
}
