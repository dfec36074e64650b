#include "io/scene/scene_robot.h"

static bool same_inflation(LinkInflation a, LinkInflation b)
{
    return a.padding == b.padding && a.scale == b.scale;
}

static LinkInflation inflation_of(const ModelLink *link)
{
    return (LinkInflation){link->padding, link->scale};
}

LwStatus scene_robot_inflate(SceneRobot *robot, const LoadContext *load, const LinkInflation *links, LwError *error)
{
    const LwModel *model = robot->model;
    for (size_t i = 0; i < model->solids.count; i++) {
        int32_t link = model->solids.items[i].link;
        if (!same_inflation(links[link], (LinkInflation){.scale = 1.0f}))
            return FAIL_INPUT(error,
                              "link \"%s\" is padded or scaled, but its collision geometry is not spheres; fit the "
                              "robot before reading the scene",
                              model->links.items[link].name);
    }
    bool is_first = !robot->inflations && !model->has_scene_padding, warned_different = false, warned_scale = false;
    if (!robot->inflations) {
        if (!(robot->inflations = NEW_ARRAY(LinkInflation, model->links.count)))
            return FAIL_MEMORY(error);
        for (size_t i = 0; i < model->links.count; i++)
            robot->inflations[i] = is_first ? links[i] : inflation_of(model->links.items + i);
    }
    for (size_t i = 0; i < model->links.count; i++) {
        LinkInflation *kept = robot->inflations + i;
        const char *name = model->links.items[i].name;
        if (!warned_different && (warned_different = !same_inflation(*kept, links[i])))
            warn(load,
                 "the padding or scale of link \"%s\" differs from an earlier scene's; the robot takes the larger in "
                 "all",
                 name);
        if (!warned_scale && (warned_scale = links[i].scale > 1.0f))
            warn(load,
                 "link_scale enlarges each sphere of \"%s\" about its own centre; if the spheres were fitted around a "
                 "larger shape, they may not cover that shape when it is scaled",
                 name);
        *kept = (LinkInflation){larger(kept->padding, links[i].padding), larger(kept->scale, links[i].scale)};
    }
    return LW_OK;
}

/* MoveIt inflates links against the world only. A link has one self margin, so where scaling has grown its spheres
 * unequally, the margin takes back the least growth: between links no sphere is ever smaller than its own size. */
static void inflate_link(LwModel *model, int32_t index, LinkInflation to)
{
    ModelLink *link = model->links.items + index;
    float least_before = INFINITY, least_after = INFINITY;
    for (ModelSphere *sphere = model->spheres.items; sphere < model->spheres.items + model->spheres.count; sphere++) {
        if (sphere->link != index || sphere->radius < 0.0f)
            continue;
        float own = larger(sphere->radius - link->padding, 0.0f) / link->scale;
        least_before = smaller(least_before, sphere->radius - own);
        sphere->radius = own * to.scale + to.padding;
        least_after = smaller(least_after, sphere->radius - own);
    }
    if (least_after < INFINITY)
        link->self_margin += least_before - least_after;
    link->padding = to.padding;
    link->scale = to.scale;
}

typedef struct PairSurvey {
    bool *has_geometry; /* [links] */
    bool *skipped;      /* [links, links]: the pairs that the scene checks and the model does not */
    size_t skipped_count;
    size_t allowed_count; /* of the pairs that the model checks and the scene does not */
    LinkPair allowed;     /* the first of those */
} PairSurvey;

static void survey_pairs(const LwModel *model, const Layout *layout, const PairRules *wanted, PairSurvey *survey)
{
    size_t links = model->links.count;
    for (size_t i = 0; i < model->spheres.count; i++)
        survey->has_geometry[model->spheres.items[i].link] |= model->spheres.items[i].radius >= 0.0f;
    for (size_t i = 0; i < model->solids.count; i++)
        survey->has_geometry[model->solids.items[i].link] = true;
    for (int32_t a = 0; a < (int32_t)links; a++) {
        for (int32_t b = a + 1; survey->has_geometry[a] && b < (int32_t)links; b++) {
            bool checked = layout->checked[a * links + b], enabled = *pair_rule(wanted, a, b) == PAIR_ENABLED;
            if (!survey->has_geometry[b] || checked == enabled)
                continue;
            if (checked) {
                survey->allowed = survey->allowed_count++ ? survey->allowed : (LinkPair){a, b};
            } else if (model_rigid_root(model, a) != model_rigid_root(model, b)) {
                survey->skipped[a * links + b] = survey->skipped[b * links + a] = true;
                survey->skipped_count++;
            }
        }
    }
}

