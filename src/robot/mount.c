/* Mounts a copy of one model on another. Everything is appended, so a failure only has to cut the lists short again. */
#include "base/def.h"
#include "base/file.h"
#include "robot/model.h"
#include "world/shape_fields.h"

#include <leeway/mount.h>

typedef struct Mounting {
    LwModel *model;
    const LwModel *part;
    const char *prefix;
    Layout layout; /* of the part */
    /* What the part's indices are shifted by. */
    int32_t first_link, first_joint, first_solid, first_part;
} Mounting;

/* NULL stays NULL. Sets *failed if memory ran out. */
static char *prefixed(const Mounting *mounting, const char *name, bool *failed)
{
    char *whole = name ? text_format("%s%s", mounting->prefix, name) : NULL;
    *failed |= name && !whole;
    return whole;
}

static LwStatus copy_link(const Mounting *mounting, ModelLink link, LwError *error)
{
    LwModel *model = mounting->model;
    bool failed = false;
    char *name = prefixed(mounting, link.name, &failed);
    LwStatus status = failed ? FAIL_MEMORY(error) : model_add_link(model, name, error);
    free(name);
    if (status == LW_ERROR_ARGUMENT && model->links.count < MOST_LINKS)
        return FAIL_ARGUMENT(error, "there is a link \"%.100s%.100s\" already; give each part a prefix of its own",
                             mounting->prefix, link.name);
    TRY(status);
    ModelLink *copy = model->links.items + model->links.count - 1;
    link.name = copy->name;
    link.joint = -1;
    link.only_visual = false; /* reading the part has warned of it */
    link.checks_neighbours = link_checks_neighbours(mounting->part, &link);
    link.part += mounting->first_part;
    *copy = link;
    return LW_OK;
}

static LwStatus add_mounting_joint(const Mounting *mounting, const LwMountDef *def, int32_t parent, LwError *error)
{
    int32_t root = mounting->first_link + mounting->layout.order[0];
    ModelJoint joint = {.name = text_format("%s_mount", mounting->model->links.items[root].name),
                        .parent = parent,
                        .child = root,
                        .type = (LwJointType)def->type,
                        .origin = pose_from_floats(def->pose),
                        .axis = {0.0, 0.0, 1.0}};
    LwStatus status = joint.name ? model_add_joint(mounting->model, joint, error) : FAIL_MEMORY(error);
    free(joint.name);
    return status;
}

static LwStatus copy_joint(const Mounting *mounting, ModelJoint joint, LwError *error)
{
    bool failed = false;
    joint.name = prefixed(mounting, joint.name, &failed);
    joint.mimic = prefixed(mounting, joint.mimic, &failed);
    joint.parent += mounting->first_link;
    joint.child += mounting->first_link;
    LwStatus status = failed ? FAIL_MEMORY(error) : model_add_joint(mounting->model, joint, error);
    free(joint.name);
    free(joint.mimic);
    return status;
}

static LwStatus copy_solid(const Mounting *mounting, ModelSolid solid, LwError *error)
{
    bool failed = false;
    solid.def.name = prefixed(mounting, solid.def.name, &failed);
    solid.link += mounting->first_link;
    solid.part += mounting->first_part;
    LwStatus status = failed ? FAIL_MEMORY(error) : model_add_solid(mounting->model, solid, error);
    free((char *)solid.def.name);
    return status;
}

static bool copy_pairs(LinkPairs *to, const LinkPairs *from, int32_t shift)
{
    for (size_t i = 0; i < from->count; i++)
        if (!LIST_PUSH(to, (LinkPair){from->items[i].a + shift, from->items[i].b + shift}))
            return false;
    return true;
}

static LwStatus copy_shapes_and_pairs(const Mounting *mounting, LwError *error)
{
    LwModel *model = mounting->model;
    const LwModel *part = mounting->part;
    for (size_t i = 0; i < part->spheres.count; i++) {
        ModelSphere sphere = part->spheres.items[i];
        sphere.link += mounting->first_link;
        TRY(model_add_sphere(model, sphere, error));
    }
    for (size_t i = 0; i < part->solids.count; i++)
        TRY(copy_solid(mounting, part->solids.items[i], error));
    bool copied = copy_pairs(&model->ignored, &part->ignored, mounting->first_link) &&
                  copy_pairs(&model->enabled, &part->enabled, mounting->first_link) &&
                  copy_pairs(&model->solid_pairs, &part->solid_pairs, mounting->first_solid);
    return copied ? LW_OK : FAIL_MEMORY(error);
}

static LwStatus copy_named_values(const Mounting *mounting, LwError *error)
{
    LwModel *model = mounting->model;
    const LwModel *part = mounting->part;
    int32_t added;
    for (size_t i = 0; i < part->configuration_names.count; i++)
        if (model_find_configuration(model, part->configuration_names.items[i]) < 0)
            TRY(model_add_configuration_name(model, part->configuration_names.items[i], &added, error));
    for (size_t i = 0; i < part->named_values.count; i++) {
        NamedValue value = part->named_values.items[i];
        value.configuration = model_find_configuration(model, part->configuration_names.items[value.configuration]);
        value.joint += mounting->first_joint;
        if (!LIST_PUSH(&model->named_values, value))
            return FAIL_MEMORY(error);
    }
    return LW_OK;
}

static void choose_free_joints(LwModel *model, size_t first, size_t end)
{
    for (size_t i = first; i < end; i++)
        if (joint_is_free(model->joints.items + i))
            model->chosen.items[model->chosen.count++] = (int32_t)i;
}

