#include "robot/model.h"
#include "world/shape_fields.h"

/* Also fills in the pose's and the scale's defaults. */
static LwStatus check_solid(LwObstacleDef *def, LwError *error)
{
    const Kind *kind = kind_of(def->kind);
    const uint32_t traits = LW_TRAIT_BOUNDED | LW_TRAIT_EXACT;
    if (!kind)
        return FAIL_ARGUMENT(error, "kind is %u; set it to an LwKind, such as LW_CUBOID", def->kind);
    if ((kind->info.traits & traits) != traits || kind->checker == CHECKER_CLOUD)
        return FAIL_ARGUMENT(error, "a %s cannot be the shape of a link; use a bounded primitive, a mesh or a hull",
                             kind->info.name);
    if (def->flags || def->reserved || (def->groups && def->groups != UINT32_MAX))
        return FAIL_ARGUMENT(error, "a link's shape is always on and solid, so flags and groups must be 0");
    if (def->link || def->touch_link_count || def->padding != 0.0f)
        return FAIL_ARGUMENT(error, "link, touch_links and padding are for a world's obstacles, not a link's shape");
    float *turn = def->pose + 3, *scale = def->scale;
    if (turn[0] == 0.0f && turn[1] == 0.0f && turn[2] == 0.0f && turn[3] == 0.0f)
        turn[0] = 1.0f;
    if (kind->info.fields & LW_FIELD_SCALE && scale[0] == 0.0f && scale[1] == 0.0f && scale[2] == 0.0f)
        scale[0] = scale[1] = scale[2] = 1.0f;
    TRY(check_pose(def->pose, error));
    return shape_fields_check(kind, def, error);
}

LwStatus model_add_solid(LwModel *model, ModelSolid solid, LwError *error)
{
    bool awaits_mesh = solid.file && !solid.def.mesh; /* it is checked when its mesh has been read */
    if (!awaits_mesh && check_solid(&solid.def, error) != LW_OK) {
        error_add_place(error, "link \"%s\"", model->links.items[solid.link].name);
        return LW_ERROR_ARGUMENT;
    }
    if (model->solids.count == MOST_ROBOT_SOLIDS)
        return FAIL_ARGUMENT(error, "there are more than the limit of %d shapes that are not spheres",
                             MOST_ROBOT_SOLIDS);
    solid.def.size = sizeof solid.def;
    solid.def.mesh = solid.def.mesh ? lw_mesh_retain(solid.def.mesh) : NULL;
    bool copied = true;
    char **texts[] = {(char **)&solid.def.name, &solid.file, &solid.problem};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        if (*texts[i] && !(*texts[i] = text_copy(*texts[i])))
            copied = false;
    if (copied && LIST_PUSH(&model->solids, solid))
        return LW_OK;
    model_solid_release(&solid);
    return FAIL_MEMORY(error);
}

void model_solid_release(ModelSolid *solid)
{
    free((char *)solid->def.name);
    free(solid->file);
    free(solid->problem);
    lw_mesh_release(solid->def.mesh);
}

void model_remove_solid(LwModel *model, size_t index)
{
    ModelSolid *solid = model->solids.items + index;
    model_solid_release(solid);
    memmove(solid, solid + 1, (--model->solids.count - index) * sizeof *solid);
    size_t kept = 0;
    for (size_t i = 0; i < model->solid_pairs.count; i++) {
        LinkPair pair = model->solid_pairs.items[i];
        int32_t gone = (int32_t)index;
        if (pair.a != gone && pair.b != gone)
            model->solid_pairs.items[kept++] = (LinkPair){pair.a - (pair.a > gone), pair.b - (pair.b > gone)};
    }
    model->solid_pairs.count = kept;
}

void model_clear_solids(LwModel *model)
{
    while (model->solids.count)
        model_solid_release(model->solids.items + --model->solids.count);
    model->solid_pairs.count = 0;
    model->spheres_for_world = false;
}

