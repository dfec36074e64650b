/* The contract by brute force, in double precision. It shares no code with the library. */
#pragma once

#include "support/scene.h"

/* Metres: how near the contract says that results are. */
#define ACCURACY 2e-5

/* What the contract allows. Where it allows one value, low equals high. */
typedef struct Range {
    double low, high;
} Range;

/* The least signed distance of a centre on its straight way, which may have no length. */
Range exact_distance(const TestObstacle *obstacle, Point from, Point to);
/* By the winding number of the mesh's faces as the library mended them. */
bool exact_is_inside(const LwMeshInfo *mesh, Point point);
double exact_hinge(double clearance, double activation);
/* Whether the obstacle counts for a sphere with this mask, given a buffer's switches. */
bool exact_meets(const TestObstacle *obstacle, int32_t env, uint32_t mask, const uint8_t *switches, int32_t switch_envs,
                 int32_t switch_slots);

static inline bool in_range(double value, Range range, double tolerance)
{
    return value == range.low || (value >= range.low - tolerance && value <= range.high + tolerance);
}

static inline Range least_of(Range a, Range b)
{
    return (Range){fmin(a.low, b.low), fmin(a.high, b.high)};
}

/* The slopes on both sides of `here`. Where a function has a crease, any slope between them is valid. */
static inline Range slopes_around(double before, double here, double after, double step)
{
    double left = (here - before) / step, right = (after - here) / step;
    return isfinite(here) ? (Range){fmin(left, right), fmax(left, right)} : (Range){0, 0};
}
