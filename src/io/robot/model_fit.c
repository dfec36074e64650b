/* Fits a model: reads the meshes that it names, and puts spheres in the place of its collision geometry. */
#include "fit/fit.h"
#include "io/mesh/soup.h"
#include "robot/model.h"

typedef struct LinkPlan {
    size_t solids, spheres;
    bool left_out;
    float goal;
} LinkPlan;

typedef struct Fitting {
    LwModel *model;
    LwFitDef def;
    LoadContext load;
    LinkPlan *plans;
    bool keeps_spheres; /* of the links that have nothing else */
    Part *parts;
    int32_t *links; /* of each part */
    size_t count;
} Fitting;

static LwStatus read_wishes(Fitting *fitting, LwError *error)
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

static void count_geometry(Fitting *fitting)
{
    const LwModel *model = fitting->model;
    for (size_t i = 0; i < model->solids.count; i++)
        fitting->plans[model->solids.items[i].link].solids++;
    for (size_t i = 0; i < model->spheres.count; i++)
        fitting->plans[model->spheres.items[i].link].spheres += model->spheres.items[i].radius >= 0.0f;
    size_t needed = 0;
    for (const LinkPlan *plan = fitting->plans; plan < fitting->plans + model->links.count; plan++)
        needed += plan->left_out ? 0 : plan->solids ? 1 : plan->spheres;
    fitting->keeps_spheres = !fitting->def.sphere_count || needed <= (size_t)fitting->def.sphere_count;
    if (!fitting->keeps_spheres && !model->solids.count)
        warn(&fitting->load, "it has more than %d spheres already, so fewer are fitted around them",
             fitting->def.sphere_count);
}

/* A URDF may have sizes of zero, which a world refuses. */
static float some_size(float size)
{
    return larger(size, 1e-7f);
}

static LwStatus define_solid(const Fitting *fitting, const ModelSolid *solid, LwObstacleDef *def, LwError *error)
{
    const float *size = solid->size;
    *def = (LwObstacleDef){sizeof *def,
                           .kind = solid->kind,
                           .dims = {some_size(size[0]), some_size(size[1]), some_size(size[2])},
                           .radius = some_size(size[0]),
                           .height = some_size(size[1]),
                           .base = {0.0f, 0.0f, -0.5f * size[1]},
                           .tip = {0.0f, 0.0f, 0.5f * size[1]},
                           .scale = {size[0], size[1], size[2]}};
    pose_to_floats(solid->origin, def->pose);
    if (solid->kind != LW_MESH)
        return LW_OK;
    if (size[0] == 0.0f || size[1] == 0.0f || size[2] == 0.0f)
        return FAIL_INPUT(error, "the scale of %.300s has a zero in it", solid->file);
    char *path = NULL;
    TRY(find_file(&fitting->load, solid->file, &path, error));
    LwStatus status = mesh_load(path, &def->mesh, error);
    free(path);
    return status;
}

static LwStatus make_shape(const Fitting *fitting, int32_t link, Part *part, LwError *error)
{
    const LwModel *model = fitting->model;
    LwObstacleDef *defs = NEW_ARRAY(LwObstacleDef, fitting->plans[link].solids + part->spheres.count);
    LwStatus status = defs ? LW_OK : FAIL_MEMORY(error);
    size_t count = 0;
    for (size_t i = 0; status == LW_OK && i < model->solids.count; i++)
        if (model->solids.items[i].link == link)
            status = define_solid(fitting, model->solids.items + i, defs + count++, error);
    while (status == LW_OK && part->spheres.count) {
        Ball ball = part->spheres.items[--part->spheres.count];
        defs[count++] =
            (LwObstacleDef){sizeof *defs, .kind = LW_SPHERE, .pose = {ball.centre.x, ball.centre.y, ball.centre.z},
                            .radius = some_size(ball.radius)};
    }
    if (status == LW_OK)
        status = as_input_error(shape_create(defs, count, &part->shape, error), error);
    for (size_t i = 0; i < count; i++)
        lw_mesh_release(defs[i].mesh);
    free(defs);
    if (status != LW_OK)
        error_add_place(error, "%s: link \"%s\"", fitting->load.path, part->name);
    return status;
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
        if (sphere->link == link && sphere->radius >= 0.0f &&
            !LIST_PUSH(&part->spheres, (Ball){sphere->centre, sphere->radius}))
            return FAIL_MEMORY(error);
    TRY(part->finished ? LW_OK : make_shape(fitting, link, part, error));
    if (part->shape.bound.radius > 25.0f)
        warn(&fitting->load,
             "link \"%s\" is %.0f m across; if its mesh is in millimetres, give it scale=\"0.001 0.001 0.001\"", name,
             2.0f * part->shape.bound.radius);
    return LW_OK;
}

/* The model has room for them. */
static void replace_geometry(const Fitting *fitting)
{
    LwModel *model = fitting->model;
    while (model->solids.count)
        free(model->solids.items[--model->solids.count].file);
    model->spheres.count = 0;
    for (size_t i = 0; i < fitting->count; i++) {
        const Balls *balls = &fitting->parts[i].spheres;
        for (const Ball *ball = balls->items; ball < balls->items + balls->count; ball++)
            model->spheres.items[model->spheres.count++] = (ModelSphere){fitting->links[i], ball->centre, ball->radius};
    }
}

static LwStatus fit_model(Fitting *fitting, LwFit **fit, LwError *error)
{
    LwModel *model = fitting->model;
    fitting->load = (LoadContext){model->urdf_path ? model->urdf_path : "robot", model->package_path, fitting->def.warn,
                                  fitting->def.warn_context};
    fitting->plans = NEW_ARRAY(LinkPlan, model->links.count);
    fitting->parts = NEW_ARRAY(Part, model->links.count);
    fitting->links = NEW_ARRAY(int32_t, model->links.count);
    if (!fitting->plans || !fitting->parts || !fitting->links)
        return FAIL_MEMORY(error);
    TRY(read_wishes(fitting, error));
    count_geometry(fitting);
    for (int32_t link = 0; link < (int32_t)model->links.count; link++)
        TRY(add_part(fitting, link, error));
    if (!fitting->count)
        return FAIL_INPUT(error, "%s: no link has <collision> geometry to cover; <visual> geometry is not used",
                          fitting->load.path);
    TRY(fit_share(fitting->parts, fitting->count, &fitting->def, error));
    TRY(fit_report(fitting->parts, fitting->count, fit, error));
    if (!LIST_RESERVE(&model->spheres, (size_t)lw_fit_info(*fit)->sphere_count))
        return FAIL_MEMORY(error);
    replace_geometry(fitting);
    return LW_OK;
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
