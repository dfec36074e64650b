/* Picks a mesh file's reader. */
#include "io/mesh/soup.h"

#include <strings.h>

static LwStatus read_by_format(const char *path, File *file, Soup *soup, LwError *error)
{
    const char *extension = path_extension(path);
    if (!file->size)
        return FAIL_INPUT(error, "is empty");
    if (file_starts_with(file, "ply\n") || file_starts_with(file, "ply\r") || strcasecmp(extension, "ply") == 0)
        return ply_read(file, soup, error);
    if (strcasecmp(extension, "obj") == 0)
        return obj_read(file, soup, error);
    if (strcasecmp(extension, "stl") == 0 || file_starts_with(file, "solid"))
        return stl_read(file, soup, error);
    if (strcasecmp(extension, "dae") == 0 || strcasecmp(extension, "gltf") == 0 || strcasecmp(extension, "glb") == 0)
        return assimp_read(path, soup, error);
    return FAIL_INPUT(error, "is not a mesh format that is read; use .stl, .obj, .ply, .dae, .gltf or .glb");
}

LwStatus soup_load(const char *path, Soup *soup, LwError *error)
{
    File file;
    LwStatus status = file_open(path, MESH_FILE_LIMIT, &file, error);
    if (status == LW_OK)
        status = read_by_format(path, &file, soup, error);
    file_close(&file);
    if (status != LW_OK)
        error_add_place(error, "%s", path);
    return status;
}

LwStatus soup_to_mesh(const Soup *soup, LwMesh **mesh, LwError *error)
{
    if (!soup->faces.count)
        return FAIL_INPUT(error, "has no triangles");
    LwMeshDef def = {sizeof def, (const float *)soup->vertices.items, (const int32_t *)soup->faces.items,
                     (int64_t)soup->vertices.count, (int64_t)soup->faces.count};
    return as_input_error(mesh_create(&def, mesh, error), error);
}

LwStatus mesh_load(const char *path, LwMesh **mesh, LwError *error)
{
    Soup soup = {0};
    LwStatus status = soup_load(path, &soup, error);
    if (status == LW_OK && (status = soup_to_mesh(&soup, mesh, error)) != LW_OK)
        error_add_place(error, "%s", path);
    soup_free(&soup);
    return status;
}

LwMesh *lw_mesh_load(const char *path, LwError *error)
{
    LwMesh *mesh = NULL;
    locale_t locale = plain_numbers_begin();
    LwStatus status = path ? mesh_load(path, &mesh, error) : FAIL_ARGUMENT(error, "the path is NULL");
    plain_numbers_end(locale);
    return handle_or_null(status, mesh, error);
}
