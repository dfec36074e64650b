/* MoveIt's planning scenes, as Robowflex and `ros2 topic echo` write them. Quaternions are x, y, z, w. */
#include "base/pose.h"
#include "io/scene/scene.h"
#include "world/kinds.h"

typedef struct Object {
    SceneReader *reader;
    const char *id;
    Pose pose;
    int parts, parts_done;
} Object;

bool is_planning_scene(const cJSON *root)
{
    return member(root, "world") || member(root, "collision_objects") || member(root, "robot_model_name") ||
           member(root, "robot_state") || member(member(root, "scene"), "world");
}

/* A list, or an object with x, y, z and perhaps w. */
static LwStatus read_components(const cJSON *value, const char *name, float *numbers, int count, LwError *error)
{
    static const char *const keys[] = {"x", "y", "z", "w"};
    if (!cJSON_IsObject(value))
        return read_numbers(value, name, numbers, count, error);
    TRY(check_keys(value, "x y z ", count > 3 ? "w " : "", error));
    for (int i = 0; i < count; i++)
        if (cJSON_HasObjectItem(value, keys[i])) /* as in any ROS message, what is left out is zero */
            TRY(read_number(member(value, keys[i]), keys[i], numbers + i, error));
    return LW_OK;
}

static LwStatus read_pose(const cJSON *value, Pose *pose, LwError *error)
{
    float position[3] = {0.0f}, q[4] = {0.0f};
    if (value)
        TRY(check_keys(value, "position orientation ", "translation rotation ", error));
    const cJSON *place = member(value, member(value, "position") ? "position" : "translation");
    const cJSON *turn = member(value, member(value, "orientation") ? "orientation" : "rotation");
    if (place)
        TRY(read_components(place, "position", position, 3, error));
    if (turn)
        TRY(read_components(turn, "orientation", q, 4, error));
    /* MoveIt too reads the zeros of an unset message as no rotation. */
    *pose = pose_from_floats((float[7]){position[0], position[1], position[2], q[3], q[0], q[1], q[2]});
    return LW_OK;
}

static bool type_is(const cJSON *type, const char *name, double number)
{
    return cJSON_IsNumber(type) ? type->valuedouble == number
                                : text_of(type) && word_is((Word){text_of(type), (int)strlen(text_of(type))}, name);
}

typedef struct Part {
    LwObstacleDef def;
    Pose pose;
    Known *known;
} Part;

static LwStatus read_primitive(Object *object, const cJSON *shape, Part *part, LwError *error)
{
    (void)object;
    TRY(check_keys(shape, "type dimensions ", "polygon ", error));
    const cJSON *type = member(shape, "type"), *dimensions = member(shape, "dimensions");
    LwObstacleDef *def = &part->def;
    def->kind = type_is(type, "box", 1)        ? LW_CUBOID
                : type_is(type, "sphere", 2)   ? LW_SPHERE
                : type_is(type, "cylinder", 3) ? LW_CYLINDER
                                               : 0;
    if (!def->kind)
        return FAIL_INPUT(error, "type must be box, sphere or cylinder (1, 2 or 3); give a cone or a prism as a mesh");
    TRY(read_numbers(dimensions, "dimensions", def->dims,
                     def->kind == LW_CUBOID   ? 3
                     : def->kind == LW_SPHERE ? 1
                                              : 2,
                     error));
    def->height = def->dims[0];
    def->radius = def->dims[def->kind == LW_CYLINDER];
    return LW_OK;
}

static LwStatus read_mesh(Object *object, const cJSON *shape, Part *part, LwError *error)
{
    TRY(check_keys(shape, "resource dimensions vertices triangles ", "", error));
    part->def.kind = LW_MESH;
    if (member(shape, "dimensions"))
        TRY(read_components(member(shape, "dimensions"), "dimensions", part->def.scale, 3, error));
    if (text_of(member(shape, "resource")))
        return scene_mesh_from_file(object->reader, text_of(member(shape, "resource")), &part->known, error);
    Soup soup = {0};
    LwStatus status = read_points(member(shape, "vertices"), "vertices", &soup, error);
    if (status == LW_OK)
        status = read_faces(member(shape, "triangles"), "triangles", &soup, error);
    if (status == LW_OK)
        status = scene_mesh_from_soup(object->reader, &soup, &part->known, error);
    soup_free(&soup);
    return status;
}

