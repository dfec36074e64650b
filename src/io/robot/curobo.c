/* cuRobo's robot YAML. */
#include "io/robot/config.h"

#include <limits.h>
#include <stdio.h>
#include <strings.h>
#include <unistd.h>

static bool try_in(char path[PATH_MAX], const char *folder, size_t length, const char *between, const char *name)
{
    return snprintf(path, PATH_MAX, "%.*s%s%s", (int)length, folder, between, name) < PATH_MAX &&
           access(path, F_OK) == 0;
}

static bool try_folder(char path[PATH_MAX], const char *folder, size_t length, const char *name)
{
    return length && (try_in(path, folder, length, "/", name) || try_in(path, folder, length, "/assets/", name));
}

/* cuRobo's paths start from folders of its own: content/assets, beside the content/configs/robot of the file. */
static bool search(const LoadContext *load, const char *external, const char *name, char path[PATH_MAX])
{
    char own[PATH_MAX];
    size_t beside = path_folder_length(load->path);
    if (name[0] == '/' ? try_in(path, "", 0, "", name)
                       : (external && try_folder(path, external, strlen(external), name)) ||
                             try_in(path, load->path, beside, "", name))
        return true;
    for (const char *list = load->package_path; list && *list; list += strcspn(list, ":"), list += *list == ':')
        if (try_folder(path, list, strcspn(list, ":"), name))
            return true;
    for (char *slash = realpath(load->path, own); slash && (slash = strrchr(own, '/')); *slash = 0)
        if (try_folder(path, own, (size_t)(slash - own), name))
            return true;
    if (!try_in(path, load->path, beside, "", name + path_folder_length(name)))
        return false;
    warn(load, "%.300s was not found; reading %s for it", name, path);
    return true;
}

static LwStatus find_named(const LoadContext *load, const cJSON *kinematics, const char *key, const char *folder_key,
                           char **found, LwError *error)
{
    const char *name;
    char path[PATH_MAX];
    TRY(read_text(setting(kinematics, key), key, &name, error));
    if (!*name || strstr(name, "://"))
        return within(key, find_file(load, name, found, error), error);
    if (!search(load, text_of(setting(kinematics, folder_key)), name, path))
        return FAIL_INPUT(
            error, "%s: %.300s is not beside or above this file, or in an assets folder there; give %s", key, name,
            strcmp(key, "urdf_path") == 0 ? "the URDF as --urdf, or urdf in C" : "its folder as --package-path");
    return (*found = text_copy(path)) ? LW_OK : FAIL_MEMORY(error);
}

/* FIXED, or such as X_PRISM and Z_ROT_NEG. */
static LwStatus read_joint_type(const cJSON *value, ModelJoint *joint, LwError *error)
{
    static const char *const motions[] = {"_PRISM", "_ROT", "_PRISM_NEG", "_ROT_NEG"};
    const char *name = "FIXED";
    if (value)
        TRY(read_text(value, "joint_type", &name, error));
    for (int i = 0; name[0] >= 'X' && name[0] <= 'Z' && i < 4; i++) {
        if (strcmp(name + 1, motions[i]) == 0) {
            joint->type = i % 2 ? LW_JOINT_REVOLUTE : LW_JOINT_PRISMATIC;
            joint->axis[name[0] - 'X'] = i < 2 ? 1.0 : -1.0;
            return LW_OK;
        }
    }
    if (strcasecmp(name, "FIXED") == 0)
        return LW_OK;
    return FAIL_INPUT(
        error, "joint_type is \"%.40s\"; use FIXED, or X, Y or Z with _PRISM or _ROT, and _NEG to reverse it", name);
}

static LwStatus read_optional(const cJSON *link, const char *key, float *numbers, int count, LwError *error)
{
    return setting(link, key) ? read_numbers(setting(link, key), key, numbers, count, error) : LW_OK;
}

