/* A mesh as kernels read it: one allocation, with places given as offsets.
 * Coordinates are relative to the centre of its bounding box, except those of `vertices`. */
#pragma once

#include "layout/world_params.h"

enum { BVH_WIDTH = 8, BVH_DEPTH = 16 };

/* Rows of a BvhBlock. A node's children are oriented boxes and a leaf's are triangles; both are a frame and
 * three sizes, and a point's coordinates in that frame are dot(axis, point) + shift. */
enum { ROW_X_AXIS = 0, ROW_Y_AXIS = 3, ROW_Z_AXIS = 6, ROW_SHIFT = 9, ROW_SIZE = 12 };

/* Rows of a block of the boundary BVH. A child is an edge, or a run of edges summed up as the chord from
 * its start to its end, the area between run and chord, and a ball around both. */
enum { ROW_START = 0, ROW_END = 3, ROW_CENTRE = 6, ROW_AREA = 9, ROW_RADIUS = 12, ROW_UNSIGNED_AREA = 13 };

/* Eight children side by side. Unused places in a leaf repeat a triangle; those in a node have sizes of
 * minus infinity. */
typedef struct LW_ALIGN(64) BvhBlock {
    float rows[15][BVH_WIDTH];
    /* In a node, the child's block index * 2, plus 1 if it is a leaf. In a leaf, the triangle's index. */
    uint32_t links[BVH_WIDTH];
} BvhBlock;

/* A short boundary is also stored as a plain list, which is summed faster than its BVH is traversed.
 * Unused places are zero. */
typedef struct LW_ALIGN(64) EdgeBlock {
    float starts[3][BVH_WIDTH], ends[3][BVH_WIDTH];
} EdgeBlock;

enum { MOST_LISTED_EDGES = 1024 };

/* Eight points side by side. Unused places repeat a point. */
typedef struct LW_ALIGN(16) PointBlock {
    float axes[3][BVH_WIDTH];
} PointBlock;

typedef struct LW_ALIGN(64) SupportBlock {
    PointBlock vertices;
    uint32_t next; /* the index of the block that continues this one; 0 if there is none */
} SupportBlock;

/* A mesh's convex hull, as a table of support points. Each face of a cube is cut into `steps` by `steps` cells, and
 * each cell lists the vertices that are farthest along some direction through that cell.
 *
 * Followed by SupportBlocks: the first of each cell, in the order of envelope_cell, and then all others. */
typedef struct LW_ALIGN(64) Envelope {
    Float3 middle; /* a point well inside */
    int32_t steps;
} Envelope;

#define NO_LINK 0xffffffffu

typedef enum Side { SIDE_OUTSIDE, SIDE_INSIDE, SIDE_UNKNOWN } Side;

/* One cell of a coarse grid over the bounding box. */
typedef struct LW_ALIGN(16) GridCell {
    Float3 nearest; /* the point of the surface nearest to the cell's centre */
    /* The Side of every point in the cell that has no triangle between itself and the cell's centre; plus SIDE_REACHES
     * if the same holds for all points within SIDE_REACH of the centre. */
    uint32_t side;
} GridCell;

enum { SIDE_BITS = 3, SIDE_REACHES = 4 };
#define SIDE_REACH 2.5f /* cells */

typedef struct MeshGrid {
    Float3 half_size; /* of the bounding box */
    float cell_size, cells_per_unit;
    int32_t nx, ny, nz;
} LW_ALIGN(16) MeshGrid;

typedef struct Face {
    int32_t a, b, c;
} Face;

/* Followed by the BVH's blocks, the root first. */
typedef struct LW_ALIGN(64) MeshParams {
    MeshGrid grid;
    uint64_t cells, faces, vertices; /* byte offsets */
    uint64_t boundary;               /* likewise, of the boundary BVH; 0 for a closed mesh */
    uint64_t edges;                  /* likewise, of its EdgeBlocks */
    uint32_t edge_blocks;            /* 0 if the boundary is too long for them */
    Float3 centre;                   /* of the bounding box, in the coordinates of `vertices` */
    uint32_t convex;                 /* 1 if it was made as a convex hull */
    uint32_t piece_blocks;           /* the number of PointBlocks at `pieces` */
    uint64_t pieces;                 /* the byte offset of one vertex of each connected piece */
    uint64_t envelope;               /* likewise, of its Envelope; 0 if it has none */
} MeshParams;

/* Kernels load these in whole cache lines or 16-byte words, and the host and the GPU must agree on them. */
static_assert(sizeof(BvhBlock) == 512 && sizeof(EdgeBlock) == 192 && sizeof(MeshParams) == 128, "whole cache lines");
static_assert(sizeof(PointBlock) == 96 && sizeof(SupportBlock) == 128 && sizeof(Envelope) == 64, "rows stay aligned");
static_assert(sizeof(GridCell) == 16 && sizeof(MeshGrid) == 32 && sizeof(Face) == 12, "no padding");
static_assert((int)SIDE_UNKNOWN <= (int)SIDE_BITS && !(SIDE_BITS & SIDE_REACHES),
              "a cell's side and flag share a word");

LW_INLINE const BvhBlock *mesh_blocks(const MeshParams *mesh)
{
    return (const BvhBlock *)(mesh + 1);
}

/* `face` is twice the axis that a face of the cube lies across, plus 1 for the negative side. The rows and columns of
 * that face run along the next axis and the one after it. */
LW_INLINE int32_t envelope_cell(int32_t steps, int32_t face, int32_t row, int32_t column)
{
    return (face * steps + row) * steps + column;
}

LW_INLINE bool mesh_is_open(const MeshParams *mesh)
{
    return lw_ldg(&mesh->boundary) != 0;
}

/* How far float rounding can move a point or a face of this mesh, in its own units. */
LW_INLINE float mesh_rounding(const MeshParams *mesh)
{
    return 1e-6f * float3_largest(lw_ldg(&mesh->grid).half_size);
}
