/* Saved maps. docs/maps.md gives the format. */
#pragma once

#include "base/file.h"

#include <leeway/map.h>

/* Makes a map from a file's contents. */
LwStatus map_parse(LwDevice *device, const File *file, LwMap **map, LwError *error);
