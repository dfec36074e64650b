/* The closed parts of an assembly, each put together from patches that meet at junctions. */
#pragma once

#include "geometry/patches.h"

/* A closed surface that points outward. */
typedef struct Shell {
    uint32_t first, count; /* in Shells.sides */
    uint32_t face_count;
    uint32_t copies; /* of the part as a whole: 1, or 2 if it is two-sided, or 0 if other shells have all its faces */
    double volume;   /* six times */
    bool may_cross;  /* itself, and so have a negative winding number somewhere */
    bool is_void;    /* it is only the room between other shells */
} Shell;

typedef struct SideUse {
    uint32_t count; /* of the shells that have this side */
    uint32_t shell; /* the first of them */
} SideUse;

typedef struct Shells {
    LIST(Shell) list;
    LIST(uint32_t) sides; /* shell by shell */
    SideUse *uses;        /* for each side */
    bool *repeats;        /* for each patch: it was given a shell only by using another shell's side again */
} Shells;

bool shells_find(const Surface *surface, const Patches *patches, Shells *shells);
void shells_free(Shells *shells);

/* Counts each shell's copies, marks the voids, and takes their sides out of `uses`. */
bool shells_mark_voids(const Patches *patches, Shells *shells);

/* +1 if most of the faces that the shell has to itself were given pointing outward, -1 if inward; else 0. */
int shell_majority(const Patches *patches, const Shells *shells, const Shell *shell);

/* How many shells have either side of a patch. */
static inline uint32_t patch_uses(const Shells *shells, uint32_t patch)
{
    return shells->uses[side_of(patch, 1)].count + shells->uses[side_of(patch, -1)].count;
}
