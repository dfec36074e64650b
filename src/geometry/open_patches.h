/* The patches that have a rim and belong to no shell: parts with holes, sheets, and the walls between them. */
#pragma once

#include "geometry/shells.h"

typedef struct OpenPatch {
    bool appears;   /* in an open piece */
    int32_t times;  /* how often; negative if turned, and 0 for a wall whose copies cancel */
    uint32_t group; /* the first of the patches that appear and are joined to this one */
    /* These serve only while the patches are settled. */
    bool settled;
    uint32_t fewest_copies; /* of a group's first patch: of any patch in the group */
} OpenPatch;

/* One for each patch, which the caller frees. NULL if memory ran out. */
OpenPatch *open_patches_settle(const Patches *patches, const Shells *shells);
