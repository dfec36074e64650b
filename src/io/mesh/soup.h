/* Vertices and triangles as a file has them, and the readers of each format. */
#pragma once

#include "base/atomic_file.h"
#include "geometry/mesh.h"
#include "io/text/load_context.h"

typedef struct Soup {
    LIST(Float3) vertices;
    LIST(Face) faces;
    uint64_t polygon_work; /* steps spent on cutting concave polygons, which are limited */
    LoadContext load;      /* where a reader's warnings go; zeroed, nowhere */
    /* Lines, points and faces of under three corners, which have no area. The first is at `unit` number `first`. */
    struct {
        size_t count, first;
        const char *unit;
    } left_out;
} Soup;

static inline void soup_free(Soup *soup)
{
    free(soup->vertices.items);
    free(soup->faces.items);
}

static inline void soup_leave_out(Soup *soup, const char *unit, size_t number)
{
    if (soup->left_out.count++)
        return;
    soup->left_out.unit = unit;
    soup->left_out.first = number;
}

typedef LIST(int32_t) Corners;

/* Refuses a number of triangles that is over the limit for one file. */
LwStatus check_triangle_count(size_t count, LwError *error);
/* Makes room for more triangles, within the limit. */
LwStatus soup_reserve_faces(Soup *soup, size_t more, LwError *error);
/* Cuts a polygon, convex or not, into triangles. Its vertices must be there. */
LwStatus soup_add_polygon(Soup *soup, const int32_t *indices, size_t count, LwError *error);
/* Applies an `up_axis` as LwMeshFileDef has it; NULL does nothing. */
LwStatus soup_turn_up(Soup *soup, const char *up_axis, LwError *error);
/* Welds and mends. */
LwStatus soup_to_mesh(const Soup *soup, LwMesh **mesh, LwError *error);

/* Each may turn the file into text. */
LwStatus stl_read(File *file, Soup *soup, LwError *error);
LwStatus obj_read(File *file, Soup *soup, LwError *error);
LwStatus ply_read(File *file, Soup *soup, LwError *error);
LwStatus pcd_read(File *file, Soup *soup, LwError *error);
LwStatus msh_read(File *file, Soup *soup, LwError *error);
LwStatus gltf_read(File *file, Soup *soup, LwError *error);
/* Reads soup->load.path. */
LwStatus assimp_read(Soup *soup, LwError *error);

/* Writes a SideFile of the document. The caller frees *path, also after a failure. */
LwStatus stl_save_beside(const LwMeshInfo *mesh, const char *document, char **path, LwError *error);

/* Refuses any text but "y" and "z", in either case. Takes NULL. */
LwStatus check_up_axis(const char *up_axis, LwError *error);

typedef struct MeshFile {
    const char *path;
    const char *up_axis;         /* as in LwMeshFileDef */
    const LoadContext *named_by; /* the document that names the file, whose warnings it shares */
    bool may_be_empty;           /* a file without triangles then gives a warning and a NULL mesh */
} MeshFile;

/* The file soup->load.path, of any format, as it is. Messages do not name it. */
LwStatus soup_read(Soup *soup, bool may_be_empty, LwError *error);
/* Any format. Messages and warnings start with the file's path. */
LwStatus mesh_read(const MeshFile *source, LwMesh **mesh, LwError *error);