static LwStatus read_plane(Object *object, const cJSON *shape, Part *part, LwError *error)
{
    float c[4];
    TRY(read_numbers(member(shape, "coef"), "coef", c, 4, error));
    double length = float3_length(float3_at(c));
    if (!(length > 0.0))
        return FAIL_INPUT(error, "coef has no normal");
    part->def.kind = LW_PLANE;
    part->pose = pose_times(pose_times(part->pose, pose_facing(c[0], c[1], c[2])), pose_at(0.0, 0.0, -c[3] / length));
    warn(&object->reader->load, "plane \"%s\" is read as the whole half-space behind its normal", object->id);
    return LW_OK;
}

typedef LwStatus ReadPart(Object *object, const cJSON *shape, Part *part, LwError *error);

static LwStatus add_part(Object *object, const cJSON *shape, const cJSON *pose, ReadPart *read, LwError *error)
{
    Part part = {.def = {.size = sizeof part.def}};
    TRY(read_pose(pose, &part.pose, error));
    TRY(read(object, shape, &part, error));
    pose_to_floats(pose_times(object->pose, part.pose), part.def.pose);
    part.def.mesh = part.known ? part.known->mesh : NULL;
    char *name = object->parts == 1 ? text_copy(object->id) : text_format("%s/%d", object->id, object->parts_done++);
    part.def.name = name;
    SceneReader *reader = object->reader;
    LwStatus status = name ? scene_add(reader, (int32_t)reader->envs.items[reader->envs.count - 1].next_slot, &part.def,
                                       part.known, error)
                           : FAIL_MEMORY(error);
    free(name);
    return status;
}

static const struct {
    const char *shapes, *poses;
    ReadPart *read;
} part_lists[] = {{"primitives", "primitive_poses", read_primitive},
                  {"meshes", "mesh_poses", read_mesh},
                  {"planes", "plane_poses", read_plane}};

/* ADD or APPEND. ROS 2 writes the byte as a string, or in Base64. */
static bool adds(const cJSON *operation)
{
    static const char *const spellings[] = {"add", "append", "0", "2", "", "\x02", "AA==\n", "Ag==\n"};
    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        if (type_is(operation, spellings[i], 0))
            return true;
    return type_is(operation, "append", 2);
}

static LwStatus read_object(Object *object, const cJSON *value, LwError *error)
{
    TRY(check_keys(value, "id pose primitives primitive_poses meshes mesh_poses planes plane_poses ",
                   "header type operation subframe_names subframe_poses color ", error));
    const cJSON *operation = member(value, "operation");
    if (operation && !adds(operation))
        return FAIL_INPUT(error, "its operation is not ADD; this is a change to a scene, not a whole one");
    Pose own;
    TRY(read_pose(member(value, "pose"), &own, error));
    object->pose = pose_times(object->pose, own);
    for (size_t i = 0; i < COUNT_OF(part_lists); i++)
        object->parts += cJSON_GetArraySize(member(value, part_lists[i].shapes));
    if (!object->parts)
        return FAIL_INPUT(error, "it has no primitives, meshes or planes");
    for (size_t i = 0; i < COUNT_OF(part_lists); i++) {
        const cJSON *shapes = member(value, part_lists[i].shapes), *poses = member(value, part_lists[i].poses);
        if ((shapes && !cJSON_IsArray(shapes)) ||
            (poses &&
             (!cJSON_IsArray(poses) || (poses->child && cJSON_GetArraySize(poses) != cJSON_GetArraySize(shapes)))))
            return FAIL_INPUT(error, "%s and %s must be lists of one length", part_lists[i].shapes,
                              part_lists[i].poses);
        const cJSON *pose = poses ? poses->child : NULL;
        for (const cJSON *shape = shapes ? shapes->child : NULL; shape;
             shape = shape->next, pose = pose ? pose->next : NULL)
            TRY(add_part(object, shape, pose, part_lists[i].read, error));
    }
    return LW_OK;
}

