#include "io/robot/readers.h"
#include "io/robot/writers.h"

static void write_link(const UrdfSource *source, int32_t link, FILE *stream)
{
    fputs("\n  <link", stream);
    write_attribute(stream, "name", source->model->links.items[link].name);
    fputc('>', stream);
    urdf_write_shapes(source, link, stream);
    fputs("\n  </link>", stream);
}

/* Returns the index that the model has for the element, or drops it and returns -1. */
static int32_t edit_link(XmlEditor *editor, const UrdfSource *source, const Element *element)
{
    int32_t link = model_find_link(source->model, xml_attribute(element, "name"));
    if (link < 0) {
        xml_editor_drop(editor, element);
        return -1;
    }
    EACH_CHILD(collision, element, "collision")
        xml_editor_drop(editor, collision);
    if (urdf_has_shapes(source->model, link)) {
        xml_editor_enter(editor, element);
        urdf_write_shapes(source, link, editor->stream);
        xml_editor_leave(editor, element);
    }
    return link;
}

/* Whether a joint of the text, which `read` was read from, still says all of the model's joint of that name. */
static bool is_unchanged(const LwModel *model, JointRange own, const LwModel *read, const Element *element)
{
    JointRange given = model_find_joints(read, xml_attribute(element, "name"));
    if (!own.count || own.count != given.count)
        return false;
    const ModelJoint *now = model->joints.items + own.first, *was = read->joints.items + given.first;
    return now->type == was->type && !now->stacked && !urdf_needs_extra_link(model, now) && now->reference == 0.0 &&
           !now->mimic == !was->mimic && now->max_velocity == was->max_velocity &&
           (now->whole || (now->lower == was->lower && now->upper == was->upper)) &&
           now->parent == model_find_link(model, read->links.items[was->parent].name) &&
           now->child == model_find_link(model, read->links.items[was->child].name);
}

/* Writes the joints from *next up to `end`. */
static bool write_joints(const LwModel *model, size_t *next, size_t end, FILE *stream)
{
    bool written = true;
    for (; *next < end; ++*next)
        if (!model->joints.items[*next].piece)
            written &= urdf_write_joint(model, model->joints.items + *next, stream);
    return written;
}

/* The order of the joints is that of a configuration, so those that the text lacks are written in their places. */
static bool edit_joint(XmlEditor *editor, const LwModel *model, const LwModel *read, const Element *element,
                       size_t *next)
{
    JointRange own = model_find_joints(model, xml_attribute(element, "name"));
    if (!is_unchanged(model, own, read, element) || (size_t)own.first < *next) {
        xml_editor_drop(editor, element);
        return true;
    }
    bool written = true;
    if (*next < (size_t)own.first) {
        xml_editor_drop(editor, &(Element){.begin = element->begin, .end = element->begin});
        written = write_joints(model, next, (size_t)own.first, editor->stream);
        fputs("\n  ", editor->stream);
    }
    *next += (size_t)own.count;
    return written;
}

static const char *relative_file(const Element *element)
{
    for (const char *name; element; element = element->next) {
        if (strcmp(element->name, "collision") == 0 || strcmp(element->name, "gazebo") == 0)
            continue;
        if (((name = xml_attribute(element, "filename")) && name[0] != '/' && !strstr(name, "://")) ||
            (name = relative_file(element->first_child)))
            return name;
    }
    return NULL;
}

static bool edit_robot(XmlEditor *editor, const UrdfSource *source, const LwModel *read, bool *has_link)
{
    const LwModel *model = source->model;
    size_t next_joint = 0;
    bool written = true;
    for (const Element *element = editor->root->first_child; element; element = element->next) {
        int32_t index;
        if (strcmp(element->name, "link") == 0 && (index = edit_link(editor, source, element)) >= 0)
            has_link[index] = true;
        else if (strcmp(element->name, "joint") == 0)
            written &= edit_joint(editor, model, read, element, &next_joint);
    }
    xml_editor_enter(editor, editor->root);
    for (int32_t link = 0; link < (int32_t)model->links.count; link++)
        if (!has_link[link])
            write_link(source, link, editor->stream);
    written &= write_joints(model, &next_joint, model->joints.count, editor->stream);
    xml_editor_leave(editor, editor->root);
    return written;
}

static LwStatus write_over(const UrdfSource *source, const LwModel *read, FILE *stream, char **relative, LwError *error)
{
    const LwModel *model = source->model;
    XmlEditor editor;
    TRY(xml_editor_begin(&editor, model, model->urdf_text, stream, error));
    const char *name = relative_file(editor.root);
    bool *has_link = NEW_ARRAY(bool, model->links.count);
    bool ready = has_link && (!name || (*relative = text_copy(name))) && edit_robot(&editor, source, read, has_link);
    free(has_link);
    xml_editor_end(&editor);
    return ready ? LW_OK : FAIL_MEMORY(error);
}

LwStatus urdf_write(const UrdfSource *source, FILE *stream, char **relative, LwError *error)
{
    const char *text = source->model->urdf_text;
    LwModel *read = NEW(LwModel);
    LwStatus status = !read ? FAIL_MEMORY(error) : text ? urdf_read(&(LoadContext){"robot"}, text, read, error) : LW_OK;
    if (status == LW_OK)
        status = write_over(source, read, stream, relative, error);
    lw_model_release(read);
    return status;
}
