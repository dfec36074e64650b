/* The points that stand in for a shape while spheres are being placed. They only steer the search:
 * what is promised about the result comes from proof.h. */
#pragma once

#include "fit/shape.h"
#include "simd/vec3.h"

enum { CHUNK_ROWS = 4, CHUNK_POINTS = CHUNK_ROWS * LW_LANES };

typedef struct BallLanes {
    Vec3 centre;
    Lanes radius;
} BallLanes;

/* Balls, and a copy in chunks of neighbours, with the last one repeated to fill the last chunk. */
typedef struct Marks {
    Balls all;
    float spacing;          /* between neighbours, as they were found */
    LIST(BallLanes) rows;   /* CHUNK_ROWS for each chunk */
    LIST(BallLanes) bounds; /* a lane for each chunk */
} Marks;

/* Brings the chunks up to date. */
bool marks_pack(Marks *marks);
void marks_free(Marks *marks);

/* Points of the shape, for `spheres` spheres to hold. Their radii are 0. */
bool marks_find_targets(Shape *shape, size_t spheres, float bulge, Marks *targets);
/* Empty balls that touch the shape from outside, somewhat smaller than the bulge. The distance from a point to
 * the nearest is its depth in the shape, with inner faces and gaps too narrow to matter left out. */
bool marks_find_probes(Shape *shape, size_t spheres, float bulge, const Balls *lids, Marks *probes);
/* Points where the inside of an open mesh ends in a hole, each with its distance from the rim. */
bool marks_find_lids(Shape *shape, Balls *lids);

/* The size of a probe, for each unit of bulge. */
#define PROBE_SHARE 0.75f
