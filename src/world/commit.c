/* A commit first gets everything that can be refused, and only then changes what queries read. */
#include "world/world.h"

static Env *changed_env(const LwWorld *world, size_t index)
{
    return world->envs.items + world->changed.items[index];
}

void world_free_arena(LwWorld *world, Arena *arena)
{
    if (device_has_own_memory(world->device))
        world->device->backend->free(world->device, arena->device);
    free(arena->host);
    *arena = (Arena){0};
}

typedef struct Commit {
    Arena fresh; /* where everything moves to, if the old one is full */
    bool whole;  /* copy the arena in one piece, rather than what was written */
} Commit;

/* ---- What can be refused ---- */

/* An environment that outgrows its room will probably grow again. */
static size_t room_for(const Env *env)
{
    size_t bytes = env_bytes(env), room = env->packed.room;
    return bytes <= room ? room : room ? round_up(bytes + bytes / 2, ENV_UNIT) : bytes;
}

static LwStatus allocate_arena(LwWorld *world, size_t added_bytes, Arena *arena, LwError *error)
{
    size_t live = added_bytes;
    for (size_t i = 0; i < world->envs_made; i++)
        live += world->envs.items[i].packed.room;
    /* Most worlds never grow after their first commit. */
    size_t growth = world->arena.host ? 2 : 1;
    arena->env_room = round_up(growth * world->envs_made, ENV_UNIT / sizeof(uint32_t));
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

/* Gets the memory. Queries may run beside this. */
static LwStatus prepare(LwWorld *world, Commit *commit, LwError *error)
{
    LwDevice *device = world->device;
    size_t added_bytes = 0, most_to_order = 0;
    for (size_t i = 0; i < world->changed.count; i++) {
        Env *env = changed_env(world, i);
        env_plan_commit(env, env->packed.room ? env_params(world, env) : NULL);
        size_t room = env->must_rewrite ? room_for(env) : 0;
        added_bytes += room > env->packed.room ? room : 0;
        most_to_order = ordering_room(env) > most_to_order ? ordering_room(env) : most_to_order;
    }
    if (!LIST_RESERVE(&world->ordering.order, most_to_order) || !LIST_RESERVE(&world->ordering.centres, most_to_order))
        return FAIL_MEMORY(error);
    if (world->envs_made > world->arena.env_room || added_bytes > world->arena.bytes - world->arena.used)
        TRY(allocate_arena(world, added_bytes, &commit->fresh, error));
    TRY(geometries_upload(&world->geometries, error));
    if (device_has_own_memory(device) && !world->device_header)
        TRY(device->backend->allocate(device, sizeof(WorldHeader), (void **)&world->device_header, error));
    commit->whole =
        commit->fresh.host || world->device_is_stale || world->changed.count * COPY_OVERHEAD_BYTES > world->arena.used;
    return LW_OK;
}

static LwStatus reserve_link_names(LwWorld *world, LwError *error)
{
    for (size_t i = 0; i < world->changed.count; i++)
        if (env_rules_are_stale(changed_env(world, i)) && !named_links_reserve(&world->named, changed_env(world, i)))
            return FAIL_MEMORY(error);
    return LW_OK;
}

/* What is about to be written or copied over must first hold the poses that the device has set. */
static LwStatus catch_up_with_device(LwWorld *world, const Commit *commit, LwError *error)
{
    TRY(world_wait_for_readers(world, error));
    if (commit->whole && device_has_own_memory(world->device))
        return world_fetch_poses(world, ALL_ENVS, error);
    for (size_t i = 0; world->posed_on_device && i < world->changed.count; i++)
        TRY(world_fetch_poses(world, world->changed.items[i], error));
    return LW_OK;
}

/* ---- What changes the arena ---- */

static void place_env(Arena *arena, Env *env, size_t index, size_t room)
{
    LW_ASSERT(index < arena->env_room && arena->used + room <= arena->bytes);
    env->packed.offset = arena->used;
    env->packed.room = room;
    arena->used += room;
    ((uint32_t *)arena->host)[index] = (uint32_t)(env->packed.offset / ENV_UNIT);
}

static void move_to_fresh_arena(LwWorld *world, Arena *fresh)
{
    for (size_t i = 0; i < world->envs_made; i++) {
        Env *env = world->envs.items + i;
        if (env->packed.room) {
            memcpy(fresh->host + fresh->used, env_params(world, env),
                   env->must_rewrite ? sizeof(EnvParams) : env->packed.bytes);
            place_env(fresh, env, i, env->packed.room);
        }
    }
    Arena old = world->arena;
    world->arena = *fresh;
    *fresh = old;
}

static void count_needs(LwWorld *world, const Env *env, int32_t change)
{
    for (int checker = 0; env->packed.room && checker < CHECKER_COUNT; checker++)
        world->envs_needing[checker] += env_params(world, env)->needs >> checker & 1 ? change : 0;
}

static void count_rules(LwWorld *world, const Env *env, int32_t change)
{
    if (env->packed.room && env_rules_are_stale(env))
        named_links_count(&world->named, env_rules(env_params(world, env)), change);
}

/* Moving many environments is mostly waiting for memory, since each lies somewhere else. */
static void prefetch_for_moves(const LwWorld *world, const Env *env)
{
    if (env->must_rewrite || env->obstacles.count > FLAT_BOXES)
        return;
    size_t boxes = round_up(env->obstacles.count, BLOCK_BOXES) * sizeof(Aabb);
    prefetch_bytes(env_params(world, env), sizeof(EnvParams) + boxes + env->obstacles.count * sizeof(ObstacleProxy));
    prefetch_bytes(env->poses.items, env->poses.count * sizeof(Posed));
}

static void write_env(LwWorld *world, int32_t index, Written *written)
{
    Env *env = world->envs.items + index;
    bool reshaped = env->must_rewrite || env->any_reshaped;
    if (reshaped)
        count_needs(world, env, -1);
    size_t room = env->must_rewrite ? room_for(env) : 0;
    if (room > env->packed.room)
        place_env(&world->arena, env, (size_t)index, room);
    Packer packer = {env, env_params(world, env), &world->ordering, written};
    (env->must_rewrite ? env_write : env_write_edits)(&packer);
    if (env_rules_are_stale(env)) {
        env_write_rules(&packer);
        count_rules(world, env, 1);
    }
    if (reshaped) {
        count_needs(world, env, 1);
        world->has_sorted_table |= env_count(env) > FLAT_BOXES;
        if (env->next_slot > world->header.slot_count)
            world->header.slot_count = (uint32_t)env->next_slot;
    }
    env->awaits_commit = env->must_rewrite = env->any_reshaped = env->rules_changed = false;
    env->edited.count = env->edit_count = 0;
}

static LwStatus start_upload(const LwWorld *world, size_t offset, size_t bytes, LwError *error)
{
    return world->device->backend->start_copy(world->device, world->arena.device + offset, world->arena.host + offset,
                                              bytes, error);
}

/* Starts to copy what was written of an environment, and its entry in the table of offsets if it has moved. */
static LwStatus upload_env(const LwWorld *world, int32_t index, const Written *written, size_t old_offset,
                           LwError *error)
{
    size_t offset = world->envs.items[index].packed.offset;
    for (const ByteRange *range = written->ranges; range < written->ranges + written->count; range++)
        TRY(start_upload(world, offset + range->first, range->end - range->first, error));
    return offset == old_offset ? LW_OK
                                : start_upload(world, (size_t)index * sizeof(uint32_t), sizeof(uint32_t), error);
}

static LwStatus finish_upload(LwWorld *world, bool whole, LwError *error)
{
    LwDevice *device = world->device;
    if (whole)
        TRY(start_upload(world, 0, world->arena.used, error));
    TRY(device->backend->start_copy(device, world->device_header, &world->header, sizeof world->header, error));
    return device->backend->finish_copies(device, error);
}

/* The host's copy ends up whole even if the device fails. */
static LwStatus apply(LwWorld *world, Commit *commit, LwError *error)
{
    for (size_t i = 0; world->header.params.extras && i < world->changed.count; i++)
        count_rules(world, changed_env(world, i), -1);
    if (commit->fresh.host)
        move_to_fresh_arena(world, &commit->fresh);
    bool own_memory = device_has_own_memory(world->device);
    LwStatus status = LW_OK;
    for (size_t i = 0; i < world->changed.count; i++) {
        if (i + 1 < world->changed.count)
            prefetch_for_moves(world, changed_env(world, i + 1));
        bool by_parts = own_memory && !commit->whole && status == LW_OK;
        size_t old_offset = changed_env(world, i)->packed.offset;
        Written written;
        written.count = 0;
        write_env(world, world->changed.items[i], by_parts ? &written : NULL);
        if (by_parts)
            status = upload_env(world, world->changed.items[i], &written, old_offset, error);
    }
    world->changed.count = 0;
    geometries_list_fields(&world->geometries);
    world->header.params = (WorldParams){(const uint32_t *)world->arena.device, (int32_t)world->envs.count,
                                         named_links_extras(&world->named)};
    world->header.drifted = 0;
    if (own_memory && status == LW_OK)
        status = finish_upload(world, commit->whole, error);
    world->device_is_stale = status != LW_OK;
    world->params = status != LW_OK ? NULL : own_memory ? &world->device_header->params : &world->header.params;
    return status;
}

LwStatus lw_world_commit(LwWorld *world, LwError *error)
{
    if (!world)
        return fail_missing(error, "the world");
    TRY(world_mark_drifted(world, error));
    if (!world->changed.count && world->params)
        return LW_OK;
    Commit commit = {0};
    LwStatus status = prepare(world, &commit, error);
    if (status == LW_OK) {
        gate_close(world->gate);
        status = reserve_link_names(world, error);
        if (status == LW_OK)
            status = catch_up_with_device(world, &commit, error);
        if (status == LW_OK)
            status = apply(world, &commit, error);
        gate_open(world->gate);
    }
    if (status == LW_OK)
        geometries_sweep(&world->geometries);
    if (commit.fresh.host)
        world_free_arena(world, &commit.fresh);
    return status;
}
