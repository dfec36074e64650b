/* Finds where a shell passes through itself, which no true part does. Such a shell has strayed from one part into
 * another, and its winding number is negative somewhere, so it would cancel a neighbour's solid. */
#pragma once

#include "geometry/patches.h"

typedef struct BoxedFace {
    Aabb box;
    uint32_t face, patch;
} BoxedFace;

typedef struct CrossingFinder {
    const Surface *surface;
    const Patches *patches;
    uint32_t *faces, *first_face; /* the distinct faces, patch by patch, and where each patch's begin */
    BoxedFace *boxed;             /* of the shell */
    bool *crosses;                /* for each patch of the shell: it passes through another */
    int64_t steps_left;           /* for all shells together; after that, no more crossings are found */
} CrossingFinder;

/* Returns false if memory ran out. The finder is to be freed either way. */
bool crossing_finder_init(CrossingFinder *finder, const Surface *surface, const Patches *patches);
void crossing_finder_free(CrossingFinder *finder);

/* Sets `crosses` for the patches of these sides, and returns whether any of them does. */
bool crossings_find(CrossingFinder *finder, const uint32_t *sides, size_t count);
