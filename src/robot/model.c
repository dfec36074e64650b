#include "robot/model.h"

#include "base/def.h"
#include "base/text.h"

int32_t model_find_link(const LwModel *model, const char *name)
{
    for (size_t i = 0; i < model->links.count; i++)
        if (strcmp(model->links.items[i].name, name) == 0)
            return (int32_t)i;
    return -1;
}

int32_t model_find_joint(const LwModel *model, const char *name)
{
    for (size_t i = 0; i < model->joints.count; i++)
        if (strcmp(model->joints.items[i].name, name) == 0)
            return (int32_t)i;
    return -1;
}

static LwStatus need_named(const LwModel *model, bool link, const char *name, int32_t *index, LwError *error)
{
    if (!model)
        return fail_missing(error, "the model");
    const char *what = link ? "link" : "joint", *nearest = NULL;
    if (!name)
        return FAIL_ARGUMENT(error, "the %s's name is NULL", what);
    if ((*index = link ? model_find_link(model, name) : model_find_joint(model, name)) >= 0)
        return LW_OK;
    for (size_t i = 0; i < (link ? model->links.count : model->joints.count); i++) {
        const char *other = link ? model->links.items[i].name : model->joints.items[i].name;
        if (slips_between(name, other) < (nearest ? slips_between(name, nearest) : 3))
            nearest = other;
    }
    if (nearest)
        return FAIL_ARGUMENT(error, "there is no %s \"%.100s\"; did you mean \"%s\"?", what, name, nearest);
    return FAIL_ARGUMENT(error, "there is no %s \"%.100s\"", what, name);
}

LwStatus model_need_link(const LwModel *model, const char *name, int32_t *link, LwError *error)
{
    return need_named(model, true, name, link, error);
}

LwStatus model_need_joint(const LwModel *model, const char *name, int32_t *joint, LwError *error)
{
    return need_named(model, false, name, joint, error);
}

LwStatus model_add_link(LwModel *model, const char *name, LwError *error)
{
    if (!name || !*name)
        return FAIL_ARGUMENT(error, "a link has no name");
    if (model_find_link(model, name) >= 0)
        return FAIL_ARGUMENT(error, "the link \"%.100s\" is repeated", name);
    if (model->links.count == MOST_LINKS)
        return FAIL_ARGUMENT(error, "there are more than the limit of %d links", MOST_LINKS);
    ModelLink link = {.name = text_copy(name), .joint = -1};
    if (link.name && LIST_PUSH(&model->links, link))
        return LW_OK;
    free(link.name);
    return FAIL_MEMORY(error);
}

LwStatus model_add_sphere(LwModel *model, ModelSphere sphere, LwError *error)
{
    if (!(fabsf(sphere.centre.x) + fabsf(sphere.centre.y) + fabsf(sphere.centre.z) + fabsf(sphere.radius) <
          LARGEST_VALUE))
        return FAIL_ARGUMENT(error, "link \"%s\" has a sphere with a number that is not finite",
                             model->links.items[sphere.link].name);
    if (model->spheres.count == MOST_ROBOT_SPHERES)
        return FAIL_ARGUMENT(error, "there are more than the limit of %d spheres", MOST_ROBOT_SPHERES);
    return LIST_PUSH(&model->spheres, sphere) ? LW_OK : FAIL_MEMORY(error);
}

int32_t model_root(const LwModel *model)
{
    for (int32_t link = 0; link < (int32_t)model->links.count; link++)
        if (model_parent(model, link) < 0)
            return link;
    return -1;
}

int32_t model_rigid_root(const LwModel *model, int32_t link)
{
    while (model_parent(model, link) >= 0 && model->joints.items[model->links.items[link].joint].type == LW_JOINT_FIXED)
        link = model_parent(model, link);
    return link;
}

