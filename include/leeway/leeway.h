/* leeway: how far spheres are from collision, and which way to move.
 *
 * Lengths are metres, arrays are C-ordered float32, and poses are [x y z qw qx qy qz].
 * docs/concepts.md defines the results; docs/c-api.md says what may run at the same time.
 */
#ifndef LEEWAY_LEEWAY_H
#define LEEWAY_LEEWAY_H

#include <stddef.h>
#include <stdint.h>

#define LW_VERSION_MAJOR 0
#define LW_VERSION_MINOR 1
#define LW_VERSION_PATCH 0

#define LW_API __attribute__((visibility("default")))

/* Options travel in definition structs. `size` comes first, and a field left at zero takes its default.
 * LW_DEF makes one in place: LW_DEF(LwQueryDef, .activation = 0.02f). In C++ it lasts to the end of the
 * statement, and the fields must be named in their order. */
#ifdef __cplusplus
template <typename Def>
inline const Def *lw_def_address(const Def &def)
{
    return &def;
}
#define LW_DEF(Type, ...) lw_def_address(Type{.size = sizeof(Type), __VA_ARGS__})
extern "C" {
#else
#define LW_DEF(Type, ...) (&(Type){.size = sizeof(Type), __VA_ARGS__})
#endif

/* The version of the library that is loaded, as "major.minor.patch". */
LW_API const char *lw_version(void);

/* ---- Errors ---- */

typedef enum LwStatus {
    LW_OK = 0,
    LW_ERROR_ARGUMENT = 1,  /* the call is wrong */
    LW_ERROR_INPUT = 2,     /* a file is missing or malformed */
    LW_ERROR_MEMORY = 3,    /* host or device memory ran out */
    LW_ERROR_NO_DEVICE = 4, /* the device asked for cannot be used here */
    LW_ERROR_DEVICE = 5,    /* the device failed */
    LW_ERROR_SYSTEM = 6     /* the operating system refused, as on a full disk */
} LwStatus;

/* Filled by a call that fails, and left alone by one that succeeds. Every call takes NULL for it.
 * A failed call changes nothing. Passing on the NULL or -1 that it returned fails too and keeps the first
 * message, so a chain of calls needs one check at its end. */
typedef struct LwError {
    LwStatus status;
    uint32_t internal;
    char message[1016]; /* one line: where, what, and what to do */
} LwError;

/* Is told of something that loaded but looks unintended. The message lasts for the call. */
typedef void LwWarn(void *context, const char *message);

/* Handles keep what they depend on alive: release them in any order. Releasing NULL does nothing. */
typedef struct LwDevice LwDevice;
typedef struct LwMesh LwMesh;
typedef struct LwWorld LwWorld;
typedef struct LwCollisionBuffer LwCollisionBuffer;

/* ---- Devices ---- */

typedef struct LwDeviceDef {
    size_t size;
    /* "cpu", "cuda" (the calling thread's current GPU), "cuda:N", or "auto" (default): a GPU if one can be
     * used, else the CPU. */
    const char *name;
    const char *instruction_set; /* CPU: "sse2", "avx2", "avx512" or "neon"; default the best there is */
    int64_t threads;             /* CPU: the most that one query uses; default every core */
} LwDeviceDef;

/* Owned by the device. Later releases may append fields. */
typedef struct LwDeviceInfo {
    size_t size;
    const char *name;            /* "cpu" or "cuda:N" */
    const char *model;           /* the GPU's product name; "" for the CPU */
    const char *instruction_set; /* such as "avx2" or "sm_90" */
    int32_t threads;             /* 0 for a GPU */
    int32_t gpu;                 /* CUDA's index; -1 for the CPU */
} LwDeviceInfo;

typedef enum LwMemory {
    LW_MEMORY_HOST = 0,
    LW_MEMORY_DEVICE = 1 /* the device's own memory, which for the CPU is host memory */
} LwMemory;

LW_API LwDevice *lw_device_create(const LwDeviceDef *def, LwError *error);
LW_API void lw_device_release(LwDevice *device);
LW_API const LwDeviceInfo *lw_device_info(const LwDevice *device);

/* The number of GPUs that CUDA shows. When it is 0, `why_none` says why. */
LW_API int32_t lw_gpu_count(LwError *why_none);
/* The GPU architectures built into this library, such as "80-real;90"; "" in a build without CUDA. */
LW_API const char *lw_gpu_architectures(void);

/* ---- Meshes ---- */

typedef struct LwMeshDef {
    size_t size;
    const float *vertices; /* [vertex_count, 3] */
    const int32_t *faces;  /* [face_count, 3]; NULL takes the vertices three at a time */
    int64_t vertex_count;
    int64_t face_count;
} LwMeshDef;

/* Owned by the mesh, and describes it after mending. Later releases may append fields. */
typedef struct LwMeshInfo {
    size_t size;
    const float *vertices; /* [vertex_count, 3] */
    const int32_t *faces;  /* [face_count, 3] */
    int64_t vertex_count;
    int64_t face_count;
    int64_t boundary_edge_count; /* 0 for a closed mesh */
    int64_t bytes;               /* memory held */
    float low[3], high[3];       /* its bounding box */
} LwMeshInfo;

/* A mesh copies its input, never changes, and serves any number of obstacles, worlds and devices. */
LW_API LwMesh *lw_mesh_create(const LwMeshDef *def, LwError *error);
/* Reads STL, OBJ or PLY, and where Assimp is installed, COLLADA or glTF. */
LW_API LwMesh *lw_mesh_load(const char *path, LwError *error);
LW_API void lw_mesh_release(LwMesh *mesh);
LW_API const LwMeshInfo *lw_mesh_info(const LwMesh *mesh);

/* ---- Worlds ---- */

/* A world is a list of environments, and an environment holds obstacles in numbered slots.
 * Edits reach queries at the next lw_world_commit. */

typedef struct LwWorldDef {
    size_t size;
    int64_t env_count; /* empty environments to start with; default 1 */
} LwWorldDef;

typedef struct LwSceneDef {
    size_t size;
    const char *path; /* a JSON or YAML scene; the paths in it are relative to it */
    const char *text; /* read in place of the file; `path` then only names it, and may be NULL */
    /* The scene's environments replace the world's from this one on, and the world grows to hold them.
     * lw_world_env_count(world) appends. */
    int64_t first_env;
    const char *package_path; /* folders to search first for package:// paths, with ':' between them */
    LwWarn *warn;
    void *warn_context;
} LwSceneDef;

/* Needs a commit before its first query. */
LW_API LwWorld *lw_world_create(LwDevice *device, const LwWorldDef *def, LwError *error);
/* Creates, reads and commits. */
LW_API LwWorld *lw_world_load(LwDevice *device, const char *path, LwError *error);
LW_API void lw_world_release(LwWorld *world);

LW_API LwStatus lw_world_read(LwWorld *world, const LwSceneDef *def, LwError *error);
/* Writes a JSON scene, with its meshes in files beside it, that loads to the same answers and slots.
 * Edits that await a commit are included. */
LW_API LwStatus lw_world_save(LwWorld *world, const char *path, LwError *error);

/* Makes the edits visible to queries and captured graphs. It costs what changed. */
LW_API LwStatus lw_world_commit(LwWorld *world, LwError *error);
/* On a GPU, a commit first waits for the whole device, in case queries are still running. This promises
 * that they all run on, or before, one cudaStream_t, so that waiting for it is enough. */
LW_API LwStatus lw_world_set_stream(LwWorld *world, void *stream, LwError *error);

LW_API int32_t lw_world_env_count(const LwWorld *world);
/* These two return the new environment's index, or -1. A duplicate shares its original's meshes. */
LW_API int32_t lw_world_add_env(LwWorld *world, LwError *error);
LW_API int32_t lw_world_duplicate_env(LwWorld *world, int32_t env, LwError *error);
/* Removes every obstacle; slots count from 0 again. */
LW_API LwStatus lw_world_clear_env(LwWorld *world, int32_t env, LwError *error);

/* ---- Obstacles ---- */

typedef enum LwKind {
    LW_CUBOID = 1,
    LW_SPHERE = 2,
    LW_CAPSULE = 3,
    LW_CYLINDER = 4, /* along z, centred, with flat caps */
    LW_PLANE = 5,    /* the half-space z <= 0 */
    LW_MESH = 6
} LwKind;

typedef enum LwObstacleFlag {
    LW_OBSTACLE_DISABLED = 1,
    LW_OBSTACLE_NOT_SOLID = 2 /* a mesh without an inside, such as a room or a scan */
} LwObstacleFlag;

typedef struct LwObstacleDef {
    size_t size;
    const char *name; /* optional; unique in its environment */
    uint32_t kind;    /* LwKind */
    uint32_t flags;   /* LwObstacleFlag bits */
    uint32_t groups;  /* a sphere meets the obstacle if its mask shares a bit with this; default all */
    float pose[7];    /* the quaternion is normalised; default no rotation */
    float dims[3];    /* cuboid: full extents */
    float radius;     /* sphere, capsule, cylinder */
    float height;     /* cylinder */
    float base[3];    /* capsule: the centres of its ends, in the obstacle's frame */
    float tip[3];
    float scale[3]; /* mesh: along its own axes, negative to mirror; default 1, 1, 1 */
    LwMesh *mesh;
} LwObstacleDef;

/* Returns the new obstacle's slot, one past the highest that the environment has used, or -1. */
LW_API int32_t lw_obstacle_add(LwWorld *world, int32_t env, const LwObstacleDef *def, LwError *error);
/* Returns the slot of the obstacle with this name, or -1. */
LW_API int32_t lw_obstacle_find(const LwWorld *world, int32_t env, const char *name, LwError *error);
/* Returns the first slot in use after `slot`, or -1 if there is none. Start from -1. */
LW_API int32_t lw_obstacle_next(const LwWorld *world, int32_t env, int32_t slot);

/* Fills `def`, whose `size` the caller has set. Its name and mesh are lent until the obstacle changes. */
LW_API LwStatus lw_obstacle_get(LwWorld *world, int32_t env, int32_t slot, LwObstacleDef *def,
                                LwError *error);
/* Puts an obstacle in a slot, in place of what is there. Get, change and set resizes or replaces a mesh. */
LW_API LwStatus lw_obstacle_set(LwWorld *world, int32_t env, int32_t slot, const LwObstacleDef *def,
                                LwError *error);
LW_API LwStatus lw_obstacle_move(LwWorld *world, int32_t env, int32_t slot, const float pose[7],
                                 LwError *error);
LW_API LwStatus lw_obstacle_enable(LwWorld *world, int32_t env, int32_t slot, int enabled, LwError *error);
LW_API LwStatus lw_obstacle_remove(LwWorld *world, int32_t env, int32_t slot, LwError *error);

typedef struct LwPosesDef {
    size_t size;
    const float *poses;   /* [env_count, slot_count, 7]; rows for empty slots are ignored */
    const int32_t *envs;  /* [env_count], without repeats; default 0, 1, 2 ... */
    const int32_t *slots; /* [slot_count], without repeats; default 0, 1, 2 ... */
    int32_t env_count;
    int32_t slot_count;
    uint64_t memory; /* LwMemory of all three arrays */
    void *stream;    /* cudaStream_t, for device memory */
} LwPosesDef;

/* Moves many obstacles. From host memory it is an edit like any other. From device memory it moves the
 * committed obstacles with one kernel on `stream`, needs no commit, and can be captured in a graph; a pose
 * that is not finite then makes its environment read as colliding until it is set again. */
LW_API LwStatus lw_world_set_poses(LwWorld *world, const LwPosesDef *def, LwError *error);

/* ---- Collision buffers ---- */

typedef enum LwChecker {
    LW_CHECKER_COMBINED = 0,
    LW_CHECKER_PRIM = 1, /* cuboids, spheres, capsules, cylinders and planes */
    LW_CHECKER_MESH = 2
} LwChecker;

typedef enum LwOmit { LW_OMIT_GRADIENT = 1, LW_OMIT_OBSTACLE = 2 } LwOmit;

/* Values of `obstacle` that are not slots. */
#define LW_NO_OBSTACLE (-1) /* nothing is nearer than max_distance */
#define LW_BAD_INPUT (-2)   /* the sphere or its environment is unusable, so it reads as colliding */

/* Where results go. The buffer allocates each array that is NULL and not omitted. */
typedef struct LwOutput {
    size_t size;
    float *value;         /* [B, H, N]: distance, cost, or 1 for a collision and 0 for none */
    float *gradient;      /* [B, H, N, 3]: of a distance or a cost, by the sphere's centre */
    float *gradient_next; /* [B, H, N, 3]: swept only; by the centre at the next step */
    int32_t *obstacle;    /* [B, H, N]: distance queries only; the slot of the nearest obstacle */
    uint64_t omit;        /* LwOmit bits */
} LwOutput;

typedef enum LwBufferFlag {
    LW_BUFFER_SWEPT = 1 /* each entry covers the straight move to the same sphere's next step */
} LwBufferFlag;

/* The arrays are borrowed, not copied: every query reads them anew. */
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
} LwBufferDef;

