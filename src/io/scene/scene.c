#include "io/scene/scene.h"

#include "base/array.h"
#include "base/def.h"
#include "io/robot/readers.h"
#include "io/sensor/octomap.h"
#include "io/text/xml.h"
#include "world/kinds.h"

/* Metres. A larger mesh is probably in millimetres, but may be a building, so it only gets a warning. */
#define SUSPICIOUS_SIZE 50.0f
/* Metres, likewise for a point cloud. A lidar sees a few hundred. */
#define SUSPICIOUS_CLOUD_SIZE 500.0f

/* Whether the mesh's holes, seen along any axis, are a good part of its outline. */
static bool is_far_from_closed(const LwMesh *mesh)
{
    if (!mesh->params->boundary)
        return false;
    const BvhBlock *root = AT_OFFSET(const BvhBlock, mesh->params, mesh->params->boundary);
    const LwMeshInfo *info = &mesh->info;
    Float3 opening = {0.0f, 0.0f, 0.0f};
    float area = 0.0f;
    for (int64_t face = 0; face < info->face_count; face++) {
        Float3 v[3];
        for (int corner = 0; corner < 3; corner++)
            v[corner] = float3_at(info->vertices + 3 * (int64_t)info->faces[3 * face + corner]);
        Float3 normal = float3_cross(float3_sub(v[1], v[0]), float3_sub(v[2], v[0]));
        opening = float3_add(opening, normal);
        area += float3_length(normal);
    }
    /* Holes that face opposite ways, as a tube's do, cancel in `opening` but not here. */
    float holes = 0.0f;
    for (int child = 0; child < BVH_WIDTH; child++)
        holes += 2.0f * float3_length(float3_of(root->rows[ROW_AREA][child], root->rows[ROW_AREA + 1][child],
                                                root->rows[ROW_AREA + 2][child]));
    return larger(holes, float3_length(opening)) > 0.3f * area;
}

static void warn_about_mesh(SceneReader *reader, const LwObstacleDef *def, Known *known)
{
    const LwMeshInfo *info = &def->mesh->info;
    float size = 0.0f;
    for (int i = 0; i < 3; i++)
        size = larger(size, (info->high[i] - info->low[i]) * (def->scale[i] != 0.0f ? fabsf(def->scale[i]) : 1.0f));
    if (size > SUSPICIOUS_SIZE && !known->warned_size)
        warn(&reader->load, "mesh \"%s\" is %g m across; if it is in millimetres, give it a scale of 0.001", def->name,
             size);
    known->warned_size |= size > SUSPICIOUS_SIZE;
    if (def->flags & LW_OBSTACLE_NOT_SOLID || lw_kind_info(def->kind)->traits & LW_TRAIT_CONVEX || known->warned_open)
        return;
    known->warned_open = true;
    if (is_far_from_closed(def->mesh))
        warn(&reader->load,
             "mesh \"%s\" is far from closed, so its inside is a guess; if it is a room or a scan, set solid to false",
             def->name);
}

static void warn_if_far(SceneReader *reader, const char *name, float reach)
{
    if (reach >= FAR_FROM_ORIGIN && !reader->warned_far)
        warn(&reader->load,
             "\"%s\" reaches %g m from the origin, where float32 cannot hold a millimetre; move the scene's origin "
             "nearer",
             name, reach);
    reader->warned_far |= reach >= FAR_FROM_ORIGIN;
}

static void warn_about_cloud(SceneReader *reader, const LwObstacleDef *def, Known *known)
{
    const LwCloudInfo *info = lw_cloud_info(def->cloud);
    if (known->warned_size || !info->point_count || !reader->load.warn)
        return;
    known->warned_size = true;
    float size = 0.0f;
    const float *const axes[] = {info->x, info->y, info->z};
    for (size_t axis = 0; axis < COUNT_OF(axes); axis++) {
        float low = INFINITY, high = -INFINITY;
        for (int64_t i = 0; i < info->point_count; i++) {
            low = smaller(low, axes[axis][i]);
            high = larger(high, axes[axis][i]);
        }
        size = larger(size, high - low);
        warn_if_far(reader, def->name, larger(-low, high));
    }
    if (size > SUSPICIOUS_CLOUD_SIZE)
        warn(&reader->load, "point cloud \"%s\" is %g m across; if it is in millimetres, convert it to metres",
             def->name, size);
}

