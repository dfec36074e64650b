/* A world: environments as they are edited, and an arena that holds them as they were last committed. */
#pragma once

#include "world/named_links.h"
#include "world/pack.h"
#include "world/undo.h"

/* The table of offsets, then each environment's EnvParams with its arrays. */
typedef struct Arena {
    char *host;
    char *device; /* a copy on the device; the same bytes if it works in host memory */
    size_t bytes, used;
    size_t env_room; /* entries in the table of offsets */
} Arena;

struct LwWorld {
    LwDevice *device;
    LIST(Env) envs;
    /* The items of `envs` that were ever in use. Those that an undo took away are empty, but keep their arena room. */
    size_t envs_made;
    LIST(int32_t) changed; /* the environments to commit; it has room for all */
    Geometries geometries;
    RuleSet *link_rules; /* those set for all environments that name no obstacle; a new environment starts with them */
    /* A query is inside the gate from before it reads anything below until it has finished, or on a GPU's own memory,
     * until it has been launched. Whatever changes what queries read closes the gate. */
    Gate *gate;

    UndoLog undo;

    Ordering ordering;
    Arena arena;
    WorldHeader header;
    WorldHeader *device_header; /* the header's copy on a device with its own memory */
    const WorldParams *params;  /* in the header that kernels read, so it never moves; NULL until a commit succeeds */
    bool device_is_stale;       /* the device failed in the middle of a commit, so only the host's copy is whole */
    bool has_sorted_table;      /* some environment has had more than FLAT_BOXES obstacles */
    int32_t envs_needing[CHECKER_COUNT]; /* committed environments with obstacles for each checker */
    NamedLinks named;

    Readers readers;
    atomic_bool used_on_streams; /* kernels that were not waited for may have been launched on the world */
    atomic_bool posed_on_device; /* the arena on the device may hold poses that the host has not seen */
    atomic_bool queried_in_graphs, posed_in_graphs; /* captured, so a replay may be running at any time */
};

LwStatus world_create(LwDevice *device, size_t env_count, LwWorld **world, LwError *error);
/* Makes sure that world_grow can reach `count` environments. */
LwStatus world_reserve(LwWorld *world, size_t count, LwError *error);
void world_grow(LwWorld *world, size_t count);
void world_shrink(LwWorld *world, size_t count);
/* Puts `envs` in place of the environments from `first` on, growing the world to hold them. On success it leaves `envs`
 * empty. */
LwStatus world_replace_envs(LwWorld *world, size_t first, Env *envs, size_t count, LwError *error);
/* As env_swap_rules, or for ALL_ENVS with the world's link_rules. */
RuleSet *world_swap_rules(LwWorld *world, int32_t env, RuleSet *rules);
LwStatus world_check_env(const LwWorld *world, int32_t env, LwError *error);

/* Notes that an environment has something to commit. */
static inline void world_mark_changed(LwWorld *world, int32_t index)
{
    Env *env = world->envs.items + index;
    if (!env->awaits_commit)
        world->changed.items[world->changed.count++] = index;
    env->awaits_commit = true;
}

/* The host's copy of an environment that has been committed. */
static inline EnvParams *env_params(const LwWorld *world, const Env *env)
{
    return (EnvParams *)(world->arena.host + env->packed.offset);
}

/* An item of LwPosesDef's `envs` or `slots`. */
static inline int32_t index_at(const int32_t *indices, int32_t place)
{
    return indices ? indices[place] : place;
}

/* A bit for each checker that has committed obstacles. */
static inline uint32_t world_checkers(const LwWorld *world)
{
    uint32_t checkers = 0;
    for (int checker = 0; checker < CHECKER_COUNT; checker++)
        checkers |= (uint32_t)(world->envs_needing[checker] > 0) << checker;
    return checkers;
}

/* Reads first, so that threads that query do not fight over the cache line. */
static inline void world_note_stream_use(const LwWorld *world)
{
    if (!world->used_on_streams)
        ((LwWorld *)world)->used_on_streams = true;
}

void world_free_arena(LwWorld *world, Arena *arena);

/* Starting a copy to or from a GPU costs about as much as moving this many bytes. */
enum { COPY_OVERHEAD_BYTES = 64 << 10 };

/* ---- device_poses.c ---- */

enum { ALL_ENVS = -1 };

/* Copies and waits. On a device that works in host memory it does nothing. */
LwStatus world_copy_from_device(const LwWorld *world, void *to, const void *from, size_t bytes, LwError *error);
/* For a query on host arrays on a GPU, inside the gate: waits for the poses and voxels being set, on any stream. */
LwStatus world_wait_for_edits(const LwWorld *world, LwError *error);
/* Waits for the kernels that may still be reading the world or setting its poses. */
LwStatus world_wait_for_readers(LwWorld *world, LwError *error);
/* Takes over an environment's poses that were set from device memory. Call world_wait_for_readers first. */
LwStatus world_fetch_poses(LwWorld *world, int32_t env, LwError *error);
/* These two wait and fetch: for an environment, or for the obstacle at one index. */
LwStatus world_refresh_poses(LwWorld *world, int32_t env, LwError *error);
LwStatus world_refresh_pose(LwWorld *world, int32_t env, size_t index, LwError *error);
/* world_refresh_poses and env_compact, after which an environment's lists hold exactly its obstacles as they are. */
LwStatus world_pull_poses(LwWorld *world, int32_t env, LwError *error);
/* Marks the environments whose poses from device memory call for sorting, so that the commit sorts them. */
LwStatus world_mark_drifted(LwWorld *world, LwError *error);
