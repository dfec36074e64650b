/* A commit first gets everything that can be refused, and only then changes what queries read. */
#include "world/pack.h"
#include "world/world.h"

/* Starting a copy to or from a GPU costs about as much as moving this many bytes. */
enum { COPY_OVERHEAD_BYTES = 64 << 10 };

static EnvParams *params_of(const LwWorld *world, const Env *env)
{
    return (EnvParams *)(world->arena.host + env->offset);
}

static Env *changed_env(const LwWorld *world, size_t index)
{
    return world->envs.items + world->changed.items[index];
}

static LwStatus wait_for_readers(LwWorld *world, LwError *error)
{
    LwDevice *device = world->device;
    return device_has_own_memory(device) && world->used_on_streams
               ? device->backend->wait_for(device, world->readers, error)
               : LW_OK;
}

static LwStatus download(LwWorld *world, size_t offset, size_t bytes, LwError *error)
{
    LwDevice *device = world->device;
    if (!device_has_own_memory(device) || !bytes)
        return LW_OK;
    TRY(device->backend->start_copy(device, world->arena.host + offset, world->arena.device + offset, bytes, error));
    return device->backend->finish_copies(device, error);
}

static LwStatus pull_poses(LwWorld *world, int32_t index, LwError *error)
{
    Env *first = world->envs.items + (index == ALL_ENVS ? 0 : index);
    Env *end = index == ALL_ENVS ? first + world->envs.count : first + 1;
    TRY(index == ALL_ENVS ? download(world, 0, world->arena.used, error)
                          : download(world, first->offset, first->room, error));
    for (Env *env = first; env < end; env++)
        if (env->room)
            env_read_poses(env, params_of(world, env));
    return LW_OK;
}

LwStatus world_pull_poses(LwWorld *world, int32_t env, LwError *error)
{
    if (!world->posed_on_device || world->device_is_stale)
        return LW_OK;
    TRY(wait_for_readers(world, error));
    return pull_poses(world, env, error);
}

void world_free_arena(LwWorld *world, Arena *arena)
{
    if (device_has_own_memory(world->device))
        world->device->backend->free(world->device, arena->device);
    free(arena->host);
    *arena = (Arena){0};
}

typedef struct Commit {
    Ordering ordering;
    Arena fresh; /* where everything moves to, if the old one is full */
    bool whole;  /* copy the arena in one piece, rather than each changed environment */
} Commit;

/* An environment that outgrows its room will probably grow again. */
static size_t room_for(const Env *env, size_t bytes)
{
    return bytes <= env->room ? env->room : env->room ? round_up(bytes + bytes / 2, ENV_UNIT) : bytes;
}

static LwStatus allocate_arena(LwWorld *world, size_t added_bytes, Arena *arena, LwError *error)
{
    size_t live = added_bytes;
    for (size_t i = 0; i < world->envs.count; i++)
        live += world->envs.items[i].room;
    /* Most worlds never grow after their first commit. */
    size_t growth = world->arena.host ? 2 : 1;
    arena->env_room = round_up(growth * world->envs.count, ENV_UNIT / sizeof(uint32_t));
    arena->used = arena->env_room * sizeof(uint32_t);
    arena->bytes = arena->used + growth * live;
    if (arena->bytes / ENV_UNIT > UINT32_MAX || !(arena->host = allocate_aligned(arena->bytes)))
        return FAIL_MEMORY(error);
    memset(arena->host, 0, arena->used);
    if (!device_has_own_memory(world->device)) {
        arena->device = arena->host;
        return LW_OK;
    }
    return world->device->backend->allocate(world->device, arena->bytes, (void **)&arena->device, error);
}

static LwStatus prepare(LwWorld *world, Commit *commit, LwError *error)
{
    LwDevice *device = world->device;
    size_t added_bytes = 0, most_obstacles = 0;
    for (size_t i = 0; i < world->changed.count; i++) {
        Env *env = changed_env(world, i);
        if (!env_needs_writing(env))
            continue;
        size_t room = room_for(env, env_bytes(env));
        added_bytes += room > env->room ? room : 0;
        most_obstacles = env->obstacles.count > most_obstacles ? env->obstacles.count : most_obstacles;
    }
    if (most_obstacles) {
        commit->ordering = (Ordering){NEW_ARRAY(Ranked, most_obstacles), NEW_ARRAY(Float3, most_obstacles)};
        if (!commit->ordering.order || !commit->ordering.centres)
            return FAIL_MEMORY(error);
    }
    if (world->envs.count > world->arena.env_room || added_bytes > world->arena.bytes - world->arena.used)
        TRY(allocate_arena(world, added_bytes, &commit->fresh, error));
    TRY(geometries_upload(&world->geometries, error));
    if (device_has_own_memory(device) && !world->device_header)
        TRY(device->backend->allocate(device, sizeof(WorldParams), &world->device_header, error));

    TRY(wait_for_readers(world, error));
    commit->whole =
        commit->fresh.host || world->device_is_stale || world->changed.count * COPY_OVERHEAD_BYTES > world->arena.used;
    if (!world->posed_on_device || world->device_is_stale)
        return LW_OK;
    if (commit->whole && device_has_own_memory(device))
        return pull_poses(world, ALL_ENVS, error);
    for (size_t i = 0; i < world->changed.count; i++)
        TRY(pull_poses(world, world->changed.items[i], error));
    return LW_OK;
}

