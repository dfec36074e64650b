/* The triangles of a solid's surface, and the pieces that planes cut the solid into. */
#pragma once

#include "base/memory.h"
#include "layout/world_params.h"

#include <leeway/leeway.h>

/* The part of a solid's surface that lies in one box. */
typedef struct SurfacePiece {
    LIST(Float3) corners; /* three for each triangle */
    Aabb box;
} SurfacePiece;

/* These return false if memory ran out. The caller frees the pieces' corners either way. */

/* A mesh's triangles, in metres and in its proxy's frame. */
bool piece_of_mesh(const LwMeshInfo *mesh, Float3 centre, float scale, SurfacePiece *piece);
/* Triangles within a cuboid, a cylinder or an ellipsoid. No point of the primitive is over *sag outside them. */
bool piece_of_primitive(const ObstacleProxy *proxy, SurfacePiece *piece, float *sag);
/* Halves a piece across the longest side of its box. */
bool piece_split(const SurfacePiece *piece, SurfacePiece halves[2]);
