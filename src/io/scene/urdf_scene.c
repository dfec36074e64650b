/* A URDF of fixed links as a scene. Each collision shape becomes an obstacle, in the frame of the root link. */
#include "io/robot/readers.h"
#include "io/scene/scene.h"
#include "io/text/document_walk.h"

typedef struct FixedLink {
    Pose pose;
    const ModelJoint *mover; /* a joint that moves it; NULL if there is none */
    int shapes, done;
} FixedLink;

static LwStatus add_shape(SceneReader *reader, const char *name, FixedLink *link, LwObstacleDef def, LwError *error)
{
    if (link->mover)
        return FAIL_INPUT(error,
                          "link \"%.100s\" moves with joint \"%.100s\", but a scene stands still; make the joint "
                          "fixed, or load the file as a robot",
                          name, link->mover->name);
    pose_to_floats(pose_times(link->pose, pose_from_floats(def.pose)), def.pose);
    char *own = link->shapes == 1 ? text_copy(name) : text_format("%s/%d", name, link->done++);
    def.name = own;
    LwStatus status = own ? scene_append(reader, &def, &(Known){0}, error) : FAIL_MEMORY(error);
    free(own);
    return within(name, status, error);
}

static LwStatus add_shapes(SceneReader *reader, const LwModel *model, FixedLink *links, LwError *error)
{
    for (size_t i = 0; i < model->spheres.count; i++)
        links[model->spheres.items[i].link].shapes++;
    for (size_t i = 0; i < model->solids.count; i++)
        links[model->solids.items[i].link].shapes++;
    for (size_t i = 0; i < model->spheres.count; i++) {
        ModelSphere sphere = model->spheres.items[i];
        LwObstacleDef def = {.size = sizeof def,
                             .kind = LW_SPHERE,
                             .pose = {sphere.centre.x, sphere.centre.y, sphere.centre.z},
                             .radius = sphere.radius == 0.0f ? LEAST_SOLID_SIZE : sphere.radius};
        TRY(add_shape(reader, model->links.items[sphere.link].name, links + sphere.link, def, error));
    }
    for (size_t i = 0; i < model->solids.count; i++) {
        const ModelSolid *solid = model->solids.items + i;
        TRY(add_shape(reader, model->links.items[solid->link].name, links + solid->link, solid->def, error));
    }
    return LW_OK;
}

static void place_links(const LwModel *model, const Layout *layout, FixedLink *links)
{
    links[layout->order[0]].pose = POSE_IDENTITY;
    for (size_t i = 0; i < model->joints.count; i++) {
        const ModelJoint *joint = model->joints.items + layout->joint_order[i];
        FixedLink base = links[joint_base_link(joint)];
        links[joint->child] = (FixedLink){pose_times(base.pose, joint->origin),
                                          base.mover || joint->type == LW_JOINT_FIXED ? base.mover : joint};
    }
}

static LwStatus read_model(const LoadContext *load, const char *text, LwModel *model, Layout *layout, LwError *error)
{
    TRY(urdf_read(load, text, model, error));
    warn_of_visual_links(load, model);
    TRY(as_input_error(layout_build(model, layout, error), error));
    TRY(model_load_meshes(model, load->warn, load->warn_context, error));
    return model_need_meshes(model, error);
}

LwStatus scene_read_urdf(SceneReader *reader, const char *text, LwError *error)
{
    LwModel *model = NEW(LwModel);
    Layout layout = {0};
    FixedLink *links = NULL;
    LwStatus status = model ? read_model(&reader->load, text, model, &layout, error) : FAIL_MEMORY(error);
    if (status == LW_OK && !(links = NEW_ARRAY(FixedLink, model->links.count)))
        status = FAIL_MEMORY(error);
    if (status == LW_OK) {
        place_links(model, &layout, links);
        status = add_shapes(reader, model, links, error);
    }
    free(links);
    layout_free(&layout);
    lw_model_release(model);
    return status;
}
