/* Scenes in cuRobo's form, {kind: {name: {...}}}. */
#include "world/kinds.h"
#include "io/scene/scene.h"

#define COMMON_KEYS "pose enable slot groups color material texture "

typedef struct SceneKind SceneKind;

typedef struct Entry {
    const cJSON *object;
    const SceneKind *kind;
    int64_t slot;
} Entry;

typedef LIST(Entry) Entries;

typedef struct Fields {
    SceneReader *reader;
    const cJSON *object;
    LwObstacleDef def;
    Known *known;
} Fields;

static LwStatus number_field(const Fields *fields, const char *key, float *number, LwError *error)
{
    return read_number(member(fields->object, key), key, number, error);
}

static LwStatus vector_field(const Fields *fields, const char *key, float *numbers, LwError *error)
{
    return read_numbers(member(fields->object, key), key, numbers, 3, error);
}

static LwStatus read_cuboid(Fields *fields, LwError *error)
{
    return vector_field(fields, "dims", fields->def.dims, error);
}

static LwStatus read_sphere(Fields *fields, LwError *error)
{
    if (member(fields->object, "position")) {
        Float3 posed = float3_at(fields->def.pose);
        TRY(vector_field(fields, "position", fields->def.pose, error));
        if (member(fields->object, "pose") && float3_length(float3_sub(posed, float3_at(fields->def.pose))) != 0.0f)
            return FAIL_INPUT(error, "position and pose disagree; give one of them");
    }
    return number_field(fields, "radius", &fields->def.radius, error);
}

static LwStatus read_capsule(Fields *fields, LwError *error)
{
    TRY(vector_field(fields, "base", fields->def.base, error));
    TRY(vector_field(fields, "tip", fields->def.tip, error));
    return number_field(fields, "radius", &fields->def.radius, error);
}

static LwStatus read_cylinder(Fields *fields, LwError *error)
{
    TRY(number_field(fields, "radius", &fields->def.radius, error));
    return number_field(fields, "height", &fields->def.height, error);
}

static LwStatus read_plane(Fields *fields, LwError *error)
{
    (void)fields, (void)error;
    return LW_OK;
}

static LwStatus read_scale(const cJSON *value, float scale[3], LwError *error)
{
    if (cJSON_IsArray(value) && cJSON_GetArraySize(value) != 1) {
        TRY(read_numbers(value, "scale", scale, 3, error));
    } else {
        TRY(read_number(cJSON_IsArray(value) ? value->child : value, "scale", scale, error));
        scale[1] = scale[2] = scale[0];
    }
    return scale[0] != 0.0f ? LW_OK : FAIL_INPUT(error, "scale is 0, which would leave nothing of the mesh");
}

static LwStatus read_mesh(Fields *fields, LwError *error)
{
    const cJSON *object = fields->object, *vertices = member(object, "vertices"), *faces = member(object, "faces");
    bool solid = true;
    TRY(read_flag(member(object, "solid"), "solid", &solid, error));
    fields->def.flags |= solid ? 0 : LW_OBSTACLE_NOT_SOLID;
    if (member(object, "scale"))
        TRY(read_scale(member(object, "scale"), fields->def.scale, error));
    if (!member(object, "file_path") == !(vertices || faces))
        return FAIL_INPUT(error, "give either file_path, or vertices and faces");
    if (!vertices && !faces) {
        const char *name = NULL;
        TRY(read_text(member(object, "file_path"), "file_path", &name, error));
        return scene_mesh_from_file(fields->reader, name, &fields->known, error);
    }
    Soup soup = {0};
    LwStatus status = read_points(vertices, "vertices", &soup, error);
    if (status == LW_OK)
        status = read_faces(faces, "faces", &soup, error);
    if (status == LW_OK)
        status = scene_mesh_from_soup(fields->reader, &soup, &fields->known, error);
    soup_free(&soup);
    return status;
}

static LwStatus read_voxels(Fields *fields, LwError *error)
{
    LwVoxelsDef def = {.size = sizeof def, .flags = LW_VOXELS_UNOBSERVED_GIVEN};
    const char *name = NULL;
    TRY(read_text(member(fields->object, "file_path"), "file_path", &name, error));
    TRY(number_field(fields, "voxel_size", &def.voxel_size, error));
    def.unobserved = -def.voxel_size;
    if (member(fields->object, "unobserved"))
        TRY(number_field(fields, "unobserved", &def.unobserved, error));
    return scene_voxels_from_file(fields->reader, name, def, &fields->known, error);
}

static LwStatus read_cloud(Fields *fields, LwError *error)
{
    const cJSON *points = member(fields->object, "points");
    if (member(fields->object, "radius"))
        TRY(number_field(fields, "radius", &fields->def.radius, error));
    if (!member(fields->object, "file_path") == !points)
        return FAIL_INPUT(error, "give either file_path or points");
    if (!points) {
        const char *name = NULL;
        TRY(read_text(member(fields->object, "file_path"), "file_path", &name, error));
        return scene_cloud_from_file(fields->reader, name, &fields->known, error);
    }
    Soup soup = {0};
    LwStatus status = read_points(points, "points", &soup, error);
    if (status == LW_OK)
        status = scene_cloud_from_soup(fields->reader, &soup, &fields->known, error);
    soup_free(&soup);
    return status;
}

static LwStatus read_heightfield(Fields *fields, LwError *error)
{
    const char *name = NULL;
    float rounded;
    TRY(read_text(member(fields->object, "file_path"), "file_path", &name, error));
    TRY(number_field(fields, "cell_size", &rounded, error));
    return scene_heights_from_file(fields->reader, name, member(fields->object, "cell_size")->valuedouble,
                                   &fields->known, error);
}

