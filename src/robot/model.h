/* A robot as it is described. Links, joints and spheres keep the order in which they were given. */
#pragma once

#include "base/error.h"
#include "base/memory.h"
#include "base/pose.h"
#include "simd/float3.h"

/* Far above any real robot; they keep pair tables and searches by name small. */
enum { MOST_LINKS = 4096, MOST_ROBOT_SPHERES = 1 << 16 };

typedef struct ModelLink {
    char *name;
    int32_t joint;     /* that holds it to its parent; -1 for the root */
    float self_margin; /* added to its spheres' radii against the robot's own */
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

/* Collision geometry that is not yet spheres. A model with any is no robot until it is fitted. */
typedef struct ModelSolid {
    int32_t link;
    LwKind kind; /* cuboid, cylinder, capsule or mesh */
    Pose origin;
    float size[3]; /* full extents; radius and length along z; or the mesh's scale */
    char *file;    /* as the URDF names it */
} ModelSolid;

typedef struct LinkPair {
    int32_t a, b;
} LinkPair;

struct LwModel {
    char *name;
    LIST(ModelLink) links;
    LIST(ModelJoint) joints;
    LIST(ModelSphere) spheres;
    LIST(ModelSolid) solids;
    LIST(LinkPair) ignored;
    bool checks_neighbours; /* as with an SRDF: bodies joined by one joint are checked unless ignored */
    LIST(int32_t) chosen;   /* the joints of a configuration */
    bool has_chosen;

    /* Each is NULL for a model that was built in code. */
    char *urdf_path, *urdf_text, *srdf_text, *package_path;
};

/* These return an index, or -1. */
int32_t model_find_link(const LwModel *model, const char *name);
int32_t model_find_joint(const LwModel *model, const char *name);
/* Likewise, but with a message that suggests a near name. */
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

/* The topmost link that this one is fixed to. Locked joints do not count as fixed. */
int32_t model_rigid_root(const LwModel *model, int32_t link);

/* How a joint's value follows from a configuration: multiplier * q[column] + offset. */
typedef struct Drive {
    int32_t column; /* -1 if it stands still, at `offset` */
    double multiplier, offset;
} Drive;

/* What follows from a whole model. */
typedef struct Layout {
    LIST(int32_t) columns; /* the joint of each */
    Drive *drives;         /* for each joint */
    int32_t *order;        /* the links, each after its parent */
    bool *checked;         /* [links, links]: whether their spheres are checked against each other */
} Layout;

/* Refuses what is not one tree, mimics that lead nowhere, and joints that are neither chosen nor locked. */
LwStatus layout_build(const LwModel *model, Layout *layout, LwError *error);
void layout_free(Layout *layout);

/* A joint's child in its parent's frame. */
Pose joint_pose(const ModelJoint *joint, double value);
/* Every link's pose in the `sample`th of a fixed sequence of configurations within the limits. */
void layout_sample_poses(const LwModel *model, const Layout *layout, uint64_t sample, Pose *poses);
/* Whether the two links' spheres overlap in every one of some hundred samples: [links, links], for the pairs
 * that layout->checked has. The caller frees it; NULL if memory ran out. */
bool *layout_always_overlapping(const LwModel *model, const Layout *layout);
