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
    TRY(model_read_file(&urdf, NULL, urdf_read, model, error));
    model->ignored.count = 0; /* cuRobo and Isaac do not apply Drake's collision filter groups */
    return LW_OK;
}

const char *config_key(const cJSON *value)
{
    return value && value->string ? value->string : "it";
}

/* Tables are limited in size because each entry is searched for by name, which takes quadratic time. */
static LwStatus need_table(const cJSON *value, bool list, const char *content, LwError *error)
{
    if ((cJSON_IsArray(value) || cJSON_IsObject(value)) && !value->child)
        return LW_OK; /* cuRobo writes [] for an empty table */
    if (value && (list ? !cJSON_IsArray(value) : !cJSON_IsObject(value)))
        return FAIL_INPUT(error, "%.100s must be %s", config_key(value), content);
    if (cJSON_GetArraySize(value) > MOST_LINKS)
        return FAIL_INPUT(error, "%.100s has more than the limit of %d entries", config_key(value), MOST_LINKS);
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

LwStatus config_read_finite(const cJSON *value, float *number, LwError *error)
{
    TRY(read_number(value, config_key(value), number, error));
    return fabsf(*number) < 1e9f ? LW_OK
                                 : FAIL_INPUT(error, "%.100s is %g; it must be finite", config_key(value), *number);
}

const cJSON *config_first_listed(const cJSON *names, const char *name)
{
    EACH_ITEM(item, names)
        if (text_of(item) && strcmp(text_of(item), name) == 0)
            return item;
    return NULL;
}

int32_t config_find_link(const LoadContext *load, const LwModel *model, const cJSON *table, const char *name)
{
    int32_t link;
    LwError why;
    if (model_need_link(model, name, &link, &why) == LW_OK)
        return link;
    warn(load, "%s: %s", config_key(table), why.message);
    return -1;
}

static LwStatus read_ignored(const LoadContext *load, const cJSON *ignore, LwModel *model, LwError *error)
{
    EACH_SETTING(list, ignore) {
        TRY(need_table(list, true, "a list of links", error));
        int32_t link = config_find_link(load, model, ignore, list->string);
        EACH_ITEM(item, list) {
            const char *name;
            TRY(within(list->string, read_text(item, "each link", &name, error), error));
            LinkPair pair = {link, config_find_link(load, model, ignore, name)};
            if (pair.a >= 0 && pair.b >= 0 && !LIST_PUSH(&model->ignored, pair))
                return FAIL_MEMORY(error);
        }
    }
    return LW_OK;
}

LwStatus config_apply(const LoadContext *load, const RobotConfig *config, LwModel *model, LwError *error)
{
    TRY(check_tables(config, error));
    TRY(config_apply_spheres(load, config, model, error));
    model->checks_neighbours = config->checks_neighbours;
    TRY(within(config_key(config->ignore), read_ignored(load, config->ignore, model, error), error));
    TRY(config_apply_joints(load, config, model, error));
    if (config->base_link) {
        int32_t base;
        TRY(within("the base link", model_need_link(model, config->base_link, &base, error), error));
        TRY(model_keep_subtree(load, model, base, error));
    }
    return config_order_joints(load, config, model, error);
}
