/* Compiles an MJCF model: reads its tree, puts that in MuJoCo's order, names all of it, and reads its pairs. */
#include "io/robot/mjcf.h"

static int compare_places(int32_t body_a, size_t order_a, int32_t body_b, size_t order_b)
{
    return body_a != body_b ? body_a - body_b : (order_a > order_b) - (order_a < order_b);
}

static int compare_joints(const void *first, const void *second)
{
    const MjcfJoint *a = first, *b = second;
    return compare_places(a->body, a->order, b->body, b->order);
}

static int compare_geoms(const void *first, const void *second)
{
    const MjcfGeom *a = first, *b = second;
    return compare_places(a->body, a->order, b->body, b->order);
}

/* One body, joint or geom that is to be entered under its name. */
typedef struct Nameable {
    const char **name;
    const char *stem, *joiner; /* with `number`, they make up a name */
    size_t number;
    size_t index;
    const Element *element;
} Nameable;

/* The first pass enters the names that are given. The second makes up the others, such as "joint_7", or "hand/2"
 * for the third geom of a body. */
static LwStatus enter_name(Mjcf *mjcf, MjcfNames *names, Nameable item, bool makes_up, LwError *error)
{
    if (makes_up != !*item.name)
        return LW_OK;
    if (makes_up && !(*item.name = mjcf_unused_name(
                          &mjcf->pool, names, MJCF_TEXT(&mjcf->pool, "%s%s%zu", item.stem, item.joiner, item.number))))
        return FAIL_MEMORY(error);
    return mjcf_add_name(names, (MjcfNamed){*item.name, (int32_t)item.index}, item.element, error);
}

static LwStatus enter_names(Mjcf *mjcf, bool makes_up, LwError *error)
{
    for (size_t i = 0; i < mjcf->bodies.count; i++) {
        MjcfBody *body = mjcf->bodies.items + i;
        TRY(enter_name(mjcf, &mjcf->body_names, (Nameable){&body->name, "body", "_", i, i, body->element}, makes_up,
                       error));
    }
    for (size_t i = 0; i < mjcf->joints.count; i++) {
        MjcfJoint *joint = mjcf->joints.items + i;
        TRY(enter_name(mjcf, &mjcf->joint_names, (Nameable){&joint->name, "joint", "_", i, i, joint->element}, makes_up,
                       error));
    }
    for (size_t i = 0, number = 0; i < mjcf->geoms.count; i++) {
        MjcfGeom *geom = mjcf->geoms.items + i;
        number = i && geom[-1].body == geom->body ? number + 1 : 0;
        Nameable item = {&geom->name, mjcf->bodies.items[geom->body].name, "/", number, i, geom->attributes.element};
        TRY(enter_name(mjcf, &mjcf->geom_names, item, makes_up, error));
    }
    return LW_OK;
}

/* Works out what each body is welded to, and where it is. */
static LwStatus place_bodies(Mjcf *mjcf, LwError *error)
{
    MjcfBody *bodies = mjcf->bodies.items;
    for (size_t i = 0; i < mjcf->joints.count; i++) {
        MjcfBody *body = bodies + mjcf->joints.items[i].body;
        body->first_joint = body->joint_count++ ? body->first_joint : (int32_t)i;
    }
    bodies[0].in_world = POSE_IDENTITY;
    for (int32_t i = 1; i < (int32_t)mjcf->bodies.count; i++) {
        MjcfBody *body = bodies + i, *parent = bodies + body->parent;
        LW_ASSERT(body->parent < i);
        if (body->is_mocap && (body->parent || body->joint_count))
            return FAIL_AT(body->element, error, "a mocap body must be a child of the world, and have no joint");
        body->weld = body->joint_count || body->is_mocap ? i : parent->weld;
        body->tree = body->parent ? parent->tree : i;
        body->moves = body->joint_count || parent->moves;
        body->in_world = pose_times(parent->in_world, body->pose);
        bodies[body->tree].holds_joints |= body->moves;
    }
    return LW_OK;
}

static void warn_of_settings(const Mjcf *mjcf)
{
    const LoadContext *load = &mjcf->document->load;
    const MjcfGeom *widest = NULL;
    const char *mocap = NULL;
    for (size_t i = 0; i < mjcf->geoms.count; i++) {
        const MjcfGeom *geom = mjcf->geoms.items + i;
        const MjcfBody *tree = mjcf->bodies.items + mjcf->bodies.items[geom->body].tree;
        if (!mjcf_can_collide(geom))
            continue;
        widest = geom->margin > (widest ? widest->margin : 0.0) ? geom : widest;
        mocap = !mocap && tree->is_mocap ? tree->name : mocap;
    }
    if (widest)
        warn(load,
             "geom \"%s\" has a margin of %g m; distances are between the shapes themselves, so give an activation "
             "distance to keep a margin",
             widest->name, widest->margin);
    if (mocap)
        warn(load, "mocap bodies, such as \"%s\", stay where the file puts them", mocap);
    if (!mjcf->document->has_contacts)
        warn(load, "its <flag> switches contacts off; the pairs are those that MuJoCo tests with contacts on");
}

LwStatus mjcf_compile(const LoadContext *load, const char *text, Mjcf *mjcf, LwError *error)
{
    TRY(mjcf_document_read(&mjcf->pool, load, text, &mjcf->document, error));
    TRY(mjcf_read_tree(mjcf, error));
    if (mjcf->joints.count)
        qsort(mjcf->joints.items, mjcf->joints.count, sizeof(MjcfJoint), compare_joints);
    if (mjcf->geoms.count)
        qsort(mjcf->geoms.items, mjcf->geoms.count, sizeof(MjcfGeom), compare_geoms);
    TRY(place_bodies(mjcf, error));
    TRY(enter_names(mjcf, false, error));
    TRY(mjcf_read_pairs(mjcf, error));
    TRY(enter_names(mjcf, true, error));
    warn_of_settings(mjcf);
    return LW_OK;
}

void mjcf_free(Mjcf *mjcf)
{
    mjcf_names_free(&mjcf->body_names);
    mjcf_names_free(&mjcf->joint_names);
    mjcf_names_free(&mjcf->geom_names);
    void *lists[] = {mjcf->instances.items, mjcf->bodies.items, mjcf->joints.items,
                     mjcf->geoms.items,     mjcf->pairs.items,  mjcf->excludes.items};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        free(lists[i]);
    mjcf_pool_free(&mjcf->pool);
}
