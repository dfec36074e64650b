/* A mesh's envelope: its convex hull, as a table of support points. It makes the narrow phase between solids fast, and
 * is worth its cost for the meshes of links and held objects. Every convex hull that hull_of_mesh makes has one. */
#pragma once

#include "geometry/mesh.h"

/* A copy of the mesh that has an envelope; or a new reference to the mesh, if it has one already. */
LwStatus mesh_with_envelope(LwMesh *mesh, LwMesh **enveloped, LwError *error);
