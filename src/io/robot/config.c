#include "io/robot/config.h"

const cJSON *setting(const cJSON *object, const char *key)
{
    const cJSON *found = NULL;
    EACH_ITEM(item, cJSON_IsObject(object) ? object : NULL)
        found = strcmp(item->string, key) == 0 ? item : found;
    return cJSON_IsNull(found) ? NULL : found;
}

const cJSON *next_setting(const cJSON *object, const cJSON *item)
{
    item = item ? item->next : cJSON_IsObject(object) ? object->child : NULL;
    while (item && setting(object, item->string) != item)
        item = item->next;
    return item;
}

LwStatus refuse_misspelt(const cJSON *object, const char *const *known, LwError *error)
{
    EACH_ITEM(item, cJSON_IsObject(object) ? object : NULL) {
        for (const char *const *key = known; *key; key++) {
            int slips = slips_between(item->string, *key);
            if (strcmp(item->string, *key) != 0 && slips <= (strlen(*key) > 12 ? 2 : 1))
                return FAIL_INPUT(error, "unknown key \"%.80s\"; did you mean \"%s\"?", item->string, *key);
        }
    }
    return LW_OK;
}

LwStatus config_read_urdf(const LoadContext *load, const char *path, LwModel *model, LwError *error)
{
    LoadContext urdf = {path, load->package_path, load->warn, load->warn_context};
    return model_read_file(&urdf, NULL, urdf_read, model, error);
}

static const char *name_of(const cJSON *value)
{
    return value && value->string ? value->string : "it";
}

/* Searches by name take a time that grows with the square of a table's size. */
static LwStatus need_table(const cJSON *value, bool list, const char *content, LwError *error)
{
    if (value && (list ? !cJSON_IsArray(value) : !cJSON_IsObject(value)))
        return FAIL_INPUT(error, "%.100s must be %s", name_of(value), content);
    if (cJSON_GetArraySize(value) > MOST_LINKS)
        return FAIL_INPUT(error, "%.100s has more than the limit of %d entries", name_of(value), MOST_LINKS);
    return LW_OK;
}

static LwStatus check_tables(const RobotConfig *config, LwError *error)
{
    TRY(need_table(config->spheres, false, "links, each with a list of spheres", error));
    TRY(need_table(config->more_spheres, false, "links, each with a list of spheres", error));
    TRY(need_table(config->sphere_links, true, "a list of links", error));
    TRY(need_table(cJSON_IsNumber(config->buffer) ? NULL : config->buffer, false,
                   "a number, or links with a number each", error));
    TRY(need_table(cJSON_IsNumber(config->self_buffer) ? NULL : config->self_buffer, false,
                   "a number, or links with a number each", error));
    TRY(need_table(config->ignore, false, "links, each with a list of links", error));
    TRY(need_table(config->joint_names, true, "a list of joints", error));
    return need_table(config->locks, false, "joints with a value each", error);
}

static LwStatus read_finite(const cJSON *value, float *number, LwError *error)
{
    TRY(read_number(value, name_of(value), number, error));
    return fabsf(*number) < 1e9f ? LW_OK
                                 : FAIL_INPUT(error, "%.100s is %g; it must be finite", name_of(value), *number);
}

static LwStatus buffer_of(const cJSON *buffers, const char *link, float *buffer, LwError *error)
{
    const cJSON *value = cJSON_IsObject(buffers) ? setting(buffers, link) : buffers;
    *buffer = 0.0f;
    return value ? within(name_of(buffers), read_finite(value, buffer, error), error) : LW_OK;
}

static LwStatus add_sphere(const cJSON *item, int32_t link, float buffer, LwModel *model, LwError *error)
{
    float centre[3], radius;
    TRY(read_numbers(setting(item, "center"), "center", centre, 3, error));
    TRY(read_number(setting(item, "radius"), "radius", &radius, error));
    /* A buffer switches a sphere neither on nor off. */
    float grown = radius >= 0.0f ? larger(radius + buffer, 0.0f) : radius;
    return model_add_sphere(model, (ModelSphere){link, float3_at(centre), grown}, error);
}

