/* Isaac's Extended Robot Description Format. */
#include "io/robot/config.h"

#include <strings.h>

static LwStatus read_transform(const cJSON *transform, Pose *pose, LwError *error)
{
    const cJSON *position = setting(transform, "position"), *orientation = setting(transform, "orientation");
    float numbers[7] = {[3] = 1.0f};
    if (transform)
        TRY(check_keys(transform, "position orientation ", "", error));
    if (position)
        TRY(read_numbers(position, "position", numbers, 3, error));
    if (orientation) {
        TRY(read_number(setting(orientation, "w"), "orientation's w", numbers + 3, error));
        TRY(read_numbers(setting(orientation, "xyz"), "orientation's xyz", numbers + 4, 3, error));
    }
    return config_read_pose(numbers, pose, error);
}

static LwStatus add_frame(const cJSON *frame, LwModel *model, LwError *error)
{
    const char *name, *parent, *joint_name = text_of(setting(frame, "joint_name")),
                               *type = text_of(setting(frame, "joint_type"));
    TRY(check_keys(frame, "frame_name parent_frame_name joint_name joint_type fixed_transform ", "", error));
    TRY(read_text(setting(frame, "frame_name"), "frame_name", &name, error));
    TRY(read_text(setting(frame, "parent_frame_name"), "parent_frame_name", &parent, error));
    if (type && strcasecmp(type, "fixed") != 0)
        return FAIL_INPUT(error, "joint_type is \"%.40s\"; an added frame must be fixed", type);
    ModelJoint joint = {(char *)(joint_name ? joint_name : name)};
    TRY(within("fixed_transform", read_transform(setting(frame, "fixed_transform"), &joint.origin, error), error));
    TRY(model_add_link(model, name, error));
    return config_add_joint(model, parent, name, joint, error);
}

static LwStatus read_modifiers(const cJSON *modifiers, RobotConfig *config, LwModel *model, LwError *error)
{
    if (modifiers && !cJSON_IsArray(modifiers))
        return FAIL_INPUT(error, "it must be a list");
    EACH_ITEM(modifier, modifiers) {
        TRY(check_keys(modifier, "set_base_frame add_frame ", "", error));
        if (setting(modifier, "set_base_frame"))
            TRY(read_text(setting(modifier, "set_base_frame"), "set_base_frame", &config->base_link, error));
        if (setting(modifier, "add_frame"))
            TRY(within("add_frame", add_frame(setting(modifier, "add_frame"), model, error), error));
    }
    return LW_OK;
}

static LwStatus find_spheres(const cJSON *root, const cJSON *section, const cJSON **spheres, LwError *error)
{
    const char *name;
    TRY(refuse_misspelt(section, (const char *[]){"buffer_distance", "ignore", NULL}, error));
    TRY(read_text(setting(section, "geometry"), "geometry", &name, error));
    const cJSON *geometry = setting(setting(root, "geometry"), name);
    if (!(*spheres = setting(geometry, "spheres")))
        return FAIL_INPUT(error, "there is no geometry \"%.100s\" with spheres", name);
    return within(name, check_keys(geometry, "spheres ", "", error), error);
}

LwStatus xrdf_read(const LoadContext *load, const cJSON *root, const LwModelDef *def, LwModel *model, LwError *error)
{
    static const char *const keys[] = {"modifiers",       "default_joint_positions", "cspace", "collision",
                                       "world_collision", "self_collision",          NULL};
    const cJSON *world = setting(root, setting(root, "world_collision") ? "world_collision" : "collision"),
                *self = setting(root, "self_collision"), *own = NULL;
    RobotConfig config = {.buffer = setting(world, "buffer_distance"),
                          .self_buffer = setting(self, "buffer_distance"),
                          .ignore = setting(self, "ignore"),
                          .joint_names = setting(setting(root, "cspace"), "joint_names"),
                          .locks = setting(root, "default_joint_positions"),
                          .checks_neighbours = self != NULL,
                          .is_xrdf = true,
                          .tool_frames = {setting(root, "tool_frames")},
                          .joint_order = (LwJointOrder)def->joint_order};
    if (!def->urdf)
        return FAIL_INPUT(error, "an XRDF has no kinematics of its own; give its URDF as --urdf, or urdf in C");
    TRY(refuse_misspelt(root, keys, error));
    if (setting(root, "world_collision") && setting(root, "collision"))
        return FAIL_INPUT(error, "it has both collision and world_collision, which are two names for one section");
    if (!config.joint_names)
        return FAIL_INPUT(error, "cspace: joint_names is missing");
    TRY(config_read_urdf(load, def->urdf, model, error));
    TRY(within("modifiers", read_modifiers(setting(root, "modifiers"), &config, model, error), error));
    if (world)
        TRY(within(world->string, find_spheres(root, world, &config.spheres, error), error));
    if (self)
        TRY(within(self->string, find_spheres(root, self, &own, error), error));
    if (world && own && own != config.spheres) {
        warn(load, "self_collision has a geometry of its own; both sets of spheres are used for every check");
        config.more_spheres = own;
    }
    config.spheres = world ? config.spheres : own;
    return config_apply(load, &config, model, error);
}