/* A scene's matrix is usually made for the robot's meshes. Where the robot's own files skip a pair whose spheres
 * always overlap, checking it would make every configuration collide, so those files stand. */
static LwStatus enable_skipped(SceneRobot *robot, const LoadContext *load, Layout layout, bool *skipped, LwError *error)
{
    const LwModel *model = robot->model;
    size_t links = model->links.count;
    if (!robot->pairs.rules)
        TRY(pair_rules_read(model, &robot->pairs, error));
    layout.checked = skipped;
    bool *always = layout_always_overlapping(model, &layout);
    if (!always)
        return FAIL_MEMORY(error);
    for (int32_t a = 0; a < (int32_t)links; a++) {
        for (int32_t b = a + 1; b < (int32_t)links; b++) {
            if (always[a * links + b])
                warn(load,
                     "allowed_collision_matrix checks the links \"%s\" and \"%s\", but the robot skips that pair and "
                     "its "
                     "spheres always overlap, so it stays unchecked",
                     model->links.items[a].name, model->links.items[b].name);
            else if (skipped[a * links + b])
                *pair_rule(&robot->pairs, a, b) = PAIR_ENABLED;
        }
    }
    free(always);
    return LW_OK;
}

LwStatus scene_robot_check_pairs(SceneRobot *robot, const LoadContext *load, const Layout *layout,
                                 const PairRules *wanted, LwError *error)
{
    const LwModel *model = robot->model;
    size_t links = model->links.count;
    PairSurvey survey = {NEW_ARRAY(bool, links), NEW_ARRAY(bool, (links * links))};
    LwStatus status = survey.has_geometry && survey.skipped ? LW_OK : FAIL_MEMORY(error);
    if (status == LW_OK)
        survey_pairs(model, layout, wanted, &survey);
    if (survey.allowed_count)
        warn(load,
             "allowed_collision_matrix allows %zu pair%s of links, such as \"%s\" and \"%s\", that the robot still "
             "checks; disable them in its SRDF",
             survey.allowed_count, survey.allowed_count == 1 ? "" : "s", model->links.items[survey.allowed.a].name,
             model->links.items[survey.allowed.b].name);
    if (survey.skipped_count)
        status = enable_skipped(robot, load, *layout, survey.skipped, error);
    free(survey.has_geometry);
    free(survey.skipped);
    return status;
}

static int highest_first(const void *a, const void *b)
{
    return *(const int32_t *)b - *(const int32_t *)a;
}

LwStatus scene_robot_commit(const SceneRobot *robot, LwError *error)
{
    LwModel *model = robot->model;
    if (robot->pairs.rules)
        TRY(pair_rules_write(&robot->pairs, model, error));
    if (robot->scenery.count)
        qsort(robot->scenery.items, robot->scenery.count, sizeof(int32_t), highest_first);
    for (size_t i = 0; i < robot->scenery.count; i++)
        model_remove_solid(model, (size_t)robot->scenery.items[i]);
    if (!robot->inflations)
        return LW_OK;
    for (int32_t link = 0; link < (int32_t)model->links.count; link++)
        if (!same_inflation(inflation_of(model->links.items + link), robot->inflations[link]))
            inflate_link(model, link, robot->inflations[link]);
    model->has_scene_padding = true;
    return LW_OK;
}

void scene_robot_free(SceneRobot *robot)
{
    free(robot->inflations);
    free(robot->pairs.rules);
    free(robot->scenery.items);
}
