/* A planning scene's allowed collision matrix, as the environment's rules. A default entry is a rule about one name. An
 * entry becomes a rule only where the defaults and the robot's own files would decide otherwise. */
#include "io/scene/moveit.h"

#include "io/scene/scene_rules.h"

/* A link or an object that the matrix names. A name that is both is in the list twice. */
typedef struct MatrixParty {
    const char *name;
    uint32_t kind;    /* LwNameKind */
    int32_t link;     /* itself, or the link that holds it; -1 for an obstacle */
    const Hold *hold; /* of a held object */
    int entry;        /* its place in entry_names, or -1 */
    uint32_t verdict; /* LwVerdict, of its default entry; 0 without one */
} MatrixParty;

typedef struct CollisionMatrix {
    const PlanningScene *scene;
    LIST(MatrixParty) parties; /* the model's links in order, then the objects */
    int entry_count;
    bool *entries;   /* [entry_count, entry_count] */
    bool *has_shape; /* [links] */
    bool *skipped;   /* [links, links]: the pairs that the matrix checks and the robot does not */
} CollisionMatrix;

/* ---- Reading ---- */

/* *party is NULL if the environment has no such object. MoveIt keeps the entries of objects that are gone. */
static LwStatus find_object(CollisionMatrix *matrix, const char *name, MatrixParty **party, LwError *error)
{
    const LwModel *model = matrix->scene->model;
    const Env *env = scene_last_env(matrix->scene->reader);
    for (size_t index = model->links.count; index < matrix->parties.count; index++)
        if (strcmp((*party = matrix->parties.items + index)->name, name) == 0)
            return LW_OK;
    *party = NULL;
    ptrdiff_t first = env_next_named(env, name, -1);
    if (first < 0)
        return LW_OK;
    const Hold *hold = env->obstacles.items[first].hold;
    if (!hold && env_find_name(env, name) < 0 && !moveit_find_object(matrix->scene, name))
        return LW_OK; /* another object's own id looks like a part of this one */
    int32_t link = hold ? model_find_link(model, hold->links[0]) : -1;
    if (!LIST_PUSH(&matrix->parties, (MatrixParty){name, LW_NAME_OBSTACLE, link, hold, -1, 0}))
        return FAIL_MEMORY(error);
    *party = matrix->parties.items + matrix->parties.count - 1;
    return LW_OK;
}

/* The link and the object of this name. Either may be NULL, and they last until the next call. */
static LwStatus find_parties(CollisionMatrix *matrix, const cJSON *item, MatrixParty *found[2], LwError *error)
{
    const char *name;
    TRY(read_text(item, "each name", &name, error));
    TRY(find_object(matrix, name, found, error));
    int32_t link = model_find_link(matrix->scene->model, name);
    found[1] = link >= 0 ? matrix->parties.items + link : NULL;
    return LW_OK;
}

static LwStatus read_entry_names(CollisionMatrix *matrix, const cJSON *names, LwError *error)
{
    EACH_ITEM(item, names) {
        MatrixParty *found[2];
        TRY(find_parties(matrix, item, found, error));
        for (int i = 0; i < 2; i++) {
            if (found[i] && found[i]->entry >= 0)
                return FAIL_INPUT(error, "entry_names has \"%.100s\" twice", found[i]->name);
            if (found[i])
                found[i]->entry = matrix->entry_count;
        }
        matrix->entry_count++;
    }
    return LW_OK;
}

/* A row is a list, or in ROS's own form {enabled: list}. */
static LwStatus read_row(const cJSON *row, int count, bool *allowed, LwError *error)
{
    if (cJSON_IsObject(row))
        TRY(moveit_read_list(row, "enabled", count, &row, error));
    if (!cJSON_IsArray(row) || cJSON_GetArraySize(row) != count)
        return FAIL_INPUT(error, "each row of entry_values must have a value for each of entry_names");
    EACH_ITEM(value, row)
        TRY(read_flag(value, "each value", allowed++, error));
    return LW_OK;
}

