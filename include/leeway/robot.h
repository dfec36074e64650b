/* Joint configurations against a world, the robot itself, and goals. Part of <leeway/leeway.h>. */
#ifndef LEEWAY_ROBOT_H
#define LEEWAY_ROBOT_H

#include <leeway/query.h>
#include <leeway/world.h>

LW_BEGIN_C

/* ---- Robots ---- */

/* Options of lw_robot_create. */
typedef struct LwRobotDef {
    size_t size;
    LwWarn *warn; /* is told of links that are checked but always overlap */
    void *warn_context;
} LwRobotDef;

/* What lw_robot_info returns; owned by the robot. Later releases may append fields. Its "joints" are the numbers of a
 * configuration, of which a planar, ball or floating joint has several; see <leeway/joints.h>. */
typedef struct LwRobotInfo {
    size_t size;
    const char *const *joint_names; /* [joint_count] */
    const float *limits;            /* [joint_count, 2]: lower, upper; infinite for a number without limits */
    const char *const *link_names;  /* [link_count] */
    const float *spheres;           /* [sphere_count, 4], each in its link's frame */
    const int32_t *sphere_links;    /* [sphere_count] */
    int32_t joint_count, link_count, sphere_count;
    int32_t checked_link_pairs;
    const int32_t *joint_types; /* [joint_count]: revolute, continuous, prismatic, or ball for a quaternion's four */
    /* The shapes that are not among `spheres`, each posed in its link's frame. Solid i is shape sphere_count + i. */
    const LwObstacleDef *const *solids; /* [solid_count] */
    const int32_t *solid_links;         /* [solid_count] */
    int64_t solid_count;
} LwRobotInfo;

/* Makes the robot that queries use from a model. A robot never changes, does not need its model again, and
 * serves every world on its device. */
LW_API LwRobot *lw_robot_create(LwDevice *device, const LwModel *model, const LwRobotDef *def, LwError *error);
/* Gives up the caller's reference to a robot. */
LW_API void lw_robot_release(LwRobot *robot);
/* The joints, links and shapes of a robot. */
LW_API const LwRobotInfo *lw_robot_info(const LwRobot *robot);
/* Returns the index of the link with this name, or -1. */
LW_API int32_t lw_robot_find_link(const LwRobot *robot, const char *name, LwError *error);

/* ---- Robot buffers ---- */

/* Bits of LwRobotOutput.want: results that are worked out beside `value`. */
typedef enum LwWant {
    LW_WANT_PARTS = 1,    /* value_world and value_self */
    LW_WANT_GRADIENT = 2, /* gradient, and if swept gradient_next */
    LW_WANT_CONTACTS = 4, /* world_contact and self_contact */
    LW_WANT_LIMITS = 8,   /* outside_limits */
    LW_WANT_LINK_POSES = 16,
    LW_WANT_SPHERES = 32,
    LW_WANT_FRACTION = 64,
    LW_WANT_GOAL_CHOICE = 128,
    LW_WANT_CONTACT_JACOBIAN = 256,
    LW_WANT_LINK_JACOBIANS = 512,
    LW_WANT_BASE_GRADIENT = 1024,
    LW_WANT_HELD_GRADIENT = 2048 /* held_gradient, and if swept held_gradient_next */
} LwWant;

/* Where results go; each array has a row for every configuration, [B, H], or edge. Beside `value`, only the
 * arrays that are given or wanted are worked out. The buffer allocates those that are wanted and NULL. */
