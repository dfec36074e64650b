/* Meshes to test with. Those that are closed point outward. */
#pragma once

#include "support/basics.h"
#include "support/space.h"

typedef struct Triangles {
    float *corners; /* [count, 3, 3] */
    int count;
} Triangles;

/* Two triangles for each face, in the order -x, +x, -y, +y, -z, +z. */
Triangles box_mesh(Point low, Point high);
Triangles cube_mesh(double half_size);
/* 2 * steps * steps triangles around z, 0.5 from the origin at most. */
Triangles torus_mesh(int steps);
/* Its vertices are on the axes. */
Triangles octahedron_mesh(double reach);
/* The solid that the contract makes of a heightfield. */
Triangles terrain_mesh(const LwHeightsDef *def);

Triangles joined(Triangles a, Triangles b);
Triangles flipped(Triangles mesh, int first, int count);
Triangles without(Triangles mesh, int first, int count);
