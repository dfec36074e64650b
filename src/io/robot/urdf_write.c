#include "io/robot/writers.h"

static void write_link(const UrdfSource *source, int32_t link, FILE *stream)
{
    fputs("\n  <link", stream);
    write_attribute(stream, "name", source->model->links.items[link].name);
    fputc('>', stream);
    urdf_write_shapes(source, link, stream);
    fputs("\n  </link>", stream);
}

/* Roll, pitch and yaw from half their sum and difference, which stays exact when the pitch is a right angle. */
void urdf_write_origin(Pose pose, FILE *stream)
{
    double sum = atan2(pose.qz + pose.qx, pose.qw - pose.qy), difference = atan2(pose.qz - pose.qx, pose.qw + pose.qy);
    double pitch =
        2.0 * atan2(hypot(pose.qw + pose.qy, pose.qz - pose.qx), hypot(pose.qw - pose.qy, pose.qz + pose.qx)) - M_PI_2;
    fprintf(stream, "<origin xyz=\"%.9g %.9g %.9g\" rpy=\"%.9g %.9g %.9g\"/>", pose.x, pose.y, pose.z, sum - difference,
            pitch, sum + difference);
}

static void write_joint(const LwModel *model, const ModelJoint *joint, FILE *stream)
{
    static const char *const types[] = {[LW_JOINT_FIXED] = "fixed",
                                        [LW_JOINT_REVOLUTE] = "revolute",
                                        [LW_JOINT_CONTINUOUS] = "continuous",
                                        [LW_JOINT_PRISMATIC] = "prismatic"};
    fputs("\n  <joint", stream);
    write_attribute(stream, "name", joint->name);
    fprintf(stream, " type=\"%s\">\n    <parent", types[joint->type]);
    write_attribute(stream, "link", model->links.items[joint->parent].name);
    fputs("/>\n    <child", stream);
    write_attribute(stream, "link", model->links.items[joint->child].name);
    fputs("/>\n    ", stream);
    urdf_write_origin(joint->origin, stream);
    if (joint->type != LW_JOINT_FIXED)
        fprintf(stream, "\n    <axis xyz=\"%.9g %.9g %.9g\"/>", joint->axis[0], joint->axis[1], joint->axis[2]);
    if (joint->type != LW_JOINT_FIXED && joint->type != LW_JOINT_CONTINUOUS) /* URDF demands the last two */
        fprintf(stream, "\n    <limit lower=\"%.9g\" upper=\"%.9g\" effort=\"0\" velocity=\"0\"/>",
                fmax(joint->lower, -1e9), fmin(joint->upper, 1e9));
    if (joint->mimic) {
        fputs("\n    <mimic", stream);
        write_attribute(stream, "joint", joint->mimic);
        fprintf(stream, " multiplier=\"%.9g\" offset=\"%.9g\"/>", joint->multiplier, joint->offset);
    }
    fputs("\n  </joint>", stream);
}

/* Each returns the index that the model has for the element, or drops it and returns -1. */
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

static int32_t edit_joint(XmlEditor *editor, const LwModel *model, const Element *element)
{
    int32_t index = model_find_joint(model, xml_attribute(element, "name"));
    const ModelJoint *joint = index < 0 ? NULL : model->joints.items + index;
    if (joint && joint->parent == model_find_link(model, xml_attribute(xml_child(element, "parent"), "link")) &&
        joint->child == model_find_link(model, xml_attribute(xml_child(element, "child"), "link")) &&
        (joint->mimic || joint->type == LW_JOINT_FIXED || !xml_child(element, "mimic")))
        return index;
    xml_editor_drop(editor, element);
    return -1;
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

static void edit_robot(XmlEditor *editor, const UrdfSource *source, bool *has_link, bool *has_joint)
{
    const LwModel *model = source->model;
    for (const Element *element = editor->root->first_child; element; element = element->next) {
        int32_t index;
        if (strcmp(element->name, "link") == 0 && (index = edit_link(editor, source, element)) >= 0)
            has_link[index] = true;
        else if (strcmp(element->name, "joint") == 0 && (index = edit_joint(editor, model, element)) >= 0)
            has_joint[index] = true;
    }
    xml_editor_enter(editor, editor->root);
    for (int32_t link = 0; link < (int32_t)model->links.count; link++)
        if (!has_link[link])
            write_link(source, link, editor->stream);
    for (size_t joint = 0; joint < model->joints.count; joint++)
        if (!has_joint[joint])
            write_joint(model, model->joints.items + joint, editor->stream);
    xml_editor_leave(editor, editor->root);
}

LwStatus urdf_write(const UrdfSource *source, FILE *stream, char **relative, LwError *error)
{
    const LwModel *model = source->model;
    XmlEditor editor;
    TRY(xml_editor_begin(&editor, model, model->urdf_text, stream, error));
    const char *name = relative_file(editor.root);
    bool *written = NEW_ARRAY(bool, model->links.count + model->joints.count);
    bool ready = written && (!name || (*relative = text_copy(name)));
    if (ready)
        edit_robot(&editor, source, written, written + model->links.count);
    free(written);
    xml_editor_end(&editor);
    return ready ? LW_OK : FAIL_MEMORY(error);
}