static LwStatus read_extra_joint(const cJSON *link, ModelJoint *joint, LwError *error)
{
    static const char *const keys[] = {
        "fixed_transform", "joint_type", "joint_limits", "joint_offset", "child_link_name", "mimic_joint_name", NULL};
    float pose[7] = {[3] = 1.0f}, limits[2] = {-INFINITY, INFINITY}, follow[2] = {1.0f, 0.0f};
    TRY(refuse_misspelt(link, keys, error));
    TRY(read_optional(link, "fixed_transform", pose, 7, error));
    TRY(read_optional(link, "joint_limits", limits, 2, error));
    TRY(read_optional(link, "joint_offset", follow, 2, error));
    const char *name = text_of(setting(link, "joint_name"));
    *joint = (ModelJoint){(char *)(name ? name : link->string),
                          (char *)text_of(setting(link, "mimic_joint_name")),
                          .lower = limits[0],
                          .upper = limits[1],
                          .multiplier = follow[0],
                          .offset = follow[1]};
    TRY(read_joint_type(setting(link, "joint_type"), joint, error));
    if (joint->type != LW_JOINT_FIXED && !joint->mimic && (follow[0] != 1.0f || follow[1] != 0.0f))
        return FAIL_INPUT(error, "joint_offset needs a mimic_joint_name; put a constant offset into fixed_transform");
    return config_read_pose(pose, &joint->origin, error);
}

/* Hangs an existing link from an extra one. The child keeps its own joint, if it has one. */
static LwStatus adopt(const char *parent, const char *child, LwModel *model, LwError *error)
{
    int32_t link;
    TRY(model_need_link(model, child, &link, error));
    int32_t joint = model->links.items[link].joint;
    if (joint >= 0)
        return model_need_link(model, parent, &model->joints.items[joint].parent, error);
    char *name = text_format("%s_to_%s", parent, child);
    LwStatus status = name ? config_add_joint(model, parent, child, (ModelJoint){name, .origin = POSE_IDENTITY}, error)
                           : FAIL_MEMORY(error);
    free(name);
    return status;
}

static LwStatus join_extra_link(const cJSON *link, const char *base, LwModel *model, LwError *error)
{
    ModelJoint joint;
    const char *parent;
    TRY(read_text(setting(link, "parent_link_name"), "parent_link_name", &parent, error));
    TRY(read_extra_joint(link, &joint, error));
    if (base && strcmp(parent, base) == 0 && model_find_link(model, base) < 0)
        TRY(model_add_link(model, base, error));
    return config_add_joint(model, parent, link->string, joint, error);
}

static LwStatus add_extra_links(const cJSON *links, const char *base, LwModel *model, LwError *error)
{
    if (links && (!cJSON_IsObject(links) || cJSON_GetArraySize(links) > MOST_LINKS))
        return FAIL_INPUT(error, "it must be up to %d links by name, each with a parent_link_name", MOST_LINKS);
    EACH_SETTING(link, links)
        TRY(model_add_link(model, link->string, error));
    EACH_SETTING(link, links)
        TRY(within(link->string, join_extra_link(link, base, model, error), error));
    EACH_SETTING(link, links) {
        const char *child = text_of(setting(link, "child_link_name"));
        if (child)
            TRY(within(link->string, adopt(link->string, child, model, error), error));
    }
    return LW_OK;
}

/* The other files that a robot YAML names. */
typedef struct Linked {
    char *urdf, *spheres_path;
    cJSON *spheres;
} Linked;

static LwStatus read_sphere_file(const LoadContext *load, const cJSON *kinematics, Linked *linked,
                                 const cJSON **spheres, LwError *error)
{
    TRY(find_named(load, kinematics, "collision_spheres", "external_robot_configs_path", &linked->spheres_path, error));
    File file = {0};
    LwStatus status = load_open(&(LoadContext){linked->spheres_path}, NULL, &file, error);
    if (status == LW_OK)
        status = document_parse(&file, linked->spheres_path, &linked->spheres, error);
    file_close(&file);
    if (status == LW_OK && !(*spheres = setting(linked->spheres, "collision_spheres")))
        status = FAIL_INPUT(error, "collision_spheres is missing");
    if (status != LW_OK)
        error_add_place(error, "%s", linked->spheres_path);
    return status;
}