LwStatus scene_add(SceneReader *reader, int32_t slot, const LwObstacleDef *def, Known *known, LwError *error)
{
    TRY(as_input_error(env_define(scene_last_env(reader), &reader->world->geometries, slot, def, error), error));
    for (int i = 0; i < 3; i++) {
        float own = def->mesh ? larger(-def->mesh->info.low[i], def->mesh->info.high[i]) *
                                    (def->scale[i] != 0.0f ? fabsf(def->scale[i]) : 1.0f)
                              : 0.0f;
        warn_if_far(reader, def->name,
                    larger(larger(fabsf(def->pose[i]), own), larger(fabsf(def->base[i]), fabsf(def->tip[i]))));
    }
    if (known && def->mesh && !def->mesh->heights.heights) /* terrain is large, and always closed */
        warn_about_mesh(reader, def, known);
    if (known && def->cloud)
        warn_about_cloud(reader, def, known);
    return LW_OK;
}

Pose scene_place_base(SceneReader *reader, Pose base)
{
    if (reader->envs.count > reader->base_count)
        return pose_inverse(base);
    reader->bases.items[reader->bases.count - 1] = base;
    return POSE_IDENTITY;
}

static LwStatus start_env(SceneReader *reader, LwError *error)
{
    if (!LIST_PUSH(&reader->envs, (Env){0}) ||
        (reader->envs.count <= reader->base_count && !LIST_PUSH(&reader->bases, POSE_IDENTITY)))
        return FAIL_MEMORY(error);
    env_swap_rules(scene_last_env(reader), rule_set_retain(reader->world->link_rules));
    return LW_OK;
}

static LwStatus read_env(SceneReader *reader, const cJSON *world, LwError *error)
{
    if (!cJSON_IsObject(world))
        return FAIL_INPUT(error, "a scene is an object of the form {kind: {name: {...}}}");
    TRY(start_env(reader, error));
    return is_planning_scene(world) ? scene_read_planning_scene(reader, world, error)
                                    : scene_read_kinds(reader, world, error);
}

static LwStatus read_envs(SceneReader *reader, const cJSON *root, LwError *error)
{
    const cJSON *list = member(root, "environments");
    if (!list)
        return read_env(reader, root, error);
    if (root->child->next)
        return FAIL_INPUT(error, "\"%.80s\" stands beside \"environments\"; put it inside each environment",
                          root->child == list ? list->next->string : root->child->string);
    if (!cJSON_IsArray(list) || !list->child || cJSON_GetArraySize(list) > MOST_SCENE_ENVS)
        return FAIL_INPUT(error, "\"environments\" must be a list of 1 to %d scenes", MOST_SCENE_ENVS);
    size_t index = 0;
    for (const cJSON *world = list->child; world; world = world->next, index++) {
        LwStatus status = read_env(reader, world, error);
        if (status != LW_OK) {
            error_add_place(error, "environment %zu", index);
            return status;
        }
    }
    return LW_OK;
}

/* URDF, MJCF or MoveIt's text. */
static LwStatus read_robot_format(SceneReader *reader, const char *text, LwError *error)
{
    TRY(start_env(reader, error));
    if (!is_xml(text))
        return scene_read_text(reader, text, error);
    LwStatus status = (xml_root_is(text, "mujoco") ? scene_read_mjcf : scene_read_urdf)(reader, text, error);
    return explain_xacro(status, &reader->load, text, error);
}

