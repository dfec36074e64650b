/* Fits a model: reads the meshes that it names, and puts spheres in the place of its collision geometry. */
#include "fit/fit.h"
#include "io/robot/readers.h"
#include "robot/pair_rules.h"

typedef struct LinkPlan {
    size_t solids, spheres; /* how many it has, without spheres that are off */
    bool left_out;
    float goal;
} LinkPlan;

typedef struct Fitting {
    LwModel *model;
    LwFitDef def;
    LoadContext load;
    Progress progress;
    LinkPlan *plans;    /* [links] */
    bool keeps_spheres; /* links that have only spheres keep them */
    Part *parts;
    int32_t *links; /* of each part */
    size_t count;
} Fitting;

static LwStatus read_link_options(Fitting *fitting, LwError *error)
{
    const LwFitDef *def = &fitting->def;
    for (int32_t i = 0, link; i < def->left_out_count; i++) {
        TRY(model_need_link(fitting->model, def->left_out[i], &link, error));
        fitting->plans[link].left_out = true;
    }
    for (int32_t i = 0, link; i < def->link_count; i++) {
        TRY(model_need_link(fitting->model, def->links[i], &link, error));
        if (!(def->link_bulges[i] > 0.0f && def->link_bulges[i] < INFINITY))
            return FAIL_ARGUMENT(error, "the bulge of link \"%s\" is %g; it must be finite and above 0", def->links[i],
                                 def->link_bulges[i]);
        if (fitting->plans[link].left_out || fitting->plans[link].goal > 0.0f)
            return FAIL_ARGUMENT(error, "link \"%s\" has a bulge, and is also left out or given another",
                                 def->links[i]);
        fitting->plans[link].goal = def->link_bulges[i];
    }
    return LW_OK;
}

static LwStatus in_link(const Fitting *fitting, int32_t link, LwStatus status, LwError *error)
{
    if (status != LW_OK)
        error_add_place(error, "%s: link \"%s\"", fitting->load.path, fitting->model->links.items[link].name);
    return status;
}

static LwStatus count_solids(Fitting *fitting, LwError *error)
{
    LwModel *model = fitting->model;
    TRY(progress_report(&fitting->progress, 0.0, error));
    TRY(model_load_meshes(model, fitting->def.warn, fitting->def.warn_context, error));
    for (const ModelSolid *solid = model->solids.items; solid < model->solids.items + model->solids.count; solid++) {
        if (solid->problem && !fitting->plans[solid->link].left_out)
            return in_link(fitting, solid->link, FAIL_INPUT(error, "%s", solid->problem), error);
        fitting->plans[solid->link].solids++;
    }
    return LW_OK;
}

static void count_spheres(Fitting *fitting)
{
    const LwModel *model = fitting->model;
    /* Spheres that were only for the world are no part of the real shapes. */
    for (size_t i = 0; i < model->spheres.count && !model->spheres_for_world; i++)
        fitting->plans[model->spheres.items[i].link].spheres += model->spheres.items[i].radius >= 0.0f;
    size_t needed = 0;
    for (const LinkPlan *plan = fitting->plans; plan < fitting->plans + model->links.count; plan++)
        needed += plan->left_out ? 0 : plan->solids ? 1 : plan->spheres;
    fitting->keeps_spheres = !fitting->def.sphere_count || needed <= (size_t)fitting->def.sphere_count;
    if (!fitting->keeps_spheres && !model->solids.count)
        warn(&fitting->load, "it has more than %d spheres already, so fewer are fitted around them",
             fitting->def.sphere_count);
}

/* The link's solids and the part's spheres together become the part's shape. */
static LwStatus make_shape(const Fitting *fitting, int32_t link, Part *part, LwError *error)
{
    const LwModel *model = fitting->model;
    LwObstacleDef *defs = NEW_ARRAY(LwObstacleDef, fitting->plans[link].solids + part->spheres.count);
    if (!defs)
        return FAIL_MEMORY(error);
    size_t count = 0;
    for (size_t i = 0; i < model->solids.count; i++) {
        if (model->solids.items[i].link == link) {
            defs[count] = model->solids.items[i].def;
            defs[count++].name = NULL; /* the names of a link's shapes need not differ */
        }
    }
    while (part->spheres.count) {
        Ball ball = part->spheres.items[--part->spheres.count];
        defs[count++] =
            (LwObstacleDef){sizeof *defs, .kind = LW_SPHERE, .pose = {ball.centre.x, ball.centre.y, ball.centre.z},
                            .radius = larger(ball.radius, LEAST_SOLID_SIZE)};
    }
    LwStatus status = as_input_error(shape_create(defs, count, &part->shape, error), error);
    free(defs);
    return in_link(fitting, link, status, error);
}

