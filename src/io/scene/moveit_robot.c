/* What a planning scene says about the robot's shape: each link's padding and scale, and attached objects. */
#include "io/scene/moveit.h"

#include "io/scene/scene_rules.h"

/* ---- Padding and scale, which MoveIt applies against the world only ---- */

typedef struct LinkInflation {
    float padding, scale;
} LinkInflation;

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
    return LW_OK;
}

/* MoveIt scales each shape about its own centre, which for a sphere is a padding. A link has one padding, so it gets
 * what its neediest sphere does. */
static LwStatus padding_for_scale(const PlanningScene *scene, int32_t link, LinkInflation inflation, float *padding,
                                  LwError *error)
{
    const LwModel *model = scene->model;
    const char *name = model->links.items[link].name;
    for (size_t i = 0; i < model->solids.count && !model->spheres_for_world; i++)
        if (model->solids.items[i].link == link)
            return FAIL_INPUT(error,
                              "link_scale: \"%s\" has a scale of %g, which is applied only to spheres; give it "
                              "link_padding instead",
                              name, inflation.scale);
    float least = INFINITY;
    *padding = 0.0f;
    for (const ModelSphere *sphere = model->spheres.items; sphere < model->spheres.items + model->spheres.count;
         sphere++) {
        if (sphere->link != link || sphere->radius < 0.0f)
            continue;
        float growth = inflation.padding + (inflation.scale - 1.0f) * sphere->radius;
        least = smaller(least, growth);
        *padding = larger(*padding, growth);
    }
    if (least < *padding)
        warn(&scene->reader->load,
             "link_scale becomes a padding of %g for \"%s\", so some of its spheres are up to %g "
             "larger than in MoveIt",
             *padding, name, *padding - least);
    if (least < INFINITY && inflation.scale > 1.0f)
        warn(&scene->reader->load,
             "link_scale enlarges each sphere of \"%s\" about its own centre; if the spheres were fitted around a "
             "larger shape, they may not cover that shape when it is scaled",
             name);
    return LW_OK;
}

static LwStatus pad_links(const PlanningScene *scene, const LinkInflation *links, LwError *error)
{
    for (int32_t link = 0; link < (int32_t)scene->model->links.count; link++) {
        LwRuleDef def = {sizeof def, scene->model->links.items[link].name, .padding = links[link].padding,
                         .a_kind = LW_NAME_LINK};
        if (links[link].scale != 1.0f)
            TRY(padding_for_scale(scene, link, links[link], &def.padding, error));
        if (def.padding > 0.0f)
            TRY(scene_add_rule(scene->reader, def, error));
    }
    return LW_OK;
}

/* ---- Attached objects ---- */

/* MoveIt ignores a touch link that the robot lacks. */
static LwStatus read_touch_links(const PlanningScene *scene, const cJSON *attached, LwObstacleDef *held, LwError *error)
{
    SceneReader *reader = scene->reader;
    const cJSON *names;
    TRY(moveit_read_list(attached, "touch_links", MOST_LINKS, &names, error));
    reader->touch_links.count = 0;
    EACH_ITEM(item, names) {
        const char *name;
        TRY(read_text(item, "each of touch_links", &name, error));
        if (model_find_link(scene->model, name) < 0)
            warn(&reader->load, "the touch link \"%.100s\" is not a link of the robot, and is ignored", name);
        else if (!LIST_PUSH(&reader->touch_links, name))
            return FAIL_MEMORY(error);
    }
    held->touch_links = reader->touch_links.items;
    held->touch_link_count = (int32_t)reader->touch_links.count;
    return LW_OK;
}

/* The frame in which the object's shapes are given, in the frame of the link that holds it. */
static LwStatus place_on_link(PlanningScene *scene, const cJSON *object, const char *link, Pose *pose, LwError *error)
{
    const char *frame;
    Pose header, holder;
    TRY(moveit_read_pose(member(object, "pose"), pose, error));
    TRY(moveit_read_header(object, &frame, error));
    if (frame && strcmp(frame, link) == 0) /* that needs no joint state */
        return LW_OK;
    TRY(moveit_place_frame(scene, frame, &header, error));
    TRY(moveit_place_frame(scene, link, &holder, error));
    *pose = pose_times(pose_inverse(holder), pose_times(header, *pose));
    return LW_OK;
}

static LwStatus hold_object(PlanningScene *scene, const cJSON *attached, const char *id, const LinkInflation *links,
                            LwError *error)
{
    const cJSON *object = member(attached, "object");
    LwObstacleDef held = {.size = sizeof held};
    int32_t link;
    Pose pose;
    TRY(check_keys(attached, "link_name object touch_links ", "detach_posture weight ", error));
    TRY(moveit_check_new_object(object, error));
    if (env_next_named(scene_last_env(scene->reader), id, -1) >= 0)
        return FAIL_INPUT(error, "another object has the same id");
    TRY(read_text(member(attached, "link_name"), "link_name", &held.link, error));
    TRY(model_need_link(scene->model, held.link, &link, error));
    if (links[link].scale != 1.0f)
        return FAIL_INPUT(error, "MoveIt would give it the link_scale of \"%s\"; use link_padding instead", held.link);
    held.padding = links[link].padding;
    TRY(read_touch_links(scene, attached, &held, error));
    TRY(place_on_link(scene, object, held.link, &pose, error));
    return moveit_add_shapes(scene->reader, &(SceneObject){id, object}, pose, &held, error);
}

/* `links` is NULL without a model. */
static LwStatus read_attached(PlanningScene *scene, const LinkInflation *links, LwError *error)
{
    const cJSON *list;
    TRY(moveit_read_list(member(scene->message, "robot_state"), "attached_collision_objects", MOST_LINKS, &list,
                         error));
    EACH_ITEM(attached, list) {
        const char *id;
        TRY(read_text(member(member(attached, "object"), "id"), "an attached object's id", &id, error));
        LwStatus status = links ? hold_object(scene, attached, id, links, error)
                                : moveit_not_applied(scene, error,
                                                     "the object \"%.100s\" is attached to the robot, and is checked "
                                                     "only if the scene is read with its robot",
                                                     id);
        if (status != LW_OK && links)
            error_add_place(error, "attached object \"%.100s\"", id);
        TRY(as_input_error(status, error));
    }
    return LW_OK;
}

/* ---- The whole ---- */

static LwStatus read_with_model(PlanningScene *scene, const cJSON *matrix, LinkInflation *links, LwError *error)
{
    TRY(read_inflations(scene, links, error));
    TRY(pad_links(scene, links, error));
    TRY(read_attached(scene, links, error));
    if (matrix)
        TRY(moveit_read_matrix(scene, matrix, error));
    return scene_apply_rules(scene->reader, error);
}

LwStatus moveit_read_robot(PlanningScene *scene, LwError *error)
{
    const cJSON *matrix = member(scene->message, "allowed_collision_matrix");
    if (scene->model) {
        LinkInflation *links = NEW_ARRAY(LinkInflation, scene->model->links.count);
        LwStatus status = links ? read_with_model(scene, matrix, links, error) : FAIL_MEMORY(error);
        free(links);
        return status;
    }
    /* Nearly every scene has a matrix, and it changes no obstacle, so this is never an error. */
    if (first_item(member(matrix, "entry_names")) || first_item(member(matrix, "default_entry_names")))
        warn(&scene->reader->load, "allowed_collision_matrix is used only if the scene is read with its robot");
    TRY(read_attached(scene, NULL, error));
    return read_inflations(scene, NULL, error);
}
