/* Scenes in cuRobo's form, {kind: {name: {...}}}. The kinds and their keys come from world/kinds.c. */
#include "io/scene/scene_rules.h"
#include "io/scene/shapes.h"
#include "world/shape_fields.h"

#define COMMON_KEYS "pose enable slot groups color material texture " RULE_KEYS

typedef struct Entry {
    const cJSON *object;
    const char *kind_name;
    uint32_t kind; /* LwKind */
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

static LwStatus read_position(Fields *fields, LwError *error)
{
    Float3 posed = float3_at(fields->def.pose);
    TRY(read_numbers(member(fields->object, "position"), "position", fields->def.pose, 3, error));
    if (member(fields->object, "pose") && float3_length(float3_sub(posed, float3_at(fields->def.pose))) != 0.0f)
        return FAIL_INPUT(error, "position and pose disagree; give one of them");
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
    return scale[0] != 0.0f ? LW_OK : FAIL_INPUT(error, "scale is 0, which would leave nothing of the obstacle");
}

/* A convex hull needs no faces. */
static LwStatus read_inline_mesh(Fields *fields, const char *up_axis, Soup *soup, LwError *error)
{
    const cJSON *faces = member(fields->object, "faces");
    bool convex = lw_kind_info(fields->def.kind)->traits & LW_TRAIT_CONVEX;
    TRY(read_points(member(fields->object, "vertices"), "vertices", soup, error));
    if (faces || !convex)
        TRY(read_faces(faces, "faces", soup, error));
    TRY(as_input_error(soup_turn_up(soup, up_axis, error), error));
    return (convex ? scene_hull_from_soup : scene_mesh_from_soup)(fields->reader, soup, &fields->known, error);
}

static LwStatus read_mesh(Fields *fields, LwError *error)
{
    const cJSON *object = fields->object, *file_path = member(object, "file_path");
    const char *name = NULL, *up_axis = NULL;
    bool solid = true;
    TRY(read_flag(member(object, "solid"), "solid", &solid, error));
    fields->def.flags |= solid ? 0 : LW_OBSTACLE_NOT_SOLID;
    if (member(object, "up_axis"))
        TRY(read_text(member(object, "up_axis"), "up_axis", &up_axis, error));
    if (!file_path == !(member(object, "vertices") || member(object, "faces")))
        return FAIL_INPUT(error, "give either file_path, or vertices and faces");
    if (file_path) {
        TRY(read_text(file_path, "file_path", &name, error));
        return scene_mesh_from_turned_file(fields->reader, name, up_axis, &fields->known, error);
    }
    Soup soup = {0};
    LwStatus status = read_inline_mesh(fields, up_axis, &soup, error);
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

static LwStatus read_octomap(Fields *fields, LwError *error)
{
    const char *name = NULL;
    TRY(read_text(member(fields->object, "file_path"), "file_path", &name, error));
    return scene_octomap_from_file(fields->reader, name, &fields->known, error);
}

/* How a scene gives an obstacle's bulk data. */
typedef struct Source {
    const char *keys;
    LwStatus (*read)(Fields *fields, LwError *error); /* NULL for a primitive */
} Source;

static bool is_heightfield(Entry entry)
{
    return strcmp(entry.kind_name, HEIGHTFIELD) == 0;
}

static bool is_octomap(Entry entry)
{
    return strcmp(entry.kind_name, OCTOMAP) == 0;
}

static Source source_of(Entry entry)
{
    uint32_t fields = lw_kind_info(entry.kind)->fields;
    return is_heightfield(entry)      ? (Source){"file_path cell_size ", read_heightfield}
           : is_octomap(entry)        ? (Source){"file_path ", read_octomap}
           : fields & LW_FIELD_MESH   ? (Source){"file_path vertices faces solid up_axis ", read_mesh}
           : fields & LW_FIELD_VOXELS ? (Source){"file_path voxel_size unobserved ", read_voxels}
           : fields & LW_FIELD_CLOUD  ? (Source){"file_path points ", read_cloud}
                                      : (Source){"", NULL};
}

/* Adds to a list of words as check_keys takes it. */
enum { WORDS_ROOM = 256 };
static void add_word(char words[WORDS_ROOM], const char *word)
{
    snprintf(words + strlen(words), WORDS_ROOM - strlen(words), "%s ", word);
}

/* The fields that a scene gives as numbers. Any kind takes a scale, since cuRobo's do; env_define refuses one that
 * would be ignored. */
static uint32_t number_fields(Entry entry)
{
    uint32_t fields = lw_kind_info(entry.kind)->fields | LW_FIELD_SCALE;
    if (is_heightfield(entry) || is_octomap(entry))
        return 0;
    return fields & ~(uint32_t)(LW_FIELD_MESH | LW_FIELD_VOXELS | LW_FIELD_CLOUD);
}

static LwStatus check_entry_keys(Entry entry, LwError *error)
{
    char keys[WORDS_ROOM];
    snprintf(keys, sizeof keys, "%s", entry.kind == LW_SPHERE ? "position " : source_of(entry).keys);
    EACH_BIT(index, number_fields(entry))
        add_word(keys, shape_fields[index].name);
    return cJSON_IsNull(entry.object) ? LW_OK : check_keys(entry.object, keys, COMMON_KEYS, error);
}

static LwStatus read_shape(Fields *fields, Entry entry, LwError *error)
{
    if (member(entry.object, "position"))
        TRY(read_position(fields, error));
    EACH_BIT(index, number_fields(entry)) {
        const ShapeField *field = shape_fields + index;
        const cJSON *value = member(entry.object, field->name);
        float *numbers = def_numbers(&fields->def, field);
        if (!value && (kind_of(entry.kind)->optional | LW_FIELD_SCALE) >> index & 1)
            continue;
        TRY(field->type == FIELD_SCALE ? read_scale(value, numbers, error)
            : field->count == 1        ? read_number(value, field->name, numbers, error)
                                       : read_numbers(value, field->name, numbers, field->count, error));
    }
    return source_of(entry).read ? source_of(entry).read(fields, error) : LW_OK;
}

static LwStatus read_entry(SceneReader *reader, Entry entry, LwError *error)
{
    Fields fields = {
        reader, entry.object, {.size = sizeof fields.def, .name = entry.object->string, .kind = entry.kind}};
    TRY(check_entry_keys(entry, error));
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
    TRY(scene_read_hold(reader, entry.object, &fields.def, error));
    TRY(read_shape(&fields, entry, error));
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
        error_add_place(error, "%s \"%s\"", entry.kind_name, entry.object->string);
    return status;
}

static LwStatus find_kind(const char *name, uint32_t *kind, LwError *error)
{
    char known[WORDS_ROOM] = "";
    for (*kind = 1; kind_of(*kind); ++*kind)
        if (strcmp(kind_of(*kind)->name, name) == 0)
            return LW_OK;
    *kind = LW_MESH;
    if (strcmp(name, HEIGHTFIELD) == 0 || strcmp(name, OCTOMAP) == 0)
        return LW_OK;
    for (uint32_t other = 1; kind_of(other); other++)
        add_word(known, kind_of(other)->name);
    add_word(known, HEIGHTFIELD);
    add_word(known, OCTOMAP);
    add_word(known, RULES);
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
        if (strcmp(group->string, RULES) == 0 && group != cJSON_GetObjectItemCaseSensitive(world, RULES))
            return FAIL_INPUT(error, "the key \"" RULES "\" is repeated");
        if (strcmp(group->string, RULES) == 0)
            continue;
        Entry entry = {.kind_name = group->string};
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
    if (status == LW_OK && entries.count > MOST_OBSTACLES)
        status = FAIL_INPUT(error, "there are %zu obstacles, and an environment holds %d (2^24)", entries.count,
                            MOST_OBSTACLES);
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
    return status == LW_OK ? scene_read_rules(reader, member(world, RULES), error) : status;
}
