#include "io/scene/octomap_message.h"

#include "io/sensor/octomap.h"

#include <limits.h>

/* The numbers are int8, but some writers give them without a sign. */
static LwStatus read_bytes(const cJSON *list, uint8_t *bytes, LwError *error)
{
    EACH_ITEM(item, list) {
        int64_t byte = 0;
        TRY(read_whole(item, "an item of data", INT8_MIN, UINT8_MAX, &byte, error));
        *bytes++ = (uint8_t)byte;
    }
    return LW_OK;
}

static LwStatus read_tree(const cJSON *tree, LwMesh **mesh, LwError *error)
{
    const cJSON *list;
    const char *text = text_of(member(tree, "data"));
    if (text && *text)
        return FAIL_INPUT(error,
                          "data is text, and only a list of numbers is read; save the scene with ros2 topic echo "
                          "--full-length, or the tree as a .bt file");
    if (text)
        return LW_OK;
    TRY(moveit_read_list(tree, "data", INT_MAX, &list, error));
    OctomapData data = {.size = (size_t)cJSON_GetArraySize(list),
                        .id = "OcTree",
                        .node_count = -1,
                        .most_triangles = MOST_OCTOMAP_TRIANGLES};
    if (!data.size)
        return LW_OK;
    float rounded;
    TRY(read_number(member(tree, "resolution"), "resolution", &rounded, error));
    data.resolution = member(tree, "resolution")->valuedouble;
    TRY(read_flag(member(tree, "binary"), "binary", &data.binary, error));
    if (member(tree, "id"))
        TRY(read_text(member(tree, "id"), "id", &data.id, error));
    uint8_t *bytes = malloc(data.size);
    data.bytes = bytes;
    LwStatus status = bytes ? read_bytes(list, bytes, error) : FAIL_MEMORY(error);
    if (status == LW_OK)
        status = octomap_to_mesh(&data, mesh, error);
    free(bytes);
    return status;
}

/* As in MoveIt, the outer header places the tree, and the tree's own header is not read. */
static LwStatus add_mesh(PlanningScene *scene, const cJSON *message, Pose planning_frame, LwMesh *mesh, LwError *error)
{
    Pose header, origin;
    TRY(moveit_place_header(scene, message, &header, error));
    TRY(moveit_read_pose(member(message, "origin"), &origin, error));
    LwObstacleDef def = {sizeof def, "<octomap>", LW_MESH, .mesh = mesh};
    pose_to_floats(pose_times(planning_frame, pose_times(header, origin)), def.pose);
    SceneReader *reader = scene->reader;
    return scene_add(reader, (int32_t)reader->envs.items[reader->envs.count - 1].next_slot, &def, NULL, error);
}

static LwStatus add_octomap(PlanningScene *scene, const cJSON *message, Pose planning_frame, LwError *error)
{
    const cJSON *tree = member(message, "octomap");
    TRY(check_keys(message, "header origin octomap ", "", error));
    if (!tree)
        return LW_OK;
    LwMesh *mesh = NULL;
    TRY(check_keys(tree, "header binary id resolution data ", "", error));
    TRY(read_tree(tree, &mesh, error));
    LwStatus status = mesh ? add_mesh(scene, message, planning_frame, mesh, error) : LW_OK;
    lw_mesh_release(mesh);
    return status;
}

LwStatus moveit_add_octomap(PlanningScene *scene, const cJSON *message, Pose planning_frame, LwError *error)
{
    return message ? within("octomap", add_octomap(scene, message, planning_frame, error), error) : LW_OK;
}
