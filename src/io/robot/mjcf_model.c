/* A compiled MJCF model as a robot. Body i is link i, so the root is "world", and a configuration is MuJoCo's qpos. */
#include "io/robot/mjcf.h"
#include "io/robot/readers.h"

typedef struct Builder {
    Mjcf *mjcf;
    LwModel *model;
    int32_t *solid_of;     /* [geoms]: its index among the model's solids, or -1 */
    LIST(int32_t) body_of; /* [links] */
    LIST(int32_t) scenery; /* the geoms that can collide and belong to no robot */
} Builder;

/* Hangs the model's last link from its parent. */
static LwStatus add_fixed_joint(Builder *builder, int32_t parent, Pose origin, LwError *error)
{
    LwModel *model = builder->model;
    Mjcf *mjcf = builder->mjcf;
    int32_t link = (int32_t)model->links.count - 1;
    const char *name = MJCF_TEXT(&mjcf->pool, "%s/fixed", model->links.items[link].name);
    if (!(name = mjcf_unused_name(&mjcf->pool, &mjcf->joint_names, name)))
        return FAIL_MEMORY(error);
    return model_add_joint(model, (ModelJoint){(char *)name, NULL, parent, link, LW_JOINT_FIXED, origin}, error);
}

/* A free joint's numbers are the body's pose in the world, whatever pose the file gives the body. */
static LwStatus check_free_joint(const Mjcf *mjcf, const MjcfJoint *joint, LwError *error)
{
    const MjcfBody *bodies = mjcf->bodies.items, *body = bodies + joint->body;
    if (body->joint_count > 1 || bodies[body->parent].weld || (body->parent && !mjcf->document->fuses_static))
        return FAIL_AT(joint->element, error, "a free joint must be the only joint of a child of the world");
    bool has_child = (size_t)joint->body + 1 < mjcf->bodies.count && body[1].parent == joint->body;
    if (joint->is_aligned && !has_child)
        return FAIL_AT(
            joint->element, error,
            "align and alignfree move the body's frame to its axes of inertia, which is not read; " USE_MJMODEL);
    return LW_OK;
}

static LwStatus add_joint(Builder *builder, const MjcfJoint *given, bool is_first, LwError *error)
{
    static const LwJointType types[] = {[MJCF_FREE] = LW_JOINT_FLOATING,
                                        [MJCF_BALL] = LW_JOINT_BALL,
                                        [MJCF_SLIDE] = LW_JOINT_PRISMATIC,
                                        [MJCF_HINGE] = LW_JOINT_REVOLUTE};
    const MjcfBody *body = builder->mjcf->bodies.items + given->body;
    bool is_free = given->type == MJCF_FREE;
    if (is_free)
        TRY(check_free_joint(builder->mjcf, given, error));
    ModelJoint joint = {.name = (char *)given->name,
                        .parent = is_free ? 0 : body->parent,
                        .child = given->body,
                        .type =
                            given->type == MJCF_HINGE && isinf(given->upper) ? LW_JOINT_CONTINUOUS : types[given->type],
                        .origin = is_first && !is_free ? body->pose : POSE_IDENTITY,
                        .lower = given->lower,
                        .upper = given->upper,
                        .multiplier = 1.0,
                        .stacked = !is_first,
                        .reference = given->ref};
    memcpy(joint.axis, given->axis, sizeof joint.axis);
    memcpy(joint.anchor, given->anchor, sizeof joint.anchor);
    return mjcf_at(model_add_joint(builder->model, joint, error), given->element, error);
}

static LwStatus add_bodies(Builder *builder, LwError *error)
{
    const Mjcf *mjcf = builder->mjcf;
    for (int32_t i = 0; i < (int32_t)mjcf->bodies.count; i++) {
        const MjcfBody *body = mjcf->bodies.items + i;
        TRY(mjcf_at(model_add_link(builder->model, body->name, error), body->element, error));
        if (!LIST_PUSH(&builder->body_of, i))
            return FAIL_MEMORY(error);
        if (i && !body->joint_count)
            TRY(mjcf_at(add_fixed_joint(builder, body->parent, body->pose, error), body->element, error));
        for (int32_t joint = 0; joint < body->joint_count; joint++)
            TRY(add_joint(builder, mjcf->joints.items + body->first_joint + joint, joint == 0, error));
    }
    return LW_OK;
}

static bool meet_same_scenery(const Builder *builder, int32_t a, int32_t b)
{
    const Mjcf *mjcf = builder->mjcf;
    const MjcfGeom *first = mjcf->geoms.items + a, *second = mjcf->geoms.items + b;
    if (first->type == second->type && first->affinity == second->affinity && !first->is_paired && !second->is_paired)
        return true;
    for (size_t i = 0; i < builder->scenery.count; i++)
        if (mjcf_tests_geoms(mjcf, a, builder->scenery.items[i]) !=
            mjcf_tests_geoms(mjcf, b, builder->scenery.items[i]))
            return false;
    return true;
}

/* A world's rules are about whole links. So a geom that is tested against other scenery than its body's first geom
 * gets a link of its own, fixed to the body's. */
