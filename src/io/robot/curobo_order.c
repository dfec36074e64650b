/* The order in which cuRobo numbers a robot's joints. It walks from the base link to each tool frame, then to each
 * link with spheres, then to the extra links, and takes each joint when it first meets it or one that mimics it. */
#include "io/robot/config.h"
#include "robot/pair_rules.h"

typedef struct TreeWalk {
    const LwModel *model;
    const Layout *layout;
    int32_t *columns; /* of the model's present configuration, in the order in which they were met */
    size_t count;
    bool *link_met, *column_met;
} TreeWalk;

static void walk_to(TreeWalk *walk, int32_t link)
{
    if (link < 0 || walk->link_met[link])
        return;
    walk->link_met[link] = true;
    walk_to(walk, model_parent(walk->model, link));
    int32_t joint = walk->model->links.items[link].joint, column = joint < 0 ? -1 : walk->layout->drives[joint].column;
    if (column >= 0 && !walk->column_met[column]) {
        walk->column_met[column] = true;
        walk->columns[walk->count++] = column;
    }
}

/* `names` is a link's name, a list of names, or an object whose keys are names. Skips the keys of `but`. */
static void walk_to_each(TreeWalk *walk, const cJSON *names, const cJSON *but)
{
    if (text_of(names))
        walk_to(walk, model_find_link(walk->model, text_of(names)));
    EACH_ITEM(item, names) {
        const char *name = cJSON_IsObject(names) ? item->string : text_of(item);
        if (name && !setting(but, name))
            walk_to(walk, model_find_link(walk->model, name));
    }
}

static void walk_as_curobo(TreeWalk *walk, const RobotConfig *config)
{
    for (size_t i = 0; i < COUNT_OF(config->tool_frames) && !walk->link_met[walk->layout->order[0]]; i++) {
        const cJSON *frames = config->tool_frames[i]; /* the very first frame is walked to even if it is extra */
        walk_to_each(walk, cJSON_IsArray(frames) ? frames->child : frames, NULL);
    }
    for (size_t i = 0; i < COUNT_OF(config->tool_frames); i++)
        walk_to_each(walk, config->tool_frames[i], config->extra_links);
    walk_to_each(walk, config->sphere_links ? config->sphere_links : config->spheres, config->extra_links);
    EACH_SETTING(link, config->extra_links)
        walk_to_each(walk, setting(link, "parent_link_name"), config->extra_links);
    walk_to_each(walk, config->extra_links, NULL);
    for (size_t i = 0; i < walk->model->spheres.count; i++) /* no joint that moves a sphere may be left out */
        walk_to(walk, walk->model->spheres.items[i].link);
    for (size_t i = 0; i < walk->model->solids.count; i++)
        walk_to(walk, walk->model->solids.items[i].link);
}

static void warn_if_different(const LoadContext *load, const TreeWalk *walk)
{
    size_t joints = walk->layout->columns.count, different = 0, first = 0;
    for (size_t i = 0; i < joints; i++)
        if (i >= walk->count || walk->columns[i] != (int32_t)i)
            first = different++ ? first : i;
    if (different)
        warn(load,
             "its order of joints differs from cuRobo's at %zu of %zu positions, first at \"%s\"; choose with "
             "--joint-order file or curobo (joint_order in C and Python)",
             different, joints, walk->model->joints.items[walk->layout->columns.items[first]].name);
}

/* cuRobo has no joints off its walk. They move no spheres, and are locked at zero. */
static LwStatus choose_in_order(const TreeWalk *walk, LwModel *model, LwError *error)
{
    const int32_t *joints = walk->layout->columns.items;
    if (!LIST_RESERVE(&model->chosen, walk->count))
        return FAIL_MEMORY(error);
    for (size_t column = 0; column < walk->layout->columns.count; column++)
        model->joints.items[joints[column]].locked = !walk->column_met[column];
    for (size_t i = 0; i < walk->count; i++)
        model->chosen.items[i] = joints[walk->columns[i]];
    model->chosen.count = walk->count;
    model->has_chosen = true;
    return LW_OK;
}

static LwStatus order_joints(const LoadContext *load, const RobotConfig *config, const Layout *layout, LwModel *model,
                             LwError *error)
{
    size_t columns = layout->columns.count;
    TreeWalk walk = {model, layout, NEW_ARRAY(int32_t, columns), .link_met = NEW_ARRAY(bool, model->links.count),
                     .column_met = NEW_ARRAY(bool, columns)};
    LwStatus status = walk.columns && walk.link_met && walk.column_met ? LW_OK : FAIL_MEMORY(error);
    if (status == LW_OK) {
        walk_as_curobo(&walk, config);
        if (config->joint_order == LW_JOINT_ORDER_CUROBO)
            status = choose_in_order(&walk, model, error);
        else
            warn_if_different(load, &walk);
    }
    free(walk.columns);
    free(walk.link_met);
    free(walk.column_met);
    return status;
}

/* Names that are no link's are passed over, unless cuRobo's order was asked for: they would change it. */
static LwStatus check_tool_frames(const RobotConfig *config, const cJSON *frames, const LwModel *model, LwError *error)
{
    int32_t link;
    if (cJSON_GetArraySize(frames) > MOST_LINKS)
        return FAIL_INPUT(error, "it has more than the limit of %d entries", MOST_LINKS);
    if (!frames || config->joint_order != LW_JOINT_ORDER_CUROBO)
        return LW_OK;
    if (!cJSON_IsArray(frames))
        return model_need_link(model, text_of(frames), &link, error);
    EACH_ITEM(frame, frames)
        TRY(model_need_link(model, text_of(frame), &link, error));
    return LW_OK;
}

LwStatus config_order_joints(const LoadContext *load, const RobotConfig *config, LwModel *model, LwError *error)
{
    bool required = config->joint_order == LW_JOINT_ORDER_CUROBO, has_tool_frames = false;
    for (size_t i = 0; i < COUNT_OF(config->tool_frames); i++) {
        const cJSON *frames = config->tool_frames[i];
        TRY(within(config_key(frames), check_tool_frames(config, frames, model, error), error));
        has_tool_frames |= text_of(frames) || cJSON_GetArraySize(frames);
    }
    if (required && !has_tool_frames)
        return FAIL_INPUT(error, "it has no tool_frames or ee_link, from which cuRobo's order of joints follows");
    if (config->joint_order == LW_JOINT_ORDER_FILE || !has_tool_frames)
        return LW_OK;
    Layout layout;
    LwStatus status = required ? layout_build(model, &layout, error) : layout_build_unchosen(model, &layout, NULL);
    if (status == LW_OK)
        status = order_joints(load, config, &layout, model, error);
    else if (!required) /* if the links are not one tree, lw_robot_create says so */
        status = status == LW_ERROR_MEMORY ? FAIL_MEMORY(error) : LW_OK;
    layout_free(&layout);
    return as_input_error(status, error);
}