typedef struct LwRobotOutput {
    size_t size;
    uint64_t want; /* LwWant bits */
    float *value;  /* the world and the robot itself combined; 1 for a blocked edge; or the goal cost */
    float *value_world, *value_self;
    float *gradient;      /* [derivatives], as LwJointInfo counts them: of a distance or a cost */
    float *gradient_next; /* [derivatives]: swept only; by the next step's configuration */
    /* [2] each. world_contact is a link and the slot of an obstacle, and self_contact is two links. They name the
     * nearest pair for a distance, the deepest for a cost, and one that collides for a collision or an edge.
     * -1 where there is none; LW_BAD_INPUT as for spheres. */
    int32_t *world_contact, *self_contact;
    int32_t *outside_limits; /* 1 if some joint is outside its limits, else 0 */
    float *link_poses;       /* [links, 7] */
    float *spheres;          /* [spheres, 4], in the world */
    float *fraction;         /* edges: the share that is free from the start; 1 for a free edge */
    int32_t *goal_choice;    /* goals: which of the choices is nearest */

    /* For lw_robot_contacts: a list of K contacts, nearest first, as in LwOutput. With a capacity, all these arrays
     * but contact_jacobian are always worked out. A row that is not used has -1 for its links and shapes. */
    int64_t contact_capacity;
    int32_t *contact_count;
    float *contact_distance;   /* [K] */
    float *contact_points;     /* [K, 2, 3], in the world: on the first shape, then on the other or on the obstacle */
    float *contact_normal;     /* [K, 3] */
    float *contact_slope;      /* [K] */
    float *contact_jacobian;   /* [K, derivatives]: the distance's gradient */
    int32_t *contact_obstacle; /* [K]: the obstacle's slot, or -1 between two links */
    int32_t *contact_links;    /* [K, 2]: two links, the lower first; or a link and -1 against an obstacle */
    int32_t *contact_shapes;   /* [K, 2]: their shapes, numbered as in sphere_mask */

    /* [links, 6, derivatives]: the velocity of a link's origin, then its angular velocity, along the world's axes. */
    float *link_jacobians;
    /* [attachments->count, 4], in the world; LW_WANT_SPHERES asks for these too. One that is off has the radius -1. */
    float *held_spheres;

    /* Further derivatives of a distance or a cost, all along the world's axes. Each brings `gradient` with it. */
    float *base_gradient;      /* [6]: by moving the base, then by turning it about its origin */
    float *held_gradient;      /* [attachments->count, 4]: by each of held_spheres' centres and radii */
    float *held_gradient_next; /* [attachments->count, 3]: swept only; by their centres at the next step */
} LwRobotOutput;

/* Bits of LwAttachments.flags. */
typedef enum LwAttachmentFlag {
    /* world_contact and self_contact name held sphere i as LW_HELD_SPHERE - i, rather than by its link. */
    LW_ATTACHMENTS_NAMED = 1,
    LW_ATTACHMENTS_UNMASKED = 2 /* sphere_mask leaves out the held spheres, which meet every obstacle */
} LwAttachmentFlag;

enum { LW_HELD_SPHERE = -3 };

/* Spheres that the robot holds, which differ between environments. To attach or detach, write the arrays. To hold an
 * obstacle as it is, see lw_world_attach. */
typedef struct LwAttachments {
    size_t size;
    const float *spheres;     /* [env_count, count, 4], in their link's frame; a negative radius is off */
    const int32_t *links;     /* [env_count, count] */
    const uint8_t *may_touch; /* [env_count, count, links]: 1 where that link is not checked; default none */
    int32_t env_count, count; /* later environments hold nothing */
    uint64_t flags;           /* LwAttachmentFlag bits */
} LwAttachments;

/* The cost of a goal is the least, over its choices, of the sum over its links of the weighted squares of the
 * position error and the rotation vector, both in the goal's own frame. */
typedef struct LwGoals {
    size_t size;
    const float *poses;      /* [goal_count, choice_count, link_count, 7] */
    const int32_t *goal_idx; /* [B]: each batch entry's goal; default 0 */
    const int32_t *links;    /* [link_count] */
    const float *weights;    /* [link_count, 6]: position along x, y, z; rotation about them; default 1 */
    int32_t goal_count;
    int32_t choice_count; /* default 1 */
    int64_t link_count;   /* default 1 */
} LwGoals;

/* Bits of LwRobotBufferDef.flags. */
typedef enum LwRobotBufferFlag {
    LW_ROBOT_SWEPT = 1, /* against the world only, each sphere moves straight to its place at the next step */
    LW_ROBOT_EDGES = 2  /* configs is [B, H, 2, joints]: starts and ends, for lw_robot_edges */
} LwRobotBufferFlag;

/* The configurations of a query, and where its results go. The arrays are borrowed, not copied: every query reads them
 * anew. A field that LwBufferDef also has means the same here. */
typedef struct LwRobotBufferDef {
    size_t size;
    const float *configs; /* [B, H, joints] */
    int64_t batch;
    int64_t horizon;

    const int32_t *batch_env_idx;
    const uint8_t *enable_obs_env;
    int32_t enable_env_count;
    int32_t enable_slot_count;
    const uint32_t *sphere_mask; /* [mask_count]; a set of N is [spheres + solids + attachments->count] */
    const float *dt;
    const float *base_poses; /* [base_count, 7]: the root link in each environment; later ones have none */
    int64_t base_count;
    const LwAttachments *attachments;
    const LwGoals *goals;

    uint32_t flags; /* LwRobotBufferFlag bits */
    uint32_t memory;
    uint64_t checkers;
    const LwRobotOutput *out_buffer; /* default `value` alone */
    int64_t mask_count;              /* of sphere_mask: N, one for each shape (default), H * N or B * H * N */
} LwRobotBufferDef;