struct SceneKind {
    const char *name;
    LwKind kind;
    const char *keys;
    LwStatus (*read)(Fields *fields, LwError *error);
};

static const SceneKind scene_kinds[] = {
    {"cuboid", LW_CUBOID, "dims ", read_cuboid},
    {"sphere", LW_SPHERE, "radius position ", read_sphere},
    {"capsule", LW_CAPSULE, "radius base tip ", read_capsule},
    {"cylinder", LW_CYLINDER, "radius height ", read_cylinder},
    {"plane", LW_PLANE, "", read_plane},
    {"mesh", LW_MESH, "file_path vertices faces scale solid ", read_mesh},
    {"voxel", LW_VOXELS, "file_path voxel_size unobserved ", read_voxels},
    {"point_cloud", LW_CLOUD, "file_path points radius ", read_cloud},
    {"heightfield", LW_MESH, "file_path cell_size ", read_heightfield},
};

static LwStatus read_entry(SceneReader *reader, Entry entry, LwError *error)
{
    Fields fields = {reader,
                     entry.object,
                     {.size = sizeof fields.def, .name = entry.object->string, .kind = entry.kind->kind},
                     NULL};
    if (!cJSON_IsNull(entry.object))
        TRY(check_keys(entry.object, entry.kind->keys, COMMON_KEYS, error));
    if (member(entry.object, "pose")) {
        TRY(read_numbers(member(entry.object, "pose"), "pose", fields.def.pose, 7, error));
        TRY(as_input_error(check_pose(fields.def.pose, error), error));
    }
    bool enabled = true;
    TRY(read_flag(member(entry.object, "enable"), "enable", &enabled, error));
    int64_t groups = 0;
    if (member(entry.object, "groups"))
        TRY(read_whole(member(entry.object, "groups"), "groups", 1, UINT32_MAX, &groups, error));
    fields.def.flags = enabled ? 0 : LW_OBSTACLE_DISABLED;
    fields.def.groups = (uint32_t)groups;
    TRY(entry.kind->read(&fields, error));
    if (fields.known) {
        fields.def.mesh = fields.known->mesh;
        fields.def.cloud = fields.known->cloud;
        fields.def.voxels = fields.known->voxels;
    }
    return scene_add(reader, (int32_t)entry.slot, &fields.def, fields.known, error);
}

static LwStatus placed(LwStatus status, Entry entry, LwError *error)
{
    if (status != LW_OK)
        error_add_place(error, "%s \"%s\"", entry.kind->name, entry.object->string);
    return status;
}

static LwStatus find_kind(const char *name, const SceneKind **kind, LwError *error)
{
    char known[200] = "";
    for (*kind = scene_kinds; *kind < scene_kinds + COUNT_OF(scene_kinds); ++*kind)
        if (strcmp((*kind)->name, name) == 0)
            return LW_OK;
    for (size_t i = 0; i < COUNT_OF(scene_kinds); i++)
        snprintf(known + strlen(known), sizeof known - strlen(known), "%s ", scene_kinds[i].name);
    fail_unknown("obstacle kind", name, known, error);
    return LW_ERROR_INPUT;
}

static LwStatus list_entries(const cJSON *world, Entries *entries, LwError *error)
{
    int64_t next_slot = 0;
    for (const cJSON *group = world->child; group; group = group->next) {
        bool empty = cJSON_IsNull(group) || ((cJSON_IsArray(group) || cJSON_IsObject(group)) && !group->child);
        if (empty && strcmp(group->string, "blox") == 0) /* cuRobo writes every kind that it has */
            continue;
        Entry entry = {0};
        TRY(find_kind(group->string, &entry.kind, error));
        if (!empty && !cJSON_IsObject(group))
            return FAIL_INPUT(error, "%s must hold obstacles by name: {name: {...}}", group->string);
        for (entry.object = group->child; entry.object; entry.object = entry.object->next) {
            const cJSON *slot = member(entry.object, "slot");
            entry.slot = next_slot;
            if (slot)
                TRY(placed(read_whole(slot, "slot", 0, INT32_MAX - MOST_VALUES, &entry.slot, error), entry, error));
            next_slot = entry.slot < next_slot ? next_slot : entry.slot + 1;
            if (!LIST_PUSH(entries, entry))
                return FAIL_MEMORY(error);
        }
    }
    return LW_OK;
}

static int by_slot(const void *first, const void *second)
{
    const Entry *a = first, *b = second;
    return (a->slot > b->slot) - (a->slot < b->slot);
}

LwStatus scene_read_kinds(SceneReader *reader, const cJSON *world, LwError *error)
{
    Entries entries = {0};
    LwStatus status = list_entries(world, &entries, error);
    if (status == LW_OK && entries.count) {
        qsort(entries.items, entries.count, sizeof(Entry), by_slot);
        if (!env_reserve(reader->envs.items + reader->envs.count - 1, entries.count))
            status = FAIL_MEMORY(error);
    }
    for (size_t i = 0; status == LW_OK && i < entries.count; i++) {
        Entry entry = entries.items[i];
        if (i && entries.items[i - 1].slot == entry.slot)
            status = FAIL_INPUT(error, "slot %lld is also that of \"%.80s\"", (long long)entry.slot,
                                entries.items[i - 1].object->string);
        status = placed(status == LW_OK ? read_entry(reader, entry, error) : status, entry, error);
    }
    free(entries.items);
    return status;
}
