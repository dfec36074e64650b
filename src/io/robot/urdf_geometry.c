/* The shapes in a URDF's <collision> elements. */
#include "io/robot/robot_xml.h"

/* 0 for an element that is not a shape. */
static LwKind shape_kind(const Element *element)
{
    static const struct {
        const char *name;
        LwKind kind;
    } shapes[] = {{"sphere", LW_SPHERE},         {"box", LW_CUBOID}, {"cylinder", LW_CYLINDER}, {"capsule", LW_CAPSULE},
                  {"drake:capsule", LW_CAPSULE}, {"mesh", LW_MESH}};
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

static LwStatus read_mesh(const Element *shape, ModelSolid *solid, LwError *error)
{
    double scale[3] = {1.0, 1.0, 1.0};
    TRY(refuse_misspelt_attribute(shape, "scale", error));
    if (xml_numbers(shape, "scale", scale, 1, NULL) == LW_OK)
        scale[1] = scale[2] = scale[0];
    else
        TRY(xml_numbers(shape, "scale", scale, 3, error));
    for (int i = 0; i < 3; i++)
        solid->size[i] = (float)scale[i];
    solid->convex = xml_child(shape, "drake:declare_convex") || xml_child(shape->parent, "drake:declare_convex");
    if (!xml_attribute(shape, "filename"))
        return FAIL_INPUT(error, "line %zu: <mesh> has no filename", shape->line);
    return (solid->file = text_copy(xml_attribute(shape, "filename"))) ? LW_OK : FAIL_MEMORY(error);
}

static LwStatus read_solid(const Element *shape, ModelSolid *solid, LwError *error)
{
    if (solid->kind == LW_MESH)
        return read_mesh(shape, solid, error);
    if (solid->kind == LW_CUBOID)
        return read_sizes(shape, "size", solid->size, 3, error);
    TRY(read_sizes(shape, "radius", solid->size, 1, error));
    return read_sizes(shape, "length", solid->size + 1, 1, error);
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
    ModelSolid solid = {.link = link, .kind = shape_kind(shape)};
    TRY(read_origin(load, collision, &solid.origin, error));
    if (solid.kind == LW_SPHERE) {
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
