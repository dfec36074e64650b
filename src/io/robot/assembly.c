/* An assembly: a small JSON or YAML file that mounts several robots as one model. */
#include "io/robot/config.h"
#include "world/shape_fields.h"

#include <leeway/mount.h>

enum { MOST_ASSEMBLED_ROBOTS = 256 };

/* Sets *list to a member that may be absent. */
static LwStatus read_list(const cJSON *object, const char *key, int most, const cJSON **list, LwError *error)
{
    if ((*list = member(object, key)) && !cJSON_IsArray(*list))
        return FAIL_INPUT(error, "%s must be a list", key);
    return cJSON_GetArraySize(*list) > most ? FAIL_INPUT(error, "%s has more than the limit of %d entries", key, most)
                                            : LW_OK;
}

/* Leaves *text alone if the member is absent. */
static LwStatus read_optional_text(const cJSON *object, const char *key, const char **text, LwError *error)
{
    return member(object, key) ? read_text(member(object, key), key, text, error) : LW_OK;
}

static LwStatus choose_joints(const cJSON *entry, LwModel *part, LwError *error)
{
    const cJSON *list;
    TRY(read_list(entry, "joints", MOST_JOINTS, &list, error));
    if (!list)
        return LW_OK;
    const char **names = NEW_ARRAY(const char *, cJSON_GetArraySize(list));
    LwStatus status = names ? LW_OK : FAIL_MEMORY(error);
    int32_t count = 0;
    EACH_ITEM(item, list)
        status = status == LW_OK ? read_text(item, "each joint", names + count++, error) : status;
    if (status == LW_OK)
        status = lw_model_choose_joints(part, names, count, error);
    free((void *)names);
    return within("joints", status, error);
}

static LwStatus lock_joints(const cJSON *locks, LwModel *part, LwError *error)
{
    if (locks && (!cJSON_IsObject(locks) || cJSON_GetArraySize(locks) > MOST_JOINTS))
        return FAIL_INPUT(error, "it must be joints with a value each, as in {finger: 0.04}");
    EACH_ITEM(lock, locks) {
        float numbers[3 + QUATERNION_NUMBERS];
        int count = cJSON_IsArray(lock) ? cJSON_GetArraySize(lock) : 1;
        if (cJSON_GetObjectItemCaseSensitive(locks, lock->string) != lock)
            return FAIL_INPUT(error, "joint \"%.100s\" is repeated", lock->string);
        if (count > (int)COUNT_OF(numbers))
            return FAIL_INPUT(error, "%.100s has %d numbers; no joint has so many", lock->string, count);
        TRY(cJSON_IsArray(lock) ? read_numbers(lock, lock->string, numbers, count, error)
                                : read_number(lock, lock->string, numbers, error));
        TRY(lw_model_lock_joint_at(part, lock->string, numbers, count, error));
    }
    return LW_OK;
}

static LwStatus read_part(const LoadContext *load, const cJSON *entry, LwModelDef def, LwModel *part, LwError *error)
{
    static const char *const keys[] = {"file_path", "srdf", "urdf"};
    char *paths[COUNT_OF(keys)] = {0};
    LwStatus status = LW_OK;
    for (size_t i = 0; status == LW_OK && i < COUNT_OF(keys); i++) {
        const char *given;
        if ((!i || member(entry, keys[i])) &&
            (status = read_text(member(entry, keys[i]), keys[i], &given, error)) == LW_OK)
            status = within(keys[i], find_file(load, given, paths + i, error), error);
    }
    def.text = NULL;
    def.path = paths[0];
    def.srdf = paths[1];
    def.urdf = paths[2];
    if (status == LW_OK && (status = read_optional_text(entry, "up_axis", &def.up_axis, error)) == LW_OK)
        status = model_read_files(&def, true, part, error);
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        free(paths[i]);
    TRY(status);
    TRY(choose_joints(entry, part, error));
    return within("lock", lock_joints(member(entry, "lock"), part, error), error);
}

static LwStatus read_place(const cJSON *entry, LwMountDef *place, LwError *error)
{
    const char *joint = "fixed";
    LwJointType type;
    TRY(read_optional_text(entry, "link", &place->link, error));
    TRY(read_optional_text(entry, "joint", &joint, error));
    if (!joint_type_from_name(joint, &type))
        return fail_unknown("joint", joint, "fixed planar floating ", error);
    place->type = type;
    if (!member(entry, "pose"))
        return LW_OK;
    TRY(read_numbers(member(entry, "pose"), "pose", place->pose, 7, error));
    return check_pose(place->pose, error);
}

static LwStatus mount_robot(const LoadContext *load, const cJSON *entry, const LwModelDef *def, LwModel *model,
                            LwError *error)
{
    const char *name;
    LwMountDef place = {sizeof place};
    TRY(check_keys(entry, "name file_path srdf urdf up_axis link pose joint joints lock ", "", error));
    EACH_ITEM(item, entry) /* a forgotten pose must not put the robot at the origin */
        if (cJSON_IsNull(item))
            return FAIL_INPUT(error, "%s has no value; give one, or leave the key out", item->string);
    TRY(read_text(member(entry, "name"), "name", &name, error));
    TRY(read_place(entry, &place, error));
    LwModel *part = NEW(LwModel);
    char *prefix = text_format("%s%s", name, *name ? "/" : "");
    place.part = part;
    place.prefix = prefix;
    LwStatus status = part && prefix ? read_part(load, entry, *def, part, error) : FAIL_MEMORY(error);
    if (status == LW_OK)
        status = lw_model_mount(model, &place, error);
    lw_model_release(part);
    free(prefix);
    return status;
}

static LwStatus ignore_pairs(const cJSON *pairs, LwModel *model, LwError *error)
{
    EACH_ITEM(pair, pairs) {
        const char *first, *second;
        if (!cJSON_IsArray(pair) || cJSON_GetArraySize(pair) != 2)
            return FAIL_INPUT(error, "each entry must be two links, as in [left/wrist, hand/palm]");
        TRY(read_text(pair->child, "each link", &first, error));
        TRY(read_text(pair->child->next, "each link", &second, error));
        TRY(lw_model_ignore_pair(model, first, second, error));
    }
    return LW_OK;
}

LwStatus assembly_read(const LoadContext *load, const cJSON *root, const LwModelDef *def, LwModel *model,
                       LwError *error)
{
    const cJSON *robots, *ignored;
    if (def->urdf || def->up_axis)
        return FAIL_ARGUMENT(error, "is an assembly, in which each robot has its own urdf and up_axis");
    TRY(check_keys(root, "robots ignore ", "", error));
    TRY(read_list(root, "robots", MOST_ASSEMBLED_ROBOTS, &robots, error));
    TRY(read_list(root, "ignore", 1 << 16, &ignored, error));
    if (!first_item(robots))
        return FAIL_INPUT(error, "robots is empty");
    int index = 0;
    EACH_ITEM(entry, robots) {
        LwStatus status = mount_robot(load, entry, def, model, error);
        const char *name = text_of(member(entry, "name"));
        if (status != LW_OK) {
            name ? error_add_place(error, "robot \"%.100s\"", name) : error_add_place(error, "robots[%d]", index);
            return as_input_error(status, error);
        }
        index++;
    }
    return within("ignore", ignore_pairs(ignored, model, error), error);
}