/* If either model has chosen its joints, the whole must. `own_joints` is how many the model had before. */
static LwStatus join_choices(const Mounting *mounting, size_t own_joints, LwError *error)
{
    LwModel *model = mounting->model;
    const LwModel *part = mounting->part;
    if (!model->has_chosen && !part->has_chosen)
        return LW_OK;
    if (!LIST_RESERVE(&model->chosen, model->joints.count))
        return FAIL_MEMORY(error);
    choose_free_joints(model, model->has_chosen ? own_joints : 0,
                       part->has_chosen ? (size_t)mounting->first_joint : model->joints.count);
    for (size_t i = 0; i < part->chosen.count; i++)
        model->chosen.items[model->chosen.count++] = part->chosen.items[i] + mounting->first_joint;
    model->has_chosen = true;
    return LW_OK;
}

static int32_t unused_part_number(const LwModel *model)
{
    int32_t last = 0;
    for (size_t i = 0; i < model->links.count; i++)
        last = model->links.items[i].part > last ? model->links.items[i].part : last;
    for (size_t i = 0; i < model->solids.count; i++)
        last = model->solids.items[i].part > last ? model->solids.items[i].part : last;
    return last + 1;
}

static bool has_shapes(const LwModel *model)
{
    return model->spheres.count || model->solids.count;
}

static LwStatus check_request(const LwModel *model, const LwMountDef *def, LwError *error)
{
    const LwModel *part = def->part;
    const float *turn = def->pose + 3;
    if (!part)
        return fail_missing(error, "the part to mount");
    if (part == model)
        return FAIL_ARGUMENT(error, "a model cannot be mounted on itself; mount it twice on an empty model");
    if (def->type != LW_JOINT_FIXED && def->type != LW_JOINT_PLANAR && def->type != LW_JOINT_FLOATING)
        return FAIL_ARGUMENT(error, "a part is mounted by a fixed, planar or floating joint");
    if (turn[0] != 0.0f || turn[1] != 0.0f || turn[2] != 0.0f || turn[3] != 0.0f)
        TRY(check_pose(def->pose, error));
    if (has_shapes(model) && has_shapes(part) && model->spheres_for_world != part->spheres_for_world)
        return FAIL_ARGUMENT(error, "only one of the two models has other shapes for its self checks; give them to "
                                    "both, or to the whole after mounting");
    if ((part->quaternion_order && part->quaternion_order != model->quaternion_order) ||
        (part->derivatives && part->derivatives != model->derivatives))
        return FAIL_ARGUMENT(error, "the part has its own quaternion order or derivatives, but one model has one "
                                    "convention; set the same on the model that carries it");
    if (unused_part_number(model) + unused_part_number(part) > MOST_LINKS)
        return FAIL_ARGUMENT(error, "there are more than the limit of %d parts", MOST_LINKS);
    return model_need_meshes(part, error);
}

static LwStatus mount(Mounting *mounting, const LwMountDef *def, LwError *error)
{
    LwModel *model = mounting->model;
    const LwModel *part = mounting->part;
    TRY(check_request(model, def, error));
    TRY(layout_build(part, &mounting->layout, error));
    if (!model->links.count)
        TRY(model_add_link(model, "world", error));
    int32_t parent = model_root(model);
    if (def->link)
        TRY(model_need_link(model, def->link, &parent, error));
    if (parent < 0)
        return FAIL_ARGUMENT(error, "the model has no root link to mount a part on");

    size_t own_joints = model->joints.count;
    bool spheres_for_world = has_shapes(part) ? part->spheres_for_world : model->spheres_for_world;
    mounting->first_link = (int32_t)model->links.count;
    mounting->first_solid = (int32_t)model->solids.count;
    mounting->first_part = unused_part_number(model);
    for (size_t i = 0; i < part->links.count; i++)
        TRY(copy_link(mounting, part->links.items[i], error));
    TRY(add_mounting_joint(mounting, def, parent, error));
    mounting->first_joint = (int32_t)model->joints.count;
    for (size_t i = 0; i < part->joints.count; i++)
        TRY(copy_joint(mounting, part->joints.items[i], error));
    TRY(copy_shapes_and_pairs(mounting, error));
    TRY(copy_named_values(mounting, error));
    TRY(join_choices(mounting, own_joints, error));
    model->spheres_for_world = spheres_for_world;
    return LW_OK;
}

/* Only the counts of `before` are read. */
static void cut_back(LwModel *model, const LwModel *before)
{
    while (model->links.count > before->links.count)
        free(model->links.items[--model->links.count].name);
    model_drop_joints(model, before->joints.count);
    while (model->solids.count > before->solids.count)
        model_solid_release(model->solids.items + --model->solids.count);
    while (model->configuration_names.count > before->configuration_names.count)
        free(model->configuration_names.items[--model->configuration_names.count]);
    model->spheres.count = before->spheres.count;
    model->ignored.count = before->ignored.count;
    model->enabled.count = before->enabled.count;
    model->solid_pairs.count = before->solid_pairs.count;
    model->named_values.count = before->named_values.count;
}

LwStatus lw_model_mount(LwModel *model, const LwMountDef *given, LwError *error)
{
    LwMountDef def;
    if (!model)
        return fail_missing(error, "the model");
    TRY(DEF_READ(LwMountDef, &def, given, error));
    const LwModel before = *model;
    Mounting mounting = {model, def.part, def.prefix ? def.prefix : ""};
    LwStatus status = mount(&mounting, &def, error);
    layout_free(&mounting.layout);
    if (status != LW_OK)
        cut_back(model, &before);
    return status;
}
