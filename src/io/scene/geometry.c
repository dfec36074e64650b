/* A scene's bulk data, read and built once however often it is named or repeated. */
#include "base/hash.h"
#include "geometry/hull.h"
#include "io/scene/shapes.h"
#include "io/sensor/octomap.h"
#include "io/sensor/sensor_files.h"

static Known *place_of(Known *table, size_t places, uint64_t hash, const char *key, size_t key_bytes)
{
    for (size_t place = hash;; place++) {
        Known *known = table + (place & (places - 1));
        if (!known->key ||
            (known->hash == hash && known->key_bytes == key_bytes && memcmp(known->key, key, key_bytes) == 0))
            return known;
    }
}

/* Takes over the key, which may be NULL if memory ran out. A new entry has no geometry yet. */
static LwStatus look_up(SceneReader *reader, char *key, size_t key_bytes, Known **found, LwError *error)
{
    size_t places = hash_table_size(reader->known_count + 1);
    Known *grown = key && places > reader->known_places ? NEW_ARRAY(Known, places) : NULL;
    if (grown) {
        for (Known *known = reader->known; known && known < reader->known + reader->known_places; known++)
            if (known->key)
                *place_of(grown, places, known->hash, known->key, known->key_bytes) = *known;
        free(reader->known);
        reader->known = grown;
        reader->known_places = places;
    }
    if (!key || places > reader->known_places) {
        free(key);
        return FAIL_MEMORY(error);
    }
    uint64_t hash = hash_bytes(0, key, key_bytes);
    *found = place_of(reader->known, reader->known_places, hash, key, key_bytes);
    if ((*found)->key) {
        free(key);
    } else {
        **found = (Known){.hash = hash, .key = key, .key_bytes = key_bytes};
        reader->known_count++;
    }
    return LW_OK;
}

/* One file gives other geometry as another kind or with other options. */
typedef struct Variant {
    double source; /* an LwShapeField, or 0 for a heightfield, or -1 for an octomap */
    double size, unobserved, up_axis;
} Variant;

/* The key starts with the path. */
static LwStatus look_up_file(SceneReader *reader, const char *name, Variant variant, Known **known, LwError *error)
{
    char *path = NULL;
    TRY(find_file(&reader->load, name, &path, error));
    size_t path_bytes = strlen(path) + 1;
    char *key = malloc(path_bytes + sizeof variant);
    if (key) {
        memcpy(key, path, path_bytes);
        memcpy(key + path_bytes, &variant, sizeof variant);
    }
    free(path);
    return look_up(reader, key, path_bytes + sizeof variant, known, error);
}

/* The key starts with a zero, as no path does. */
static LwStatus look_up_soup(SceneReader *reader, const Soup *soup, LwKind kind, Known **known, LwError *error)
{
    size_t head[3] = {0, kind, soup->vertices.count}, vertex_bytes = soup->vertices.count * sizeof(Float3),
           face_bytes = soup->faces.count * sizeof(Face);
    char *key = malloc(sizeof head + vertex_bytes + face_bytes);
    if (key)
        memcpy(key, head, sizeof head);
    if (key && vertex_bytes)
        memcpy(key + sizeof head, soup->vertices.items, vertex_bytes);
    if (key && face_bytes)
        memcpy(key + sizeof head + vertex_bytes, soup->faces.items, face_bytes);
    return look_up(reader, key, sizeof head + vertex_bytes + face_bytes, known, error);
}

LwStatus scene_mesh_from_turned_file(SceneReader *reader, const char *name, const char *up_axis, Known **known,
                                     LwError *error)
{
    if (!up_axis && is_octomap_path(name))
        return scene_octomap_from_file(reader, name, known, error);
    TRY(as_input_error(check_up_axis(up_axis, error), error));
    TRY(look_up_file(reader, name, (Variant){LW_FIELD_MESH, .up_axis = up_axis ? up_axis[0] : 0}, known, error));
    MeshFile file = {.path = (*known)->key, .up_axis = up_axis, .named_by = &reader->load};
    return (*known)->mesh ? LW_OK : mesh_read(&file, &(*known)->mesh, error);
}

LwStatus scene_mesh_from_file(SceneReader *reader, const char *name, Known **known, LwError *error)
{
    return scene_mesh_from_turned_file(reader, name, NULL, known, error);
}

LwStatus scene_hull_from_soup(SceneReader *reader, const Soup *soup, Known **known, LwError *error)
{
    TRY(look_up_soup(reader, soup, LW_CONVEX_HULL, known, error));
    if ((*known)->mesh)
        return LW_OK;
    return as_input_error(hull_of_points(soup->vertices.items, soup->vertices.count, &(*known)->mesh, error), error);
}

LwStatus scene_mesh_from_soup(SceneReader *reader, const Soup *soup, Known **known, LwError *error)
{
    if (!soup->vertices.count || !soup->faces.count)
        return FAIL_INPUT(error, "it has no triangles");
    TRY(look_up_soup(reader, soup, LW_MESH, known, error));
    return (*known)->mesh ? LW_OK : soup_to_mesh(soup, &(*known)->mesh, error);
}

