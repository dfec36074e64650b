/* Point clouds, voxel fields and heightfields in files. Messages start with the path. */
#pragma once

#include "io/mesh/soup.h"

LwStatus cloud_load(const char *path, LwCloud **cloud, LwError *error);
/* Of the vertices. */
LwStatus soup_to_cloud(const Soup *soup, LwCloud **cloud, LwError *error);
/* `def` has all but the shape and the values. */
LwStatus voxels_load(LwDevice *device, const char *path, LwVoxelsDef def, LwVoxels **voxels, LwError *error);
LwStatus heights_load(const LoadContext *load, const char *path, double cell_size, LwMesh **mesh, LwError *error);
