/* What a planning scene says about the robot's shape: attached objects, and each link's padding and scale. */
#include "io/scene/moveit.h"

/* A configuration that is called free must be free with what the robot holds, so with a robot these are refused. */
static LwStatus read_attached(const PlanningScene *scene, LwError *error)
{
    const cJSON *attached;
    TRY(moveit_read_list(member(scene->message, "robot_state"), "attached_collision_objects", MOST_LINKS, &attached,
                         error));
    EACH_ITEM(item, attached) {
        const char *id = text_of(member(member(item, "object"), "id"));
        if (scene->model)
            return FAIL_INPUT(
                error,
                "the object \"%.100s\" is attached to the robot, and would not be checked; take it out of "
                "attached_collision_objects, and give the robot its spheres as an attachment",
                id ? id : "");
        TRY(moveit_not_applied(scene, error,
                               "the object \"%.100s\" is attached to the robot and is not part of the world; "
                               "attach its spheres to the robot",
                               id ? id : ""));
    }
    return LW_OK;
}

/* link_padding and link_scale are lists of {link_name, KEY}. */
typedef struct InflationList {
    const char *name, *key, *keys;
    bool is_scale;
} InflationList;

static LwStatus read_inflation(const PlanningScene *scene, InflationList list, const cJSON *item, LinkInflation *links,
                               LwError *error)
{
    const char *name;
    float value = 0.0f;
    int32_t link;
    TRY(check_keys(item, list.keys, "", error));
    TRY(read_text(member(item, "link_name"), "link_name", &name, error));
    TRY(within(name, read_number(member(item, list.key), list.key, &value, error), error));
    if (!(value >= (list.is_scale ? 1e-3f : 0.0f) && value <= 1e3f))
        return FAIL_INPUT(error, "the %s of \"%.100s\" is %g; it must be from %g to 1000", list.key, name, value,
                          list.is_scale ? 1e-3 : 0.0);
    bool changes = value != (list.is_scale ? 1.0f : 0.0f);
    if (!links)
        return changes ? moveit_not_applied(scene, error,
                                            "link \"%.100s\" has a %s of %g, which is applied only if the scene is "
                                            "read with its robot",
                                            name, list.key, value)
                       : LW_OK;
    if (model_need_link(scene->model, name, &link, changes ? error : NULL) != LW_OK)
        return changes ? LW_ERROR_ARGUMENT : LW_OK;
    *(list.is_scale ? &links[link].scale : &links[link].padding) = value;
    return LW_OK;
}

/* `links` is NULL without a model. */
static LwStatus read_inflations(const PlanningScene *scene, LinkInflation *links, LwError *error)
{
    static const InflationList lists[] = {{"link_padding", "padding", "link_name padding ", false},
                                          {"link_scale", "scale", "link_name scale ", true}};
    for (size_t i = 0; links && i < scene->model->links.count; i++)
        links[i] = (LinkInflation){.scale = 1.0f};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        const cJSON *items;
        TRY(moveit_read_list(scene->message, lists[i].name, MOST_LINKS, &items, error));
        EACH_ITEM(item, items)
            TRY(within(lists[i].name, read_inflation(scene, lists[i], item, links, error), error));
    }
    return links ? scene_robot_inflate(&scene->reader->robot, &scene->reader->load, links, error) : LW_OK;
}

LwStatus moveit_read_robot(const PlanningScene *scene, LwError *error)
{
    TRY(read_attached(scene, error));
    const cJSON *matrix = member(scene->message, "allowed_collision_matrix");
    /* Nearly every scene has a matrix, and it changes no obstacle, so this is never an error. */
    if (!scene->model &&
        (first_item(member(matrix, "entry_names")) || first_item(member(matrix, "default_entry_names"))))
        warn(&scene->reader->load, "allowed_collision_matrix is used only if the scene is read with its robot");
    if (!scene->model)
        return read_inflations(scene, NULL, error);
    LinkInflation *links = NEW_ARRAY(LinkInflation, scene->model->links.count);
    LwStatus status = links ? read_inflations(scene, links, error) : FAIL_MEMORY(error);
    free(links);
    return status == LW_OK && matrix ? moveit_read_matrix(scene, matrix, error) : status;
}