static LwStatus read_lone_octomap(SceneReader *reader, LwError *error)
{
    LwObstacleDef def = {sizeof def, "octomap", LW_MESH};
    TRY(start_env(reader, error));
    TRY(octomap_load(reader->load.path, &def.mesh, error));
    LwStatus status = scene_add(reader, 0, &def, NULL, error);
    lw_mesh_release(def.mesh);
    return status;
}

static LwStatus read_scene(SceneReader *reader, const char *text, LwError *error)
{
    if (!text && is_octomap_path(reader->load.path))
        return read_lone_octomap(reader, error);
    if (!text && strcmp(path_extension(reader->load.path), "lwmap") == 0)
        return FAIL_INPUT(error,
                          "is a map, not a scene; give the field.json that leeway fuse writes beside it, or load "
                          "the map and add it to a world");
    File file;
    cJSON *root = NULL;
    LwStatus status = load_open(&reader->load, text, &file, error);
    bool is_document = status == LW_OK && !is_xml(file.data) && !is_scene_text(reader->load.path, file.data);
    if (status == LW_OK)
        status = is_document ? document_parse(&file, reader->load.path, &root, error)
                             : read_robot_format(reader, file.data, error);
    file_close(&file);
    if (status == LW_OK && is_document)
        status = read_envs(reader, root, error);
    cJSON_Delete(root);
    if (status != LW_OK)
        error_add_place(error, "%s", reader->load.path);
    return status;
}

LwStatus lw_world_read(LwWorld *world, const LwSceneDef *given, LwError *error)
{
    LwSceneDef def;
    if (!world)
        return fail_missing(error, "the world");
    TRY(DEF_READ(LwSceneDef, &def, given, error));
    if (!def.path && !def.text)
        return FAIL_ARGUMENT(error, "give the scene's path or its text");
    if (def.first_env < 0 || (size_t)def.first_env > world->envs.count)
        return FAIL_ARGUMENT(error, "first_env is %lld; it must be from 0 to the world's %zu environments",
                             (long long)def.first_env, world->envs.count);
    if (def.base_count < 0 || !def.base_poses != !def.base_count || (def.base_poses && !def.model))
        return FAIL_ARGUMENT(error, "base_poses must hold base_count rows, and needs a model");

    SceneReader reader = {.load = {def.path ? def.path : "scene", def.package_path, def.warn, def.warn_context},
                          .world = world,
                          .robot = {def.model},
                          .base_count = def.base_count > def.first_env ? (size_t)(def.base_count - def.first_env) : 0};
    locale_t locale = plain_numbers_begin();
    LwStatus status = read_scene(&reader, def.text, error);
    plain_numbers_end(locale);
    size_t first = (size_t)def.first_env;
    if (status == LW_OK)
        status = world_replace_envs(world, first, reader.envs.items, reader.envs.count, error);
    if (status == LW_OK)
        scene_robot_commit(&reader.robot);
    for (size_t i = 0; status == LW_OK && def.base_poses && i < reader.bases.count; i++)
        pose_to_floats(reader.bases.items[i], def.base_poses + 7 * (first + i));
    for (size_t i = 0; i < reader.envs.count; i++)
        env_replace(reader.envs.items + i, NULL);
    free(reader.envs.items);
    free(reader.bases.items);
    free(reader.robot.scenery.items);
    free(reader.rules.items);
    free(reader.link_names.items);
    free(reader.touch_links.items);
    scene_forget_known(&reader);
    return status;
}

LwWorld *lw_world_load(LwDevice *device, const char *path, LwError *error)
{
    LwWorld *world = NULL;
    LwStatus status = world_create(device, 0, &world, error);
    if (status == LW_OK)
        status = lw_world_read(world, LW_DEF(LwSceneDef, .path = path), error);
    if (status == LW_OK)
        status = lw_world_commit(world, error);
    if (status != LW_OK)
        lw_world_release(world);
    return handle_or_null(status, world, error);
}
