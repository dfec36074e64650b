/* MoveIt's planning scenes, as Robowflex and `ros2 topic echo` write them: the whole message, and its objects. */
#include "io/scene/moveit.h"

#include "io/scene/octomap_message.h"
#include "robot/pair_rules.h"

#include <limits.h>
#include <search.h>

bool is_planning_scene(const cJSON *root)
{
    return member(root, "world") || member(root, "collision_objects") || member(root, "robot_model_name") ||
           member(root, "robot_state") || member(member(root, "scene"), "world");
}

static int compare_ids(const void *a, const void *b)
{
    return strcmp(((const SceneObject *)a)->id, ((const SceneObject *)b)->id);
}

SceneObject *moveit_find_object(const PlanningScene *scene, const char *id)
{
    SceneObject **node = tfind(&(SceneObject){id}, &scene->objects_by_id, compare_ids);
    return node ? *node : NULL;
}

static void remove_object(PlanningScene *scene, SceneObject *object)
{
    object->removed = true;
    tdelete(object, &scene->objects_by_id, compare_ids);
}

static void remove_all_objects(PlanningScene *scene)
{
    while (scene->objects_by_id)
        remove_object(scene, *(SceneObject **)scene->objects_by_id);
}

/* The values of CollisionObject.operation. */
typedef enum Operation { ADD, REMOVE, APPEND, MOVE } Operation;

/* It may be a name or a number, and ROS 2 writes the byte as a string or in Base64. */
static LwStatus read_operation(const cJSON *value, Operation *operation, LwError *error)
{
    static const char *const spellings[][4] = {[ADD] = {"add", "0", "", "AA=="},
                                               [REMOVE] = {"remove", "1", "\x01", "AQ=="},
                                               [APPEND] = {"append", "2", "\x02", "Ag=="},
                                               [MOVE] = {"move", "3", "\x03", "Aw=="}};
    const char *text = value ? text_of(value) : "";
    for (*operation = ADD; *operation <= MOVE; ++*operation)
        for (size_t i = 0; i < COUNT_OF(spellings[0]); i++)
            if (cJSON_IsNumber(value)
                    ? value->valuedouble == *operation
                    : text && word_is((Word){text, (int)strcspn(text, "\n")}, spellings[*operation][i]))
                return LW_OK;
    return FAIL_INPUT(error, "its operation is not ADD, REMOVE, APPEND or MOVE (0 to 3)");
}

/* Whether a pose was never set: its quaternion is all zeros too. */
static bool is_unset(const cJSON *message, Pose pose)
{
    const cJSON *turn = member(message, "orientation"),
                *w = cJSON_IsArray(turn) ? cJSON_GetArrayItem(turn, 3) : member(turn, "w");
    return moveit_is_identity(pose) && (!w || w->valuedouble == 0.0);
}

static LwStatus add_object(PlanningScene *scene, const char *id, const cJSON *message, LwError *error)
{
    int shapes;
    const cJSON *only_pose;
    Pose header, own, shape = POSE_IDENTITY;
    TRY(moveit_count_shapes(message, &shapes, &only_pose, error));
    if (!shapes)
        return FAIL_INPUT(error, "it has no primitives, meshes or planes");
    TRY(moveit_place_header(scene, message, &header, error));
    TRY(moveit_read_pose(member(message, "pose"), &own, error));
    if (is_unset(member(message, "pose"), own)) /* the frame of an object with one shape is then that shape's */
        TRY(moveit_read_pose(only_pose, &shape, error));
    Pose shape_frame = pose_times(header, own);
    SceneObject *object = scene->objects.items + scene->objects.count++;
    *object = (SceneObject){id, message, pose_times(shape_frame, shape), shape_frame};
    return tsearch(object, &scene->objects_by_id, compare_ids) ? LW_OK : FAIL_MEMORY(error);
}

static LwStatus move_object(PlanningScene *scene, SceneObject *object, const cJSON *message, LwError *error)
{
    int shapes;
    const cJSON *only_pose;
    Pose header, own;
    if (moveit_count_shapes(message, &shapes, &only_pose, NULL) != LW_OK || shapes)
        return FAIL_INPUT(error,
                          "a MOVE with shapes or their poses differs between versions of MoveIt; give only pose");
    TRY(moveit_place_header(scene, message, &header, error));
    TRY(moveit_read_pose(member(message, "pose"), &own, error));
    Pose shapes_in_object = pose_times(pose_inverse(object->frame), object->shape_frame);
    object->frame = pose_times(header, own);
    object->shape_frame = pose_times(object->frame, shapes_in_object);
    return LW_OK;
}