static LwStatus add_link_spheres(const RobotConfig *config, const cJSON *list, LwModel *model, LwError *error)
{
    int32_t link, index = 0;
    float buffer;
    TRY(model_need_link(model, list->string, &link, error));
    TRY(buffer_of(config->buffer, list->string, &buffer, error));
    if (!cJSON_IsArray(list))
        return FAIL_INPUT(error, "%.100s must be a list of spheres, each with a center and a radius", list->string);
    EACH_ITEM(item, list) {
        LwStatus status = add_sphere(item, link, buffer, model, error);
        if (status != LW_OK) {
            error_add_place(error, "%.100s[%d]", list->string, index);
            return status;
        }
        index++;
    }
    return LW_OK;
}

static const cJSON *first_listed(const cJSON *names, const char *name)
{
    EACH_ITEM(item, names)
        if (text_of(item) && strcmp(text_of(item), name) == 0)
            return item;
    return NULL;
}

static LwStatus add_spheres(const LoadContext *load, const RobotConfig *config, const cJSON *spheres, LwModel *model,
                            LwError *error)
{
    EACH_ITEM(item, config->sphere_links) {
        const char *name;
        TRY(read_text(item, "each of collision_link_names", &name, error));
        if (setting(spheres, name) && first_listed(config->sphere_links, name) == item)
            TRY(add_link_spheres(config, setting(spheres, name), model, error));
    }
    EACH_ITEM(list, spheres) {
        if (setting(spheres, list->string) != list) {
            if (list->child)
                warn(load, "link \"%.100s\" is repeated among the spheres; only its last entry counts", list->string);
        } else if (!config->sphere_links) {
            TRY(add_link_spheres(config, list, model, error));
        } else if (!first_listed(config->sphere_links, list->string)) {
            warn(load, "link \"%.100s\" is not in collision_link_names, so its spheres are left out", list->string);
        }
    }
    return LW_OK;
}

/* The file's spheres take the place of all that the URDF has. */
static LwStatus replace_geometry(const LoadContext *load, const RobotConfig *config, LwModel *model, LwError *error)
{
    bool *bare = NEW_ARRAY(bool, model->links.count);
    if (!bare)
        return FAIL_MEMORY(error);
    for (; model->solids.count; free(model->solids.items[model->solids.count].file))
        bare[model->solids.items[--model->solids.count].link] = true;
    while (model->spheres.count)
        bare[model->spheres.items[--model->spheres.count].link] = true;
    LwStatus status = add_spheres(load, config, config->spheres, model, error);
    if (status == LW_OK)
        status = add_spheres(load, config, config->more_spheres, model, error);
    for (size_t i = 0; i < model->spheres.count; i++)
        bare[model->spheres.items[i].link] &= model->spheres.items[i].radius < 0.0f;
    for (size_t i = 0; status == LW_OK && i < model->links.count; i++)
        if (bare[i])
            warn(load, "link \"%s\" has collision geometry in the URDF but no spheres here, so it is never checked",
                 model->links.items[i].name);
    free(bare);
    return within(name_of(config->spheres), status, error);
}

static int32_t find_or_warn(const LoadContext *load, const LwModel *model, const cJSON *table, const char *name)
{
    int32_t link;
    LwError why;
    if (model_need_link(model, name, &link, &why) == LW_OK)
        return link;
    warn(load, "%s: %s", name_of(table), why.message);
    return -1;
}

static LwStatus read_buffers(const LoadContext *load, const RobotConfig *config, LwModel *model, LwError *error)
{
    for (ModelLink *link = model->links.items; link < model->links.items + model->links.count; link++)
        TRY(buffer_of(config->self_buffer, link->name, &link->self_margin, error));
    EACH_SETTING(item, config->buffer)
        find_or_warn(load, model, config->buffer, item->string);
    EACH_SETTING(item, config->self_buffer)
        find_or_warn(load, model, config->self_buffer, item->string);
    return LW_OK;
}

static LwStatus read_ignored(const LoadContext *load, const cJSON *ignore, LwModel *model, LwError *error)
{
    model->checks_neighbours = ignore != NULL;
    EACH_SETTING(list, ignore) {
        TRY(need_table(list, true, "a list of links", error));
        int32_t link = find_or_warn(load, model, ignore, list->string);
        EACH_ITEM(item, list) {
            const char *name;
            TRY(within(list->string, read_text(item, "each link", &name, error), error));
            LinkPair pair = {link, find_or_warn(load, model, ignore, name)};
            if (pair.a >= 0 && pair.b >= 0 && !LIST_PUSH(&model->ignored, pair))
                return FAIL_MEMORY(error);
        }
    }
    return LW_OK;
}