LwStatus scene_cloud_from_file(SceneReader *reader, const char *name, Known **known, LwError *error)
{
    TRY(look_up_file(reader, name, (Variant){LW_FIELD_CLOUD}, known, error));
    return (*known)->cloud ? LW_OK : cloud_read(&reader->load, (*known)->key, &(*known)->cloud, error);
}

LwStatus scene_cloud_from_soup(SceneReader *reader, const Soup *soup, Known **known, LwError *error)
{
    TRY(look_up_soup(reader, soup, LW_CLOUD, known, error));
    return (*known)->cloud ? LW_OK : soup_to_cloud(soup, &(*known)->cloud, error);
}

LwStatus scene_heights_from_file(SceneReader *reader, const char *name, double cell_size, Known **known, LwError *error)
{
    TRY(look_up_file(reader, name, (Variant){.size = cell_size}, known, error));
    return (*known)->mesh ? LW_OK : heights_load(&reader->load, (*known)->key, cell_size, &(*known)->mesh, error);
}

LwStatus scene_octomap_from_file(SceneReader *reader, const char *name, Known **known, LwError *error)
{
    TRY(look_up_file(reader, name, (Variant){-1.0}, known, error));
    return (*known)->mesh ? LW_OK : octomap_load((*known)->key, &(*known)->mesh, error);
}

LwStatus scene_voxels_from_file(SceneReader *reader, const char *name, LwVoxelsDef def, Known **known, LwError *error)
{
    TRY(look_up_file(reader, name, (Variant){LW_FIELD_VOXELS, def.voxel_size, def.unobserved}, known, error));
    return (*known)->voxels ? LW_OK : voxels_load(reader->world->device, (*known)->key, def, &(*known)->voxels, error);
}

void scene_forget_known(SceneReader *reader)
{
    for (size_t i = 0; i < reader->known_places; i++) {
        free(reader->known[i].key);
        lw_mesh_release(reader->known[i].mesh);
        lw_cloud_release(reader->known[i].cloud);
        lw_voxels_release(reader->known[i].voxels);
    }
    free(reader->known);
}

/* The items of the next row: a list of its own, an object as in ROS messages, or three in a flat list. */
static const cJSON *next_row(const cJSON **at, int *count)
{
    const cJSON *row = *at, *nested = member(row, "vertex_indices") ? member(row, "vertex_indices") : row;
    if (cJSON_IsArray(nested)) {
        *at = row->next;
        *count = cJSON_GetArraySize(nested);
        return nested->child;
    }
    for (*count = 0; *count < 3 && *at; ++*count)
        *at = (*at)->next;
    return row;
}

static LwStatus read_point(const cJSON **at, float v[3], LwError *error)
{
    static const char *const axes[] = {"x", "y", "z"};
    const cJSON *object = cJSON_IsObject(*at) ? *at : NULL, *item = NULL;
    int count = 3;
    if (object)
        *at = object->next;
    else
        item = next_row(at, &count);
    if (count != 3)
        return FAIL_INPUT(error, "it has %d numbers, not 3", count);
    for (int i = 0; i < 3; i++, item = item ? item->next : NULL)
        TRY(read_number(object ? member(object, axes[i]) : item, axes[i], v + i, error));
    return LW_OK;
}

LwStatus read_points(const cJSON *list, const char *name, Soup *soup, LwError *error)
{
    if (!list || !cJSON_IsArray(list))
        return FAIL_INPUT(error, "%s must be a list of [x, y, z]", name);
    for (const cJSON *at = list->child; at;) {
        float v[3] = {0.0f};
        if (read_point(&at, v, error) != LW_OK) {
            error_add_place(error, "%s[%zu]", name, soup->vertices.count);
            return LW_ERROR_INPUT;
        }
        if (!LIST_PUSH(&soup->vertices, float3_at(v)))
            return FAIL_MEMORY(error);
    }
    return LW_OK;
}

static LwStatus read_face(const cJSON **at, Soup *soup, Corners *corners, LwError *error)
{
    int count = 0;
    corners->count = 0;
    for (const cJSON *item = next_row(at, &count); (int)corners->count < count; item = item->next) {
        int64_t index = 0;
        TRY(read_whole(item, "a vertex's index", 0, (int64_t)soup->vertices.count - 1, &index, error));
        if (!LIST_PUSH(corners, (int32_t)index))
            return FAIL_MEMORY(error);
    }
    return soup_add_polygon(soup, corners->items, corners->count, error);
}

LwStatus read_faces(const cJSON *list, const char *name, Soup *soup, LwError *error)
{
    if (!list || !cJSON_IsArray(list))
        return FAIL_INPUT(error, "%s must be a list of [a, b, c], which count the vertices from 0", name);
    Corners corners = {0};
    LwStatus status = LW_OK;
    size_t row = 0;
    for (const cJSON *at = list->child; at && status == LW_OK; row++)
        if ((status = read_face(&at, soup, &corners, error)) != LW_OK)
            error_add_place(error, "%s[%zu]", name, row);
    free(corners.items);
    return status;
}
