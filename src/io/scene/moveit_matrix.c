/* A planning scene's allowed collision matrix. It can make the robot check more pairs of links, but never fewer. */
#include "io/scene/moveit.h"

/* What a scene's collision matrix says of a name or a pair, in MoveIt's order of precedence between two defaults. */
typedef enum Allowance { UNSTATED, ALLOWED, FORBIDDEN } Allowance;

typedef struct CollisionMatrix {
    PairRules entries;          /* of Allowance, for the pairs of the model's links */
    uint8_t *defaults;          /* [links] of Allowance */
    const char *allowed_object; /* some object that a link may touch */
} CollisionMatrix;

static LwStatus read_allowance(const cJSON *value, uint8_t *allowance, LwError *error)
{
    bool allowed = false;
    TRY(read_flag(value, "each value", &allowed, error));
    *allowance = allowed ? ALLOWED : FORBIDDEN;
    return LW_OK;
}

/* A name in the matrix: a link of the model, an object, or neither. */
typedef struct MatrixName {
    int32_t link;
    const SceneObject *object;
} MatrixName;

static LwStatus look_up(const PlanningScene *scene, const cJSON *item, MatrixName *name, LwError *error)
{
    const char *text;
    TRY(read_text(item, "each name", &text, error));
    *name = (MatrixName){model_find_link(scene->model, text), moveit_find_object(scene, text)};
    return LW_OK;
}

/* MoveIt reads the entries above the diagonal. A row is a list, or in ROS's own form {enabled: list}. */
static LwStatus read_row(const cJSON *row, const MatrixName *names, int count, int index, CollisionMatrix *matrix,
                         LwError *error)
{
    if (cJSON_IsObject(row))
        TRY(moveit_read_list(row, "enabled", count, &row, error));
    if (!cJSON_IsArray(row) || cJSON_GetArraySize(row) != count)
        return FAIL_INPUT(error, "each row of entry_values must have a value for each of entry_names");
    MatrixName own = names[index];
    const cJSON *value = cJSON_GetArrayItem(row, index)->next;
    for (const MatrixName *other = names + index + 1; value; value = value->next, other++) {
        uint8_t allowance;
        TRY(read_allowance(value, &allowance, error));
        const SceneObject *object = own.link >= 0 ? other->object : other->link >= 0 ? own.object : NULL;
        if (own.link >= 0 && other->link >= 0)
            *pair_rule(&matrix->entries, own.link, other->link) = allowance;
        else if (object && allowance == ALLOWED)
            matrix->allowed_object = object->id;
    }
    return LW_OK;
}

static LwStatus read_entries(const PlanningScene *scene, const cJSON *message, MatrixName *found,
                             CollisionMatrix *matrix, LwError *error)
{
    const cJSON *names, *rows;
    int count = 0, index = 0;
    TRY(moveit_read_list(message, "entry_names", MOST_LINKS, &names, error));
    TRY(moveit_read_list(message, "entry_values", MOST_LINKS, &rows, error));
    EACH_ITEM(name, names)
        TRY(look_up(scene, name, found + count++, error));
    if (cJSON_GetArraySize(rows) != count)
        return FAIL_INPUT(error, "entry_values must have a row for each of entry_names");
    EACH_ITEM(row, rows)
        TRY(read_row(row, found, count, index++, matrix, error));
    return LW_OK;
}

static LwStatus read_defaults(const PlanningScene *scene, const cJSON *message, CollisionMatrix *matrix, LwError *error)
{
    const cJSON *names, *values;
    int index = 0;
    TRY(moveit_read_list(message, "default_entry_names", MOST_LINKS, &names, error));
    TRY(moveit_read_list(message, "default_entry_values", MOST_LINKS, &values, error));
    if (cJSON_GetArraySize(names) != cJSON_GetArraySize(values))
        return FAIL_INPUT(error, "default_entry_names and default_entry_values must be lists of one length");
    EACH_ITEM(item, names) {
        MatrixName name;
        uint8_t allowance;
        TRY(look_up(scene, item, &name, error));
        TRY(read_allowance(cJSON_GetArrayItem(values, index++), &allowance, error));
        if (name.link >= 0)
            matrix->defaults[name.link] = allowance;
        else if (name.object && allowance == ALLOWED)
            matrix->allowed_object = name.object->id;
    }
    return LW_OK;
}

/* Turns the matrix's entries into the PairRules that it amounts to: each pair is enabled or ignored. */
static void resolve_defaults(CollisionMatrix *matrix)
{
    const uint8_t *defaults = matrix->defaults;
    for (int32_t a = 0; a < (int32_t)matrix->entries.links; a++) {
        for (int32_t b = a + 1; b < (int32_t)matrix->entries.links; b++) {
            uint8_t *entry = pair_rule(&matrix->entries, a, b),
                    by_default = defaults[a] > defaults[b] ? defaults[a] : defaults[b];
            *entry = (*entry == UNSTATED ? by_default : *entry) == ALLOWED ? PAIR_IGNORED : PAIR_ENABLED;
        }
    }
}

static LwStatus apply_matrix(const PlanningScene *scene, const cJSON *message, MatrixName *names,
                             CollisionMatrix *matrix, LwError *error)
{
    const LoadContext *load = &scene->reader->load;
    TRY(check_keys(message, "entry_names entry_values default_entry_names default_entry_values ", "", error));
    TRY(read_entries(scene, message, names, matrix, error));
    TRY(read_defaults(scene, message, matrix, error));
    if (matrix->allowed_object)
        warn(load, "allowed_collision_matrix lets the robot touch \"%.100s\", but that contact is still checked",
             matrix->allowed_object);
    if (!cJSON_GetArraySize(member(message, "entry_names")))
        return LW_OK; /* as in MoveIt's updates, the SRDF's pairs then stand */
    resolve_defaults(matrix);
    return scene_robot_check_pairs(&scene->reader->robot, load, &scene->layout, &matrix->entries, error);
}

LwStatus moveit_read_matrix(const PlanningScene *scene, const cJSON *message, LwError *error)
{
    size_t links = scene->model->links.count;
    CollisionMatrix matrix = {{NEW_ARRAY(uint8_t, (links * links)), links}, NEW_ARRAY(uint8_t, links)};
    MatrixName *names = NEW_ARRAY(MatrixName, cJSON_GetArraySize(member(message, "entry_names")));
    LwStatus status = matrix.entries.rules && matrix.defaults && names
                          ? apply_matrix(scene, message, names, &matrix, error)
                          : FAIL_MEMORY(error);
    free(matrix.entries.rules);
    free(matrix.defaults);
    free(names);
    return within("allowed_collision_matrix", status, error);
}