/* Binds configurations and outputs for queries. The buffer serves every world on the robot's device. */
LW_API LwRobotBuffer *lw_robot_buffer_create(LwRobot *robot, const LwRobotBufferDef *def, LwError *error);
/* Binds other arrays or another shape. */
LW_API LwStatus lw_robot_buffer_bind(LwRobotBuffer *buffer, const LwRobotBufferDef *def, LwError *error);
/* Frees a buffer and the outputs that it allocated. */
LW_API void lw_robot_buffer_release(LwRobotBuffer *buffer);
/* The output's arrays, until the next bind. */
LW_API const LwRobotOutput *lw_robot_buffer_output(const LwRobotBuffer *buffer);

/* ---- Robot queries ---- */

/* Options of a robot query. The fields up to `stream` mean the same as in LwQueryDef. */
typedef struct LwRobotQueryDef {
    size_t size;
    float activation;
    float weight;
    float max_distance;
    uint32_t flags; /* LwQueryFlag bits */
    void *stream;
    float self_activation; /* as `activation`, between the robot's own shapes */
    float tolerance;       /* an edge that is called blocked comes this near to colliding; default 1 mm */
    double margin;         /* contacts: the clearance below which a pair is listed */
} LwRobotQueryDef;

/* For each configuration: the least clearance of a shape from an obstacle, or between a checked pair of shapes. */
LW_API LwStatus lw_robot_distance(const LwWorld *world, LwRobotBuffer *buffer, const LwRobotQueryDef *def,
                                  LwError *error);
/* For each configuration: the sum of lw_query_cost's cost over every shape and every checked pair of shapes. */
LW_API LwStatus lw_robot_cost(const LwWorld *world, LwRobotBuffer *buffer, const LwRobotQueryDef *def, LwError *error);
/* For each configuration: 1 if the robot is within the activation distances of the world or of itself, else 0. */
LW_API LwStatus lw_robot_collide(const LwWorld *world, LwRobotBuffer *buffer, const LwRobotQueryDef *def,
                                 LwError *error);
/* For each configuration: every pair of a shape and an obstacle, or of two shapes that are checked, with a clearance
 * under the margin. It writes the output's contact_ arrays, what lw_robot_kinematics writes, and in `value` the least
 * clearance, at most the margin. The buffer must not be swept. */
LW_API LwStatus lw_robot_contacts(const LwWorld *world, LwRobotBuffer *buffer, const LwRobotQueryDef *def,
                                  LwError *error);
/* For each edge, the straight move between two configurations: 0 if it is free, and 1 if it is blocked. A free edge is
 * proved to keep the activation distances all along, from the world and from the robot itself. */
LW_API LwStatus lw_robot_edges(const LwWorld *world, LwRobotBuffer *buffer, const LwRobotQueryDef *def, LwError *error);

/* Forward kinematics alone: writes only link_poses, link_jacobians, spheres and outside_limits. */
LW_API LwStatus lw_robot_kinematics(LwRobotBuffer *buffer, const LwRobotQueryDef *def, LwError *error);
/* For each configuration: the cost of its goal, as LwGoals defines it. */
LW_API LwStatus lw_robot_goal_cost(LwRobotBuffer *buffer, const LwRobotQueryDef *def, LwError *error);

/* ---- One configuration or edge at a time ---- */

/* Checks one configuration or edge a call, as a sampling planner asks. It answers as lw_robot_collide and
 * lw_robot_edges do, but needs no arrays and reads its options only once. It serves one thread at a time. */
typedef struct LwValidator LwValidator;

/* `options` gives the activation distances and the tolerance. `inputs` may give switches, masks, base poses,
 * attachments and checkers, in host memory, but no batch or outputs. Either may be NULL. */
LW_API LwValidator *lw_validator_create(LwRobot *robot, const LwRobotQueryDef *options, const LwRobotBufferDef *inputs,
                                        LwError *error);
/* Frees a validator. */
LW_API void lw_validator_release(LwValidator *validator);
/* Returns 1 if the robot is free at `config`, [joints], in environment `env`, and else 0. A call that fails returns 0
 * too, and fills `error`. */
LW_API int32_t lw_config_is_free(const LwWorld *world, LwValidator *validator, int32_t env, const float *config,
                                 LwError *error);
/* As lw_config_is_free, for the whole straight move from `start` to `end`. */
LW_API int32_t lw_edge_is_free(const LwWorld *world, LwValidator *validator, int32_t env, const float *start,
                               const float *end, LwError *error);

LW_END_C

#endif
