/* Moves a fixed number of spheres to where they bulge least.
 *
 * A sphere of radius r whose centre lies at depth d bulges by at most r - d. To hold a target x it therefore has
 * to bulge by |x - centre| - d, its "excess" there. Each target counts with the least excess of any sphere, and
 * the worst target is the estimate that is to be made small. */
#pragma once

#include "fit/point_sets.h"

/* The centre of a sphere that is being placed. */
typedef struct Site {
    Float3 centre, velocity;
    Float3 inward; /* the smoothed gradient of its depth */
    float depth;
    float load; /* the total weight of the targets that pull on it */
} Site;
typedef LIST(Site) Sites;

typedef struct Relaxation {
    PointSet targets, probes;
    Sites sites;
    float estimate;
    uint64_t random;
    const atomic_bool *cancelled; /* once it is set, relax_run returns false */

    LIST(Lanes) excess, weight; /* of each row of targets */
    LIST(uint32_t) near;
    Sites best;
} Relaxation;

void relaxation_free(Relaxation *relaxation);
/* A pseudo-random number from 0 to 1. */
float next_random(Relaxation *relaxation);
bool sites_copy(Sites *to, const Sites *from);

/* Works out depths, excesses and the estimate anew, after the point sets or the sites have changed. */
bool relax_assess(Relaxation *relaxation);
/* Descends a smoothed estimate, with the smoothing falling from `temperature` times the estimate to almost none, and
 * keeps the best state that it passes. This and the next four functions need relax_assess to be up to date, and keep it
 * so. */
bool relax_run(Relaxation *relaxation, int steps, float temperature);
/* Adds sites near the worst targets. */
bool relax_add(Relaxation *relaxation, size_t count);
/* Removes sites that carry little load. */
bool relax_remove(Relaxation *relaxation, size_t count);
/* Adds targets where the excess is larger than at any present target. The descent soon exploits gaps between targets.
 */
bool relax_sharpen(Relaxation *relaxation, Shape *shape);
/* Gives each site as a sphere that just holds its targets, and as a core whose radius is its depth. Sites without
 * targets are left out. */
bool relax_spheres(Relaxation *relaxation, Balls *spheres, Balls *cores);
