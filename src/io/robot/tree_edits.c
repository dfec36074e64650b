/* The changes to a URDF's tree that a robot YAML or an XRDF can ask for. */
#include "io/robot/config.h"

LwStatus config_read_pose(const float numbers[7], Pose *pose, LwError *error)
{
    float size = fabsf(numbers[3]) + fabsf(numbers[4]) + fabsf(numbers[5]) + fabsf(numbers[6]);
    if (!(size > 1e-9f && size < 1e9f))
        return FAIL_INPUT(error,
                          "the quaternion of fixed_transform is no rotation; w = 1 with x, y, z = 0 turns nothing");
    *pose = pose_from_floats(numbers);
    return LW_OK;
}

LwStatus config_add_joint(LwModel *model, const char *parent, const char *child, ModelJoint joint, LwError *error)
{
    TRY(model_need_link(model, parent, &joint.parent, error));
    TRY(model_need_link(model, child, &joint.child, error));
    return model_add_joint(model, joint, error);
}

/* Each link's and joint's new index, or -1. */
typedef struct Renumbering {
    int32_t *links, *joints;
} Renumbering;

static bool hangs_from(const LwModel *model, int32_t link, int32_t base)
{
    for (size_t steps = 0; link >= 0 && link != base && steps < model->links.count; steps++)
        link = model_parent(model, link);
    return link == base;
}

static void warn_once(const LoadContext *load, const LwModel *model, int32_t link, int32_t base, int32_t *last)
{
    if (link != *last)
        warn(load, "link \"%s\" does not hang from the base link \"%s\", so it is never checked",
             model->links.items[link].name, model->links.items[base].name);
    *last = link;
}

static void keep_geometry(const LoadContext *load, LwModel *model, int32_t base, const int32_t *links)
{
    size_t spheres = 0, solids = 0;
    int32_t warned = -1;
    for (size_t i = 0; i < model->spheres.count; i++) {
        ModelSphere sphere = model->spheres.items[i];
        if (links[sphere.link] < 0)
            warn_once(load, model, sphere.link, base, &warned);
        if ((sphere.link = links[sphere.link]) >= 0)
            model->spheres.items[spheres++] = sphere;
    }
    for (size_t i = 0; i < model->solids.count; i++) {
        ModelSolid solid = model->solids.items[i];
        if (links[solid.link] < 0)
            warn_once(load, model, solid.link, base, &warned);
        if ((solid.link = links[solid.link]) >= 0)
            model->solids.items[solids++] = solid;
        else
            model_solid_release(&solid);
    }
    model->spheres.count = spheres;
    model->solids.count = solids;
}

static void keep_choices(LwModel *model, Renumbering to)
{
    size_t ignored = 0, chosen = 0;
    for (size_t i = 0; i < model->ignored.count; i++) {
        LinkPair pair = {to.links[model->ignored.items[i].a], to.links[model->ignored.items[i].b]};
        if (pair.a >= 0 && pair.b >= 0)
            model->ignored.items[ignored++] = pair;
    }
    for (size_t i = 0; i < model->chosen.count; i++)
        if (to.joints[model->chosen.items[i]] >= 0)
            model->chosen.items[chosen++] = to.joints[model->chosen.items[i]];
    model->ignored.count = ignored;
    model->chosen.count = chosen;
}

/* A joint whose leader is removed is locked at the value that the locked leader gives it. */
static LwStatus cut_mimics(LwModel *model, const int32_t *joints, LwError *error)
{
    for (size_t i = 0; i < model->joints.count; i++) {
        ModelJoint *joint = model->joints.items + i;
        int32_t index = joints[i] >= 0 && joint->mimic ? model_find_joint(model, joint->mimic) : -1;
        if (index < 0 || joints[index] >= 0)
            continue;
        if (!joint->locked && !model->joints.items[index].locked)
            return FAIL_INPUT(error, "joint \"%s\" mimics \"%s\", which is above the base link; lock one of them",
                              joint->name, joint->mimic);
        joint->value =
            joint->locked ? joint->value : joint->multiplier * model->joints.items[index].value + joint->offset;
        joint->locked = true;
        free(joint->mimic);
        joint->mimic = NULL;
    }
    return LW_OK;
}

static void keep_tree(LwModel *model, Renumbering to)
{
    size_t links = 0, joints = 0;
    for (size_t i = 0; i < model->links.count; i++) {
        ModelLink link = model->links.items[i];
        link.joint = link.joint < 0 ? -1 : to.joints[link.joint];
        if (to.links[i] >= 0)
            model->links.items[links++] = link;
        else
            free(link.name);
    }
    for (size_t i = 0; i < model->joints.count; i++) {
        ModelJoint joint = model->joints.items[i];
        joint.parent = to.links[joint.parent];
        joint.child = to.links[joint.child];
        if (to.joints[i] >= 0) {
            model->joints.items[joints++] = joint;
        } else {
            free(joint.name);
            free(joint.mimic);
        }
    }
    model->links.count = links;
    model->joints.count = joints;
}

/* Remembers where the base link stands in the URDF's root link, which MoveIt's scenes refer to. */
static LwStatus record_cut(LwModel *model, int32_t base, LwError *error)
{
    CutBase cut = {.pose = POSE_IDENTITY};
    int32_t link = base;
    for (size_t steps = 0; model_parent(model, link) >= 0 && steps < model->links.count; steps++) {
        const ModelJoint *joint = model->joints.items + model->links.items[link].joint;
        cut.pose = pose_times(joint->origin, cut.pose);
        cut.moves |= joint->type != LW_JOINT_FIXED;
        link = joint->parent;
    }
    if (link == base)
        return LW_OK;
    cut.urdf_root = text_copy(model->links.items[link].name);
    model->cut_base = cut;
    return cut.urdf_root ? LW_OK : FAIL_MEMORY(error);
}

LwStatus model_keep_subtree(const LoadContext *load, LwModel *model, int32_t base, LwError *error)
{
    TRY(record_cut(model, base, error));
    int32_t *places = NEW_ARRAY(int32_t, model->links.count + model->joints.count), links = 0, joints = 0;
    if (!places)
        return FAIL_MEMORY(error);
    Renumbering to = {places, places + model->links.count};
    for (int32_t i = 0; i < (int32_t)model->links.count; i++)
        to.links[i] = hangs_from(model, i, base) ? links++ : -1;
    for (size_t i = 0; i < model->joints.count; i++)
        to.joints[i] =
            to.links[model->joints.items[i].child] >= 0 && model->joints.items[i].child != base ? joints++ : -1;
    LwStatus status = cut_mimics(model, to.joints, error);
    if (status == LW_OK) {
        keep_geometry(load, model, base, to.links);
        keep_choices(model, to);
        keep_tree(model, to);
    }
    free(places);
    return status;
}
