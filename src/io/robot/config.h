/* cuRobo's robot YAML and Isaac's XRDF: settings that are laid over a URDF. */
#pragma once

#include "io/robot/readers.h"
#include "io/text/document.h"

/* What the two formats share, under their own keys. Any of it may be NULL. */
typedef struct RobotConfig {
    const char *base_link;
    const cJSON *spheres;      /* {link: [{center, radius}]} */
    const cJSON *more_spheres; /* likewise */
    const cJSON *sphere_links; /* those that are used, in order; default all */
    const cJSON *buffer;       /* added to the radii: a number, or {link: number} */
    const cJSON *self_buffer;  /* added as well, against the robot's own spheres */
    const cJSON *ignore;       /* {link: [links]} */
    const cJSON *joint_names;
    const cJSON *locks;  /* {joint: value} */
    bool locks_the_rest; /* joint_names win over locks, and joints in neither are locked at 0 */
} RobotConfig;

/* Each takes the path of the URDF, or NULL, and an empty model. */
LwStatus curobo_read(const LoadContext *load, const cJSON *root, const char *urdf, LwModel *model, LwError *error);
LwStatus xrdf_read(const LoadContext *load, const cJSON *root, const char *urdf, LwModel *model, LwError *error);

/* Reads the URDF at `path`, with the warnings and the package path of `reading`. */
LwStatus config_read_urdf(const LoadContext *load, const char *path, LwModel *model, LwError *error);
LwStatus config_apply(const LoadContext *load, const RobotConfig *config, LwModel *model, LwError *error);

/* As `member`, but the last of repeated keys counts, as it does for the programs that these files are written for. */
const cJSON *setting(const cJSON *object, const char *key);
/* Passes over keys that are not among `known`, up to a NULL, unless they look like a slip for one. */
LwStatus refuse_misspelt(const cJSON *object, const char *const *known, LwError *error);

#define EACH_ITEM(item, parent) for (const cJSON *item = (parent) ? (parent)->child : NULL; item; (item) = (item)->next)
/* Without those that are null or repeated later. */
const cJSON *next_setting(const cJSON *object, const cJSON *item);
#define EACH_SETTING(item, object) \
    for (const cJSON *item = next_setting(object, NULL); item; (item) = next_setting(object, item))

/* Hangs a link that has no joint yet from `parent`. */
LwStatus config_add_joint(LwModel *model, const char *parent, const char *child, ModelJoint joint, LwError *error);
LwStatus config_read_pose(const float numbers[7], Pose *pose, LwError *error);
/* Removes every link that does not hang from this one. */
LwStatus model_keep_subtree(const LoadContext *load, LwModel *model, int32_t base, LwError *error);

/* Puts `place` before the message of a failure. */
static inline LwStatus within(const char *place, LwStatus status, LwError *error)
{
    if (status != LW_OK)
        error_add_place(error, "%.100s", place);
    return as_input_error(status, error);
}