/* The buffer serves every world on the same device as `world`. */
LW_API LwCollisionBuffer *lw_buffer_create(const LwWorld *world, const LwBufferDef *def, LwError *error);
/* Binds other arrays or another shape. It allocates only what has to grow. */
LW_API LwStatus lw_buffer_bind(LwCollisionBuffer *buffer, const LwBufferDef *def, LwError *error);
LW_API void lw_buffer_release(LwCollisionBuffer *buffer);
/* An output's arrays, until the next bind; NULL if that checker's output was not asked for. */
LW_API const LwOutput *lw_buffer_output(const LwCollisionBuffer *buffer, LwChecker checker);

/* ---- Queries ---- */

typedef enum LwQueryFlag {
    LW_QUERY_WEIGHT_GIVEN = 1,      /* a weight of 0 means 0, not the default */
    LW_QUERY_MAX_DISTANCE_GIVEN = 2 /* likewise for max_distance */
} LwQueryFlag;

typedef struct LwQueryDef {
    size_t size;
    float activation;   /* cost, collide: the clearance below which an obstacle counts */
    float weight;       /* cost; default 1 */
    float max_distance; /* distance: look no further; default infinity */
    uint32_t flags;     /* LwQueryFlag bits */
    void *stream;       /* cudaStream_t, for a buffer in device memory */
} LwQueryDef;

/* With d = signed distance of the centre - radius, for each obstacle:
 *   distance  the least d
 *   cost      weight * the sum of a smooth hinge of (activation - d)
 *   collide   1 where some d < activation
 * A query on a GPU's own memory only launches kernels; any other has finished when it returns. */
LW_API LwStatus lw_query_distance(const LwWorld *world, LwCollisionBuffer *buffer, const LwQueryDef *def,
                                  LwError *error);
LW_API LwStatus lw_query_cost(const LwWorld *world, LwCollisionBuffer *buffer, const LwQueryDef *def,
                              LwError *error);
LW_API LwStatus lw_query_collide(const LwWorld *world, LwCollisionBuffer *buffer, const LwQueryDef *def,
                                 LwError *error);

#ifdef __cplusplus
}
#endif

#endif
