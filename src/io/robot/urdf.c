/* URDF and SRDF. */
#include "io/robot/readers.h"
#include "io/text/xml.h"

static LwStatus at_line(LwStatus status, const Element *element, LwError *error)
{
    if (status == LW_ERROR_ARGUMENT)
        error_add_place(error, "line %zu", element->line);
    return as_input_error(status, error);
}

/* URDF lets tools add elements of their own, but a slip in one of ours would move or drop a shape. */
static LwStatus refuse_misspelt(const Element *parent, const char *name, LwError *error)
{
    for (const Element *child = parent->first_child; child; child = child->next)
        if (strcmp(child->name, name) != 0 && slips_between(child->name, name) <= (strlen(name) > 5 ? 2 : 1))
            return FAIL_INPUT(error, "line %zu: unknown element <%s>; did you mean <%s>?", child->line, child->name,
                              name);
    return LW_OK;
}

static LwStatus read_origin(const Element *parent, Pose *pose, LwError *error)
{
    const Element *origin = xml_child(parent, "origin");
    TRY(refuse_misspelt(parent, "origin", error));
    for (const char **pair = origin ? origin->attributes : NULL; pair && pair[0]; pair += 2)
        if (strcmp(pair[0], "xyz") != 0 && strcmp(pair[0], "rpy") != 0 &&
            (slips_between(pair[0], "xyz") <= 1 || slips_between(pair[0], "rpy") <= 1))
            return FAIL_INPUT(error, "line %zu: <origin> has \"%s\"; did you mean xyz or rpy?", origin->line, pair[0]);
    double xyz[3] = {0.0}, rpy[3] = {0.0}, quaternion[4] = {0.0, 0.0, 0.0, 1.0};
    TRY(xml_numbers(origin, "xyz", xyz, 3, error));
    TRY(xml_numbers(origin, "rpy", rpy, 3, error));
    TRY(xml_numbers(origin, "quat_xyzw", quaternion, 4, error));
    *pose = pose_normalised((Pose){xyz[0], xyz[1], xyz[2], quaternion[3], quaternion[0], quaternion[1], quaternion[2]});
    *pose = pose_times(*pose, (Pose){.qw = cos(rpy[2] / 2), .qz = sin(rpy[2] / 2)});
    *pose = pose_times(*pose, (Pose){.qw = cos(rpy[1] / 2), .qy = sin(rpy[1] / 2)});
    *pose = pose_times(*pose, (Pose){.qw = cos(rpy[0] / 2), .qx = sin(rpy[0] / 2)});
    return LW_OK;
}

static LwStatus read_sizes(const Element *shape, const char *name, float *sizes, int count, LwError *error)
{
    double numbers[3] = {NAN, NAN, NAN};
    TRY(xml_numbers(shape, name, numbers, count, error));
    for (int i = 0; i < count; i++) {
        sizes[i] = (float)numbers[i];
        if (!(numbers[i] >= 0.0 && numbers[i] < 1e9))
            return FAIL_INPUT(error, "line %zu: <%s> needs a %s that is finite and not negative", shape->line,
                              shape->name, name);
    }
    return LW_OK;
}

static LwStatus read_solid(const Element *shape, ModelSolid *solid, LwError *error)
{
    const char *name = shape->name;
    solid->kind = strcmp(name, "box") == 0        ? LW_CUBOID
                  : strcmp(name, "mesh") == 0     ? LW_MESH
                  : strcmp(name, "cylinder") == 0 ? LW_CYLINDER
                                                  : LW_CAPSULE;
    if (solid->kind == LW_CUBOID)
        return read_sizes(shape, "size", solid->size, 3, error);
    if (solid->kind == LW_CAPSULE && strcmp(name, "capsule") != 0 && strcmp(name, "drake:capsule") != 0)
        return FAIL_INPUT(error, "line %zu: <%.60s> is not a sphere, box, cylinder, capsule or mesh", shape->line,
                          name);
    if (solid->kind != LW_MESH) {
        TRY(read_sizes(shape, "radius", solid->size, 1, error));
        return read_sizes(shape, "length", solid->size + 1, 1, error);
    }
    double scale[3] = {1.0, 1.0, 1.0};
    if (xml_numbers(shape, "scale", scale, 1, NULL) == LW_OK)
        scale[1] = scale[2] = scale[0];
    else
        TRY(xml_numbers(shape, "scale", scale, 3, error));
    for (int i = 0; i < 3; i++)
        solid->size[i] = (float)scale[i];
    if (!xml_attribute(shape, "filename"))
        return FAIL_INPUT(error, "line %zu: <mesh> has no filename", shape->line);
    return (solid->file = text_copy(xml_attribute(shape, "filename"))) ? LW_OK : FAIL_MEMORY(error);
}

