/* The spheres and buffers of a robot YAML or an XRDF. */
#include "io/robot/config.h"

static LwStatus buffer_of(const cJSON *buffers, const char *link, float *buffer, LwError *error)
{
    const cJSON *value = cJSON_IsNumber(buffers) ? buffers : setting(buffers, link);
    *buffer = 0.0f;
    return value ? within(config_key(buffers), config_read_finite(value, buffer, error), error) : LW_OK;
}

static LwStatus add_sphere(const cJSON *item, int32_t link, float buffer, LwModel *model, LwError *error)
{
    float centre[3], radius;
    TRY(read_numbers(setting(item, "center"), "center", centre, 3, error));
    TRY(read_number(setting(item, "radius"), "radius", &radius, error));
    /* As in cuRobo, a sphere is on if its radius with the buffer is not negative. No buffer switches one off. */
    float grown = radius >= 0.0f || radius + buffer >= 0.0f ? larger(radius + buffer, 0.0f) : radius;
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

static LwStatus add_spheres(const LoadContext *load, const RobotConfig *config, const cJSON *spheres, LwModel *model,
                            LwError *error)
{
    EACH_ITEM(item, config->sphere_links) {
        const char *name;
        TRY(read_text(item, "each of collision_link_names", &name, error));
        if (setting(spheres, name) && config_first_listed(config->sphere_links, name) == item)
            TRY(add_link_spheres(config, setting(spheres, name), model, error));
    }
    EACH_ITEM(list, spheres) {
        if (setting(spheres, list->string) != list) {
            if (list->child)
                warn(load, "link \"%.100s\" is repeated among the spheres; only its last entry counts", list->string);
        } else if (!config->sphere_links) {
            TRY(add_link_spheres(config, list, model, error));
        } else if (!config_first_listed(config->sphere_links, list->string)) {
            warn(load, "link \"%.100s\" is not in collision_link_names, so its spheres are left out", list->string);
        }
    }
    return LW_OK;
}

/* The file's spheres replace all of the URDF's collision geometry. */
static LwStatus replace_geometry(const LoadContext *load, const RobotConfig *config, LwModel *model, LwError *error)
{
    bool *bare = NEW_ARRAY(bool, model->links.count);
    if (!bare)
        return FAIL_MEMORY(error);
    for (size_t i = 0; i < model->solids.count; i++)
        bare[model->solids.items[i].link] = true;
    model_clear_solids(model);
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
    return within(config_key(config->spheres), status, error);
}

static LwStatus read_buffers(const LoadContext *load, const RobotConfig *config, LwModel *model, LwError *error)
{
    for (ModelLink *link = model->links.items; link < model->links.items + model->links.count; link++) {
        float world_buffer = 0.0f;
        TRY(buffer_of(config->self_buffer, link->name, &link->self_margin, error));
        if (config->is_xrdf)
            TRY(buffer_of(config->buffer, link->name, &world_buffer, error));
        link->self_margin -= world_buffer; /* which the radii already include */
    }
    EACH_SETTING(item, config->buffer)
        config_find_link(load, model, config->buffer, item->string);
    EACH_SETTING(item, config->self_buffer)
        config_find_link(load, model, config->self_buffer, item->string);
    return LW_OK;
}

LwStatus config_apply_spheres(const LoadContext *load, const RobotConfig *config, LwModel *model, LwError *error)
{
    if (config->spheres)
        TRY(replace_geometry(load, config, model, error));
    return read_buffers(load, config, model, error);
}
