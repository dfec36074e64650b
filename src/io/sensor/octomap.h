/* OctoMap's octrees, as in its files and in ROS messages, read as the solid that their occupied cells make. */
#pragma once

#include "base/file.h"
#include "geometry/mesh.h"

/* The surface has two triangles for each open side of an occupied cell, and a few bytes can describe many cells. */
enum { MOST_OCTOMAP_TRIANGLES = 1 << 23 };

/* A tree's nodes as OctoMap writes them, without any header. */
typedef struct OctomapData {
    const uint8_t *bytes;
    size_t size;
    const char *id; /* the tree's class, such as "OcTree" */
    bool binary;    /* two bits for each node; else each has its log-odds */
    double resolution;
    int64_t node_count; /* as a file's header gives it; -1 if there is none */
    int64_t most_triangles;
} OctomapData;

/* Each gives a NULL mesh for a tree without occupied cells. */
LwStatus octomap_to_mesh(const OctomapData *data, LwMesh **mesh, LwError *error);
/* A .bt or .ot file's contents. */
LwStatus octomap_parse(const File *file, int64_t most_triangles, LwMesh **mesh, LwError *error);
/* By its extension. */
bool is_octomap_path(const char *path);
/* Refuses a tree without occupied cells. Messages start with the path. */
LwStatus octomap_load(const char *path, LwMesh **mesh, LwError *error);

/* ---- octree_surface.c ---- */

/* The root is a cube of 2^16 cells a side, centred on the origin. */
enum { OCTREE_DEPTH = 16 };

/* A child is one of these two, or else the index of a node. Bits 0, 1 and 2 of its number say whether it lies on the
 * high side along x, y and z. */
enum { OCTREE_EMPTY = -1, OCTREE_OCCUPIED = -2 };

typedef struct OctreeNode {
    int32_t children[8];
} OctreeNode;

typedef struct Octree {
    LIST(OctreeNode) nodes;
    int32_t root; /* as a child */
} Octree;

LwStatus octree_to_mesh(const Octree *tree, const OctomapData *data, LwMesh **mesh, LwError *error);