static LwStatus add_link_and_joint(LwModel *model, const LwLinkDef *def, LwError *error)
{
    int32_t parent = -1, link = (int32_t)model->links.count;
    if (def->parent || link)
        TRY(def->parent ? model_need_link(model, def->parent, &parent, error)
                        : FAIL_ARGUMENT(error, "only the first link, the root, may lack a parent"));
    if (def->type > LW_JOINT_BALL || def->sphere_count < 0 || (def->sphere_count && !def->spheres))
        return FAIL_ARGUMENT(error, "type must be an LwJointType, and spheres must hold sphere_count rows");
    if (def->spheres && !def->sphere_count)
        return FAIL_ARGUMENT(error, "spheres is given, but sphere_count is 0; set it, or pass NULL for no spheres");
    TRY(model_add_link(model, def->name, error));
    if (parent >= 0) { /* it joins its parent's part */
        model->links.items[link].part = model->links.items[parent].part;
        model->links.items[link].checks_neighbours = model->links.items[parent].checks_neighbours;
    }
    for (const float *sphere = def->spheres; sphere && sphere < def->spheres + 4 * (ptrdiff_t)def->sphere_count;
         sphere += 4)
        TRY(model_add_sphere(model, (ModelSphere){link, float3_at(sphere), sphere[3]}, error));
    if (parent < 0 && def->type > LW_JOINT_PRISMATIC)
        return FAIL_ARGUMENT(error, "the root link has no joint; add a link such as \"world\" first, as its parent");
    if (parent < 0)
        return LW_OK;
    LwJointDef motion = {.name = def->joint ? def->joint : def->name,
                         .mimic = def->mimic,
                         .type = def->type,
                         .axis = {def->axis[0], def->axis[1], def->axis[2]},
                         .lower = def->lower,
                         .upper = def->upper,
                         .multiplier = def->multiplier,
                         .offset = def->offset,
                         .max_velocity = def->max_velocity};
    ModelJoint joint;
    TRY(joint_from_def(&motion, &joint, error));
    joint.parent = parent;
    joint.child = link;
    joint.origin = pose_from_floats(def->pose);
    return model_add_joint(model, joint, error);
}

LwStatus lw_model_add_link(LwModel *model, const LwLinkDef *given, LwError *error)
{
    LwLinkDef def;
    if (!model)
        return fail_missing(error, "the model");
    TRY(DEF_READ(LwLinkDef, &def, given, error));
    size_t links = model->links.count, spheres = model->spheres.count;
    LwStatus status = add_link_and_joint(model, &def, error);
    if (status != LW_OK) {
        if (model->links.count > links)
            free(model->links.items[--model->links.count].name);
        model->spheres.count = spheres;
    }
    return status;
}

LwStatus lw_model_ignore_pair(LwModel *model, const char *link_a, const char *link_b, LwError *error)
{
    LinkPair pair;
    TRY(model_need_link(model, link_a, &pair.a, error));
    TRY(model_need_link(model, link_b, &pair.b, error));
    return LIST_PUSH(&model->ignored, pair) ? LW_OK : FAIL_MEMORY(error);
}

void lw_model_release(LwModel *model)
{
    if (!model)
        return;
    for (size_t i = 0; i < model->links.count; i++)
        free(model->links.items[i].name);
    model_drop_joints(model, 0);
    for (size_t i = 0; i < model->configuration_names.count; i++)
        free(model->configuration_names.items[i]);
    model_clear_solids(model);
    const VirtualJoint *virtual_joint = &model->virtual_joint;
    void *owned[] = {model->name,
                     model->links.items,
                     model->joints.items,
                     model->spheres.items,
                     model->solids.items,
                     model->solid_pairs.items,
                     model->ignored.items,
                     model->enabled.items,
                     model->chosen.items,
                     model->configuration_names.items,
                     model->named_values.items,
                     virtual_joint->name,
                     virtual_joint->parent_frame,
                     virtual_joint->child_link,
                     model->cut_base.urdf_root,
                     model->urdf_path,
                     model->urdf_text,
                     model->srdf_text,
                     model->package_path,
                     model->up_axis,
                     model};
    for (size_t i = 0; i < COUNT_OF(owned); i++)
        free(owned[i]);
}
