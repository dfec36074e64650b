/* Vertices and triangles as a file has them, and the readers of each format. */
#pragma once

#include "base/atomic_file.h"
#include "geometry/mesh.h"
#include "io/text/load_context.h"

typedef struct Soup {
    LIST(Float3) vertices;
    LIST(Face) faces;
    uint64_t polygon_work; /* steps spent on cutting concave polygons, which are limited */
} Soup;

static inline void soup_free(Soup *soup)
{
    free(soup->vertices.items);
    free(soup->faces.items);
}

typedef LIST(int32_t) Corners;

/* Makes room for more triangles, within the limit. */
LwStatus soup_reserve_faces(Soup *soup, size_t more, LwError *error);
/* Cuts a polygon, convex or not, into triangles. Its vertices must be there. */
LwStatus soup_add_polygon(Soup *soup, const int32_t *indices, size_t count, LwError *error);
/* Welds and mends. */
LwStatus soup_to_mesh(const Soup *soup, LwMesh **mesh, LwError *error);

/* Each may turn the file into text. */
LwStatus stl_read(File *file, Soup *soup, LwError *error);
LwStatus obj_read(File *file, Soup *soup, LwError *error);
LwStatus ply_read(File *file, Soup *soup, LwError *error);
LwStatus pcd_read(File *file, Soup *soup, LwError *error);
LwStatus assimp_read(const char *path, Soup *soup, LwError *error);

void stl_write(const LwMeshInfo *mesh, FILE *stream);

/* Any format. The message starts with the path. */
LwStatus soup_load(const char *path, Soup *soup, LwError *error);
LwStatus mesh_load(const char *path, LwMesh **mesh, LwError *error);
