/* Spheres against a world. Part of <leeway/leeway.h>. */
#ifndef LEEWAY_QUERY_H
#define LEEWAY_QUERY_H

#include <leeway/base.h>

LW_BEGIN_C

/* ---- Collision buffers ---- */

/* The checkers that share the kinds of obstacle. Each can have an output of its own. */
typedef enum LwChecker {
    LW_CHECKER_COMBINED = 0,
    LW_CHECKER_PRIM = 1, /* cuboids, spheres, capsules, cylinders, ellipsoids and planes */
    LW_CHECKER_MESH = 2, /* meshes and convex hulls */
    LW_CHECKER_VOXEL = 4,
    LW_CHECKER_CLOUD = 8,
    LW_CHECKER_RULES = 256 /* only in a buffer's `checkers`: be ready for rules, padding and held objects */
} LwChecker;

/* Bits of LwOutput.omit: results that are not worked out. */
typedef enum LwOmit { LW_OMIT_GRADIENT = 1, LW_OMIT_OBSTACLE = 2 } LwOmit;

#define LW_NO_OBSTACLE (-1) /* In `obstacle`, in place of a slot: nothing is nearer than max_distance. */
#define LW_BAD_INPUT (-2)   /* In `obstacle`: the sphere or its environment is unusable, so it reads as colliding. */

#define LW_MOST_CONTACTS 4096 /* The largest contact_capacity. */

/* Where results go. The buffer allocates each array that is NULL and not omitted. */
typedef struct LwOutput {
    size_t size;
    float *value;         /* [B, H, N]: distance, cost, or 1 for a collision and 0 for none */
    float *gradient;      /* [B, H, N, 3]: of a distance or a cost, by the sphere's centre */
    float *gradient_next; /* [B, H, N, 3]: swept only; by the centre at the next step */
    int32_t *obstacle;    /* [B, H, N]: distance queries only; the slot of the nearest obstacle */
    uint64_t omit;        /* LwOmit bits */

    /* For lw_query_contacts, in the combined output only: each sphere's list of K contacts, nearest first. A row that
     * is not used has the margin as its distance, LW_NO_OBSTACLE, and zeros. Bad input has a count of K + 1, and minus
     * infinity and LW_BAD_INPUT in every row. */
    int64_t contact_capacity;  /* K, at most LW_MOST_CONTACTS; default no lists */
    int32_t *contact_count;    /* [B, H, N]: of all contacts within the margin, so it may be over K */
    float *contact_distance;   /* [B, H, N, K]: d */
    float *contact_points;     /* [B, H, N, K, 2, 3], in the world: on the sphere, then on the obstacle */
    float *contact_normal;     /* [B, H, N, K, 3]: of unit length; the first point less the second is d times this */
    float *contact_slope;      /* [B, H, N, K]: d's gradient is this times the normal; 1, but for a voxel field */
    int32_t *contact_obstacle; /* [B, H, N, K]: the obstacle's slot */

    float *gradient_radius; /* [B, H, N]: of a cost, by the sphere's radius; worked out only if it is given */
} LwOutput;

/* Bits of LwBufferDef.flags. */
typedef enum LwBufferFlag {
    LW_BUFFER_SWEPT = 1 /* each entry covers the straight move to the same sphere's next step */
} LwBufferFlag;

/* The spheres of a query, and where its results go. The arrays are borrowed, not copied: every query reads them anew. A
 * result may not overlap another result or an input. */
typedef struct LwBufferDef {
    size_t size;
    const float *spheres; /* [B, H, N, 4]: x, y, z, radius; a negative radius switches a sphere off */
    int64_t batch;        /* B */
    int64_t horizon;      /* H, time steps; default 1 */
    int64_t sphere_count; /* N; default 1 */

    const int32_t *batch_env_idx;  /* [B]: each batch entry's environment; default 0 */
    const uint8_t *enable_obs_env; /* [enable_env_count, enable_slot_count]: 0 switches an obstacle off */
    int32_t enable_env_count;
    int32_t enable_slot_count;
    const uint32_t *sphere_mask; /* [mask_count]: see LwObstacleDef.groups; default all bits */
    int64_t mask_count;          /* N (default), H * N or B * H * N; the masks repeat along the rest */
    const float *dt;             /* [B], seconds, swept only: multiplies costs by the sphere's speed */

    uint32_t flags;  /* LwBufferFlag bits */
    uint32_t memory; /* LwMemory of every array, the outputs included */
    /* LwChecker bits to run even while the world has nothing for them. A captured graph holds only the
     * checkers that ran, so name those that later commits will need. */
    uint64_t checkers;

    const LwOutput *out_buffer;      /* all checkers combined; default allocated by the buffer */
    const LwOutput *out_buffer_prim; /* one checker alone; default not wanted, which is faster */
    const LwOutput *out_buffer_mesh;
    const LwOutput *out_buffer_voxel;
    const LwOutput *out_buffer_cloud;
} LwBufferDef;

