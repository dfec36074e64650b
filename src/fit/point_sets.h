/* The sets of points that stand in for a shape while spheres are being placed. They only steer the search:
 * the guarantees about the result come from proof.h. */
#pragma once

#include "fit/shape.h"
#include "simd/vec3.h"

enum { CHUNK_ROWS = 4, CHUNK_POINTS = CHUNK_ROWS * LW_LANES };

typedef struct BallLanes {
    Vec3 centre;
    Lanes radius;
} BallLanes;

/* Points with radii, and a SIMD copy of them in chunks of neighbours. The last point is repeated to fill its chunk. */
typedef struct PointSet {
    Balls all;
    float spacing;          /* between neighbouring points, when they were sampled */
    LIST(BallLanes) rows;   /* CHUNK_ROWS for each chunk */
    LIST(BallLanes) bounds; /* the bounding sphere of a chunk in each lane */
} PointSet;

/* Rebuilds the chunks from `all`. */
bool point_set_pack(PointSet *points);
void point_set_free(PointSet *points);

/* Samples the targets: points of the shape that `spheres` spheres are to cover. Their radii are 0. */
bool sample_targets(Shape *shape, size_t spheres, float bulge, PointSet *targets);
/* Samples the probes: empty balls that touch the shape from outside, somewhat smaller than the bulge. A point's
 * distance to the nearest probe is its depth in the shape, ignoring inner faces and gaps too narrow to matter. */
bool sample_probes(Shape *shape, size_t spheres, float bulge, const Balls *holes, PointSet *probes);
/* Samples the holes of an open mesh: points where its inside ends, each with its distance from the rim as radius. */
bool sample_holes(Shape *shape, Balls *holes);

/* The size of a probe, for each unit of bulge. */
#define PROBE_SHARE 0.75f