static LwStatus read_collision(const Element *collision, int32_t link, LwModel *model, LwError *error)
{
    const Element *geometry = xml_child(collision, "geometry");
    if (!geometry || !geometry->first_child || geometry->first_child->next || xml_next(geometry))
        return FAIL_INPUT(error, "line %zu: a <collision> needs one <geometry> with one shape in it", collision->line);
    const Element *shape = geometry->first_child;
    ModelSolid solid = {.link = link};
    TRY(read_origin(collision, &solid.origin, error));
    if (strcmp(shape->name, "sphere") == 0) {
        ModelSphere sphere = {link, {(float)solid.origin.x, (float)solid.origin.y, (float)solid.origin.z}, 0.0f};
        TRY(read_sizes(shape, "radius", &sphere.radius, 1, error));
        return at_line(model_add_sphere(model, sphere, error), shape, error);
    }
    TRY(read_solid(shape, &solid, error));
    if (LIST_PUSH(&model->solids, solid))
        return LW_OK;
    free(solid.file);
    return FAIL_MEMORY(error);
}

static LwStatus read_link(const Element *link, LwModel *model, LwError *error)
{
    TRY(at_line(model_add_link(model, xml_attribute(link, "name"), error), link, error));
    TRY(refuse_misspelt(link, "collision", error));
    EACH_CHILD(collision, link, "collision")
        TRY(read_collision(collision, (int32_t)model->links.count - 1, model, error));
    return LW_OK;
}

static LwStatus read_joint_type(const Element *element, LwJointType *type, LwError *error)
{
    static const char *const types[] = {[LW_JOINT_FIXED] = "fixed",
                                        [LW_JOINT_REVOLUTE] = "revolute",
                                        [LW_JOINT_CONTINUOUS] = "continuous",
                                        [LW_JOINT_PRISMATIC] = "prismatic"};
    const char *name = xml_attribute(element, "type");
    for (*type = LW_JOINT_FIXED; name && *type < COUNT_OF(types); ++*type)
        if (strcmp(name, types[*type]) == 0)
            return LW_OK;
    return FAIL_INPUT(error,
                      "line %zu: joint \"%.100s\" has the type \"%.40s\"; use fixed, revolute, continuous or "
                      "prismatic, and a chain of those or a base pose for a floating one",
                      element->line, xml_attribute(element, "name"), name ? name : "");
}

static LwStatus read_joint(const Element *element, LwModel *model, LwError *error)
{
    const Element *limit = xml_child(element, "limit"), *mimic = xml_child(element, "mimic");
    const char *parent = xml_attribute(xml_child(element, "parent"), "link"),
               *child = xml_attribute(xml_child(element, "child"), "link");
    ModelJoint joint = {.name = (char *)xml_attribute(element, "name"),
                        .mimic = (char *)xml_attribute(mimic, "joint"),
                        .axis = {1.0, 0.0, 0.0},
                        .multiplier = 1.0};
    if (!joint.name || !parent || !child || (mimic && !joint.mimic))
        return FAIL_INPUT(
            error, "line %zu: a <joint> needs a name, a parent link and a child link, and a <mimic> needs a joint",
            element->line);
    TRY(refuse_misspelt(element, "axis", error));
    TRY(refuse_misspelt(element, "mimic", error));
    TRY(read_joint_type(element, &joint.type, error));
    TRY(at_line(model_need_link(model, parent, &joint.parent, error), element, error));
    TRY(at_line(model_need_link(model, child, &joint.child, error), element, error));
    TRY(read_origin(element, &joint.origin, error));
    if (!limit)
        joint.lower = -(joint.upper = INFINITY);
    if (joint.type != LW_JOINT_FIXED) {
        TRY(xml_numbers(xml_child(element, "axis"), "xyz", joint.axis, 3, error));
        TRY(xml_numbers(limit, "lower", &joint.lower, 1, error));
        TRY(xml_numbers(limit, "upper", &joint.upper, 1, error));
        TRY(xml_numbers(mimic, "multiplier", &joint.multiplier, 1, error));
        TRY(xml_numbers(mimic, "offset", &joint.offset, 1, error));
    }
    return at_line(model_add_joint(model, joint, error), element, error);
}

