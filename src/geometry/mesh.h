/* Meshes on the host. One is made in steps: weld.c, orient.c and cavities.c mend it; then split.c, tree.c,
 * boundary.c and grid.c build what kernels read. A step returns false when memory runs out. */
#pragma once

#include "base/error.h"
#include "base/memory.h"
#include "common/mesh_params.h"

/* Edges are numbered face * 3 + corner, in 31 bits. */
enum { MOST_FACES = 1 << 29 };

struct LwMesh {
    References references;
    LwMeshInfo info;
    MeshParams *params; /* info.bytes long, and the same bytes serve a GPU */
};

static inline LwMesh *mesh_retain(LwMesh *mesh)
{
    reference_add(&mesh->references);
    return mesh;
}

/* `def` is of today's size. */
LwStatus mesh_create(const LwMeshDef *def, LwMesh **mesh, LwError *error);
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

/* Copies the faces and the vertices that they use, with equal vertices as one. */
bool surface_weld(const LwMeshDef *def, Surface *surface);
/* Drops doubled faces and turns those that point the wrong way. */
bool surface_orient(Surface *surface);

/* Everything but the grid's cells, of which it leaves room for about `cells`. NULL if memory ran out. */
MeshParams *surface_pack(const Surface *surface, size_t cells, LwMeshInfo *info);

typedef LIST(TreeBlock) Blocks;
typedef struct Edge {
    int32_t from, to;
} Edge;
typedef LIST(Edge) Edges;

/* The edges that no face runs back along, in closed loops, one after another. */
bool boundary_find(const Surface *surface, Edges *edges);
/* Writes the tree over them if `blocks` is not NULL. Returns its size in blocks; 0 if memory ran out. */
size_t boundary_write(const Surface *surface, Float3 centre, const Edges *edges, TreeBlock *blocks);

MeshGrid grid_for(Float3 half_size, size_t cells);
void grid_fill(MeshParams *mesh);
