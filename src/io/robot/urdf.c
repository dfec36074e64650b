/* A URDF's links and joints. */
#include "io/robot/robot_xml.h"

static LwStatus read_link(const LoadContext *load, const Element *element, LwModel *model, LwError *error)
{
    int32_t link = (int32_t)model->links.count;
    TRY(at_line(model_add_link(model, xml_attribute(element, "name"), error), element, error));
    TRY(refuse_misspelt_element(element, "collision", error));
    model->links.items[link].only_visual = xml_child(element, "visual") && !xml_child(element, "collision");
    EACH_CHILD(collision, element, "collision")
        TRY(urdf_read_collision(load, collision, link, model, error));
    return LW_OK;
}

static LwStatus read_joint_type(const Element *element, LwJointType *type, LwError *error)
{
    const char *name = xml_attribute(element, "type");
    if (name && joint_type_from_name(strcmp(name, "spherical") == 0 ? "ball" : name, type))
        return LW_OK;
    return FAIL_INPUT(error,
                      "line %zu: joint \"%.100s\" has the type \"%.40s\"; use fixed, revolute, continuous, prismatic, "
                      "planar, floating or spherical",
                      element->line, xml_attribute(element, "name"), name ? name : "");
}

/* A velocity limit moves no shape, so one that cannot be used is not refused. Files give 0 or less for none. */
static void read_max_velocity(const LoadContext *load, const Element *limit, ModelJoint *joint)
{
    LwError why;
    double velocity = 0.0;
    if (refuse_misspelt_attribute(limit, "velocity", &why) != LW_OK ||
        xml_numbers(limit, "velocity", &velocity, 1, &why) != LW_OK)
        warn(load, "%s; joint \"%.100s\" gets no velocity limit", why.message, joint->name);
    else
        joint->max_velocity = fmax(velocity, 0.0);
}

static LwStatus read_limits(const LoadContext *load, const Element *element, ModelJoint *joint, LwError *error)
{
    const Element *limit = only_child(load, element, "limit");
    read_max_velocity(load, limit, joint);
    if (joint_number_count(joint->type) > 1) /* URDF gives these no limits of position */
        return LW_OK;
    double lower = limit ? 0.0 : -INFINITY, upper = limit ? 0.0 : INFINITY;
    LwError typo; /* limits move no shape, so a misspelling here is not refused */
    if (refuse_misspelt_element(element, "limit", &typo) != LW_OK ||
        refuse_misspelt_attribute(limit, "lower", &typo) != LW_OK ||
        refuse_misspelt_attribute(limit, "upper", &typo) != LW_OK)
        warn(load, "%s", typo.message);
    TRY(xml_numbers(limit, "lower", &lower, 1, error));
    TRY(xml_numbers(limit, "upper", &upper, 1, error));
    bool reversed = limit && lower > upper;
    if (reversed && joint->type != LW_JOINT_CONTINUOUS)
        warn(load, "line %zu: joint \"%.100s\" has a lower limit, %g, above its upper one, %g; they are swapped",
             limit->line, joint->name, lower, upper);
    joint->lower = reversed ? upper : lower;
    joint->upper = reversed ? lower : upper;
    return LW_OK;
}

/* The axis, limits and mimic of a joint that is not fixed. */
static LwStatus read_motion(const LoadContext *load, const Element *element, ModelJoint *joint, LwError *error)
{
    const Element *axis = only_child(load, element, "axis"), *mimic = only_child(load, element, "mimic");
    joint->mimic = (char *)xml_attribute(mimic, "joint");
    if (mimic && !joint->mimic)
        return FAIL_INPUT(error, "line %zu: a <mimic> needs a joint", mimic->line);
    if (joint->type == LW_JOINT_PLANAR && !xml_attribute(axis, "xyz"))
        warn(load,
             "line %zu: the planar joint \"%.100s\" has no axis, so it moves across x, as URDF says; for a floor, "
             "give <axis xyz=\"0 0 1\"/>",
             element->line, joint->name);
    TRY(refuse_misspelt_attribute(axis, "xyz", error));
    TRY(refuse_misspelt_attribute(mimic, "multiplier", error));
    TRY(refuse_misspelt_attribute(mimic, "offset", error));
    TRY(xml_numbers(axis, "xyz", joint->axis, 3, error));
    TRY(xml_numbers(mimic, "multiplier", &joint->multiplier, 1, error));
    TRY(xml_numbers(mimic, "offset", &joint->offset, 1, error));
    return read_limits(load, element, joint, error);
}

static LwStatus read_joint(const LoadContext *load, const Element *element, LwModel *model, LwError *error)
{
    const char *parent = xml_attribute(xml_child(element, "parent"), "link"),
               *child = xml_attribute(xml_child(element, "child"), "link");
    ModelJoint joint = {.name = (char *)xml_attribute(element, "name"), .axis = {1.0, 0.0, 0.0}, .multiplier = 1.0};
    if (!joint.name || !parent || !child)
        return FAIL_INPUT(error, "line %zu: a <joint> needs a name, a parent link and a child link", element->line);
    TRY(refuse_misspelt_element(element, "axis", error));
    TRY(refuse_misspelt_element(element, "mimic", error));
    TRY(read_joint_type(element, &joint.type, error));
    TRY(at_line(model_need_link(model, parent, &joint.parent, error), element, error));
    TRY(at_line(model_need_link(model, child, &joint.child, error), element, error));
    TRY(read_origin(load, element, &joint.origin, error));
    if (joint.type != LW_JOINT_FIXED)
        TRY(read_motion(load, element, &joint, error));
    return at_line(model_add_joint(model, joint, error), element, error);
}

static LwStatus read_robot(const LoadContext *load, const Element *root, LwModel *model, LwError *error)
{
    if (!xml_child(root, "link"))
        return FAIL_INPUT(error, "has no <link>%s",
                          xml_child(root, "disable_collisions") ? "; an SRDF goes with a URDF, as --srdf" : "");
    EACH_CHILD(link, root, "link")
        TRY(read_link(load, link, model, error));
    EACH_CHILD(joint, root, "joint")
        TRY(read_joint(load, joint, model, error));
    TRY(drake_read_filter_groups(load, root, model, error));
    const char *name = xml_attribute(root, "name");
    return (model->name = text_copy(name ? name : "robot")) ? LW_OK : FAIL_MEMORY(error);
}

LwStatus urdf_read(const LoadContext *load, const char *text, LwModel *model, LwError *error)
{
    TRY(robot_xml_read(load, text, read_robot, model, &model->urdf_text, error));
    model->urdf_path = text_copy(load->path);
    model->package_path = text_copy(load->package_path ? load->package_path : "");
    return model->urdf_path && model->package_path ? LW_OK : FAIL_MEMORY(error);
}
