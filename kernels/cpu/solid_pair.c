/* The narrow phase between two solids, at eight lanes at most, for code of any width to call. */
#define LW_MOST_LANES 8

#include "shapes/solid/solid.h"

SolidContact ISA_NAME(solid_distance_one)(const SolidQuery *query)
{
    SolidScratch scratch;
    BvhTraversal traversal;
    return solid_distance(query, &scratch, &traversal);
}

float ISA_NAME(solid_sweep_bound_one)(const SolidQuery *query, const SolidMotion *motion)
{
    SolidScratch scratch;
    BvhTraversal traversal;
    return solid_sweep_bound(query, motion, &scratch, &traversal);
}
