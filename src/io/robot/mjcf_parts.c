/* One <body>, <joint> or <geom> of an MJCF model. */
#include "io/robot/mjcf.h"

/* Sets *name to NULL if the element has none. */
static LwStatus read_name(Mjcf *mjcf, const MjcfPlace *place, const Element *element, const char **name, LwError *error)
{
    const char *own = is_tag(element, "mujoco") ? "world" : mjcf_text(ALONE(element), "name");
    *name = own ? MJCF_TEXT(&mjcf->pool, "%s%s%s", place->instance->prefix, own, place->instance->suffix) : NULL;
    if (own && !*name)
        return FAIL_MEMORY(error);
    if (own && strlen(*name) > MOST_NAME_BYTES)
        return FAIL_AT(element, error, "its name is longer than the limit of %d bytes", MOST_NAME_BYTES);
    return LW_OK;
}

/* A <mujoco> element stands for its world body. */
LwStatus mjcf_add_body(Mjcf *mjcf, const MjcfPlace *place, const Element *element, LwError *error)
{
    MjcfBody body = {.element = element, .parent = place->body};
    if (mjcf->bodies.count == MOST_LINKS)
        return FAIL_AT(element, error, "there are more than the limit of %d bodies", MOST_LINKS);
    TRY(read_name(mjcf, place, element, &body.name, error));
    TRY(mjcf_pose(place->instance->document, ALONE(element), &body.pose, error));
    TRY(mjcf_flag(ALONE(element), "mocap", &body.is_mocap, error));
    body.pose = pose_times(place->frame, body.pose);
    return LIST_PUSH(&mjcf->bodies, body) ? LW_OK : FAIL_MEMORY(error);
}

static LwStatus read_limits(const MjcfDocument *document, const MjcfLayer *layer, MjcfJoint *joint, LwError *error)
{
    enum { UNLIMITED, LIMITED, AUTO };
    int limited = AUTO;
    double range[2] = {0.0}, unit = joint->type == MJCF_SLIDE ? 1.0 : document->radians_per_unit;
    TRY(mjcf_keyword(layer, "limited", "false true auto ", &limited, error));
    TRY(mjcf_numbers(layer, "range", range, 2, error));
    TRY(mjcf_numbers(layer, "ref", &joint->ref, 1, error));
    joint->ref *= joint->type == MJCF_BALL ? 0.0 : unit;
    if (limited == AUTO && !document->has_auto_limits && (range[0] != 0.0 || range[1] != 0.0))
        return FAIL_AT(layer->element, error, "it has a range but not limited, and the compiler's autolimits is off");
    if (limited == LIMITED && range[0] >= range[1])
        return FAIL_AT(layer->element, error, "it is limited, but its range is from %g to %g", range[0], range[1]);
    if (limited != UNLIMITED && range[0] < range[1]) {
        joint->lower = range[0] * unit;
        joint->upper = range[1] * unit;
    }
    return LW_OK;
}

static void place_vector(Pose pose, double vector[3])
{
    Pose placed = pose_times(pose, pose_at(vector[0], vector[1], vector[2]));
    vector[0] = placed.x;
    vector[1] = placed.y;
    vector[2] = placed.z;
}

static LwStatus read_motion(const MjcfPlace *place, const MjcfLayer *layer, MjcfJoint *joint, LwError *error)
{
    Pose frame = place->frame;
    if (joint->type != MJCF_SLIDE) {
        TRY(mjcf_numbers(layer, "pos", joint->anchor, 3, error));
        place_vector(frame, joint->anchor);
    }
    if (joint->type == MJCF_BALL)
        return read_limits(place->instance->document, layer, joint, error);
    TRY(mjcf_numbers(layer, "axis", joint->axis, 3, error));
    if (mjcf_normalise(joint->axis, 3) == 0.0)
        return FAIL_AT(layer->element, error, "its axis has no direction");
    place_vector((Pose){0.0, 0.0, 0.0, frame.qw, frame.qx, frame.qy, frame.qz}, joint->axis);
    return read_limits(place->instance->document, layer, joint, error);
}

LwStatus mjcf_add_joint(Mjcf *mjcf, const MjcfPlace *place, const Element *element, LwError *error)
{
    MjcfJoint joint = {
        .element = element, .body = place->body, .axis = {0.0, 0.0, 1.0}, .lower = -INFINITY, .upper = INFINITY};
    const MjcfClass *defaults = place->defaults;
    if (!place->body)
        return FAIL_AT(element, error, "the world cannot have a joint; put it in a <body>");
    if (mjcf->joints.count == MOST_LINKS)
        return FAIL_AT(element, error, "there are more than the limit of %d joints", MOST_LINKS);
    TRY(read_name(mjcf, place, element, &joint.name, error));
    TRY(mjcf_class(place->instance->document, element, "class", &defaults, error));
    bool is_freejoint = is_tag(element, "freejoint");
    MjcfLayer layer = {element, is_freejoint ? NULL : defaults->joint};
    int type = is_freejoint ? MJCF_FREE : MJCF_HINGE, align = 2;
    TRY(mjcf_keyword(&layer, "type", "free ball slide hinge ", &type, error));
    TRY(mjcf_keyword(&layer, "align", "false true auto ", &align, error));
    joint.type = (MjcfJointType)type;
    joint.is_aligned = type == MJCF_FREE && (align == 2 ? place->instance->document->aligns_free : align);
    if (type != MJCF_FREE)
        TRY(read_motion(place, &layer, &joint, error));
    joint.order = mjcf->joints.count;
    return LIST_PUSH(&mjcf->joints, joint) ? LW_OK : FAIL_MEMORY(error);
}

LwStatus mjcf_add_geom(Mjcf *mjcf, const MjcfPlace *place, const Element *element, LwError *error)
{
    MjcfGeom geom = {.document = place->instance->document, .body = place->body, .frame = place->frame};
    const MjcfClass *defaults = place->defaults;
    if (mjcf->geoms.count == MOST_MJCF_GEOMS)
        return FAIL_AT(element, error, "there are more than the limit of %d geoms", MOST_MJCF_GEOMS);
    TRY(read_name(mjcf, place, element, &geom.name, error));
    TRY(mjcf_class(geom.document, element, "class", &defaults, error));
    geom.attributes = (MjcfLayer){element, defaults->geom};
    int32_t type = 1, affinity = 1;
    TRY(mjcf_whole(&geom.attributes, "contype", &type, error));
    TRY(mjcf_whole(&geom.attributes, "conaffinity", &affinity, error));
    TRY(mjcf_numbers(&geom.attributes, "margin", &geom.margin, 1, error));
    geom.type = (uint32_t)type;
    geom.affinity = (uint32_t)affinity;
    geom.order = mjcf->geoms.count;
    return LIST_PUSH(&mjcf->geoms, geom) ? LW_OK : FAIL_MEMORY(error);
}
