/* A robot as kernels read it, and everything that a robot kernel is given. */
#pragma once

#include "layout/query_args.h"
#include "layout/robot_clusters.h"
#include "layout/robot_joints.h"
#include "layout/robot_solids.h"

/* Three axes, with the origin in their w, as an ObstacleProxy has them. */
typedef struct LW_ALIGN(16) Frame3 {
    Float4 x_axis, y_axis, z_axis;
} Frame3;

/* Links that move as one. Body 0 is the root's, and each comes after its parent. Its frame is turned so that
 * its joint works about or along z. */
typedef struct LW_ALIGN(16) Body {
    Frame3 rest; /* in its parent's frame, with the joint at zero */
    int32_t parent;
    int32_t column; /* the joint's value is multiplier * q[column] + offset */
    float multiplier, offset;
    uint32_t slides;
    float length;  /* from its parent's origin at rest */
    uint32_t ball; /* q[column] and the next three numbers are its quaternion; see robot/ball_joint.h */
    float reach;   /* how far the centres of its shapes are from its origin; minus infinity if it has none */
} Body;

typedef struct LW_ALIGN(16) RobotLink {
    Frame3 frame; /* in its body's */
    int32_t body;
    int32_t rigid_root; /* the same for links that only fixed joints part */
    uint64_t name_hash; /* by which a world's rules and held objects name the link */
} RobotLink;

/* Fewer spheres in a group make tighter balls but more of them to test. */
enum { GROUP_SPHERES = 12 };

/* A few neighbouring spheres of one link, in its body's frame. */
typedef struct LW_ALIGN(16) SphereGroup {
    Float4 bound; /* a ball around them, self_margin included */
    int32_t body, link;
    uint32_t first, end; /* of the spheres */
    float self_margin;
    float lever; /* how far their centres are from the body's origin at most */
    uint32_t first_partner, end_partner;
} SphereGroup;

/* A pair of groups that is checked. */
typedef struct LW_ALIGN(8) Partner {
    uint16_t group, owner; /* the owner lists it between its first_partner and end_partner */
    int32_t common_body;   /* the last that both hang from */
} Partner;

typedef struct LW_ALIGN(8) SphereName {
    int32_t index; /* as the caller numbers it */
    int32_t body;
} SphereName;

static_assert(sizeof(Body) == 80 && sizeof(RobotLink) == 64 && sizeof(SphereGroup) == 48 && sizeof(Partner) == 8,
              "kernels load these records whole");

/* The arrays are on the device. This itself is a kernel argument. */
typedef struct RobotParams {
    const Body *bodies;
    const RobotLink *links;
    const SphereGroup *groups;
    const Partner *partners;
    const Float4 *spheres; /* group by group, then those that are off */
    const SphereName *sphere_names;
    const float *limits; /* [joints, 2] */
    uint32_t partner_count;
    int32_t joint_count, body_count, link_count, group_count, sphere_count;
    /* For the CPU alone. A robot that its sample kernel cannot take has no clusters. */
    int32_t cluster_count, cluster_pair_count;
    int32_t near_pair_count; /* the pairs after these can never come within DISTANT_PAIR_GAP */
    const Cluster *clusters;
    const ClusterPair *cluster_pairs;
    SolidParams solids;
    JointParams joints;
} RobotParams;

typedef enum RobotTask { TASK_CHECK, TASK_EDGES, TASK_GOALS, TASK_KINEMATICS } RobotTask;

/* State; as in LwRobotOutput. An array that is not wanted, or that the task does not write, is NULL. */
typedef struct RobotOutput {
    float *value, *value_world, *value_self, *gradient, *gradient_next;
    int32_t *world_contact, *self_contact, *outside_limits;
    float *link_poses, *spheres, *fraction;
    int32_t *goal_choice;
    float *link_jacobians, *held_spheres;
    float *base_gradient, *held_gradient, *held_gradient_next;
} RobotOutput;

/* The contacts with the world, or those of the robot with itself. */
typedef enum RobotPart { NO_PART, PART_WORLD, PART_SELF } RobotPart;

typedef struct RobotArgs {
    QueryArgs query; /* per_step is 1, and `masks` has one for each sphere of the robot, then each held sphere */
    RobotParams robot;
    RobotTask task;
    float self_limit, tolerance;
    RobotPart ignored_part; /* by the gradients */

    const float *base_poses;
    int64_t base_count;
    const float *held_spheres;
    const int32_t *held_links;
    const uint8_t *may_touch;
    int32_t held_env_count, held_count;
    int32_t masked_held_count; /* held_count, or 0 if the masks leave out the held spheres */
    uint32_t names_held;       /* see group_name; query.extras then has WORLD_RULED */

    const float *goal_poses, *goal_weights;
    const int32_t *goal_idx, *goal_links;
    int32_t goal_count, choice_count, goal_link_count;

    RobotOutput out;
    float *scratch; /* State: the back end's working memory */
} RobotArgs;

/* Whether the query needs the narrow phase between solids. */
LW_ANYWHERE bool query_has_solids(const RobotArgs *args)
{
    return args->robot.solids.count || args->query.extras & WORLD_HOLDS;
}

/* Floats in a configuration's row of query.rows. */
LW_ANYWHERE int64_t robot_row_floats(const RobotArgs *args)
{
    return (int64_t)args->robot.joint_count * (args->task == TASK_EDGES ? 2 : 1);
}

/* The scratch of a lane that works on a row by itself. For two moments, each body's transform and its wrench or Chain,
 * and each group's centre; then a float for each joint. */
enum { BODY_FLOATS = 12 + 7, GROUP_FLOATS = 3 };

LW_ANYWHERE size_t robot_scratch_floats(const RobotParams *robot)
{
    return 2 * ((size_t)robot->body_count * BODY_FLOATS + (size_t)robot->group_count * GROUP_FLOATS) +
           (size_t)robot->joint_count;
}
