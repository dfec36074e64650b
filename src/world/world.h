/* A world: environments as they are edited, and an arena that holds them as they were last committed. */
#pragma once

#include "world/env.h"

/* The table of offsets, then each environment's EnvParams with its arrays. */
typedef struct Arena {
    char *host;
    char *device; /* a copy on the device; the same bytes if it works in host memory */
    size_t bytes, used;
    size_t env_room; /* entries in the table */
} Arena;

struct LwWorld {
    LwDevice *device;
    LIST(Env) envs;
    LIST(int32_t) changed; /* the environments to commit; it has room for all */
    Geometries geometries;
    /* A query is inside it from before it reads anything below until it has finished, or on a GPU's own memory, until
     * it has been launched. Whatever changes what queries read closes it. */
    Gate *gate;

    Arena arena;
    WorldParams header;
    void *device_header;       /* its copy on a device with its own memory */
    const WorldParams *params; /* whichever kernels read: one address for life; NULL until a commit succeeds */
    bool device_is_stale;      /* the device failed in the middle of a commit, so only the host's copy is whole */
    int32_t envs_needing[CHECKER_COUNT]; /* committed environments with obstacles for each checker */

    Readers readers;
    atomic_bool used_on_streams; /* kernels that were not waited for may have been launched on it */
    atomic_bool posed_on_device; /* the arena on the device may hold poses that the host has not seen */
};

LwStatus world_create(LwDevice *device, size_t env_count, LwWorld **world, LwError *error);
/* Makes sure that world_grow can reach `count` environments. */
LwStatus world_reserve(LwWorld *world, size_t count, LwError *error);
void world_grow(LwWorld *world, size_t count);
/* Puts `envs` in place of the environments from `first` on, growing the world to hold them. On success it leaves `envs`
 * empty. */
LwStatus world_replace_envs(LwWorld *world, size_t first, Env *envs, size_t count, LwError *error);
LwStatus world_check_env(const LwWorld *world, int32_t env, LwError *error);

static inline void world_mark(LwWorld *world, int32_t index, Change change)
{
    Env *env = world->envs.items + index;
    if (env->change == UNCHANGED)
        world->changed.items[world->changed.count++] = index;
    env->change = change > env->change ? change : env->change;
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

enum { ALL_ENVS = -1 };
/* Brings an environment's poses up to date with those that were set from device memory. */
LwStatus world_pull_poses(LwWorld *world, int32_t env, LwError *error);
void world_free_arena(LwWorld *world, Arena *arena);
