/* cuRobo's robot YAML and Isaac's XRDF: settings that are laid over a URDF. */
#pragma once

#include "io/robot/readers.h"
#include "io/text/document_walk.h"

/* What the two formats share, each under its own keys. Any of the values may be NULL. */
typedef struct RobotConfig {
    const char *base_link;
    const cJSON *spheres;      /* {link: [{center, radius}]} */
    const cJSON *more_spheres; /* of the same form */
    const cJSON *sphere_links; /* the links whose spheres are used, in order; default all */
    const cJSON *buffer;       /* added to the radii: a number, or {link: number} */
    const cJSON *self_buffer;  /* of the same form, but added only in checks between links */
    const cJSON *ignore;       /* {link: [links]} */
    bool checks_neighbours;    /* `ignore` has all the pairs that are not checked */
    const cJSON *joint_names;
    const cJSON *locks; /* {joint: value} */
    /* XRDF's rules: `buffer` does not apply between links, joint_names win over locks, and every other joint is
     * locked within its limits. */
    bool is_xrdf;

    /* cuRobo's walk goes to these links first, in this order. Each is a name or a list of names. */
    const cJSON *tool_frames[3];
    const cJSON *extra_links; /* {link: ...} */
    LwJointOrder joint_order;
} RobotConfig;

/* Each fills an empty model, and takes the URDF's path and the order of joints from `def`. */
LwStatus curobo_read(const LoadContext *load, const cJSON *root, const LwModelDef *def, LwModel *model, LwError *error);
LwStatus xrdf_read(const LoadContext *load, const cJSON *root, const LwModelDef *def, LwModel *model, LwError *error);

/* Likewise for several robots, whose own files it reads by model_read_files with `is_part`. */
LwStatus assembly_read(const LoadContext *load, const cJSON *root, const LwModelDef *def, LwModel *model,
                       LwError *error);
/* What lw_model_create does with an empty model. */
LwStatus model_read_files(const LwModelDef *def, bool is_part, LwModel *model, LwError *error);

/* Reads the URDF at `path`, with the warnings and the package path of `load`. */
LwStatus config_read_urdf(const LoadContext *load, const char *path, LwModel *model, LwError *error);
LwStatus config_apply(const LoadContext *load, const RobotConfig *config, LwModel *model, LwError *error);
/* The steps of config_apply: the spheres and buffers; the chosen and locked joints; and last, cuRobo's order. */
LwStatus config_apply_spheres(const LoadContext *load, const RobotConfig *config, LwModel *model, LwError *error);
LwStatus config_apply_joints(const LoadContext *load, const RobotConfig *config, LwModel *model, LwError *error);
LwStatus config_order_joints(const LoadContext *load, const RobotConfig *config, LwModel *model, LwError *error);

/* The key of a value, for messages. */
const char *config_key(const cJSON *value);
LwStatus config_read_finite(const cJSON *value, float *number, LwError *error);
/* The first item of a list of names that is `name`, or NULL. */
const cJSON *config_first_listed(const cJSON *names, const char *name);
/* Returns -1, with a warning that names `table`, if the model has no such link. */
int32_t config_find_link(const LoadContext *load, const LwModel *model, const cJSON *table, const char *name);

/* As `member`, but the last of repeated keys counts, as it does for the programs that these files are written for. */
const cJSON *setting(const cJSON *object, const char *key);
/* Allows keys other than the `known` ones, which end with NULL, unless they look like a misspelling of one. */
LwStatus refuse_misspelt(const cJSON *object, const char *const *known, LwError *error);

/* Goes through an object's members, but for those that are null or whose key is repeated later. */
const cJSON *next_setting(const cJSON *object, const cJSON *item);
#define EACH_SETTING(item, object) \
    for (const cJSON *item = next_setting(object, NULL); item; (item) = next_setting(object, item))

/* Hangs a link that has no joint yet from `parent`. */
LwStatus config_add_joint(LwModel *model, const char *parent, const char *child, ModelJoint joint, LwError *error);
LwStatus config_read_pose(const float numbers[7], Pose *pose, LwError *error);
/* Removes every link that does not hang from this one. */
LwStatus model_keep_subtree(const LoadContext *load, LwModel *model, int32_t base, LwError *error);
