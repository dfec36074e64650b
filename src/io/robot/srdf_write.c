#include "io/robot/writers.h"

/* In rising order of precedence. */
typedef enum Reason { CHECKED, ALWAYS, ADJACENT, USER, LISTED } Reason;

typedef struct Pairs {
    LwModel free_model; /* as the saved URDF describes it: no locks, no margins and no ignored pairs */
    Layout layout;
    bool *has_spheres, *always;
    uint8_t *reasons; /* [links, links] */
} Pairs;

static void raise_reason(Pairs *pairs, int32_t a, int32_t b, Reason reason)
{
    if (a < 0 || b < 0)
        return;
    uint8_t *entry = pairs->reasons + (size_t)(a < b ? a : b) * pairs->free_model.links.count + (a < b ? b : a);
    *entry = reason > *entry ? (uint8_t)reason : *entry;
}

static bool free_the_joints(const LwModel *model, LwModel *copy)
{
    *copy = (LwModel){.links = {NEW_ARRAY(ModelLink, model->links.count), model->links.count},
                      .joints = {NEW_ARRAY(ModelJoint, model->joints.count), model->joints.count},
                      .spheres = {model->spheres.items, model->spheres.count}};
    if (!copy->links.items || !copy->joints.items)
        return false;
    for (size_t i = 0; i < model->links.count; i++) {
        copy->links.items[i] = model->links.items[i];
        copy->links.items[i].self_margin = 0.0f;
    }
    for (size_t i = 0; i < model->joints.count; i++) {
        copy->joints.items[i] = model->joints.items[i];
        copy->joints.items[i].locked = false;
    }
    return true;
}

/* Bodies that one movable joint joins, which are those that go unchecked without an SRDF, and links that are
 * fixed straight to each other. */
static void find_adjacent(Pairs *pairs)
{
    const LwModel *model = &pairs->free_model;
    int32_t links = (int32_t)model->links.count;
    for (int32_t a = 0; a < links; a++) {
        for (int32_t b = 0; b < links; b++) {
            bool *checked = pairs->layout.checked + (size_t)a * links + b;
            bool both = a != b && pairs->has_spheres[a] && pairs->has_spheres[b];
            bool adjacent = both && !*checked &&
                            (model_parent(model, a) == b || model_parent(model, b) == a ||
                             model_rigid_root(model, a) != model_rigid_root(model, b));
            raise_reason(pairs, a, b, adjacent ? ADJACENT : CHECKED);
            *checked = both && !adjacent;
        }
    }
}

static LwStatus find_reasons(const LwModel *model, const Element *given, Pairs *pairs, LwError *error)
{
    size_t links = model->links.count;
    pairs->has_spheres = NEW_ARRAY(bool, links);
    pairs->reasons = NEW_ARRAY(uint8_t, links * links);
    if (!free_the_joints(model, &pairs->free_model) || !pairs->has_spheres || !pairs->reasons)
        return FAIL_MEMORY(error);
    TRY(layout_build(&pairs->free_model, &pairs->layout, error));
    for (size_t i = 0; i < model->spheres.count; i++)
        pairs->has_spheres[model->spheres.items[i].link] |= model->spheres.items[i].radius >= 0.0f;
    find_adjacent(pairs);
    if (!(pairs->always = layout_always_overlapping(&pairs->free_model, &pairs->layout)))
        return FAIL_MEMORY(error);
    for (size_t i = 0; i < links * links; i++)
        raise_reason(pairs, (int32_t)(i / links), (int32_t)(i % links), pairs->always[i] ? ALWAYS : CHECKED);
    for (size_t i = 0; i < model->ignored.count; i++)
        raise_reason(pairs, model->ignored.items[i].a, model->ignored.items[i].b, USER);
    EACH_CHILD(row, given, "disable_collisions")
        raise_reason(pairs, model_find_link(model, xml_attribute(row, "link1")),
                     model_find_link(model, xml_attribute(row, "link2")), LISTED);
    return LW_OK;
}

static void write_pairs(const LwModel *model, const uint8_t *reasons, FILE *stream)
{
    static const char *const names[] = {[ALWAYS] = "Always", [ADJACENT] = "Adjacent", [USER] = "User"};
    size_t links = model->links.count;
    for (size_t i = 0; i < links * links; i++) {
        if (reasons[i] == CHECKED || reasons[i] == LISTED)
            continue;
        fputs("\n  <disable_collisions", stream);
        write_attribute(stream, "link1", model->links.items[i / links].name);
        write_attribute(stream, "link2", model->links.items[i % links].name);
        fprintf(stream, " reason=\"%s\"/>", names[reasons[i]]);
    }
}

/* The links themselves may well be apart, and are now unguarded against each other. */
static void warn_of_overlaps(const LoadContext *load, const LwModel *model, const uint8_t *reasons)
{
    size_t links = model->links.count, count = 0, first = 0;
    for (size_t i = 0; i < links * links; i++)
        if (reasons[i] == ALWAYS &&
            model_rigid_root(model, (int32_t)(i / links)) != model_rigid_root(model, (int32_t)(i % links)))
            first = count++ ? first : i;
    if (count)
        warn(load,
             "%zu pair%s of links, such as \"%s\" and \"%s\", disabled because their spheres always overlap; "
             "with less bulge they may not",
             count, count == 1 ? "" : "s", model->links.items[first / links].name,
             model->links.items[first % links].name);
}

LwStatus srdf_write(const LoadContext *load, const LwModel *model, FILE *stream, LwError *error)
{
    XmlEditor editor;
    Pairs pairs = {0};
    TRY(xml_editor_begin(&editor, model, model->srdf_text, stream, error));
    LwStatus status = find_reasons(model, editor.root, &pairs, error);
    if (status == LW_OK) {
        xml_editor_enter(&editor, editor.root);
        write_pairs(model, pairs.reasons, stream);
        xml_editor_leave(&editor, editor.root);
        warn_of_overlaps(load, model, pairs.reasons);
    }
    xml_editor_end(&editor);
    layout_free(&pairs.layout);
    void *owned[] = {pairs.free_model.links.items, pairs.free_model.joints.items, pairs.has_spheres, pairs.always,
                     pairs.reasons};
    for (size_t i = 0; i < COUNT_OF(owned); i++)
        free(owned[i]);
    return status;
}
