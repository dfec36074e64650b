/* The walk over an MJCF model's tree of bodies, through its frames, copies and attached models. */
#include "io/robot/mjcf.h"

#include <stdio.h>

static LwStatus read_children(Mjcf *mjcf, const MjcfPlace *place, const Element *parent, int depth, LwError *error);

static LwStatus read_worlds(Mjcf *mjcf, const MjcfPlace *place, int depth, LwError *error)
{
    for (const Element *child = place->instance->document->root->first_child; child; child = child->next) {
        TRY(mjcf_count_steps(&mjcf->pool, child, 1, error));
        if (is_tag(child, "worldbody"))
            TRY(read_children(mjcf, place, child, depth, error));
    }
    return LW_OK;
}

/* A <mujoco> element stands for its world body. */
static LwStatus read_body(Mjcf *mjcf, MjcfPlace place, const Element *element, int depth, LwError *error)
{
    TRY(mjcf_add_body(mjcf, &place, element, error));
    TRY(mjcf_class(place.instance->document, element, "childclass", &place.defaults, error));
    place.body = (int32_t)mjcf->bodies.count - 1;
    place.frame = POSE_IDENTITY;
    return element->parent ? read_children(mjcf, &place, element, depth, error)
                           : read_worlds(mjcf, &place, depth, error);
}

static LwStatus read_frame(Mjcf *mjcf, MjcfPlace place, const Element *element, int depth, LwError *error)
{
    const char *scale = mjcf_text(ALONE(element), "scale");
    Scanner scanner = {scale ? scale : ""};
    double factor;
    for (Word word; (word = scan_any_word(&scanner)).length;)
        if (!word_number(word, &factor) || factor != 1.0)
            return FAIL_AT(element, error, "the scale of a frame is not read; " USE_MJMODEL);
    Pose pose;
    TRY(mjcf_pose(place.instance->document, ALONE(element), &pose, error));
    TRY(mjcf_class(place.instance->document, element, "childclass", &place.defaults, error));
    place.frame = pose_times(place.frame, pose);
    return read_children(mjcf, &place, element, depth, error);
}

/* The instance's prefix or suffix is NULL if memory ran out. */
static LwStatus enter_instance(Mjcf *mjcf, MjcfInstance instance, const Element *element, MjcfPlace *place,
                               LwError *error)
{
    MjcfInstance *kept = instance.prefix && instance.suffix ? MJCF_NEW(&mjcf->pool, MjcfInstance) : NULL;
    if (!kept || !LIST_PUSH(&mjcf->instances, kept))
        return FAIL_MEMORY(error);
    *kept = instance;
    place->instance = kept;
    if (strlen(instance.prefix) + strlen(instance.suffix) > MOST_NAME_BYTES)
        return FAIL_AT(element, error, "it makes names longer than the limit of %d bytes", MOST_NAME_BYTES);
    if (mjcf->instances.count > MOST_MJCF_GEOMS)
        return FAIL_AT(element, error, "there are more than the limit of %d copies", MOST_MJCF_GEOMS);
    return LW_OK;
}

/* Copy i is turned by i times the Euler angles, and lies at `offset` in the frame of the copy before. */
static LwStatus read_replicate(Mjcf *mjcf, MjcfPlace place, const Element *element, int depth, LwError *error)
{
    const MjcfInstance *outer = place.instance;
    const char *separator = xml_attribute(element, "sep");
    int32_t count = 0;
    double offset[3] = {0.0}, angles[3] = {0.0};
    TRY(mjcf_whole(ALONE(element), "count", &count, error));
    TRY(mjcf_numbers(ALONE(element), "offset", offset, 3, error));
    TRY(mjcf_numbers(ALONE(element), "euler", angles, 3, error));
    TRY(mjcf_class(outer->document, element, "childclass", &place.defaults, error));
    if (count < 1)
        return FAIL_AT(element, error, "it needs a positive count");
    int digits = snprintf(NULL, 0, "%d", count);
    Pose frame = place.frame, next = POSE_IDENTITY;
    for (int32_t i = 0; i < count; i++) {
        Pose turn = mjcf_euler(outer->document, (double[]){i * angles[0], i * angles[1], i * angles[2]});
        Pose copy = pose_times(pose_at(next.x, next.y, next.z), turn);
        next = pose_times(copy, pose_at(offset[0], offset[1], offset[2]));
        place.frame = pose_times(frame, copy);
        const char *suffix = MJCF_TEXT(&mjcf->pool, "%s%0*d%s", separator ? separator : "", digits, i, outer->suffix);
        TRY(enter_instance(mjcf, (MjcfInstance){outer->document, outer->prefix, suffix, outer}, element, &place,
                           error));
        TRY(read_children(mjcf, &place, element, depth, error));
    }
    return LW_OK;
}

