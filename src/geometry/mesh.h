/* Meshes on the host. One is made in steps: weld.c and orient.c mend it; then split.c, bvh.c, boundary.c and
 * grid.c build what kernels read. A step returns false when memory runs out. */
#pragma once

#include "geometry/bulk.h"

/* The three edges of every face are numbered in 31 bits. */
enum { MOST_FACES = 1 << 29 };

/* The kernels multiply up to six lengths together, which must stay within a float's range. */
#define LARGEST_COORDINATE 1e9f

struct LwMesh {
    Bulk bulk;
    LwMeshInfo info;
    MeshParams *params;   /* bulk.params */
    LwHeightsDef heights; /* of a heightfield; its array is NULL for any other mesh */
};

/* `def` is of today's size. */
LwStatus mesh_create(const LwMeshDef *def, LwMesh **mesh, LwError *error);
/* Refuses a heightfield that is too small or over the limit. A reader calls it before it converts the heights. */
LwStatus heights_check_shape(int64_t nx, int64_t ny, LwError *error);
/* A copy stretched or mirrored along its axes. */
LwStatus mesh_stretch(const LwMesh *original, Float3 factors, LwMesh **mesh, LwError *error);

typedef struct Surface {
    Float3 *vertices;
    Face *faces;
    size_t vertex_count, face_count;
} Surface;

static inline void surface_free(Surface *surface)
{
    free(surface->vertices);
    free(surface->faces);
}

static inline int32_t face_corner(Face face, uint32_t corner)
{
    return corner % 3 == 0 ? face.a : corner % 3 == 1 ? face.b : face.c;
}

static inline Face face_turned(Face face)
{
    return (Face){face.a, face.c, face.b};
}

Aabb surface_box(const Surface *surface);

/* Copies the faces and the vertices that they use, with equal vertices as one. */
bool surface_weld(const LwMeshDef *def, Surface *surface);
/* Gives each part of the surface its faces once, and turns those that point the wrong way. */
bool surface_orient(Surface *surface);

/* Everything but the grid's cells, of which it leaves room for about `cells`. NULL if memory ran out. */
MeshParams *surface_pack(const Surface *surface, size_t cells, LwMeshInfo *info);

/* Frees the surface. If it was not `ready`, memory ran out. `extra_floats` follow the LwMesh. */
LwStatus mesh_finish(Surface *surface, bool ready, size_t extra_floats, LwMesh **mesh, LwError *error);

typedef struct Edge {
    int32_t from, to;
} Edge;
typedef LIST(Edge) Edges;

/* The edges that no face runs back along, in closed loops, one after another. */
bool boundary_find(const Surface *surface, Edges *edges);
/* Writes the BVH over them if `blocks` is not NULL. Returns its size in blocks; 0 if memory ran out. */
size_t boundary_write(const Surface *surface, Float3 centre, const Edges *edges, BvhBlock *blocks);
/* Into zeroed blocks. */
void boundary_list(const Surface *surface, Float3 centre, const Edges *edges, EdgeBlock *blocks);

typedef LIST(PointBlock) PointBlocks;

/* Puts a point at one place of a block, and at all later places. */
static inline void point_block_fill(PointBlock *block, size_t place, Float3 point)
{
    for (; place < BVH_WIDTH; place++) {
        block->axes[0][place] = point.x;
        block->axes[1][place] = point.y;
        block->axes[2][place] = point.z;
    }
}

void grid_fill(MeshParams *mesh);
