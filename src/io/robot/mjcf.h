/* MuJoCo's MJCF, compiled as far as collisions need it. Robots and scenes are both made from the result. */
#pragma once

#include "io/robot/mjcf_document.h"
#include "robot/model.h"

/* What a name in the XML stands for. Each <attach>, and each copy of a <replicate>, makes an instance. */
typedef struct MjcfInstance {
    MjcfDocument *document;
    const char *prefix, *suffix;
    const struct MjcfInstance *outer; /* the instance of the same document that holds this copy, or NULL */
} MjcfInstance;

/* Body 0 is the world. Bodies, joints and geoms are in MuJoCo's order, and all have names. */
typedef struct MjcfBody {
    const char *name;
    const Element *element;
    int32_t parent;
    int32_t weld; /* the nearest body, from this one up, that has a joint or is a mocap body; else 0 */
    int32_t tree; /* the child of the world that this body is or hangs from; 0 for the world */
    int32_t first_joint, joint_count;
    bool is_mocap;
    bool holds_joints; /* it is a child of the world, and it or a body under it has a joint */
    bool moves;        /* it or a body above it has a joint */
    Pose pose;         /* in its parent's frame */
    Pose in_world;     /* with every joint at its `ref` */
} MjcfBody;

typedef enum MjcfJointType { MJCF_FREE, MJCF_BALL, MJCF_SLIDE, MJCF_HINGE } MjcfJointType;

typedef struct MjcfJoint {
    const char *name;
    const Element *element;
    int32_t body;
    size_t order; /* in the file */
    MjcfJointType type;
    bool is_aligned;           /* a free joint that MuJoCo may move to the body's axes of inertia */
    double anchor[3], axis[3]; /* in the body's frame */
    double ref, lower, upper;  /* radians or metres; the limits are infinite if there are none */
} MjcfJoint;

/* A geom's shape is read only when it is asked for, so that the files of the others need not exist. */
typedef struct MjcfGeom {
    const char *name;
    MjcfLayer attributes;
    MjcfDocument *document;
    int32_t body;
    size_t order; /* in the file */
    double margin;
    uint32_t type, affinity; /* contype and conaffinity */
    bool is_paired;          /* a <pair> names it */
    Pose frame;              /* in which its pose is given, in the body's frame */
} MjcfGeom;

typedef struct Mjcf {
    MjcfPool pool;
    MjcfDocument *document;
    LIST(const MjcfInstance *) instances;
    LIST(MjcfBody) bodies;
    LIST(MjcfJoint) joints;
    LIST(MjcfGeom) geoms;
    MjcfNames body_names, joint_names, geom_names;
    LinkPairs pairs, excludes; /* of geoms, and of bodies; sorted, without repeats, and with a < b */
} Mjcf;

enum { MOST_MJCF_GEOMS = 1 << 18, MOST_NAME_BYTES = 1024 };

/* The caller frees `mjcf`, which starts zeroed, even after a failure. */
LwStatus mjcf_compile(const LoadContext *load, const char *text, Mjcf *mjcf, LwError *error);
void mjcf_free(Mjcf *mjcf);

static inline bool mjcf_can_collide(const MjcfGeom *geom)
{
    return geom->type || geom->affinity || geom->is_paired;
}

/* Whether the geom is fixed, and is not on the base of anything that has joints. */
static inline bool mjcf_is_scenery(const Mjcf *mjcf, const MjcfGeom *geom)
{
    return !mjcf->bodies.items[mjcf->bodies.items[geom->body].tree].holds_joints;
}

/* mjcf_keyframes.c. The model has the joints already. */
LwStatus mjcf_add_keyframes(Mjcf *mjcf, LwModel *model, LwError *error);

/* mjcf_geom.c. The shape's pose is in the body's frame. Its name and mesh are lent. */
LwStatus mjcf_geom_shape(const MjcfGeom *geom, LwObstacleDef *shape, Pose *pose, LwError *error);
/* Whether it is a plane or a heightfield, which only a world can hold. */
bool mjcf_is_ground(const MjcfGeom *geom);

/* mjcf_pairs.c. Whether MuJoCo would test the geoms of two bodies, if their types and affinities match. */
bool mjcf_tests_bodies(const Mjcf *mjcf, int32_t a, int32_t b);
/* Whether MuJoCo would test two geoms. */
bool mjcf_tests_geoms(const Mjcf *mjcf, int32_t a, int32_t b);

/* The steps of mjcf_compile. */
LwStatus mjcf_read_tree(Mjcf *mjcf, LwError *error);
LwStatus mjcf_read_pairs(Mjcf *mjcf, LwError *error);

/* mjcf_parts.c. Each appends one element of the tree to its list, without a name if it has none of its own. */
typedef struct MjcfPlace {
    const MjcfInstance *instance;
    const MjcfClass *defaults;
    int32_t body;
    Pose frame; /* in the body's frame */
} MjcfPlace;
LwStatus mjcf_add_body(Mjcf *mjcf, const MjcfPlace *place, const Element *element, LwError *error);
LwStatus mjcf_add_joint(Mjcf *mjcf, const MjcfPlace *place, const Element *element, LwError *error);
LwStatus mjcf_add_geom(Mjcf *mjcf, const MjcfPlace *place, const Element *element, LwError *error);