static void place_env(Arena *arena, Env *env, size_t index, size_t room)
{
    env->offset = arena->used;
    env->room = room;
    arena->used += room;
    ((uint32_t *)arena->host)[index] = (uint32_t)(env->offset / ENV_UNIT);
}

static void move_to_fresh_arena(LwWorld *world, Arena *fresh)
{
    for (size_t i = 0; i < world->envs.count; i++) {
        Env *env = world->envs.items + i;
        if (env->room) {
            memcpy(fresh->host + fresh->used, params_of(world, env), env->room);
            place_env(fresh, env, i, env->room);
        }
    }
    Arena old = world->arena;
    world->arena = *fresh;
    *fresh = old;
}

static void count_needs(LwWorld *world, const Env *env, int32_t change)
{
    for (int checker = 0; env->room && checker < CHECKER_COUNT; checker++)
        world->envs_needing[checker] += params_of(world, env)->needs >> checker & 1 ? change : 0;
}

/* Moving many environments is mostly waiting for memory, since each lies somewhere else. */
static void prefetch_for_moves(const LwWorld *world, const Env *env)
{
    if (env->change != MOVED || env->obstacles.count > FLAT_BOXES)
        return;
    size_t boxes = round_up(env->obstacles.count, BLOCK_BOXES) * sizeof(Aabb);
    prefetch_bytes(params_of(world, env), sizeof(EnvParams) + boxes + env->obstacles.count * sizeof(ObstacleProxy));
    prefetch_bytes(env->poses.items, env->poses.count * sizeof(Posed));
}

static void write_changes(LwWorld *world, Ordering ordering)
{
    bool posed_on_device = world->posed_on_device;
    for (size_t i = 0; i < world->changed.count; i++) {
        Env *env = changed_env(world, i);
        if (i + 1 < world->changed.count)
            prefetch_for_moves(world, changed_env(world, i + 1));
        if (env_needs_writing(env)) {
            size_t room = room_for(env, env_bytes(env));
            count_needs(world, env, -1);
            if (room > env->room)
                place_env(&world->arena, env, (size_t)world->changed.items[i], room);
            env_write(env, params_of(world, env), ordering);
            count_needs(world, env, 1);
        } else {
            env_write_moves(env, params_of(world, env), posed_on_device);
        }
        env->change = UNCHANGED;
    }
    world->header = (WorldParams){(const uint32_t *)world->arena.device, (int32_t)world->envs.count, 0};
}

static LwStatus upload_changes(LwWorld *world, bool whole, LwError *error)
{
    LwDevice *device = world->device;
    const Arena *arena = &world->arena;
    if (whole)
        TRY(device->backend->start_copy(device, arena->device, arena->host, arena->used, error));
    for (size_t i = 0; !whole && i < world->changed.count; i++) {
        size_t offset = changed_env(world, i)->offset, entry = (size_t)world->changed.items[i] * sizeof(uint32_t);
        TRY(device->backend->start_copy(device, arena->device + offset, arena->host + offset,
                                        changed_env(world, i)->room, error));
        TRY(device->backend->start_copy(device, arena->device + entry, arena->host + entry, sizeof(uint32_t), error));
    }
    TRY(device->backend->start_copy(device, world->device_header, &world->header, sizeof world->header, error));
    return device->backend->finish_copies(device, error);
}

static LwStatus apply(LwWorld *world, Commit *commit, LwError *error)
{
    if (commit->fresh.host)
        move_to_fresh_arena(world, &commit->fresh);
    write_changes(world, commit->ordering);
    bool own_memory = device_has_own_memory(world->device);
    LwStatus status = own_memory ? upload_changes(world, commit->whole, error) : LW_OK;
    world->changed.count = 0;
    world->device_is_stale = status != LW_OK;
    world->params = status != LW_OK ? NULL : own_memory ? world->device_header : &world->header;
    if (status == LW_OK)
        geometries_sweep(&world->geometries);
    return status;
}

LwStatus lw_world_commit(LwWorld *world, LwError *error)
{
    if (!world)
        return fail_missing(error, "the world");
    if (!world->changed.count && world->params)
        return LW_OK;
    Commit commit = {0};
    LwStatus status = prepare(world, &commit, error);
    if (status == LW_OK)
        status = apply(world, &commit, error);
    if (commit.fresh.host)
        world_free_arena(world, &commit.fresh);
    free(commit.ordering.order);
    free(commit.ordering.centres);
    return status;
}