enum { MOST_TRANSFORMS = 1000 };

/* NULL if it has none. */
static const char *frame_name(const cJSON *value)
{
    const char *name = text_of(value);
    return name && name[*name == '/'] ? name + (*name == '/') : NULL;
}

/* Every object must be in one frame, which is then the world's, or in a frame that the file places in that one. */
static LwStatus read_frame(const cJSON *root, const cJSON *value, const char **world_frame, Pose *pose, LwError *error)
{
    const char *frame = frame_name(member(member(value, "header"), "frame_id"));
    const cJSON *transforms = member(root, "fixed_frame_transforms");
    *pose = POSE_IDENTITY;
    for (const cJSON *known = frame && transforms ? transforms->child : NULL; known; known = known->next) {
        const char *child = frame_name(member(known, "child_frame_id"));
        if (child && strcmp(child, frame) == 0) {
            TRY(read_pose(member(known, "transform"), pose, error));
            frame = frame_name(member(member(known, "header"), "frame_id"));
            break;
        }
    }
    if (!frame)
        return LW_OK;
    if (*world_frame && strcmp(*world_frame, frame) != 0)
        return FAIL_INPUT(
            error,
            "it is in the frame \"%.80s\" and others are in \"%.80s\"; add one of them to fixed_frame_transforms",
            frame, *world_frame);
    *world_frame = frame;
    return LW_OK;
}

LwStatus scene_read_planning_scene(SceneReader *reader, const cJSON *root, LwError *error)
{
    if (member(root, "scene")) { /* the answer of the service get_planning_scene */
        TRY(check_keys(root, "scene ", "", error));
        root = member(root, "scene");
    }
    const cJSON *world = member(root, "collision_objects") ? root : member(root, "world");
    if (world != root)
        TRY(check_keys(root, "world name robot_state robot_model_name fixed_frame_transforms ",
                       "allowed_collision_matrix link_padding link_scale object_colors is_diff ", error));
    if (cJSON_GetArraySize(member(root, "fixed_frame_transforms")) > MOST_TRANSFORMS)
        return FAIL_INPUT(error, "it has more than the limit of %d fixed_frame_transforms", MOST_TRANSFORMS);
    if (cJSON_IsTrue(member(root, "is_diff")))
        warn(&reader->load, "is_diff is true, so it may lack obstacles that were there before; save the whole scene");
    if (world)
        TRY(check_keys(world, "collision_objects octomap ", "", error));
    if (cJSON_GetArraySize(member(member(member(world, "octomap"), "octomap"), "data")) ||
        text_of(member(member(member(world, "octomap"), "octomap"), "data")))
        return FAIL_INPUT(error,
                          "it has an octomap, which is not read; give its cells as a point cloud or a voxel field");
    if (cJSON_GetArraySize(member(member(root, "robot_state"), "attached_collision_objects")))
        warn(&reader->load,
             "objects attached to the robot are not part of the world; attach their spheres to the robot");
    const cJSON *objects = member(world, "collision_objects");
    if (objects && !cJSON_IsArray(objects))
        return FAIL_INPUT(error, "collision_objects must be a list");
    const char *world_frame = NULL;
    for (const cJSON *value = objects ? objects->child : NULL; value; value = value->next) {
        Object object = {.reader = reader};
        if (cJSON_IsString(value) && strcmp(value->valuestring, "...") == 0)
            return FAIL_INPUT(error, "collision_objects is cut short with \"...\"; use ros2 topic echo --full-length");
        TRY(read_text(member(value, "id"), "a collision object's id", &object.id, error));
        LwStatus status = read_frame(root, value, &world_frame, &object.pose, error);
        if (status != LW_OK || (status = read_object(&object, value, error)) != LW_OK) {
            error_add_place(error, "object \"%s\"", object.id);
            return status;
        }
    }
    return LW_OK;
}
