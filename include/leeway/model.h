/* What a robot is made of, as files and code describe it. Part of <leeway/leeway.h>. */
#ifndef LEEWAY_MODEL_H
#define LEEWAY_MODEL_H

#include <leeway/world.h>

LW_BEGIN_C

/* A model lives on the host and can be edited; lw_robot_create makes the robot that queries use from it. */

/* The order of the joints in a configuration, for a cuRobo robot YAML or an XRDF. */
typedef enum LwJointOrder {
    LW_JOINT_ORDER_DEFAULT = 0, /* the file's, with a warning if cuRobo's differs */
    LW_JOINT_ORDER_FILE = 1,    /* that of cspace.joint_names, or else the URDF's */
    LW_JOINT_ORDER_CUROBO = 2   /* as cuRobo meets them on its walk from the base link to the tool frames */
} LwJointOrder;

/* The files that lw_model_create reads. */
typedef struct LwModelDef {
    size_t size;
    const char *path;         /* URDF, MJCF, cuRobo's robot YAML, XRDF or an assembly; recognised by content */
    const char *text;         /* read in place of the file; `path` then only names it, and may be NULL */
    const char *srdf;         /* path; without one, bodies joined by one movable joint are not checked */
    const char *urdf;         /* path: the kinematics for an XRDF, or in place of those that a YAML names */
    const char *package_path; /* as in LwSceneDef */
    LwWarn *warn;
    void *warn_context;
    uint64_t joint_order; /* LwJointOrder */
    const char *up_axis;  /* of the robot's mesh files, as in LwMeshFileDef */
} LwModelDef;

/* Reads a robot's description. With neither `path` nor `text`, the model starts empty. */
LW_API LwModel *lw_model_create(const LwModelDef *def, LwError *error);
/* Frees a model. Robots that were made from it stay usable. */
LW_API void lw_model_release(LwModel *model);

/* What a model has so far. */
typedef struct LwModelInfo {
    size_t size;
    const char *name; /* from its file, or NULL; lent until the model changes */
    int32_t link_count;
    int32_t joint_count; /* of those that are not fixed, with locked joints and mimics */
    int32_t sphere_count, solid_count;
} LwModelInfo;

/* Fills `info`, whose `size` the caller has set. */
LW_API LwStatus lw_model_info(const LwModel *model, LwModelInfo *info, LwError *error);

/* The kinds of joint. A joint of the first four kinds is one number of a configuration, or none if it is fixed. The
 * others are several numbers, each named after its joint, such as "base/x" or "base/qw". */
typedef enum LwJointType {
    LW_JOINT_FIXED = 0,
    LW_JOINT_REVOLUTE = 1,
    LW_JOINT_CONTINUOUS = 2, /* revolute without limits */
    LW_JOINT_PRISMATIC = 3,
    LW_JOINT_PLANAR = 4,   /* x y theta: two lengths across its axis, then an angle about it */
    LW_JOINT_FLOATING = 5, /* x y z qw qx qy qz */
    LW_JOINT_BALL = 6      /* qw qx qy qz */
} LwJointType;

/* A link, and the joint that holds it to its parent. */
typedef struct LwLinkDef {
    size_t size;
    const char *name;
    const char *parent; /* added before; NULL for the root, which comes first */
    const char *joint;  /* the joint's name; default the link's */
    const char *mimic;  /* the joint that this one follows, at multiplier * its value + offset */
    uint32_t type;      /* LwJointType */
    float pose[7];      /* in the parent's frame, with the joint at zero */
    float axis[3];      /* in the link's frame; default x, or z for a planar joint */
    float lower, upper; /* the joint's limits, as in LwJointDef */
    float multiplier;   /* default 1 */
    float offset;
    int32_t sphere_count;
    const float *spheres; /* [sphere_count, 4], in the link's frame; NULL if there are none */
    double max_velocity;  /* as in LwJointDef */
} LwLinkDef;

/* Adds a link, with its joint and its spheres. Parents come before their children. */
LW_API LwStatus lw_model_add_link(LwModel *model, const LwLinkDef *def, LwError *error);
/* Gives a link a solid shape: a sphere, cuboid, cylinder, capsule, ellipsoid, mesh or convex hull. It is described as
 * an obstacle is, with its pose in the link's frame, and without flags or groups. The model retains its mesh. */
LW_API LwStatus lw_model_add_shape(LwModel *model, const char *link, const LwObstacleDef *shape, LwError *error);
/* Has a model of spheres use the shapes of `real`, matched by the links' names, in checks against itself and what it
 * holds. Its spheres then meet only the world. Fat spheres are fast there, but too fat between a robot's own links. */
LW_API LwStatus lw_model_set_self_shapes(LwModel *model, const LwModel *real, LwError *error);
/* Lists the pairs of the model's own shapes that are checked against each other, in ascending order. Shapes are
 * numbered as in LwRobotInfo: the spheres, then the solids. Writes up to `room` rows of `pairs` [room, 2], and returns
 * how many there are, or -1. */
