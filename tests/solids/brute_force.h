/* The distance between two solids by brute force, in double precision. It shares no code with the library. */
#pragma once

#include "support/exact.h"

/* Zero if they touch or overlap. One of the two at least has flat faces, or is a sphere, a capsule or a cloud. It does
 * not see a solid that reaches into an open mesh through a hole. */
double exact_gap(const TestObstacle *a, const TestObstacle *b);
/* A point of a bounded solid that is farthest along a unit direction, both in the world. */
Point exact_support(const TestObstacle *solid, Point direction);

/* A corner of the solid's mesh, in the world. */
Point exact_corner(const TestObstacle *solid, int corner);

static inline Point unit(Point v)
{
    return times(v, 1 / norm(v));
}
