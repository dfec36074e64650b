/* The shapes in a URDF's <collision> elements. */
#include "io/robot/readers.h"
#include "io/robot/robot_xml.h"

/* 0 for an element that is not a shape. */
static LwKind shape_kind(const Element *element)
{
    static const struct {
        const char *name;
        LwKind kind;
    } shapes[] = {
        {"sphere", LW_SPHERE},         {"box", LW_CUBOID}, {"cylinder", LW_CYLINDER},        {"capsule", LW_CAPSULE},
        {"drake:capsule", LW_CAPSULE}, {"mesh", LW_MESH},  {"drake:ellipsoid", LW_ELLIPSOID}};
    for (size_t i = 0; i < COUNT_OF(shapes); i++)
        if (strcmp(element->name, shapes[i].name) == 0)
            return shapes[i].kind;
    return 0;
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

static LwStatus read_scale(const Element *shape, float size[3], LwError *error)
{
    double scale[3] = {1.0, 1.0, 1.0};
    TRY(refuse_misspelt_attribute(shape, "scale", error));
    if (xml_numbers(shape, "scale", scale, 1, NULL) == LW_OK)
        scale[1] = scale[2] = scale[0];
    else
        TRY(xml_numbers(shape, "scale", scale, 3, error));
    for (int i = 0; i < 3; i++)
        size[i] = (float)scale[i];
    return xml_attribute(shape, "filename") ? LW_OK
                                            : FAIL_INPUT(error, "line %zu: <mesh> has no filename", shape->line);
}

/* As urdf_shape takes it. */
static LwStatus read_size(const Element *shape, LwKind kind, float size[3], LwError *error)
{
    if (kind == LW_MESH)
        return read_scale(shape, size, error);
    if (kind == LW_CUBOID)
        return read_sizes(shape, "size", size, 3, error);
    if (kind == LW_ELLIPSOID) {
        TRY(read_sizes(shape, "a", size, 1, error));
        TRY(read_sizes(shape, "b", size + 1, 1, error));
        return read_sizes(shape, "c", size + 2, 1, error);
    }
    TRY(read_sizes(shape, "radius", size, 1, error));
    return kind == LW_SPHERE ? LW_OK : read_sizes(shape, "length", size + 1, 1, error);
}

LwObstacleDef urdf_shape(LwKind kind, Pose origin, const float size[3])
{
    LwObstacleDef def = {sizeof def, .kind = kind};
    pose_to_floats(origin, def.pose);
    for (int i = 0; i < 3; i++) {
        def.scale[i] = kind == LW_MESH ? size[i] : 0.0f;
        def.dims[i] = kind == LW_CUBOID ? larger(size[i], LEAST_SOLID_SIZE) : 0.0f;
        def.radii[i] = kind == LW_ELLIPSOID ? larger(size[i], LEAST_SOLID_SIZE) : 0.0f;
    }
    if (kind == LW_CYLINDER || kind == LW_CAPSULE)
        def.radius = larger(size[0], LEAST_SOLID_SIZE);
    if (kind == LW_CYLINDER)
        def.height = larger(size[1], LEAST_SOLID_SIZE);
    if (kind == LW_CAPSULE)
        def.base[2] = -(def.tip[2] = 0.5f * size[1]);
    return def;
}

/* Whether the element is one that tools put beside a shape, and that has no extent itself. */
static bool is_annotation(const Element *element)
{
    return strcmp(element->name, "drake:declare_convex") == 0 || strcmp(element->name, "material") == 0;
}

/* The first shape counts, as in urdfdom. Whatever else may be geometry gets a warning. */
static LwStatus find_shape(const LoadContext *load, const Element *collision, const Element **shape, LwError *error)
{
    const Element *geometry = only_child(load, collision, "geometry");
    *shape = geometry ? geometry->first_child : NULL;
    while (*shape && is_annotation(*shape))
        *shape = (*shape)->next;
    if (!*shape)
        return FAIL_INPUT(error, "line %zu: a <collision> needs a <geometry> with a shape in it", collision->line);
    if (!shape_kind(*shape))
        return FAIL_INPUT(error, "line %zu: <%.60s> is not a sphere, box, cylinder, capsule or mesh", (*shape)->line,
                          (*shape)->name);
    for (const Element *other = (*shape)->next; other; other = other->next)
        if (!is_annotation(other))
            warn(load,
                 "line %zu: <%.60s> is left out, since only the first element of a <geometry> counts; give each "
                 "shape a <collision> of its own",
                 other->line, other->name);
    return LW_OK;
}

LwStatus urdf_read_collision(const LoadContext *load, const Element *collision, int32_t link, LwModel *model,
                             LwError *error)
{
    const Element *shape;
    TRY(find_shape(load, collision, &shape, error));
    LwKind kind = shape_kind(shape);
    Pose origin;
    float size[3] = {0};
    TRY(read_origin(load, collision, &origin, error));
    TRY(read_size(shape, kind, size, error));
    if (kind == LW_SPHERE) {
        ModelSphere sphere = {link, {(float)origin.x, (float)origin.y, (float)origin.z}, size[0]};
        return at_line(model_add_sphere(model, sphere, error), shape, error);
    }
    ModelSolid solid = {link, urdf_shape(kind, origin, size)};
    solid.def.name = xml_attribute(collision, "name");
    if (kind == LW_MESH) {
        solid.file = (char *)xml_attribute(shape, "filename");
        if (xml_child(shape, "drake:declare_convex") || xml_child(shape->parent, "drake:declare_convex"))
            solid.def.kind = LW_CONVEX_HULL;
    }
    return at_line(model_add_solid(model, solid, error), shape, error);
}
