#include "io/scene/octomap_message.h"

#include "io/sensor/octomap.h"

#include <ctype.h>
#include <limits.h>
#include <zlib.h>

typedef LIST(uint8_t) Bytes;

/* The numbers are int8, but some writers give them without a sign. */
static LwStatus read_list(const cJSON *tree, Bytes *bytes, LwError *error)
{
    const cJSON *list;
    TRY(moveit_read_list(tree, "data", INT_MAX, &list, error));
    EACH_ITEM(item, list) {
        int64_t byte = 0;
        TRY(read_whole(item, "an item of data", INT8_MIN, UINT8_MAX, &byte, error));
        if (!LIST_PUSH(bytes, (uint8_t)byte))
            return FAIL_MEMORY(error);
    }
    return LW_OK;
}

static LwStatus read_hex(const char *text, Bytes *bytes, LwError *error)
{
    for (const char *at = text; *at; at += 2) {
        if (!isxdigit((unsigned char)at[0]) || !isxdigit((unsigned char)at[1]))
            return FAIL_INPUT(error, "data must be a list of numbers or pairs of hex digits; see its character %zu",
                              (size_t)(at - text) + 1);
        if (!LIST_PUSH(bytes, (uint8_t)strtol((char[3]){at[0], at[1]}, NULL, 16)))
            return FAIL_MEMORY(error);
    }
    return LW_OK;
}

static LwStatus decompress(const Bytes *packed, Bytes *bytes, LwError *error)
{
    for (size_t room = MEBIBYTES(1); room <= DOCUMENT_LIMIT; room *= 2) {
        if (!LIST_RESERVE(bytes, room))
            return FAIL_MEMORY(error);
        uLongf size = room;
        int result = uncompress(bytes->items, &size, packed->items, packed->count);
        bytes->count = size;
        if (result == Z_MEM_ERROR)
            return FAIL_MEMORY(error);
        if (result != Z_BUF_ERROR || size < room)
            return result == Z_OK ? LW_OK : FAIL_INPUT(error, "data is hex digits, but not a whole zlib stream");
    }
    return FAIL_INPUT(error, "data unpacks to more than the limit of %zu bytes", (size_t)DOCUMENT_LIMIT);
}

/* ROS writes a list of numbers. Robowflex writes a zlib stream in hex digits. */
static LwStatus read_data(const cJSON *tree, Bytes *bytes, LwError *error)
{
    const char *text = text_of(member(tree, "data"));
    if (!text)
        return read_list(tree, bytes, error);
    Bytes packed = {0};
    LwStatus status = read_hex(text, &packed, error);
    if (status == LW_OK && packed.count)
        status = decompress(&packed, bytes, error);
    free(packed.items);
    return status;
}

/* `bytes` is scratch. */
static LwStatus read_tree(const cJSON *tree, Bytes *bytes, LwMesh **mesh, LwError *error)
{
    TRY(read_data(tree, bytes, error));
    if (!bytes->count)
        return LW_OK;
    OctomapData data = {bytes->items, bytes->count, "OcTree", .node_count = -1,
                        .most_triangles = MOST_OCTOMAP_TRIANGLES};
    float rounded;
    TRY(read_number(member(tree, "resolution"), "resolution", &rounded, error));
    data.resolution = member(tree, "resolution")->valuedouble;
    TRY(read_flag(member(tree, "binary"), "binary", &data.binary, error));
    if (member(tree, "id"))
        TRY(read_text(member(tree, "id"), "id", &data.id, error));
    return octomap_to_mesh(&data, mesh, error);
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
    Bytes bytes = {0};
    LwStatus status = read_tree(tree, &bytes, &mesh, error);
    free(bytes.items);
    if (status == LW_OK && mesh)
        status = add_mesh(scene, message, planning_frame, mesh, error);
    lw_mesh_release(mesh);
    return status;
}

LwStatus moveit_add_octomap(PlanningScene *scene, const cJSON *message, Pose planning_frame, LwError *error)
{
    return message ? within("octomap", add_octomap(scene, message, planning_frame, error), error) : LW_OK;
}