static LwStatus choose_link(Builder *builder, int32_t index, int32_t first_of_body, int32_t *link, LwError *error)
{
    Mjcf *mjcf = builder->mjcf;
    const MjcfGeom *geom = mjcf->geoms.items + index;
    *link = geom->body;
    if (mjcf_is_scenery(mjcf, geom) || meet_same_scenery(builder, index, first_of_body))
        return LW_OK;
    const char *name = mjcf_unused_name(&mjcf->pool, &mjcf->body_names, geom->name);
    *link = (int32_t)builder->model->links.count;
    if (!name || !LIST_PUSH(&builder->body_of, geom->body))
        return FAIL_MEMORY(error);
    TRY(mjcf_add_name(&mjcf->body_names, (MjcfNamed){name, geom->body}, geom->attributes.element, error));
    if (builder->model->links.count == mjcf->bodies.count) /* the first such link */
        warn(&mjcf->document->load,
             "geoms that meet other scenery than the rest of their body, such as \"%s\", get links of their own; "
             "padding and rules for the body do not reach those",
             geom->name);
    TRY(model_add_link(builder->model, name, error));
    return add_fixed_joint(builder, geom->body, POSE_IDENTITY, error);
}

static LwStatus add_solid(Builder *builder, int32_t index, int32_t first_of_body, LwError *error)
{
    const MjcfGeom *geom = builder->mjcf->geoms.items + index;
    const Element *element = geom->attributes.element;
    ModelSolid solid = {.not_type = ~geom->type, .not_affinity = ~geom->affinity};
    Pose pose;
    TRY(mjcf_geom_shape(geom, &solid.def, &pose, error));
    pose_to_floats(pose, solid.def.pose);
    TRY(mjcf_at(choose_link(builder, index, first_of_body, &solid.link, error), element, error));
    builder->solid_of[index] = (int32_t)builder->model->solids.count;
    return mjcf_at(model_add_solid(builder->model, solid, error), element, error);
}

static LwStatus add_solids(Builder *builder, LwError *error)
{
    const Mjcf *mjcf = builder->mjcf;
    const MjcfGeom *geoms = mjcf->geoms.items, *ground = NULL;
    for (int32_t i = 0; i < (int32_t)mjcf->geoms.count; i++)
        if (mjcf_can_collide(geoms + i) && mjcf_is_scenery(mjcf, geoms + i) && !LIST_PUSH(&builder->scenery, i))
            return FAIL_MEMORY(error);
    for (int32_t i = 0, first_of_body = -1; i < (int32_t)mjcf->geoms.count; i++) {
        builder->solid_of[i] = -1;
        if (!mjcf_can_collide(geoms + i))
            continue;
        if (mjcf_is_ground(geoms + i)) {
            if (mjcf->bodies.items[geoms[i].body].moves)
                return FAIL_AT(geoms[i].attributes.element, error, "a plane or a heightfield cannot move with a joint");
            ground = ground ? ground : geoms + i;
            continue;
        }
        first_of_body = first_of_body >= 0 && geoms[first_of_body].body == geoms[i].body ? first_of_body : i;
        TRY(add_solid(builder, i, first_of_body, error));
    }
    if (ground)
        warn(&mjcf->document->load,
             "planes and heightfields, such as \"%s\", are no part of a robot; they count only where this file is also "
             "the scene",
             ground->name);
    if (!builder->model->solids.count)
        warn(&mjcf->document->load, "the robot has no geom that can collide, so it is never in collision");
    return LW_OK;
}

/* Every pair of links is checked, less those that MuJoCo filters out. The solids' own bits do the rest. */
static LwStatus add_pairs(const Builder *builder, LwError *error)
{
    const Mjcf *mjcf = builder->mjcf;
    LwModel *model = builder->model;
    model->checks_neighbours = true;
    for (int32_t a = 0; a < (int32_t)model->links.count; a++) {
        for (int32_t b = a + 1; b < (int32_t)model->links.count; b++) {
            int32_t body_a = builder->body_of.items[a], body_b = builder->body_of.items[b];
            const MjcfBody *first = mjcf->bodies.items + body_a, *second = mjcf->bodies.items + body_b;
            bool are_rigid = first->weld == second->weld || (!first->moves && !second->moves);
            if (!are_rigid && !mjcf_tests_bodies(mjcf, body_a, body_b) && !LIST_PUSH(&model->ignored, (LinkPair){a, b}))
                return FAIL_MEMORY(error);
        }
    }
    for (size_t i = 0; i < mjcf->pairs.count; i++) {
        LinkPair pair = {builder->solid_of[mjcf->pairs.items[i].a], builder->solid_of[mjcf->pairs.items[i].b]};
        if (pair.a >= 0 && pair.b >= 0 && !LIST_PUSH(&model->solid_pairs, pair))
            return FAIL_MEMORY(error);
    }
    return LW_OK;
}

static LwStatus build(Builder *builder, LwError *error)
{
    const char *name = xml_attribute(builder->mjcf->document->root, "model");
    builder->solid_of = NEW_ARRAY(int32_t, builder->mjcf->geoms.count);
    if (!builder->solid_of || !(builder->model->name = text_copy(name ? name : "robot")))
        return FAIL_MEMORY(error);
    TRY(add_bodies(builder, error));
    TRY(add_solids(builder, error));
    TRY(add_pairs(builder, error));
    return mjcf_add_keyframes(builder->mjcf, builder->model, error);
}

LwStatus mjcf_read(const LoadContext *load, const char *text, LwModel *model, LwError *error)
{
    Mjcf mjcf = {0};
    Builder builder = {&mjcf, model};
    LwStatus status = mjcf_compile(load, text, &mjcf, error);
    if (status == LW_OK)
        status = build(&builder, error);
    free(builder.solid_of);
    free(builder.body_of.items);
    free(builder.scenery.items);
    mjcf_free(&mjcf);
    return status;
}
