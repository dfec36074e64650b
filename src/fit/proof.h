/* What is promised about fitted spheres, found by subdividing until a bound settles each piece. */
#pragma once

#include "fit/shape.h"

/* Grows the spheres, of which there is at least one, until they hold the whole shape: by about `tolerance` more
 * than is needed. For each point, the one grows whose core is nearest; a core is a sphere at the size where it starts
 * to bulge. Points of the shape that they had missed are added to `missed`. */
bool prove_cover(Shape *shape, float tolerance, const Ball *cores, Balls *spheres, Balls *missed);

/* An upper bound, about `tolerance` too high, on the distance from the shape of any point of the spheres' outer skin.
 * Points of it that are over `expected` away are added to `proud`, as probes. */
bool prove_bulge(Shape *shape, float tolerance, const Balls *spheres, float expected, Balls *proud, float *bulge);
