/* Grows one shell from one side of a patch. */
#pragma once

#include "geometry/crossings.h"
#include "geometry/shells.h"

/* Radians: fins this near to each other lie in one plane, but for rounding. */
#define SAME_ANGLE 3e-3f

typedef struct SideState {
    uint32_t attempt; /* the last that took this side */
    bool dropped;     /* it was part of a shell that was dropped */
    /* As a candidate to close the rim of the side with the number `scored`: */
    uint32_t scored;
    float widest_turn; /* of all the junctions where the two meet */
} SideState;

typedef struct Grower {
    const Patches *patches;
    Shells *shells;
    bool *dangling;    /* for each patch: it cannot be part of anything closed, or a detour avoids it */
    int32_t *flows;    /* for each junction, of the growing shell */
    uint32_t *reached; /* for each junction: the last attempt that had a fin there */
    SideState *states;
    LIST(uint32_t) sides; /* of the growing shell, with room for all */
    CrossingFinder crossings;
    float slack; /* radians: angles that differ by less count as equal */
    uint32_t attempt, scored;
    int64_t steps_left, faces_left, detour_sides_left;
} Grower;

static inline bool has_spare_copy(const Grower *grower, uint32_t patch)
{
    return patch_uses(grower->shells, patch) < grower->patches->list.items[patch].copies;
}

/* Leaves the shell's sides in grower->sides. Returns whether it closed, and could be a true part. */
bool shell_grow(Grower *grower, uint32_t seed);
