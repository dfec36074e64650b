#include "io/robot/robot_xml.h"

LwStatus at_line(LwStatus status, const Element *element, LwError *error)
{
    if (status == LW_ERROR_ARGUMENT)
        error_add_place(error, "line %zu", element->line);
    return as_input_error(status, error);
}

LwStatus refuse_misspelt_element(const Element *parent, const char *name, LwError *error)
{
    for (const Element *child = parent->first_child; child; child = child->next)
        if (strcmp(child->name, name) != 0 && slips_between(child->name, name) <= (strlen(name) > 5 ? 2 : 1))
            return FAIL_INPUT(error, "line %zu: unknown element <%s>; did you mean <%s>?", child->line, child->name,
                              name);
    return LW_OK;
}

LwStatus refuse_misspelt_attribute(const Element *element, const char *name, LwError *error)
{
    for (const char **pair = element ? element->attributes : NULL; pair && pair[0]; pair += 2)
        if (strcmp(pair[0], name) != 0 && slips_between(pair[0], name) <= 1)
            return FAIL_INPUT(error, "line %zu: <%s> has \"%s\"; did you mean %s?", element->line, element->name,
                              pair[0], name);
    return LW_OK;
}

const Element *only_child(const LoadContext *load, const Element *parent, const char *name)
{
    const Element *first = xml_child(parent, name), *second = xml_next(first);
    if (second)
        warn(load, "line %zu: <%s> has a second <%s>, which is left out; only the first counts", second->line,
             parent->name, name);
    return first;
}

LwStatus read_origin(const LoadContext *load, const Element *parent, Pose *pose, LwError *error)
{
    const Element *origin = only_child(load, parent, "origin");
    TRY(refuse_misspelt_element(parent, "origin", error));
    TRY(refuse_misspelt_attribute(origin, "xyz", error));
    TRY(refuse_misspelt_attribute(origin, "rpy", error));
    double xyz[3] = {0.0}, rpy[3] = {0.0}, quaternion[4] = {0.0, 0.0, 0.0, 1.0};
    TRY(xml_numbers(origin, "xyz", xyz, 3, error));
    TRY(xml_numbers(origin, "rpy", rpy, 3, error));
    TRY(xml_numbers(origin, "quat_xyzw", quaternion, 4, error));
    if (xml_attribute(origin, "quat_xyzw") && (rpy[0] != 0.0 || rpy[1] != 0.0 || rpy[2] != 0.0))
        return FAIL_INPUT(error, "line %zu: <origin> has both rpy and quat_xyzw; give one", origin->line);
    *pose = pose_normalised((Pose){xyz[0], xyz[1], xyz[2], quaternion[3], quaternion[0], quaternion[1], quaternion[2]});
    *pose = pose_times(*pose, (Pose){.qw = cos(rpy[2] / 2), .qz = sin(rpy[2] / 2)});
    *pose = pose_times(*pose, (Pose){.qw = cos(rpy[1] / 2), .qy = sin(rpy[1] / 2)});
    *pose = pose_times(*pose, (Pose){.qw = cos(rpy[0] / 2), .qx = sin(rpy[0] / 2)});
    return LW_OK;
}

LwStatus robot_xml_read(const LoadContext *load, const char *text, RobotElementReader *read, LwModel *model,
                        char **kept_text, LwError *error)
{
    Element *root = NULL;
    text += strspn(text, " \t\r\n"); /* XML allows nothing before its declaration, but people leave a line */
    TRY(xml_parse(text, &root, error));
    LwStatus status = refuse_xacro(root, error);
    if (status == LW_OK)
        status = strcmp(root->name, "robot") == 0
                     ? read(load, root, model, error)
                     : FAIL_INPUT(error, "its root is <%.60s>, not <robot>; convert it to URDF or MJCF", root->name);
    xml_free(root);
    if (status != LW_OK)
        return status;
    free(*kept_text);
    return (*kept_text = text_copy(text)) ? LW_OK : FAIL_MEMORY(error);
}
