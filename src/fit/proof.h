/* The two guarantees about fitted spheres, each proven by subdividing until a bound settles every piece. */
#pragma once

#include "fit/shape.h"

/* Grows the spheres, of which there is at least one, until they hold the whole shape, with about `tolerance` to spare.
 * For an uncovered point, the sphere with the nearest core grows; its core is the sphere at the size where it starts
 * to bulge. Such points are added to `missed`. */
bool prove_cover(Shape *shape, float tolerance, const Ball *cores, Balls *spheres, Balls *missed);

/* An upper bound, about `tolerance` too high, on the distance from the shape of the outer surface of the spheres.
 * Points of that surface that are over `expected` away are added to `protruding`, as probes. */
bool prove_bulge(Shape *shape, float tolerance, const Balls *spheres, float expected, Balls *protruding, float *bulge);