static LwStatus read_entries(CollisionMatrix *matrix, const cJSON *message, LwError *error)
{
    const cJSON *names, *rows;
    TRY(moveit_read_list(message, "entry_names", MOST_LINKS, &names, error));
    TRY(moveit_read_list(message, "entry_values", MOST_LINKS, &rows, error));
    TRY(read_entry_names(matrix, names, error));
    size_t count = (size_t)matrix->entry_count, index = 0;
    if (cJSON_GetArraySize(rows) != matrix->entry_count)
        return FAIL_INPUT(error, "entry_values must have a row for each of entry_names");
    if (!(matrix->entries = NEW_ARRAY(bool, (count * count))))
        return FAIL_MEMORY(error);
    EACH_ITEM(row, rows)
        TRY(read_row(row, matrix->entry_count, matrix->entries + count * index++, error));
    return LW_OK;
}

static LwStatus read_defaults(CollisionMatrix *matrix, const cJSON *message, LwError *error)
{
    const cJSON *names, *values;
    TRY(moveit_read_list(message, "default_entry_names", MOST_LINKS, &names, error));
    TRY(moveit_read_list(message, "default_entry_values", MOST_LINKS, &values, error));
    if (cJSON_GetArraySize(names) != cJSON_GetArraySize(values))
        return FAIL_INPUT(error, "default_entry_names and default_entry_values must be lists of one length");
    const cJSON *value = first_item(values);
    for (const cJSON *item = first_item(names); item && value; item = item->next, value = value->next) {
        MatrixParty *found[2];
        bool allowed = false;
        TRY(find_parties(matrix, item, found, error));
        TRY(read_flag(value, "each value", &allowed, error));
        for (int i = 0; i < 2; i++)
            if (found[i])
                found[i]->verdict = allowed ? LW_RULE_ALLOW : LW_RULE_FORBID;
    }
    return LW_OK;
}

/* ---- What MoveIt makes of it ---- */

static bool allowed_by_defaults(const MatrixParty *a, const MatrixParty *b)
{
    return (a->verdict | b->verdict) == LW_RULE_ALLOW;
}

/* MoveIt reads the entries above the diagonal. */
static bool is_allowed(const CollisionMatrix *matrix, const MatrixParty *a, const MatrixParty *b)
{
    int row = a->entry < b->entry ? a->entry : b->entry, column = a->entry + b->entry - row;
    return row < 0 || row == column ? allowed_by_defaults(a, b)
                                    : matrix->entries[(size_t)row * (size_t)matrix->entry_count + (size_t)column];
}

/* Whether no entry can have them checked: they never move apart, or the first is a touch link of the second. */
static bool is_never_checked(const LwModel *model, const MatrixParty *a, const MatrixParty *b)
{
    for (size_t i = 1; a->kind == LW_NAME_LINK && b->hold && i <= b->hold->touch_count; i++)
        if (strcmp(b->hold->links[i], a->name) == 0)
            return true;
    return a->link >= 0 && b->link >= 0 && model_rigid_root(model, a->link) == model_rigid_root(model, b->link);
}

static LwStatus add_rule(const CollisionMatrix *matrix, const MatrixParty *a, const MatrixParty *b, uint32_t verdict,
                         LwError *error)
{
    LwRuleDef def = {sizeof def, a->name, b ? b->name : NULL, verdict, .a_kind = a->kind, .b_kind = b ? b->kind : 0};
    return scene_add_rule(matrix->scene->reader, def, error);
}

/* `a` comes before `b` among the parties. */
static LwStatus rule_on_pair(CollisionMatrix *matrix, const MatrixParty *a, const MatrixParty *b, LwError *error)
{
    const LwModel *model = matrix->scene->model;
    size_t links = model->links.count;
    bool allowed = is_allowed(matrix, a, b), both_links = b->kind == LW_NAME_LINK;
    if ((a->kind == LW_NAME_LINK && !matrix->has_shape[a->link]) || (both_links && !matrix->has_shape[b->link]))
        return LW_OK;
    bool robot_skips = both_links && !matrix->scene->layout.checked[a->link * links + b->link];
    if (allowed == (robot_skips || allowed_by_defaults(a, b)) || is_never_checked(model, a, b))
        return LW_OK;
    if (!robot_skips)
        return add_rule(matrix, a, b, allowed ? LW_RULE_ALLOW : LW_RULE_FORBID, error);
    matrix->skipped[a->link * links + b->link] = matrix->skipped[b->link * links + a->link] = true;
    return LW_OK;
}

