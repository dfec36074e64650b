/* From a mesh file of any format to a mesh. */
#include "base/def.h"
#include "io/mesh/soup.h"

#include <strings.h>

static bool has_extension(const Soup *soup, const char *extension)
{
    return strcasecmp(path_extension(soup->load.path), extension) == 0;
}

static bool is_gltf(const Soup *soup)
{
    return has_extension(soup, "gltf") || has_extension(soup, "glb");
}

static LwStatus collada_read(const File *file, Soup *soup, LwError *error)
{
    const char *lines = memmem(file->data, file->size, "<lines", strlen("<lines")); /* or <linestrips> */
    if (lines)
        soup_leave_out(soup, "line", line_of(file->data, lines));
    return assimp_read(soup, error);
}

static LwStatus read_by_format(File *file, Soup *soup, LwError *error)
{
    if (file_starts_with(file, "ply\n") || file_starts_with(file, "ply\r") || has_extension(soup, "ply"))
        return ply_read(file, soup, error);
    if (has_extension(soup, "obj"))
        return obj_read(file, soup, error);
    if (has_extension(soup, "stl") || file_starts_with(file, "solid"))
        return stl_read(file, soup, error);
    if (has_extension(soup, "msh"))
        return msh_read(file, soup, error);
    if (has_extension(soup, "dae"))
        return collada_read(file, soup, error);
    if (is_gltf(soup))
        return gltf_read(file, soup, error);
    return FAIL_INPUT(error, "is not a mesh format that is read; use .stl, .obj, .ply, .msh, .dae, .gltf or .glb");
}

LwStatus check_up_axis(const char *up_axis, LwError *error)
{
    if (up_axis && strcasecmp(up_axis, "y") != 0 && strcasecmp(up_axis, "z") != 0)
        return FAIL_ARGUMENT(error, "up_axis is \"%.40s\"; it must be \"y\" or \"z\"", up_axis);
    return LW_OK;
}

LwStatus soup_turn_up(Soup *soup, const char *up_axis, LwError *error)
{
    TRY(as_input_error(check_up_axis(up_axis, error), error));
    if (!up_axis || strcasecmp(up_axis, "y") != 0)
        return LW_OK;
    for (size_t i = 0; i < soup->vertices.count; i++) {
        Float3 given = soup->vertices.items[i];
        soup->vertices.items[i] = float3_of(given.x, -given.z, given.y);
    }
    return LW_OK;
}

LwStatus soup_to_mesh(const Soup *soup, LwMesh **mesh, LwError *error)
{
    if (!soup->faces.count)
        return FAIL_INPUT(error, "has no triangles");
    LwMeshDef def = {sizeof def, (const float *)soup->vertices.items, (const int32_t *)soup->faces.items,
                     (int64_t)soup->vertices.count, (int64_t)soup->faces.count};
    return as_input_error(mesh_create(&def, mesh, error), error);
}

LwStatus soup_read(Soup *soup, bool may_be_empty, LwError *error)
{
    File file;
    TRY(file_open(soup->load.path, MESH_FILE_LIMIT, &file, error));
    LwStatus status = file.size      ? read_by_format(&file, soup, error)
                      : may_be_empty ? LW_OK
                                     : FAIL_INPUT(error, "is empty");
    file_close(&file);
    return status;
}

static LwStatus read_mesh(const MeshFile *source, Soup *soup, LwMesh **mesh, LwError *error)
{
    TRY(soup_read(soup, source->may_be_empty, error));
    TRY(soup_turn_up(soup, source->up_axis, error));
    if (!soup->faces.count && source->may_be_empty) {
        warn(&soup->load, "it has no triangles, so nothing can collide with it");
        return LW_OK;
    }
    TRY(soup_to_mesh(soup, mesh, error));
    if (soup->left_out.count)
        warn(&soup->load,
             "%s %zu: a line, a point or a face of under three corners has no area, so nothing can collide with it; "
             "%zu in all are left out",
             soup->left_out.unit, soup->left_out.first, soup->left_out.count);
    if (is_gltf(soup) && !source->up_axis)
        warn(&soup->load, "glTF has y up, and tools differ on whether they turn it to z; it is not turned here. Set "
                          "up_axis to \"y\" to turn it, as Drake and Blender do, or to \"z\" to keep it as it is");
    return LW_OK;
}

LwStatus mesh_read(const MeshFile *source, LwMesh **mesh, LwError *error)
{
    Soup soup = {.load = *source->named_by};
    soup.load.path = source->path;
    *mesh = NULL;
    LwStatus status = read_mesh(source, &soup, mesh, error);
    if (status != LW_OK)
        error_add_place(error, "%s", source->path);
    soup_free(&soup);
    return status;
}

static LwStatus read_def(const LwMeshFileDef *given, LwMesh **mesh, LwError *error)
{
    LwMeshFileDef def;
    TRY(DEF_READ(LwMeshFileDef, &def, given, error));
    if (!def.path)
        return FAIL_ARGUMENT(error, "the path is NULL");
    TRY(check_up_axis(def.up_axis, error));
    LoadContext caller = {.warn = def.warn, .warn_context = def.warn_context};
    return mesh_read(&(MeshFile){.path = def.path, .up_axis = def.up_axis, .named_by = &caller}, mesh, error);
}

LwMesh *lw_mesh_read(const LwMeshFileDef *def, LwError *error)
{
    LwMesh *mesh = NULL;
    locale_t locale = plain_numbers_begin();
    LwStatus status = read_def(def, &mesh, error);
    plain_numbers_end(locale);
    return handle_or_null(status, mesh, error);
}

LwMesh *lw_mesh_load(const char *path, LwError *error)
{
    return lw_mesh_read(LW_DEF(LwMeshFileDef, .path = path), error);
}