static LwStatus check_object(const cJSON *message, Operation *operation, LwError *error)
{
    TRY(check_keys(message, "id pose primitives primitive_poses meshes mesh_poses planes plane_poses ",
                   "header type operation subframe_names subframe_poses color ", error));
    return read_operation(member(message, "operation"), operation, error);
}

LwStatus moveit_check_new_object(const cJSON *message, LwError *error)
{
    Operation operation;
    int shapes;
    const cJSON *only_pose;
    TRY(check_object(message, &operation, error));
    TRY(moveit_count_shapes(message, &shapes, &only_pose, error));
    if (operation != ADD || !shapes)
        return FAIL_INPUT(error,
                          "it is not an ADD with primitives or meshes; this is a change to a scene, not a whole one");
    return LW_OK;
}

static LwStatus apply_operation(PlanningScene *scene, const char *id, const cJSON *message, LwError *error)
{
    Operation operation;
    TRY(check_object(message, &operation, error));
    SceneObject *earlier = moveit_find_object(scene, id);
    if (operation == REMOVE && !*id && scene->objects.count) {
        remove_all_objects(scene);
        return LW_OK;
    }
    if (!earlier && (operation == REMOVE || operation == MOVE))
        return FAIL_INPUT(error, "its operation is not ADD, and the scene has no such object; this is a change to a "
                                 "scene, not a whole one");
    if (operation == MOVE)
        return move_object(scene, earlier, message, error);
    if (earlier && operation == APPEND)
        return FAIL_INPUT(error, "an APPEND to an earlier object differs between versions of MoveIt; list all its "
                                 "shapes in one ADD");
    if (earlier && operation == ADD)
        warn(&scene->reader->load, "object \"%.100s\" is added twice; as in MoveIt, the second replaces the first", id);
    if (earlier)
        remove_object(scene, earlier);
    return operation == REMOVE ? LW_OK : add_object(scene, id, message, error);
}

static LwStatus in_object(const char *id, LwStatus status, LwError *error)
{
    if (status != LW_OK)
        error_add_place(error, "object \"%.100s\"", id);
    return status;
}

static LwStatus read_world(PlanningScene *scene, const cJSON *world, LwError *error)
{
    if (world)
        TRY(check_keys(world, "collision_objects octomap ", "", error));
    const cJSON *objects;
    TRY(moveit_read_list(world, "collision_objects", INT_MAX, &objects, error));
    if (!LIST_RESERVE(&scene->objects, (size_t)cJSON_GetArraySize(objects)))
        return FAIL_MEMORY(error);
    EACH_ITEM(message, objects) {
        const char *id;
        TRY(read_text(member(message, "id"), "a collision object's id", &id, error));
        TRY(in_object(id, apply_operation(scene, id, message, error), error));
    }
    return LW_OK;
}

static LwStatus read_message(PlanningScene *scene, LwError *error)
{
    const cJSON *message = scene->message;
    const cJSON *world = member(message, "collision_objects") ? message : member(message, "world");
    bool is_diff = false;
    if (world != message)
        TRY(check_keys(message, "world name robot_state robot_model_name fixed_frame_transforms ",
                       "allowed_collision_matrix link_padding link_scale object_colors is_diff ", error));
    TRY(read_flag(member(message, "is_diff"), "is_diff", &is_diff, error));
    if (is_diff)
        TRY(moveit_not_applied(
            scene, error, "is_diff is true, so it may lack obstacles that were there before; save the whole scene"));
    if (scene->model)
        TRY(layout_build_unchosen(scene->model, &scene->layout, error));
    TRY(moveit_read_frames(scene, error));
    TRY(read_world(scene, world, error));
    Pose planning_frame = scene->model ? scene_place_base(scene->reader, scene->base) : POSE_IDENTITY;
    for (size_t i = 0; i < scene->objects.count; i++) {
        const SceneObject *object = scene->objects.items + i;
        if (!object->removed)
            TRY(in_object(object->id,
                          moveit_add_shapes(scene->reader, object, pose_times(planning_frame, object->shape_frame),
                                            &(LwObstacleDef){.size = sizeof(LwObstacleDef)}, error),
                          error));
    }
    TRY(moveit_add_octomap(scene, member(world, "octomap"), planning_frame, error));
    return moveit_read_robot(scene, error);
}

LwStatus scene_read_planning_scene(SceneReader *reader, const cJSON *root, LwError *error)
{
    if (member(root, "scene")) { /* the answer of the service get_planning_scene */
        TRY(check_keys(root, "scene ", "", error));
        root = member(root, "scene");
    }
    PlanningScene scene = {reader, root, reader->robot.model};
    LwStatus status = read_message(&scene, error);
    remove_all_objects(&scene);
    layout_free(&scene.layout);
    free(scene.link_poses);
    free(scene.objects.items);
    return status;
}
