/* A robot that is ready for queries. */
#pragma once

#include "device/device.h"
#include "robot/host_solids.h"
#include "robot/joint_info.h"

struct LwRobot {
    References references;
    LwDevice *device;
    LwRobotInfo info;
    RobotParams params;
    void *described; /* holds info's arrays and names */
    void *memory;    /* holds params' arrays, on the device */
    RobotSolids solids;
    JointInfo joints;
};

/* RobotParams' arrays on the host, while they are built. */
struct Parts {
    LIST(Body) bodies;
    LIST(Freedom) freedoms;
    JointParams joints; /* but for its pointer */
    LIST(RobotLink) links;
    LIST(SphereGroup) groups;
    LIST(Partner) partners;
    LIST(Float4) spheres;
    LIST(SphereName) names;
    LIST(Cluster) clusters;
    LIST(ClusterPair) cluster_pairs;
    size_t near_pair_count;
};

/* False if memory ran out. */
bool parts_build(const LwModel *model, const Layout *layout, Parts *parts);
/* The last body that both bodies hang from. */
int32_t parts_common_body(const Parts *parts, int32_t a, int32_t b);
void parts_free(Parts *parts);
