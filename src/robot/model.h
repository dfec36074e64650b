/* A robot as it is described. Links, joints and spheres keep the order in which they were given. */
#pragma once

#include "base/error.h"
#include "base/memory.h"
#include "base/pose.h"
#include "robot/model_joint.h"
#include "robot/model_solid.h"
#include "simd/float3.h"

/* Far above any real robot; they keep pair tables and searches by name small. */
enum { MOST_LINKS = 4096, MOST_ROBOT_SPHERES = 1 << 16 };

typedef struct ModelLink {
    char *name;
    int32_t joint;          /* the last of those that hold it to its parent; -1 for the root */
    float self_margin;      /* added to its spheres' radii in checks against other links */
    bool only_visual;       /* in the URDF it has a <visual> and no <collision>; known only while files are read */
    int32_t part;           /* 0, or a number that the links of one mounted model share */
    bool checks_neighbours; /* of a mounted link: what its own model had */
} ModelLink;

typedef struct ModelSphere {
    int32_t link;
    Float3 centre;
    float radius; /* negative if it is off */
} ModelSphere;

typedef struct LinkPair {
    int32_t a, b;
} LinkPair;
typedef LIST(LinkPair) LinkPairs;

typedef enum VirtualJointType { VIRTUAL_FIXED, VIRTUAL_PLANAR, VIRTUAL_FLOATING } VirtualJointType;

/* An SRDF's joint between the frame of the world and the URDF's root link. */
typedef struct VirtualJoint {
    char *name; /* NULL if there is none */
    char *parent_frame, *child_link;
    VirtualJointType type;
} VirtualJoint;

/* The links that a robot YAML or an XRDF cut off above its base link. */
typedef struct CutBase {
    char *urdf_root; /* NULL if none were cut off */
    Pose pose;       /* of the model's root link in the frame of urdf_root */
    bool moves;      /* a movable joint lay between the two, so `pose` is unknown */
} CutBase;

struct LwModel {
    char *name;
    LIST(ModelLink) links;
    LIST(ModelJoint) joints;
    LIST(ModelSphere) spheres;
    LIST(ModelSolid) solids;
    LinkPairs solid_pairs;  /* of indices into `solids`: checked, whatever else says that they are not */
    bool spheres_for_world; /* the spheres meet only the world, and the solids only the robot and what it holds */
    LinkPairs ignored;      /* never checked */
    LinkPairs enabled;      /* checked even if they are neighbours, unless they are ignored too */
    bool checks_neighbours; /* as with an SRDF: bodies joined by one joint are checked unless ignored */
    LIST(int32_t) chosen;   /* the joints of a configuration */
    bool has_chosen;
    LIST(char *) configuration_names;
    LIST(NamedValue) named_values;
    LwQuaternionOrder quaternion_order;
    LwDerivatives derivatives;
    VirtualJoint virtual_joint;
    CutBase cut_base;

    /* Each is NULL for a model that was built in code. */
    char *urdf_path, *urdf_text, *srdf_text, *package_path;
    char *up_axis; /* of the meshes' files; may be NULL */
};

static inline bool link_checks_neighbours(const LwModel *model, const ModelLink *link)
{
    return link->part ? link->checks_neighbours : model->checks_neighbours;
}

/* These return an index, or -1. */
int32_t model_find_link(const LwModel *model, const char *name);
int32_t model_find_joint(const LwModel *model, const char *name);
/* These fail if there is no such name, with a message that suggests a similar one. */
LwStatus model_need_link(const LwModel *model, const char *name, int32_t *link, LwError *error);
LwStatus model_need_joint(const LwModel *model, const char *name, int32_t *joint, LwError *error);

/* These check what they are given, and copy its names. */
LwStatus model_add_link(LwModel *model, const char *name, LwError *error);
LwStatus model_add_sphere(LwModel *model, ModelSphere sphere, LwError *error);

/* Runs a statement with `joint` at each joint that holds the link, in the order in which they move it. */
#define EACH_JOINT_OF(joint, model, link)                                                                           \
    for (ModelJoint *joint = (model)->joints.items; joint < (model)->joints.items + (model)->joints.count; joint++) \
        if (joint->child == (link))

/* -1 for the root. */
static inline int32_t model_parent(const LwModel *model, int32_t link)
{
    int32_t joint = model->links.items[link].joint;
    return joint < 0 ? -1 : model->joints.items[joint].parent;
}

/* The first link that has no parent, or -1. */
int32_t model_root(const LwModel *model);
/* The topmost link that this one is fixed to. Locked joints do not count as fixed. */
int32_t model_rigid_root(const LwModel *model, int32_t link);

/* How a joint's value follows from a configuration: multiplier * q[column] + offset. */
typedef struct Drive {
    int32_t column; /* a ball's first; -1 if the joint stands still, at `offset` */
    double multiplier, offset;
} Drive;

/* The kinematic tree and the pairs to check, worked out from a whole model. */
typedef struct Layout {
    LIST(int32_t) columns; /* for each number of a configuration, its joint */
    Drive *drives;         /* for each joint */
    int32_t *order;        /* the links, each after its parent */
    int32_t *joint_order;  /* depth first: each joint comes just before all the joints that it carries */
    bool *checked;         /* [links, links]: whether their spheres are checked against each other */
} Layout;

/* Refuses what is not one tree, mimics that lead nowhere, and joints that are neither chosen nor locked. */
LwStatus layout_build(const LwModel *model, Layout *layout, LwError *error);
void layout_free(Layout *layout);
/* Works out only the columns and the drives, of a model that need not be whole. */
LwStatus layout_build_columns(const LwModel *model, Layout *layout, LwError *error);
/* How many of the model's joints the caller sees as the one joint that starts in this column: all the pieces of a
 * planar or floating joint if they stand together and in order, and else 1. */
int32_t layout_pieces_at(const LwModel *model, const Layout *layout, size_t column);

/* Every link's pose in the `sample`th of a fixed sequence of configurations within the limits. */
void layout_sample_poses(const LwModel *model, const Layout *layout, uint64_t sample, Pose *poses);
/* [links, links]: whether two links' spheres overlap in every one of 500 sampled configurations, for the pairs
 * that layout->checked has. The caller frees it; NULL if memory ran out. */
bool *layout_always_overlapping(const LwModel *model, const Layout *layout);
