/* What `leeway fuse` writes and says. */
#pragma once

#include "base/error.h"

/* Writes a map and its field into a folder, and prints a summary. */
LwStatus map_write_and_describe(LwMap *map, const char *folder, LwError *error);