/* Version 2 of the format has tool_frames; version 1 has ee_link and link_names. */
static LwStatus list_tool_frames(const cJSON *kinematics, RobotConfig *config, LwError *error)
{
    bool version_2 = setting(kinematics, "tool_frames") != NULL, with_meshes = false;
    const char *flag = version_2 ? "load_tool_frames_with_mesh" : "load_link_names_with_mesh";
    TRY(read_flag(setting(kinematics, flag), flag, &with_meshes, error));
    config->tool_frames[0] = setting(kinematics, version_2 ? "tool_frames" : "ee_link");
    config->tool_frames[1] = version_2 ? NULL : setting(kinematics, "link_names");
    config->tool_frames[2] = with_meshes ? setting(kinematics, "mesh_link_names") : NULL;
    return LW_OK;
}

static LwStatus read_kinematics(const LoadContext *load, const cJSON *kinematics, const LwModelDef *def, Linked *linked,
                                LwModel *model, LwError *error)
{
    static const char *const keys[] = {"base_link",
                                       "collision_spheres",
                                       "collision_link_names",
                                       "collision_sphere_buffer",
                                       "self_collision_buffer",
                                       "self_collision_ignore",
                                       "cspace",
                                       "lock_joints",
                                       "extra_links",
                                       "urdf_path",
                                       NULL};
    RobotConfig config = {.spheres = setting(kinematics, "collision_spheres"),
                          .sphere_links = setting(kinematics, "collision_link_names"),
                          .buffer = setting(kinematics, "collision_sphere_buffer"),
                          .self_buffer = setting(kinematics, "self_collision_buffer"),
                          .ignore = setting(kinematics, "self_collision_ignore"),
                          .joint_names = setting(setting(kinematics, "cspace"), "joint_names"),
                          .checks_neighbours = setting(kinematics, "self_collision_ignore") != NULL,
                          .locks = setting(kinematics, "lock_joints"),
                          .extra_links = setting(kinematics, "extra_links"),
                          .joint_order = (LwJointOrder)def->joint_order};
    TRY(list_tool_frames(kinematics, &config, error));
    TRY(refuse_misspelt(kinematics, keys, error));
    TRY(refuse_misspelt(setting(kinematics, "cspace"), (const char *[]){"joint_names", NULL}, error));
    if (setting(kinematics, "base_link"))
        TRY(read_text(setting(kinematics, "base_link"), "base_link", &config.base_link, error));
    if (!def->urdf)
        TRY(find_named(load, kinematics, "urdf_path", "external_asset_path", &linked->urdf, error));
    TRY(config_read_urdf(load, def->urdf ? def->urdf : linked->urdf, model, error));
    TRY(within("extra_links", add_extra_links(config.extra_links, config.base_link, model, error), error));
    if (cJSON_IsString(config.spheres))
        TRY(read_sphere_file(load, kinematics, linked, &config.spheres, error));
    return config_apply(load, &config, model, error);
}

LwStatus curobo_read(const LoadContext *load, const cJSON *root, const LwModelDef *def, LwModel *model, LwError *error)
{
    root = setting(root, "robot_cfg") ? setting(root, "robot_cfg") : root;
    const cJSON *kinematics = setting(root, "kinematics") ? setting(root, "kinematics") : root;
    if (!setting(kinematics, "urdf_path") && !setting(kinematics, "collision_spheres") &&
        !setting(kinematics, "base_link"))
        return FAIL_INPUT(
            error,
            "is not a URDF, MJCF, an assembly, a robot YAML with \"kinematics\", or an XRDF with \"format: xrdf\"");
    Linked linked = {0};
    LwStatus status = read_kinematics(load, kinematics, def, &linked, model, error);
    free(linked.urdf);
    free(linked.spheres_path);
    cJSON_Delete(linked.spheres);
    return status;
}
