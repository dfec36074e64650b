/* A surface's faces, gathered into patches.
 *
 * Faces with the same corners are copies of one. A patch is the faces joined by edges that exactly two distinct faces
 * share, all turned to agree. A lone part is one patch. Where parts touch along an edge, patches meet at a junction,
 * like the pages of a book at its spine, and each patch's face there is called a fin.
 */
#pragma once

#include "geometry/double3.h"
#include "geometry/mesh.h"

#define NO_INDEX UINT32_MAX

typedef struct Patch {
    uint32_t face_count; /* of distinct faces */
    /* Faces whose copies mostly point the patch's way, and mostly against it. A two-sided face is neither. */
    uint32_t agreeing, opposing;
    uint32_t copies;               /* the fewest of any face */
    int32_t net_copies;            /* of one face: those that point the patch's way, less the others */
    uint32_t free_edges;           /* edges of its rim that no other patch has */
    uint32_t first_fin, fin_count; /* in Patches.fins_by_patch */
    /* These are measured only if it has a rim. */
    Aabb box;
    double volume; /* six times that of the cone from Patches.centre */
    Double3 area;  /* twice the sum of its faces' area vectors */
} Patch;

typedef struct Fin {
    uint32_t patch, junction;
    int32_t flow; /* how often the patch's rim runs along the junction, less how often back */
    float angle;  /* radians, anticlockwise about the junction */
} Fin;

typedef struct Junction {
    uint32_t first_fin, fin_count; /* at least two, each of another patch */
} Junction;

typedef struct FacePlace {
    uint32_t patch : 31;
    uint32_t turned : 1; /* the face as given points against its patch; not set for a copy */
} FacePlace;

/* Junctions and fins are sorted by their coordinates, so the order of the faces decides nothing that follows. */
typedef struct Patches {
    LIST(Patch) list;
    LIST(Junction) junctions;
    LIST(Fin) fins; /* junction by junction */
    uint32_t *fins_by_patch;
    FacePlace *places; /* for each face */
    bool *is_copy;     /* for each face: an earlier one has the same corners */
    Float3 centre;     /* of the surface's box */
} Patches;

bool patches_find(const Surface *surface, Patches *patches);
void patches_free(Patches *patches);

static inline bool patch_is_closed(const Patch *patch)
{
    return !patch->free_edges && !patch->fin_count;
}

static inline const Fin *patch_fin(const Patches *patches, const Patch *patch, uint32_t index)
{
    return patches->fins.items + patches->fins_by_patch[patch->first_fin + index];
}

/* +1 or -1 if most of the faces were given one way; else 0. */
static inline int majority_of(uint32_t agreeing, uint32_t opposing, uint32_t face_count)
{
    return (2 * (uint64_t)agreeing > face_count) - (2 * (uint64_t)opposing > face_count);
}

static inline int patch_majority(const Patch *patch)
{
    return majority_of(patch->agreeing, patch->opposing, patch->face_count);
}

/* A side is a patch pointing one way, with the solid behind it: patch * 2, plus 1 if it points against the patch. */
static inline uint32_t side_of(uint32_t patch, int sign)
{
    return 2 * patch + (sign < 0);
}

static inline int side_sign(uint32_t side)
{
    return side % 2 ? -1 : 1;
}