static LwStatus refuse_xacro(const Element *element, LwError *error)
{
    for (; element; element = element->next) {
        if (strncmp(element->name, "xacro:", 6) == 0)
            return FAIL_INPUT(error,
                              "line %zu: <%.60s> is a xacro macro; expand the file first: xacro robot.urdf.xacro > "
                              "robot.urdf (pip install xacro)",
                              element->line, element->name);
        TRY(refuse_xacro(element->first_child, error));
    }
    return LW_OK;
}

static LwStatus read_robot(const LoadContext *load, const Element *root, LwModel *model, LwError *error)
{
    if (!xml_child(root, "link"))
        return FAIL_INPUT(error, "has no <link>%s",
                          xml_child(root, "disable_collisions") ? "; an SRDF goes with a URDF, as --srdf" : "");
    (void)load;
    EACH_CHILD(link, root, "link")
        TRY(read_link(link, model, error));
    EACH_CHILD(joint, root, "joint")
        TRY(read_joint(joint, model, error));
    const char *name = xml_attribute(root, "name");
    return (model->name = text_copy(name ? name : "robot")) ? LW_OK : FAIL_MEMORY(error);
}

static LwStatus read_semantics(const LoadContext *load, const Element *root, LwModel *model, LwError *error)
{
    if (xml_child(root, "link") && xml_child(xml_child(root, "link"), "collision"))
        return FAIL_INPUT(error, "is a URDF, not an SRDF");
    model->checks_neighbours = true;
    size_t unknown = 0;
    const char *example = NULL;
    EACH_CHILD(row, root, "disable_collisions") {
        const char *a = xml_attribute(row, "link1"), *b = xml_attribute(row, "link2");
        if (!a || !b)
            return FAIL_INPUT(error, "line %zu: <disable_collisions> needs link1 and link2", row->line);
        LinkPair pair = {model_find_link(model, a), model_find_link(model, b)};
        if (pair.a < 0 || pair.b < 0)
            example = unknown++ ? example : pair.a < 0 ? a : b;
        else if (!LIST_PUSH(&model->ignored, pair))
            return FAIL_MEMORY(error);
    }
    if (unknown)
        warn(load, "%zu of its pairs name links that the robot lacks, such as \"%.100s\"", unknown, example);
    if (xml_child(root, "disable_default_collisions"))
        warn(load, "<disable_default_collisions> is not applied, so those links are still checked; list their pairs "
                   "with <disable_collisions>");
    return LW_OK;
}

typedef LwStatus ReadRoot(const LoadContext *load, const Element *root, LwModel *model, LwError *error);

static LwStatus read_document(const LoadContext *load, const char *text, ReadRoot *read, LwModel *model,
                              char **kept_text, LwError *error)
{
    Element *root = NULL;
    text += strspn(text, " \t\r\n"); /* XML allows nothing before its declaration, but people leave a line */
    TRY(xml_parse(text, &root, error));
    LwStatus status = refuse_xacro(root, error);
    if (status == LW_OK)
        status = strcmp(root->name, "robot") == 0
                     ? read(load, root, model, error)
                     : FAIL_INPUT(error, "its root is <%.60s>, not <robot>; convert it to URDF", root->name);
    xml_free(root);
    if (status != LW_OK)
        return status;
    free(*kept_text);
    return (*kept_text = text_copy(text)) ? LW_OK : FAIL_MEMORY(error);
}

LwStatus urdf_read(const LoadContext *load, const char *text, LwModel *model, LwError *error)
{
    TRY(read_document(load, text, read_robot, model, &model->urdf_text, error));
    model->urdf_path = text_copy(load->path);
    model->package_path = text_copy(load->package_path ? load->package_path : "");
    return model->urdf_path && model->package_path ? LW_OK : FAIL_MEMORY(error);
}

LwStatus srdf_read(const LoadContext *load, const char *text, LwModel *model, LwError *error)
{
    return read_document(load, text, read_semantics, model, &model->srdf_text, error);
}
