/* glTF and GLB. Assimp reads the triangles, but it passes over what it does not understand and returns a wrong mesh.
 * So the file's JSON is checked first for anything that moves, adds or encodes geometry in a way that Assimp ignores.
 */
#include "io/mesh/soup.h"
#include "io/text/document.h"

/* Numbers from the glTF 2.0 specification. */
enum { GLB_JSON_LENGTH_AT = 12, GLB_JSON_AT = 20, COMPONENT_FLOAT = 5126, MODE_TRIANGLES = 4 };

#define EXPORT_WITHOUT "export it without, or convert it to STL"

static bool is_understood(const char *extension)
{
    static const char *const prefixes[] = {
        /* These change only how the scene looks. */
        "KHR_materials_", "KHR_texture_", "EXT_texture_", "MSFT_texture_", "MSFT_packing_", "KHR_lights_",
        "EXT_lights_", "KHR_technique", "KHR_xmp",
        /* Assimp decodes these, or refuses the file if it was built without Draco. */
        "KHR_draco_mesh_compression", "KHR_binary_glTF"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (strncmp(extension, prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    return false;
}

/* The first item of an array; NULL for any other value. */
static const cJSON *first_item(const cJSON *array)
{
    return cJSON_IsArray(array) ? array->child : NULL;
}

static LwStatus check_required_extensions(const cJSON *root, LwError *error)
{
    for (const cJSON *name = first_item(member(root, "extensionsRequired")); name; name = name->next)
        if (text_of(name) && !is_understood(text_of(name)))
            return FAIL_INPUT(error, "it requires the glTF extension %.80s, which is not read; " EXPORT_WITHOUT,
                              text_of(name));
    return LW_OK;
}

/* Of a mesh or a node. Weights other than zero blend morph targets into the shape at rest. */
static LwStatus check_weights(const cJSON *owner, const char *list, size_t index, LwError *error)
{
    for (const cJSON *weight = first_item(member(owner, "weights")); weight; weight = weight->next)
        if (weight->valuedouble != 0.0)
            return FAIL_INPUT(error, "%s[%zu] is shaped by morph targets, which are not read; apply them before export",
                              list, index);
    return LW_OK;
}

static LwStatus check_nodes(const cJSON *root, const Soup *soup, LwError *error)
{
    size_t index = 0;
    bool skinned = false;
    for (const cJSON *node = first_item(member(root, "nodes")); node; node = node->next, index++) {
        /* A file may list it as optional, but without it every copy of the mesh is lost. */
        if (member(member(node, "extensions"), "EXT_mesh_gpu_instancing"))
            return FAIL_INPUT(
                error, "nodes[%zu] uses the glTF extension EXT_mesh_gpu_instancing, which is not read; " EXPORT_WITHOUT,
                index);
        TRY(check_weights(node, "nodes", index, error));
        skinned |= member(node, "skin") != NULL;
    }
    if (skinned)
        warn(&soup->load, "it has a skin, whose joints are not applied; the mesh is read in its bind pose");
    return LW_OK;
}

/* Some exporters quantise positions without declaring the extension. */
static LwStatus check_primitive(const cJSON *primitive, const cJSON *const *accessors, size_t accessor_count,
                                LwError *error)
{
    double position = cJSON_GetNumberValue(member(member(primitive, "attributes"), "POSITION"));
    const cJSON *type = position >= 0.0 && position < (double)accessor_count
                            ? member(accessors[(size_t)position], "componentType")
                            : NULL;
    if (type && cJSON_GetNumberValue(type) != COMPONENT_FLOAT)
        return FAIL_INPUT(error, "its positions are integers, as in the glTF extension KHR_mesh_quantization, which is "
                                 "not read; " EXPORT_WITHOUT);
    return LW_OK;
}

static LwStatus check_meshes(const cJSON *root, const cJSON *const *accessors, size_t accessor_count, Soup *soup,
                             LwError *error)
{
    size_t index = 0;
    for (const cJSON *mesh = first_item(member(root, "meshes")); mesh; mesh = mesh->next, index++) {
        TRY(check_weights(mesh, "meshes", index, error));
        for (const cJSON *primitive = first_item(member(mesh, "primitives")); primitive; primitive = primitive->next) {
            TRY(check_primitive(primitive, accessors, accessor_count, error));
            if (cJSON_GetNumberValue(member(primitive, "mode")) < MODE_TRIANGLES)
                soup_leave_out(soup, "mesh", index);
        }
    }
    return LW_OK;
}

static LwStatus check_document(const cJSON *root, Soup *soup, LwError *error)
{
    TRY(check_required_extensions(root, error));
    TRY(check_nodes(root, soup, error));
    LIST(const cJSON *) accessors = {0}; /* cJSON finds an item by walking the list */
    bool ready = true;
    for (const cJSON *accessor = first_item(member(root, "accessors")); ready && accessor; accessor = accessor->next)
        ready = LIST_PUSH(&accessors, accessor);
    LwStatus status = ready ? check_meshes(root, accessors.items, accessors.count, soup, error) : FAIL_MEMORY(error);
    free(accessors.items);
    return status;
}

/* The whole of a .gltf, or the first chunk of a .glb. */
static LwStatus find_json(const File *file, File *json, LwError *error)
{
    *json = (File){file->data, file->size, FILE_BORROWED};
    if (!file_starts_with(file, "glTF"))
        return LW_OK;
    uint32_t length = 0;
    if (file->size >= GLB_JSON_AT)
        memcpy(&length, file->data + GLB_JSON_LENGTH_AT, sizeof length);
    if (file->size < (size_t)GLB_JSON_AT + length)
        return FAIL_INPUT(error, "it ends within its JSON chunk; is the file cut off?");
    json->data += GLB_JSON_AT;
    json->size = strnlen(json->data, length); /* some writers pad the chunk with zeros */
    return LW_OK;
}

LwStatus gltf_read(File *file, Soup *soup, LwError *error)
{
    File json;
    cJSON *root = NULL;
    TRY(find_json(file, &json, error));
    LwStatus status = load_decode(&soup->load, &json, error);
    if (status == LW_OK)
        status = document_parse(&json, soup->load.path, &root, error);
    if (status == LW_OK)
        status = check_document(root, soup, error);
    cJSON_Delete(root);
    file_close(&json);
    return status == LW_OK ? assimp_read(soup, error) : status;
}
