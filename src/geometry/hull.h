/* Convex hulls, by Qhull. */
#pragma once

#include "geometry/mesh.h"

/* Qhull counts in an int, and takes about 300 bytes for each point on the hull. */
enum { MOST_HULL_POINTS = 1 << 24 };

/* A closed mesh whose vertices are some of the points. Points in one plane give a polygon with two sides, and points
 * on one line give triangles of no area along it. */
LwStatus hull_of_points(const Float3 *points, size_t count, LwMesh **hull, LwError *error);
/* Only its vertices and faces. The caller frees the surface, also after a failure. */
LwStatus hull_surface(const Float3 *points, size_t count, Surface *surface, LwError *error);

/* The hull of a mesh that is first stretched or mirrored along its axes. Kernels are told that it is convex. */
LwStatus hull_of_mesh(const LwMesh *mesh, Float3 factors, LwMesh **hull, LwError *error);
