/* A robot as it is described. Links, joints and spheres keep the order in which they were given. */
#pragma once

#include "base/error.h"
#include "base/memory.h"
#include "base/pose.h"
#include "robot/model_solid.h"
#include "simd/float3.h"

/* Far above any real robot; they keep pair tables and searches by name small. */
enum { MOST_LINKS = 4096, MOST_ROBOT_SPHERES = 1 << 16 };

typedef struct ModelLink {
    char *name;
    int32_t joint;        /* that holds it to its parent; -1 for the root */
    float self_margin;    /* added to its spheres' radii in checks against other links */
    float padding, scale; /* from MoveIt scenes; its spheres' radii already include them */
    bool only_visual;     /* in the URDF it has a <visual> and no <collision>; known only while files are read */
} ModelLink;

typedef struct ModelJoint {
    char *name;
    char *mimic; /* NULL unless it follows another */
    int32_t parent, child;
    LwJointType type;
    Pose origin;
    double axis[3]; /* of unit length */
    double lower, upper, multiplier, offset;
    bool locked;
    double value; /* if it is locked */
} ModelJoint;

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
    VirtualJoint virtual_joint;
    CutBase cut_base;
    bool has_scene_padding; /* a MoveIt scene has set the links' padding and scale */

    /* Each is NULL for a model that was built in code. */
    char *urdf_path, *urdf_text, *srdf_text, *package_path;
    char *up_axis; /* of the meshes' files; may be NULL */
};

/* These return an index, or -1. */
int32_t model_find_link(const LwModel *model, const char *name);
int32_t model_find_joint(const LwModel *model, const char *name);
/* These fail if there is no such name, with a message that suggests a similar one. */
LwStatus model_need_link(const LwModel *model, const char *name, int32_t *link, LwError *error);
LwStatus model_need_joint(const LwModel *model, const char *name, int32_t *joint, LwError *error);

/* These check what they are given, and copy its names. */
LwStatus model_add_link(LwModel *model, const char *name, LwError *error);
LwStatus model_add_joint(LwModel *model, ModelJoint joint, LwError *error);
LwStatus model_add_sphere(LwModel *model, ModelSphere sphere, LwError *error);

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
    int32_t column; /* -1 if it stands still, at `offset` */
    double multiplier, offset;
} Drive;

/* The kinematic tree and the pairs to check, worked out from a whole model. */
typedef struct Layout {
    LIST(int32_t) columns; /* for each number of a configuration, its joint */
    Drive *drives;         /* for each joint */
    int32_t *order;        /* the links, each after its parent */
    bool *checked;         /* [links, links]: whether their spheres are checked against each other */
} Layout;

/* Refuses what is not one tree, mimics that lead nowhere, and joints that are neither chosen nor locked. */
LwStatus layout_build(const LwModel *model, Layout *layout, LwError *error);
void layout_free(Layout *layout);

/* The pose of a joint's child link in its parent link's frame. */
Pose joint_pose(const ModelJoint *joint, double value);
/* Every link's pose in the `sample`th of a fixed sequence of configurations within the limits. */
void layout_sample_poses(const LwModel *model, const Layout *layout, uint64_t sample, Pose *poses);
/* [links, links]: whether two links' spheres overlap in every one of 500 sampled configurations, for the pairs
 * that layout->checked has. The caller frees it; NULL if memory ran out. */
bool *layout_always_overlapping(const LwModel *model, const Layout *layout);
