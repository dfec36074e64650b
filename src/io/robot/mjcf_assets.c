/* The meshes, heightfields and models that an MJCF model names. */
#include "geometry/hull.h"
#include "io/robot/mjcf_document.h"

/* An asset without a name takes its file's, less the folder and the extension. */
static const char *name_from_file(MjcfPool *pool, const char *file)
{
    for (const char *at = file; *at; at++)
        file = *at == '/' || *at == '\\' ? at + 1 : file;
    const char *dot = strrchr(file, '.');
    return MJCF_TEXT(pool, "%.*s", (int)(dot ? (size_t)(dot - file) : strlen(file)), file);
}

static LwStatus read_model(const MjcfDocument *document, MjcfAsset *asset, LwError *error)
{
    LoadContext load = document->load;
    TRY(mjcf_find_file(document, asset->attributes.element, NULL, &load.path, error));
    return mjcf_document_read(document->pool, &load, NULL, &asset->model, error);
}

static LwStatus list_asset(MjcfDocument *document, const Element *element, MjcfNames *names, LwError *error)
{
    const MjcfClass *defaults = &document->main_class;
    TRY(mjcf_class(document, element, "class", &defaults, error));
    MjcfAsset *asset = MJCF_NEW(document->pool, MjcfAsset);
    if (!asset)
        return FAIL_MEMORY(error);
    asset->attributes = (MjcfLayer){element, is_tag(element, "mesh") ? defaults->mesh : NULL};
    const char *name = mjcf_text(ALONE(element), "name"), *file = mjcf_text(ALONE(element), "file");
    if (is_tag(element, "model")) {
        TRY(read_model(document, asset, error));
        name = name ? name : xml_attribute(asset->model->root, "model");
    } else if (!name && file && !(name = name_from_file(document->pool, file))) {
        return FAIL_MEMORY(error);
    }
    return name ? mjcf_add_name(names, (MjcfNamed){name, .item = asset}, element, error) : LW_OK;
}

LwStatus mjcf_list_assets(MjcfDocument *document, LwError *error)
{
    EACH_CHILD(assets, document->root, "asset") {
        EACH_CHILD(mesh, assets, "mesh")
            TRY(list_asset(document, mesh, &document->meshes, error));
        EACH_CHILD(field, assets, "hfield")
            TRY(list_asset(document, field, &document->fields, error));
        EACH_CHILD(model, assets, "model")
            TRY(list_asset(document, model, &document->models, error));
    }
    return LW_OK;
}

static LwStatus add_inline(const Element *element, const MjcfNumbers *vertices, const MjcfNumbers *faces, Soup *soup,
                           LwError *error)
{
    if (!vertices->count || vertices->count % 3 || faces->count % 3)
        return FAIL_AT(element, error, "it needs a file, or three numbers for each vertex and each face");
    for (const double *v = vertices->items; v < vertices->items + vertices->count; v += 3)
        if (!LIST_PUSH(&soup->vertices, float3_of((float)v[0], (float)v[1], (float)v[2])))
            return FAIL_MEMORY(error);
    int32_t corners[3];
    for (size_t i = 0; i < faces->count; i++) {
        double index = faces->items[i];
        if (index < 0.0 || index >= (double)soup->vertices.count || index != floor(index))
            return FAIL_AT(element, error, "a face uses vertex %g, but there are %zu", index, soup->vertices.count);
        corners[i % 3] = (int32_t)index;
        if (i % 3 == 2)
            TRY(soup_add_polygon(soup, corners, 3, error));
    }
    return LW_OK;
}

static LwStatus read_triangles(const MjcfDocument *document, const Element *element, Soup *soup, LwError *error)
{
    if (mjcf_text(ALONE(element), "builtin") || xml_child(element, "plugin"))
        return FAIL_AT(element, error, "a mesh that MuJoCo or a plugin generates is not read; " USE_MJMODEL);
    if (mjcf_text(ALONE(element), "file")) {
        if (mjcf_text(ALONE(element), "vertex"))
            return FAIL_AT(element, error, "it has both a file and vertices; give one");
        soup->load = document->load;
        TRY(mjcf_find_file(document, element, document->mesh_folder, &soup->load.path, error));
        LwStatus status = soup_read(soup, false, error);
        if (status != LW_OK)
            error_add_place(error, "%s", soup->load.path);
        return mjcf_at(status, element, error);
    }
    MjcfNumbers vertices = {0}, faces = {0};
    LwStatus status = mjcf_number_list(element, "vertex", &vertices, error);
    if (status == LW_OK)
        status = mjcf_number_list(element, "face", &faces, error);
    if (status == LW_OK)
        status = add_inline(element, &vertices, &faces, soup, error);
    free(vertices.items);
    free(faces.items);
    return status;
}

/* The vertices are first taken into the frame of refpos and refquat, and then scaled. */
LwStatus mjcf_mesh_soup(const MjcfDocument *document, const MjcfAsset *asset, Soup *soup, LwError *error)
{
    double at[3] = {0.0}, turn[4] = {1.0}, scale[3] = {1.0, 1.0, 1.0};
    TRY(mjcf_numbers(&asset->attributes, "refpos", at, 3, error));
    TRY(mjcf_numbers(&asset->attributes, "refquat", turn, 4, error));
    TRY(mjcf_numbers(&asset->attributes, "scale", scale, 3, error));
    if (mjcf_normalise(turn, 4) == 0.0 || scale[0] == 0.0 || scale[1] == 0.0 || scale[2] == 0.0)
        return FAIL_AT(asset->attributes.element, error, "its refquat has no length, or its scale has a zero");
    TRY(read_triangles(document, asset->attributes.element, soup, error));
    Pose to_reference = pose_inverse((Pose){at[0], at[1], at[2], turn[0], turn[1], turn[2], turn[3]});
    for (size_t i = 0; i < soup->vertices.count; i++) {
        Float3 *vertex = soup->vertices.items + i;
        Pose p = pose_times(to_reference, pose_at(vertex->x, vertex->y, vertex->z));
        *vertex = float3_of((float)(p.x * scale[0]), (float)(p.y * scale[1]), (float)(p.z * scale[2]));
    }
    return LW_OK;
}

static void release_mesh(void *mesh)
{
    lw_mesh_release(mesh);
}

LwStatus mjcf_keep_mesh(MjcfPool *pool, MjcfAsset *asset, LwMesh *mesh, LwError *error)
{
    return (asset->mesh = mjcf_keep(pool, mesh, release_mesh)) ? LW_OK : FAIL_MEMORY(error);
}

LwStatus mjcf_load_hull(const MjcfDocument *document, MjcfAsset *asset, LwError *error)
{
    if (asset->mesh)
        return LW_OK;
    const Element *element = asset->attributes.element;
    int32_t most_vertices = -1;
    TRY(mjcf_whole(&asset->attributes, "maxhullvert", &most_vertices, error));
    Soup soup = {0};
    LwMesh *hull = NULL;
    LwStatus status = mjcf_mesh_soup(document, asset, &soup, error);
    if (status == LW_OK)
        status = mjcf_at(hull_of_points(soup.vertices.items, soup.vertices.count, &hull, error), element, error);
    soup_free(&soup);
    TRY(status);
    if (most_vertices >= 0 && hull->info.vertex_count > most_vertices && !document->pool->warned_of_hulls) {
        warn(&document->load, "maxhullvert is not applied: each mesh is its whole convex hull, which holds MuJoCo's");
        document->pool->warned_of_hulls = true;
    }
    return mjcf_keep_mesh(document->pool, asset, hull, error);
}