LW_API int64_t lw_model_checked_pairs(const LwModel *model, int32_t *pairs, int64_t room, LwError *error);
/* Never checks these two links against each other. */
LW_API LwStatus lw_model_ignore_pair(LwModel *model, const char *link_a, const char *link_b, LwError *error);

/* ---- Joints ---- */

/* A joint that moves a link. */
typedef struct LwJointDef {
    size_t size;
    const char *name;
    const char *link;
    const char *mimic; /* the joint that this one follows, at multiplier * its value + offset */
    uint32_t type;     /* LwJointType, but not fixed */
    float axis[3];     /* in the link's frame; default x, or z for a planar joint */
    float anchor[3];   /* the point that it turns about, in the link's frame */
    float reference;   /* the value at which the link is at its pose, as MuJoCo's `ref` */
    /* The limits of a revolute or prismatic joint. For a ball, `upper` is the largest angle that it may turn by, or 0
     * for any. A planar or floating joint takes none here; see lw_model_set_limits. */
    float lower, upper;
    float multiplier; /* default 1 */
    float offset;
    double max_velocity; /* in m/s or rad/s, along or about each of its axes; default no limit */
} LwJointDef;

/* Gives a link a joint. It takes the place of a fixed joint. Otherwise it moves the link further, from where the link's
 * earlier joints leave it, as the joints of one body do in MuJoCo. */
LW_API LwStatus lw_model_add_joint(LwModel *model, const LwJointDef *def, LwError *error);
/* Hangs the root link from a new root by a joint whose numbers come first in a configuration. `type` is
 * LW_JOINT_PLANAR, LW_JOINT_FLOATING, or 0 for the type of the SRDF's virtual joint. The new link and joint have the
 * SRDF's names, or else "world" and "root_joint". If the link's name is taken, it is "virtual_root". */
LW_API LwStatus lw_model_add_virtual_joint(LwModel *model, uint32_t type, LwError *error);

/* A planar joint consists of the joints NAME/x, NAME/y and NAME/theta, and a floating one of NAME/x, NAME/y, NAME/z and
 * the ball NAME/rotation. The next four functions take the names of those pieces too. */

/* Holds a joint of one number at a value, and takes it out of the configuration. */
LW_API LwStatus lw_model_lock_joint(LwModel *model, const char *joint, float value, LwError *error);
/* As lw_model_lock_joint, for a joint of `count` numbers. */
LW_API LwStatus lw_model_lock_joint_at(LwModel *model, const char *joint, const float *numbers, int32_t count,
                                       LwError *error);
/* Sets the joints of a configuration and their order. Every other movable joint must then be locked. */
LW_API LwStatus lw_model_choose_joints(LwModel *model, const char *const *joints, int32_t count, LwError *error);
/* Sets the limits of a joint of one number or of a ball, as in LwJointDef. They may be infinite. A NaN leaves that
 * limit as it is. */
LW_API LwStatus lw_model_set_limits(LwModel *model, const char *joint, float lower, float upper, float max_velocity,
                                    LwError *error);

/* The order of a quaternion's numbers in a configuration. Poses always have w first. */
typedef enum LwQuaternionOrder {
    LW_QUATERNION_WXYZ = 0, /* as in MuJoCo */
    LW_QUATERNION_XYZW = 1  /* as in Pinocchio and ROS */
} LwQuaternionOrder;

/* What the columns of gradients and Jacobians are derivatives by. They differ only for joints of several numbers. */
typedef enum LwDerivatives {
    LW_BY_NUMBERS = 0, /* the numbers of a configuration: four columns for a quaternion */
    /* Velocities: three columns for a quaternion, which are turns about the link's own axes. */
    LW_BY_MUJOCO_VELOCITIES = 1,   /* a planar or floating joint moves along the axes of the joint's frame */
    LW_BY_PINOCCHIO_VELOCITIES = 2 /* it moves along the link's own axes */
} LwDerivatives;

/* Sets an LwQuaternionOrder and an LwDerivatives, for the model's later calls and for the robots made from it. */
LW_API LwStatus lw_model_set_conventions(LwModel *model, uint32_t quaternion_order, uint32_t derivatives,
                                         LwError *error);
/* Names a configuration, such as "home", for lw_robot_joints to list. `numbers` are those of the model as it is now;
 * each joint keeps its value if joints are added, chosen or locked later. */
LW_API LwStatus lw_model_add_configuration(LwModel *model, const char *name, const float *numbers, int32_t count,
                                           LwError *error);

/* ---- Bytes ---- */

/* Writes the model, edits included, into `room` bytes, and returns the number of bytes, or -1. With `bytes` NULL it
 * only counts. The bytes hold the links' meshes, and need none of the model's files. Later releases can read them. */
LW_API int64_t lw_model_serialize(const LwModel *model, void *bytes, int64_t room, LwError *error);
/* Makes a model from the bytes of lw_model_serialize, of this release or an earlier one. */
LW_API LwModel *lw_model_deserialize(const void *bytes, int64_t size, LwError *error);

LW_END_C

#endif