static LwStatus add_part(Fitting *fitting, int32_t link, LwError *error)
{
    const LwModel *model = fitting->model;
    LinkPlan plan = fitting->plans[link];
    const char *name = model->links.items[link].name;
    if (plan.left_out && (plan.solids || plan.spheres))
        warn(&fitting->load, "link \"%s\" is left out, so nothing will be checked against it", name);
    if (plan.left_out || (!plan.solids && !plan.spheres))
        return LW_OK;
    fitting->links[fitting->count] = link;
    Part *part = fitting->parts + fitting->count++;
    *part = (Part){name, plan.goal, plan.goal > 0.0f,
                   .finished = !plan.solids && (fitting->keeps_spheres || plan.spheres == 1)};
    for (const ModelSphere *sphere = model->spheres.items; sphere < model->spheres.items + model->spheres.count;
         sphere++)
        if (plan.spheres && sphere->link == link && sphere->radius >= 0.0f &&
            !LIST_PUSH(&part->spheres, (Ball){sphere->centre, sphere->radius}))
            return FAIL_MEMORY(error);
    TRY(part->finished ? LW_OK : make_shape(fitting, link, part, error));
    if (part->shape.bound.radius > 25.0f)
        warn(&fitting->load,
             "link \"%s\" is %.0f m across; if its mesh is in millimetres, give it scale=\"0.001 0.001 0.001\"", name,
             2.0f * part->shape.bound.radius);
    return LW_OK;
}

static LwStatus give_spheres(const Fitting *fitting, const LwFitInfo *info, LwModel *fitted, LwError *error)
{
    const Ball *ball = (const Ball *)info->spheres;
    for (int32_t i = 0; i < info->link_count; i++)
        for (const Ball *end = ball + info->link_sphere_counts[i]; ball < end; ball++)
            if (!LIST_PUSH(&fitted->spheres, (ModelSphere){fitting->links[i], ball->centre, ball->radius}))
                return FAIL_MEMORY(error);
    return LW_OK;
}

/* Whether the model checks some shape of one link against some shape of the other, as an MJCF <pair> asks. */
static bool has_solid_pair(const LwModel *model, LinkPair links)
{
    for (size_t i = 0; i < model->solid_pairs.count; i++) {
        LinkPair solids = model->solid_pairs.items[i];
        int32_t a = model->solids.items[solids.a].link, b = model->solids.items[solids.b].link;
        if ((a == links.a && b == links.b) || (a == links.b && b == links.a))
            return true;
    }
    return false;
}

static LwStatus disable_pairs(const Fitting *fitting, const LwFitInfo *info, LwModel *fitted, LwError *error)
{
    const LinkPairs *given = &fitting->model->ignored;
    const bool loses_solids = !(fitting->def.flags & LW_FIT_SELF_SHAPES);
    for (size_t i = 0; i < given->count; i++)
        if (!(loses_solids && has_solid_pair(fitting->model, given->items[i])) &&
            !LIST_PUSH(&fitted->ignored, given->items[i]))
            return FAIL_MEMORY(error);
    for (ptrdiff_t i = 0; i < info->disabled_pair_count; i++) {
        const int32_t *pair = info->disabled_pairs + 2 * i;
        if (!LIST_PUSH(&fitted->ignored, (LinkPair){fitting->links[pair[0]], fitting->links[pair[1]]}))
            return FAIL_MEMORY(error);
        /* A first listed pair must not make the model one whose files list its neighbours. */
        fitted->checks_neighbours = model_lists_neighbours(fitting->model);
        warn(&fitting->load,
             "the real shapes of the links \"%s\" and \"%s\" overlap in every sampled configuration, so "
             "that pair is disabled",
             info->link_names[pair[0]], info->link_names[pair[1]]);
    }
    return LW_OK;
}

