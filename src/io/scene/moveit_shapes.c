/* The primitives, meshes and planes of a MoveIt collision object. */
#include "io/scene/moveit.h"

#include <limits.h>

typedef struct ShapeReader {
    SceneReader *reader;
    const char *id;
    Pose frame; /* in which the shapes' poses are given */
    const LwObstacleDef *common;
    int count, done;
} ShapeReader;

/* A shape on its way to being an obstacle. */
typedef struct ObjectShape {
    LwObstacleDef def;
    Pose pose;
    Known *known;
} ObjectShape;

static bool type_is(const cJSON *type, const char *name, double number)
{
    return cJSON_IsNumber(type) ? type->valuedouble == number
                                : text_of(type) && word_is((Word){text_of(type), (int)strlen(text_of(type))}, name);
}

static LwStatus read_primitive(const ShapeReader *shapes, const cJSON *value, ObjectShape *shape, LwError *error)
{
    (void)shapes;
    TRY(check_keys(value, "type dimensions ", "polygon ", error));
    const cJSON *type = member(value, "type"), *dimensions = member(value, "dimensions");
    LwObstacleDef *def = &shape->def;
    if (type_is(type, "box", 1)) {
        def->kind = LW_CUBOID;
        return read_numbers(dimensions, "dimensions", def->dims, 3, error);
    }
    if (type_is(type, "sphere", 2)) {
        def->kind = LW_SPHERE;
        return read_numbers(dimensions, "dimensions", &def->radius, 1, error);
    }
    if (!type_is(type, "cylinder", 3))
        return FAIL_INPUT(error, "type must be box, sphere or cylinder (1, 2 or 3); give a cone or a prism as a mesh");
    float sizes[2];
    TRY(read_numbers(dimensions, "dimensions", sizes, 2, error));
    def->kind = LW_CYLINDER;
    def->height = sizes[0];
    def->radius = sizes[1];
    return LW_OK;
}

/* Robowflex names a file as `resource`, and its scale as `dimensions`. */
static LwStatus read_mesh(const ShapeReader *shapes, const cJSON *value, ObjectShape *shape, LwError *error)
{
    TRY(check_keys(value, "resource dimensions vertices triangles ", "", error));
    shape->def.kind = LW_MESH;
    double scale[3] = {1.0, 1.0, 1.0};
    if (member(value, "dimensions"))
        TRY(moveit_read_vector(member(value, "dimensions"), "dimensions", scale, 3, error));
    for (int i = 0; i < 3; i++)
        shape->def.scale[i] = (float)scale[i];
    if (text_of(member(value, "resource")))
        return scene_mesh_from_file(shapes->reader, text_of(member(value, "resource")), &shape->known, error);
    Soup soup = {0};
    LwStatus status = read_points(member(value, "vertices"), "vertices", &soup, error);
    if (status == LW_OK)
        status = read_faces(member(value, "triangles"), "triangles", &soup, error);
    if (status == LW_OK)
        status = scene_mesh_from_soup(shapes->reader, &soup, &shape->known, error);
    soup_free(&soup);
    return status;
}

LwStatus moveit_plane_pose(const LoadContext *load, const char *id, const float c[4], Pose *pose, LwError *error)
{
    double length = float3_length(float3_at(c));
    if (!(length > 0.0))
        return FAIL_INPUT(error, "coef has no normal");
    *pose = pose_times(pose_times(*pose, pose_facing(c[0], c[1], c[2])), pose_at(0.0, 0.0, -c[3] / length));
    warn(load, "plane \"%s\" is read as the whole half-space behind its normal", id);
    return LW_OK;
}

static LwStatus read_plane(const ShapeReader *shapes, const cJSON *value, ObjectShape *shape, LwError *error)
{
    float c[4];
    TRY(read_numbers(member(value, "coef"), "coef", c, 4, error));
    shape->def.kind = LW_PLANE;
    return moveit_plane_pose(&shapes->reader->load, shapes->id, c, &shape->pose, error);
}

typedef LwStatus ReadShape(const ShapeReader *shapes, const cJSON *value, ObjectShape *shape, LwError *error);

static const struct {
    const char *shapes, *poses;
    ReadShape *read;
} shape_lists[] = {{"primitives", "primitive_poses", read_primitive},
                   {"meshes", "mesh_poses", read_mesh},
                   {"planes", "plane_poses", read_plane}};

LwStatus moveit_count_shapes(const cJSON *object, int *count, const cJSON **only_pose, LwError *error)
{
    *count = 0;
    *only_pose = NULL;
    for (size_t i = 0; i < COUNT_OF(shape_lists); i++) {
        const cJSON *shapes, *poses;
        TRY(moveit_read_list(object, shape_lists[i].shapes, INT_MAX, &shapes, error));
        TRY(moveit_read_list(object, shape_lists[i].poses, INT_MAX, &poses, error));
        if (poses && poses->child && cJSON_GetArraySize(poses) != cJSON_GetArraySize(shapes))
            return FAIL_INPUT(error, "%s and %s must be lists of one length", shape_lists[i].shapes,
                              shape_lists[i].poses);
        *count += cJSON_GetArraySize(shapes);
        *only_pose = *count != 1 ? NULL : poses && poses->child ? poses->child : *only_pose;
    }
    return LW_OK;
}

static LwStatus add_shape(ShapeReader *shapes, const cJSON *value, const cJSON *pose, ReadShape *read, LwError *error)
{
    ObjectShape shape = {.def = *shapes->common};
    TRY(moveit_read_pose(pose, &shape.pose, error));
    TRY(read(shapes, value, &shape, error));
    pose_to_floats(pose_times(shapes->frame, shape.pose), shape.def.pose);
    shape.def.mesh = shape.known ? shape.known->mesh : NULL;
    char *name = shapes->count == 1 ? text_copy(shapes->id) : text_format("%s/%d", shapes->id, shapes->done++);
    if (!(shape.def.name = name))
        return FAIL_MEMORY(error);
    LwStatus status = scene_append(shapes->reader, &shape.def, shape.known, error);
    free(name);
    return status;
}

LwStatus moveit_add_shapes(SceneReader *reader, const SceneObject *object, Pose shape_frame,
                           const LwObstacleDef *common, LwError *error)
{
    ShapeReader shapes = {reader, object->id, shape_frame, common};
    const cJSON *pose;
    TRY(moveit_count_shapes(object->message, &shapes.count, &pose, error));
    for (size_t i = 0; i < COUNT_OF(shape_lists); i++) {
        pose = cJSON_GetArrayItem(member(object->message, shape_lists[i].poses), 0);
        EACH_ITEM(value, member(object->message, shape_lists[i].shapes)) {
            TRY(add_shape(&shapes, value, pose, shape_lists[i].read, error));
            pose = pose ? pose->next : NULL;
        }
    }
    return LW_OK;
}