/* A scene's matrix is usually made for the robot's meshes. Where the robot's own files skip a pair whose spheres
 * always overlap, checking it would make every configuration collide, so those files stand. */
static LwStatus forbid_skipped(const CollisionMatrix *matrix, LwError *error)
{
    const LwModel *model = matrix->scene->model;
    size_t links = model->links.count;
    Layout layout = matrix->scene->layout;
    layout.checked = matrix->skipped;
    bool *always = layout_always_overlapping(model, &layout);
    LwStatus status = always ? LW_OK : FAIL_MEMORY(error);
    for (size_t pair = 0; status == LW_OK && pair < links * links; pair++) {
        const MatrixParty *a = matrix->parties.items + pair / links, *b = matrix->parties.items + pair % links;
        if (a < b && always[pair] && !model->spheres_for_world)
            warn(&matrix->scene->reader->load,
                 "allowed_collision_matrix checks the links \"%s\" and \"%s\", but the robot skips that pair and its "
                 "spheres always overlap, so it stays unchecked",
                 a->name, b->name);
        else if (a < b && matrix->skipped[pair])
            status = add_rule(matrix, a, b, LW_RULE_FORBID, error);
    }
    free(always);
    return status;
}

static LwStatus list_links(CollisionMatrix *matrix, LwError *error)
{
    const LwModel *model = matrix->scene->model;
    size_t links = model->links.count;
    matrix->has_shape = NEW_ARRAY(bool, links);
    matrix->skipped = NEW_ARRAY(bool, (links * links));
    if (!matrix->has_shape || !matrix->skipped || !LIST_RESERVE(&matrix->parties, links))
        return FAIL_MEMORY(error);
    for (int32_t link = 0; link < (int32_t)links; link++)
        matrix->parties.items[matrix->parties.count++] =
            (MatrixParty){model->links.items[link].name, LW_NAME_LINK, link, NULL, -1, 0};
    for (size_t i = 0; i < model->spheres.count; i++)
        matrix->has_shape[model->spheres.items[i].link] |= model->spheres.items[i].radius >= 0.0f;
    for (size_t i = 0; i < model->solids.count; i++)
        matrix->has_shape[model->solids.items[i].link] = true;
    return LW_OK;
}

static LwStatus read_matrix(CollisionMatrix *matrix, const cJSON *message, LwError *error)
{
    TRY(check_keys(message, "entry_names entry_values default_entry_names default_entry_values ", "", error));
    TRY(list_links(matrix, error));
    TRY(read_entries(matrix, message, error));
    TRY(read_defaults(matrix, message, error));
    const MatrixParty *end = matrix->parties.items + matrix->parties.count;
    for (const MatrixParty *a = matrix->parties.items; a < end; a++) {
        if (a->verdict)
            TRY(add_rule(matrix, a, NULL, a->verdict, error));
        /* As in MoveIt's updates, a matrix without entries leaves the SRDF's pairs standing. */
        for (const MatrixParty *b = a + 1; matrix->entry_count && b < end; b++)
            TRY(rule_on_pair(matrix, a, b, error));
    }
    return forbid_skipped(matrix, error);
}

LwStatus moveit_read_matrix(const PlanningScene *scene, const cJSON *message, LwError *error)
{
    CollisionMatrix matrix = {scene};
    LwStatus status = read_matrix(&matrix, message, error);
    free(matrix.parties.items);
    free(matrix.entries);
    free(matrix.has_shape);
    free(matrix.skipped);
    return within("allowed_collision_matrix", status, error);
}
