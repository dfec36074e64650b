/* The search for one link's spheres, which grows them one or a few at a time. */
#pragma once

#include "fit/relax.h"
#include "fit/task.h"

enum { MOST_PART_SPHERES = 4096, PROOF_ROUNDS = 4 };

/* Where earlier spheres of a link met another link's although the real shapes were apart. */
typedef struct Pinches {
    Balls points;
    float weight; /* of each point; where the weights add up to 1, the bulge is to be about a third less */
    float bulge;  /* that is expected far from them; 0 if they are not to count */
} Pinches;

typedef struct Part {
    const char *name;
    float goal; /* the bulge that is enough; 0 for as little as can be */
    bool own_goal;

    /* The best spheres that are proven so far. A part that starts out finished keeps its spheres, and needs no shape.
     */
    Balls spheres;
    float bulge;
    bool finished; /* more spheres would not help */

    Shape shape;
    Pinches pinches;
    Balls holes;
    Relaxation relaxation;
    size_t sampled_count; /* of sites, when the targets and probes were sampled */
    float sampled_bulge;
    size_t proven_count; /* of sites, at the last proof */
    float proven_estimate;
    size_t gained_count; /* of sites, when the bulge last fell by much */
    float gained_bulge;
    bool failed; /* its work on another thread ran out of memory, or was cancelled */
} Part;

void part_free(Part *part);
/* Forgets the search and its spheres, unless the part has no shape. */
void part_restart(Part *part);

static inline size_t part_size(const Part *part)
{
    return part->finished ? part->spheres.count : part->relaxation.sites.count;
}

/* Starts with one sphere, and nothing proven. */
bool part_start(Part *part);
bool part_grow(Part *part, size_t extra);
/* Tries to get out of a poor arrangement by moving spheres from where they are idle to where they are needed. */
bool part_shuffle(Part *part, int tries);
/* Proves the present arrangement, keeps it if it is the best so far, and adds the points that the targets and probes
 * had missed. Repeats while that is likely to gain. */
bool part_prove(Part *part, int most_rounds);
/* Gives up a sphere if the estimate then stays under `limit`. What was proven is then forgotten. */
bool part_shrink(Part *part, float limit, bool *shrunk);
/* Finishes the part with as few spheres as reach its goal, or with the best of at most `most`. Advances the task by
 * `share` along the way. */
bool part_reach_goal(Part *part, size_t most, FitTask *task, double share);