/* Looks through bodies and frames, and counts the elements that it passes. */
static const Element *find_named(const Element *parent, const char *tag, const char *name, size_t *steps)
{
    for (const Element *child = parent->first_child; child; child = child->next, ++*steps) {
        const char *own = is_tag(child, tag) ? xml_attribute(child, "name") : NULL;
        if (own && strcmp(own, name) == 0)
            return child;
        bool holds_more = is_tag(child, "worldbody") || is_tag(child, "body") || is_tag(child, "frame");
        const Element *found = holds_more ? find_named(child, tag, name, steps) : NULL;
        if (found)
            return found;
    }
    return NULL;
}

/* An attached body or frame keeps its own pose, and the class that it had in its own model. */
static LwStatus read_attached_part(Mjcf *mjcf, MjcfPlace place, const Element *attach, int depth, LwError *error)
{
    const MjcfDocument *document = place.instance->document;
    const char *body = mjcf_text(ALONE(attach), "body"), *frame = mjcf_text(ALONE(attach), "frame");
    if (body && frame)
        return FAIL_AT(attach, error, "it has both a body and a frame; give one");
    if (!body && !frame)
        return read_worlds(mjcf, &place, depth, error);
    if (body && strcmp(body, "world") == 0)
        return read_body(mjcf, place, document->root, depth, error);
    size_t steps = 0;
    const char *tag = body ? "body" : "frame", *name = body ? body : frame;
    const Element *part = find_named(document->root, tag, name, &steps);
    TRY(mjcf_count_steps(&mjcf->pool, attach, steps, error));
    if (!part)
        return FAIL_AT(attach, error,
                       "its model has no %s \"%.100s\"; if the model attaches or replicates that in turn, " USE_MJMODEL,
                       tag, name);
    const Element *above = part->parent;
    while (above->parent && !mjcf_text(ALONE(above), "childclass"))
        above = above->parent;
    TRY(mjcf_class(document, above, "childclass", &place.defaults, error));
    return (body ? read_body : read_frame)(mjcf, place, part, depth, error);
}

static LwStatus read_attach(Mjcf *mjcf, MjcfPlace place, const Element *element, int depth, LwError *error)
{
    const MjcfInstance *outer = place.instance;
    const char *name = mjcf_text(ALONE(element), "model"), *prefix = xml_attribute(element, "prefix");
    if (!name)
        return FAIL_AT(element, error, "attaching a part of the same model is not read; " USE_MJMODEL);
    const MjcfNamed *asset = mjcf_find_name(&outer->document->models, name);
    if (!asset)
        return FAIL_AT(element, error, "there is no model \"%.100s\" among the assets", name);
    MjcfDocument *document = ((MjcfAsset *)asset->item)->model;
    prefix = MJCF_TEXT(&mjcf->pool, "%s%s", outer->prefix, prefix ? prefix : "");
    TRY(enter_instance(mjcf, (MjcfInstance){document, prefix, outer->suffix}, element, &place, error));
    place.defaults = &document->main_class;
    return read_attached_part(mjcf, place, element, depth, error);
}

static LwStatus read_children(Mjcf *mjcf, const MjcfPlace *place, const Element *parent, int depth, LwError *error)
{
    if (depth++ == MOST_LOOSE_NESTING)
        return FAIL_AT(parent, error, "it is nested deeper than the limit of %d levels", MOST_LOOSE_NESTING);
    for (const Element *child = parent->first_child; child; child = child->next) {
        TRY(mjcf_count_steps(&mjcf->pool, child, 1, error));
        if (is_tag(child, "geom"))
            TRY(mjcf_add_geom(mjcf, place, child, error));
        else if (is_tag(child, "joint") || is_tag(child, "freejoint"))
            TRY(mjcf_add_joint(mjcf, place, child, error));
        else if (is_tag(child, "body"))
            TRY(read_body(mjcf, *place, child, depth, error));
        else if (is_tag(child, "frame"))
            TRY(read_frame(mjcf, *place, child, depth, error));
        else if (is_tag(child, "replicate"))
            TRY(read_replicate(mjcf, *place, child, depth, error));
        else if (is_tag(child, "attach"))
            TRY(read_attach(mjcf, *place, child, depth, error));
    }
    return LW_OK;
}

LwStatus mjcf_read_tree(Mjcf *mjcf, LwError *error)
{
    MjcfDocument *document = mjcf->document;
    MjcfPlace place = {.defaults = &document->main_class, .frame = POSE_IDENTITY};
    TRY(enter_instance(mjcf, (MjcfInstance){document, "", ""}, document->root, &place, error));
    return read_body(mjcf, place, document->root, 0, error);
}
