/* The two steps in building a tree of balls over spheres. */
#pragma once

#include "base/select.h"
#include "simd/float3.h"

/* Nearly the smallest ball around the spheres, of which there is at least one. */
Float4 ball_around(const Float4 *spheres, size_t count);
/* Reorders `members`, which index `spheres`, so that the first `rank` lie on one side of their longest extent. */
void split_spheres(const Float4 *spheres, Ranked *members, size_t count, size_t rank);