/* For LW_FIT_SELF_SHAPES. */
static LwStatus give_self_shapes(const Fitting *fitting, LwModel *fitted, LwError *error)
{
    const LwModel *model = fitting->model;
    TRY(model_copy_shapes(fitted, model, error));
    for (size_t i = fitted->solids.count; i-- > 0;)
        if (fitting->plans[fitted->solids.items[i].link].left_out)
            model_remove_solid(fitted, i);
    fitted->spheres_for_world = true;
    return LW_OK;
}

/* Frees what fitting replaces. */
static void free_geometry(LwModel *model)
{
    model_clear_solids(model);
    free(model->solids.items);
    free(model->solid_pairs.items);
    free(model->spheres.items);
    free(model->ignored.items);
}

static LwStatus fill_fitted(Fitting *fitting, const LwFitInfo *info, LwModel *fitted, LwError *error)
{
    TRY(give_spheres(fitting, info, fitted, error));
    TRY(progress_report(&fitting->progress, 1.0, error));
    TRY(disable_pairs(fitting, info, fitted, error));
    if (fitting->def.flags & LW_FIT_SELF_SHAPES)
        return give_self_shapes(fitting, fitted, error);
    return model_warn_of_overlaps(fitted, fitting->def.warn, fitting->def.warn_context, error);
}

/* Everything that can fail or be cancelled is done on a copy, before the model changes. */
static LwStatus replace_geometry(Fitting *fitting, const LwFitInfo *info, LwError *error)
{
    LwModel *model = fitting->model, fitted = *model;
    memset(&fitted.spheres, 0, sizeof fitted.spheres);
    memset(&fitted.solids, 0, sizeof fitted.solids);
    fitted.solid_pairs = fitted.ignored = (LinkPairs){0};
    fitted.spheres_for_world = false;
    LwStatus status = fill_fitted(fitting, info, &fitted, error);
    free_geometry(status == LW_OK ? model : &fitted);
    TRY(status);
    *model = fitted;
    /* Spheres that were fitted around others need not cover the link once a negative margin has shrunk them. */
    for (size_t i = 0; i < fitting->count; i++) {
        ModelLink *link = model->links.items + fitting->links[i];
        if (fitting->parts[i].shape.world)
            link->self_margin = larger(link->self_margin, 0.0f);
    }
    return LW_OK;
}

static LwStatus fit_model(Fitting *fitting, LwFit **fit, LwError *error)
{
    LwModel *model = fitting->model;
    fitting->load = (LoadContext){model->urdf_path ? model->urdf_path : "robot", model->package_path, fitting->def.warn,
                                  fitting->def.warn_context};
    fitting->plans = NEW_ARRAY(LinkPlan, model->links.count);
    fitting->parts = NEW_ARRAY(Part, model->links.count);
    fitting->links = NEW_ARRAY(int32_t, model->links.count);
    fitting->progress = (Progress){fitting->def.progress, fitting->def.progress_context};
    if (!fitting->plans || !fitting->parts || !fitting->links)
        return FAIL_MEMORY(error);
    TRY(read_link_options(fitting, error));
    TRY(count_solids(fitting, error));
    count_spheres(fitting);
    for (int32_t link = 0; link < (int32_t)model->links.count; link++)
        TRY(add_part(fitting, link, error));
    if (!fitting->count)
        return FAIL_INPUT(error, "%s: no link has <collision> geometry to cover; <visual> geometry is not used",
                          fitting->load.path);
    RobotFit robot = {model, &fitting->def, fitting->parts, fitting->links, fitting->count};
    TRY(fit_robot_links(&robot, &fitting->progress, fit, error));
    return replace_geometry(fitting, lw_fit_info(*fit), error);
}

LwFit *lw_model_fit(LwModel *model, const LwFitDef *def, LwError *error)
{
    Fitting fitting = {model};
    LwFit *fit = NULL;
    locale_t locale = plain_numbers_begin();
    LwStatus status = model ? fit_read_def(def, &fitting.def, error) : fail_missing(error, "the model");
    if (status == LW_OK)
        status = fit_model(&fitting, &fit, error);
    plain_numbers_end(locale);
    for (size_t i = 0; i < fitting.count; i++)
        part_free(fitting.parts + i);
    free(fitting.plans);
    free(fitting.parts);
    free(fitting.links);
    if (status != LW_OK)
        lw_fit_release(fit);
    return handle_or_null(status, fit, error);
}