LwStatus model_need_meshes(const LwModel *model, LwError *error)
{
    for (const ModelSolid *solid = model->solids.items; solid < model->solids.items + model->solids.count; solid++)
        if (solid->file && !solid->def.mesh)
            return FAIL(error, LW_ERROR_INPUT, "link \"%s\": %s", model->links.items[solid->link].name,
                        solid->problem ? solid->problem : "its mesh has not been read");
    return LW_OK;
}

bool layout_solids_checked(const LwModel *model, const Layout *layout, int32_t a, int32_t b)
{
    const LinkPairs *pairs = &model->solid_pairs;
    for (const LinkPair *pair = pairs->items; pair < pairs->items + pairs->count; pair++)
        if ((pair->a == a && pair->b == b) || (pair->a == b && pair->b == a))
            return true;
    const ModelSolid *first = model->solids.items + a, *second = model->solids.items + b;
    /* A solid that is not an MJCF's geom also meets those that have no bits, and collide only by <pair>. */
    bool unfiltered = !(first->not_type | first->not_affinity) || !(second->not_type | second->not_affinity);
    return layout->checked[(size_t)first->link * model->links.count + (size_t)second->link] &&
           (unfiltered || first->part != second->part || (~first->not_type & ~second->not_affinity) ||
            (~second->not_type & ~first->not_affinity));
}

LwStatus lw_model_add_shape(LwModel *model, const char *link, const LwObstacleDef *shape, LwError *error)
{
    ModelSolid solid = {0};
    TRY(model_need_link(model, link, &solid.link, error));
    TRY(obstacle_def_read(shape, &solid.def, error));
    return model_add_solid(model, solid, error);
}

/* A sphere of `real` is one of its real shapes too. */
static ModelSolid shape_of(const LwModel *real, size_t index)
{
    if (index < real->solids.count)
        return real->solids.items[index];
    ModelSphere sphere = real->spheres.items[index - real->solids.count];
    return (ModelSolid){sphere.link,
                        {.kind = sphere.radius < 0.0f ? 0 : LW_SPHERE,
                         .pose = {sphere.centre.x, sphere.centre.y, sphere.centre.z},
                         .radius = larger(sphere.radius, LEAST_SOLID_SIZE)}};
}

LwStatus model_copy_shapes(LwModel *model, const LwModel *real, LwError *error)
{
    for (size_t i = 0; i < real->solids.count + (real->spheres_for_world ? 0 : real->spheres.count); i++) {
        ModelSolid solid = shape_of(real, i);
        if (!solid.def.kind)
            continue;
        TRY(model_need_link(model, real->links.items[solid.link].name, &solid.link, error));
        TRY(model_add_solid(model, solid, error));
    }
    for (size_t i = 0; i < real->solid_pairs.count; i++)
        if (!LIST_PUSH(&model->solid_pairs, real->solid_pairs.items[i]))
            return FAIL_MEMORY(error);
    return LW_OK;
}

/* A link with spheres and no real shape would never be checked against the others. */
static LwStatus check_all_links_have_shapes(const LwModel *model, LwError *error)
{
    for (const ModelSphere *sphere = model->spheres.items; sphere < model->spheres.items + model->spheres.count;
         sphere++) {
        bool found = sphere->radius < 0.0f;
        for (size_t i = 0; !found && i < model->solids.count; i++)
            found = model->solids.items[i].link == sphere->link;
        if (!found)
            return FAIL_ARGUMENT(error, "link \"%s\" has spheres, but no real shape to take their place",
                                 model->links.items[sphere->link].name);
    }
    return LW_OK;
}

LwStatus lw_model_set_self_shapes(LwModel *model, const LwModel *real, LwError *error)
{
    if (!model || !real)
        return fail_missing(error, model ? "the model of real shapes" : "the model");
    if (model->solids.count)
        return FAIL_ARGUMENT(error, "link \"%s\" has shapes that are not spheres already; fit the model first",
                             model->links.items[model->solids.items[0].link].name);
    TRY(model_need_meshes(real, error));
    LwStatus status = model_copy_shapes(model, real, error);
    if (status == LW_OK)
        status = check_all_links_have_shapes(model, error);
    if (status == LW_OK)
        model->spheres_for_world = true;
    else
        model_clear_solids(model);
    return status;
}
