/* Environments, their obstacles, and edits of them. Part of <leeway/leeway.h>. */
#ifndef LEEWAY_WORLD_H
#define LEEWAY_WORLD_H

#include <leeway/base.h>

LW_BEGIN_C

/* ---- Worlds ---- */

/* A world is a list of environments, and an environment holds obstacles in numbered slots.
 * Edits reach queries at the next lw_world_commit. */

/* Options of lw_world_create. */
typedef struct LwWorldDef {
    size_t size;
    int64_t env_count; /* empty environments to start with; default 1 */
} LwWorldDef;

/* A scene for lw_world_read. */
typedef struct LwSceneDef {
    size_t size;
    const char *path; /* JSON, YAML, URDF, MJCF or MoveIt's .scene; the paths in it are relative to it */
    const char *text; /* read in place of the file; `path` then only names it, and may be NULL */
    /* The scene's environments replace the world's from this one on, and the world grows to hold them.
     * lw_world_env_count(world) appends. */
    int64_t first_env;
    const char *package_path; /* folders to search first for package:// paths, with ':' between them */
    LwWarn *warn;
    void *warn_context;

    /* The robot that a MoveIt planning scene is for. Its links are frames for the scene's objects, and its link
     * padding, collision matrix and attached objects become the environment's rules and held objects. Without a
     * model, `warn` is told what could not be applied; without `warn` too, such a scene is refused.
     * Likewise the robot that an MJCF scene also holds: its base is then no obstacle, and the scene's fixed geoms are
     * moved from the model into the world, so call lw_robot_create afterwards. */
    LwModel *model;
    /* [base_count, 7], by environment of the world: gets the pose of the robot's root link in each environment that
     * is read, for LwRobotBufferDef.base_poses. In an environment from base_count on, the obstacles are instead given
     * in the root link's frame, so that queries need no base pose. Needs `model`. */
    float *base_poses;
    int64_t base_count;
} LwSceneDef;

/* Makes a world of empty environments. It needs a commit before its first query. */
LW_API LwWorld *lw_world_create(LwDevice *device, const LwWorldDef *def, LwError *error);
/* Makes a world from a scene file: lw_world_create, lw_world_read and lw_world_commit in one, without warnings. */
LW_API LwWorld *lw_world_load(LwDevice *device, const char *path, LwError *error);
/* Gives up the caller's reference to a world. */
LW_API void lw_world_release(LwWorld *world);

/* Reads a scene into the world. Like any edit, it reaches queries at the next commit. */
LW_API LwStatus lw_world_read(LwWorld *world, const LwSceneDef *def, LwError *error);
/* Writes a JSON scene, with its bulk data in files beside it, that loads to the same answers and slots.
 * Edits that await a commit are included. */
LW_API LwStatus lw_world_save(LwWorld *world, const char *path, LwError *error);

/* Makes the edits visible to queries and captured graphs. It costs what changed. A query on another thread sees the
 * world as it was before the commit or after it. */
LW_API LwStatus lw_world_commit(LwWorld *world, LwError *error);
/* Promises that the world's queries all run on, or before, one cudaStream_t, so that a commit waits for that stream
 * alone. Without the promise, a commit on a GPU waits for the whole device, in case queries are still running. */
LW_API LwStatus lw_world_set_stream(LwWorld *world, void *stream, LwError *error);

/* Starts a group of edits, which lw_world_keep_edits or lw_world_undo_edits ends. Groups nest, and may hold commits. */
LW_API LwStatus lw_world_begin_edits(LwWorld *world, LwError *error);
/* Ends the innermost group, and keeps its edits. */
LW_API LwStatus lw_world_keep_edits(LwWorld *world, LwError *error);
/* Ends the innermost group, and puts back every obstacle, pose, slot, rule and environment. That costs what changed,
 * and never runs out of memory. Undoing is itself an edit, so it reaches queries at the next commit. The values of a
 * voxel field are not part of a world, and stay as they were last set. */
LW_API LwStatus lw_world_undo_edits(LwWorld *world, LwError *error);

/* The world's device, lent for as long as the world lasts. */
LW_API LwDevice *lw_world_device(const LwWorld *world);
/* The number of environments, with those that await a commit. */
LW_API int32_t lw_world_env_count(const LwWorld *world);
/* One past the highest slot that the environment has used, which is the slot of the next lw_obstacle_add; 0 if there is
 * no such environment. */
LW_API int64_t lw_world_slot_count(const LwWorld *world, int32_t env);
/* Appends an empty environment, and returns its index, or -1. */
LW_API int32_t lw_world_add_env(LwWorld *world, LwError *error);
/* Appends a copy of an environment, and returns its index, or -1. The copy shares meshes, clouds and voxel fields. */
LW_API int32_t lw_world_duplicate_env(LwWorld *world, int32_t env, LwError *error);
/* Removes every obstacle and held object; slots count from 0 again. Rules that name only links stay. */
LW_API LwStatus lw_world_clear_env(LwWorld *world, int32_t env, LwError *error);