/* Binds spheres and outputs for queries. The buffer serves every world on the same device as `world`. */
LW_API LwCollisionBuffer *lw_buffer_create(const LwWorld *world, const LwBufferDef *def, LwError *error);
/* Binds other arrays or another shape. It allocates only what has to grow. */
LW_API LwStatus lw_buffer_bind(LwCollisionBuffer *buffer, const LwBufferDef *def, LwError *error);
/* Frees a buffer and the outputs that it allocated. */
LW_API void lw_buffer_release(LwCollisionBuffer *buffer);
/* An output's arrays, until the next bind; NULL if that checker's output was not asked for. */
LW_API const LwOutput *lw_buffer_output(const LwCollisionBuffer *buffer, LwChecker checker);

/* ---- Queries ---- */

/* Bits of the `flags` of LwQueryDef and LwRobotQueryDef. */
typedef enum LwQueryFlag {
    LW_QUERY_WEIGHT_GIVEN = 1,       /* a weight of 0 means 0, not the default */
    LW_QUERY_MAX_DISTANCE_GIVEN = 2, /* likewise for max_distance */
    /* lw_robot_contacts lists only the nearest contact of each link with each obstacle or other link. The count is then
     * of those pairs, and is K + 1 if there are more than K. */
    LW_QUERY_PER_LINK_PAIR = 4,
    /* A robot's gradients are those of value_world, or of value_self. The buffer must have LW_WANT_PARTS. */
    LW_QUERY_GRADIENT_OF_WORLD = 8,
    LW_QUERY_GRADIENT_OF_SELF = 16
} LwQueryFlag;

/* Options of a query. In every query, d is the signed distance of a sphere's centre from an obstacle, less the
 * sphere's radius. A query on a GPU's own memory only launches kernels; any other has finished when it returns. */
typedef struct LwQueryDef {
    size_t size;
    float activation;   /* cost, collide: the clearance below which an obstacle counts */
    float weight;       /* cost; default 1 */
    float max_distance; /* distance: look no further; default infinity */
    uint32_t flags;     /* LwQueryFlag bits */
    void *stream;       /* cudaStream_t, for a buffer in device memory */
    double margin;      /* contacts: the clearance below which a pair is listed */
} LwQueryDef;

/* For each sphere: the least d over the obstacles, its gradient, and that obstacle's slot. */
LW_API LwStatus lw_query_distance(const LwWorld *world, LwCollisionBuffer *buffer, const LwQueryDef *def,
                                  LwError *error);
/* For each sphere: weight * the sum over the obstacles of a smooth hinge of (activation - d), and its gradient. */
LW_API LwStatus lw_query_cost(const LwWorld *world, LwCollisionBuffer *buffer, const LwQueryDef *def, LwError *error);
/* For each sphere: 1 if d < activation for some obstacle, else 0. */
LW_API LwStatus lw_query_collide(const LwWorld *world, LwCollisionBuffer *buffer, const LwQueryDef *def,
                                 LwError *error);
/* For each sphere: the obstacles with d < margin, in the output's contact_ arrays, and in `value` the least d, at most
 * the margin. Equal distances are in the order of their slots. The buffer must not be swept. */
LW_API LwStatus lw_query_contacts(const LwWorld *world, LwCollisionBuffer *buffer, const LwQueryDef *def,
                                  LwError *error);

/* The grid that lw_world_bake fills. */
typedef struct LwBakeDef {
    size_t size;
    float *values;      /* [nx, ny, nz], in host memory */
    int32_t nx, ny, nz; /* cells */
    int32_t env;
    float voxel_size;
    float pose[7];        /* of the grid's centre; default the origin */
    double max_distance;  /* values are at most this, which saves time; default the grid's diagonal */
    LwProgress *progress; /* optional; a call that it cancels leaves `values` partly written */
    void *progress_context;
} LwBakeDef;

/* Samples an environment's signed distance at the cells' centres, as lw_voxels_create takes it. */
LW_API LwStatus lw_world_bake(const LwWorld *world, const LwBakeDef *def, LwError *error);

LW_END_C

#endif