static LwStatus read_locks(const LoadContext *load, const RobotConfig *config, LwModel *model, LwError *error)
{
    EACH_SETTING(item, config->locks) {
        int32_t index;
        float value;
        LwError why;
        TRY(read_finite(item, &value, error));
        if (model_need_joint(model, item->string, &index, &why) != LW_OK) {
            warn(load, "%s: %s", name_of(config->locks), why.message);
            continue;
        }
        ModelJoint *joint = model->joints.items + index;
        joint->value = value;
        joint->locked = !config->locks_the_rest && joint->type != LW_JOINT_FIXED;
    }
    return LW_OK;
}

static LwStatus read_joint_names(const cJSON *names, LwModel *model, LwError *error)
{
    model->has_chosen = names != NULL;
    EACH_ITEM(item, names) {
        const char *name;
        int32_t index;
        TRY(read_text(item, "each joint", &name, error));
        TRY(model_need_joint(model, name, &index, error));
        const ModelJoint *joint = model->joints.items + index;
        if (first_listed(names, name) != item)
            return FAIL_INPUT(error, "joint \"%s\" is repeated", name);
        if (joint->type == LW_JOINT_FIXED)
            return FAIL_INPUT(error, "joint \"%s\" is fixed in the URDF", name);
        if (!joint->locked && !joint->mimic && !LIST_PUSH(&model->chosen, index))
            return FAIL_MEMORY(error);
    }
    return LW_OK;
}

/* Those that carry spheres, and those that they mimic. The walks are bounded, as loops are refused only later. */
static void mark_carriers(const LwModel *model, bool *carries)
{
    for (size_t i = 0; i < model->spheres.count; i++)
        for (int32_t joint = model->links.items[model->spheres.items[i].link].joint; joint >= 0 && !carries[joint];
             joint = model->links.items[model->joints.items[joint].parent].joint)
            carries[joint] = true;
    for (size_t i = 0; i < model->joints.count; i++)
        for (int32_t joint = (int32_t)i; carries[joint] && model->joints.items[joint].mimic &&
                                         (joint = model_find_joint(model, model->joints.items[joint].mimic)) >= 0 &&
                                         !carries[joint];)
            carries[joint] = true;
}

/* A joint that moves no spheres need not be mentioned. Any other is refused when a robot is made, unless it is
 * locked by then. */
static LwStatus lock_unmentioned(const RobotConfig *config, LwModel *model, LwError *error)
{
    bool *stays_free = NEW_ARRAY(bool, model->joints.count);
    if (!stays_free)
        return FAIL_MEMORY(error);
    if (!config->locks_the_rest)
        mark_carriers(model, stays_free);
    for (size_t i = 0; i < model->chosen.count; i++)
        stays_free[model->chosen.items[i]] = true;
    for (size_t i = 0; model->has_chosen && i < model->joints.count; i++) {
        ModelJoint *joint = model->joints.items + i;
        joint->locked |= !stays_free[i] && !joint->mimic && joint->type != LW_JOINT_FIXED;
    }
    free(stays_free);
    return LW_OK;
}

LwStatus config_apply(const LoadContext *load, const RobotConfig *config, LwModel *model, LwError *error)
{
    TRY(check_tables(config, error));
    if (config->spheres)
        TRY(replace_geometry(load, config, model, error));
    TRY(read_buffers(load, config, model, error));
    TRY(within(name_of(config->ignore), read_ignored(load, config->ignore, model, error), error));
    TRY(within(name_of(config->locks), read_locks(load, config, model, error), error));
    TRY(within("cspace: joint_names", read_joint_names(config->joint_names, model, error), error));
    TRY(lock_unmentioned(config, model, error));
    int32_t base;
    if (!config->base_link)
        return LW_OK;
    TRY(within("the base link", model_need_link(model, config->base_link, &base, error), error));
    return model_keep_subtree(load, model, base, error);
}
