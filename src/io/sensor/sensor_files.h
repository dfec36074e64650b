/* Point clouds, voxel fields and heightfields in files. Messages start with the path. */
#pragma once

#include "io/mesh/soup.h"

/* Warnings go to the context of the document that names the file. */
LwStatus cloud_read(const LoadContext *named_by, const char *path, LwCloud **cloud, LwError *error);
/* Without warnings. */
LwStatus cloud_load(const char *path, LwCloud **cloud, LwError *error);
/* Makes a cloud of the soup's vertices. */
LwStatus soup_to_cloud(const Soup *soup, LwCloud **cloud, LwError *error);
/* `def` gives everything but the shape and the values. */
LwStatus voxels_load(LwDevice *device, const char *path, LwVoxelsDef def, LwVoxels **voxels, LwError *error);
LwStatus heights_load(const LoadContext *load, const char *path, double cell_size, LwMesh **mesh, LwError *error);

/* Refuses a PCD file whose header counts more points than the limit, without mapping it. Any other file passes. */
LwStatus pcd_check_header(const char *path, LwError *error);