/* ---- Obstacles ---- */

/* The kinds of obstacle. */
typedef enum LwKind {
    LW_CUBOID = 1,
    LW_SPHERE = 2,
    LW_CAPSULE = 3,
    LW_CYLINDER = 4, /* along z, centred, with flat caps */
    LW_PLANE = 5,    /* the half-space z <= 0 */
    LW_MESH = 6,
    LW_VOXELS = 7,
    LW_CLOUD = 8,
    LW_ELLIPSOID = 9,
    LW_CONVEX_HULL = 10 /* of a mesh */
} LwKind;

/* Bits of LwObstacleDef.flags. */
typedef enum LwObstacleFlag {
    LW_OBSTACLE_DISABLED = 1,
    LW_OBSTACLE_NOT_SOLID = 2 /* a mesh without an inside, such as a room or a scan */
} LwObstacleFlag;

/* An obstacle. Setting a field that its kind does not use is an error, except for a scale of 1, 1, 1, or for the sizes
 * of a definition that fills all of dims, radius and height. */
typedef struct LwObstacleDef {
    size_t size;
    const char *name; /* optional; unique in its environment */
    uint32_t kind;    /* LwKind */
    uint32_t flags;   /* LwObstacleFlag bits */
    uint32_t groups;  /* a sphere meets the obstacle if its mask shares a bit with this; default all */
    float pose[7];    /* the quaternion is normalised; default no rotation */
    float dims[3];    /* cuboid: full extents */
    float radius;     /* sphere, capsule, cylinder; of each point of a cloud */
    float height;     /* cylinder */
    float base[3];    /* capsule: the centres of its ends, in the obstacle's frame */
    float tip[3];
    float scale[3]; /* mesh, convex hull: along its own axes, negative to mirror; default 1, 1, 1 */
    LwMesh *mesh;   /* mesh, convex hull */
    LwVoxels *voxels;
    LwCloud *cloud;
    float radii[3];    /* ellipsoid: along its own axes */
    uint32_t reserved; /* must be 0 */

    /* A held object: the name of the robot's link that holds it. `pose` is then in that link's frame. Robot queries
     * check it as a part of the robot, and sphere queries do not see it. See rules.h. */
    const char *link;
    const char *const *touch_links; /* [touch_link_count]: links that a held object is not checked against */
    int32_t touch_link_count;
    float padding; /* metres taken off its distance from the robot, or if it is held, from the obstacles */
} LwObstacleDef;

/* Returns the new obstacle's slot, one past the highest that the environment has used, or -1. */
LW_API int32_t lw_obstacle_add(LwWorld *world, int32_t env, const LwObstacleDef *def, LwError *error);
/* Returns the slot of the obstacle with this name, or -1. */
LW_API int32_t lw_obstacle_find(const LwWorld *world, int32_t env, const char *name, LwError *error);
/* Returns the first slot in use after `slot`, or -1 if there is none. Start from -1. */
LW_API int32_t lw_obstacle_next(const LwWorld *world, int32_t env, int32_t slot);

/* Fills `def`, whose `size` the caller has set. Its names and handles are lent until the obstacle changes. */
LW_API LwStatus lw_obstacle_get(LwWorld *world, int32_t env, int32_t slot, LwObstacleDef *def, LwError *error);
/* Puts an obstacle in a slot, in place of what is there. To resize an obstacle or replace its mesh, call
 * lw_obstacle_get, change the definition, and set it. It keeps the rules of the obstacle that was there only if it has
 * the same name. */
LW_API LwStatus lw_obstacle_set(LwWorld *world, int32_t env, int32_t slot, const LwObstacleDef *def, LwError *error);
/* Sets an obstacle's pose; a held object's is in its link's frame. */
LW_API LwStatus lw_obstacle_move(LwWorld *world, int32_t env, int32_t slot, const float pose[7], LwError *error);
/* Switches an obstacle on or off for every query. It keeps its slot. */
LW_API LwStatus lw_obstacle_enable(LwWorld *world, int32_t env, int32_t slot, int enabled, LwError *error);
/* Empties a slot, and ends the rules that name its obstacle. The other obstacles keep their slots. */
LW_API LwStatus lw_obstacle_remove(LwWorld *world, int32_t env, int32_t slot, LwError *error);

/* Poses for lw_world_set_poses: one for each of some slots in each of some environments. */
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
 * that is not finite then makes its environment read as colliding until it is set again. A later commit
 * sorts the obstacles again if they have moved so far that queries would be slow.
 *
 * A pose for a slot that no environment has used is refused, unless it is padding: NaN or all zeros. A GPU cannot
 * refuse what is in its own memory, so there the environment reads as colliding until it is next posed or edited. */
LW_API LwStatus lw_world_set_poses(LwWorld *world, const LwPosesDef *def, LwError *error);

LW_END_C

#endif
