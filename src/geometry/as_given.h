/* Assemblies that need no mending, though their shells say otherwise. */
#pragma once

#include "geometry/shells.h"

/* For each patch: 0, or 1 + the first patch of its assembly if that is to keep all its faces as they were given.
 * The caller frees the array. NULL if memory ran out. */
uint32_t *find_sound_assemblies(const Surface *surface, const Patches *patches, const Shells *shells);
