/* A world's life, and edits of whole environments. */
#include "world/world.h"

#include "base/def.h"

LwStatus world_reserve(LwWorld *world, size_t count, LwError *error)
{
    if (count > INT32_MAX)
        return FAIL_ARGUMENT(error, "a world holds at most %d environments, not %zu", INT32_MAX, count);
    return LIST_RESERVE(&world->envs, count) && LIST_RESERVE(&world->changed, count) ? LW_OK : FAIL_MEMORY(error);
}

void world_grow(LwWorld *world, size_t count)
{
    while (world->envs_made < count)
        world->envs.items[world->envs_made++] = (Env){0};
    while (world->envs.count < count) {
        env_swap_rules(world->envs.items + world->envs.count, rule_set_retain(world->link_rules));
        world_mark_changed(world, (int32_t)world->envs.count++);
    }
}

void world_shrink(LwWorld *world, size_t count)
{
    while (world->envs.count > count) {
        env_replace(world->envs.items + --world->envs.count, NULL);
        world_mark_changed(world, (int32_t)world->envs.count);
    }
}

static size_t end_of_existing(const LwWorld *world, size_t first, size_t count)
{
    return first + count < world->envs.count ? first + count : world->envs.count;
}

LwStatus world_replace_envs(LwWorld *world, size_t first, Env *envs, size_t count, LwError *error)
{
    TRY(world_reserve(world, first + count, error));
    TRY(undo_reserve_envs(world, first, end_of_existing(world, first, count), error));
    undo_take_envs(world, first, end_of_existing(world, first, count));
    world_grow(world, first + count);
    for (size_t i = 0; i < count; i++) {
        env_replace(world->envs.items + first + i, envs + i);
        world_mark_changed(world, (int32_t)(first + i));
    }
    return LW_OK;
}

RuleSet *world_swap_rules(LwWorld *world, int32_t env, RuleSet *rules)
{
    if (env != ALL_ENVS) {
        world_mark_changed(world, env);
        return env_swap_rules(world->envs.items + env, rules);
    }
    RuleSet *old = world->link_rules;
    world->link_rules = rules;
    return old;
}

LwStatus world_check_env(const LwWorld *world, int32_t env, LwError *error)
{
    if (!world || env == -1)
        return fail_missing(error, world ? "the environment" : "the world");
    if (env < 0 || (size_t)env >= world->envs.count)
        return FAIL_ARGUMENT(error, "there is no environment %d; the world has %zu", env, world->envs.count);
    return LW_OK;
}

LwStatus world_create(LwDevice *device, size_t env_count, LwWorld **result, LwError *error)
{
    if (!device)
        return fail_missing(error, "the device");
    LwWorld *world = NEW(LwWorld);
    if (!world)
        return FAIL_MEMORY(error);
    world->device = world->geometries.device = device_retain(device);
    world->gate = world->geometries.gate = gate_create();
    LwStatus status = world->gate ? world_reserve(world, env_count, error) : FAIL_MEMORY(error);
    if (status != LW_OK) {
        lw_world_release(world);
        return status;
    }
    world_grow(world, env_count);
    *result = world;
    return LW_OK;
}

LwWorld *lw_world_create(LwDevice *device, const LwWorldDef *given, LwError *error)
{
    LwWorldDef def;
    LwWorld *world = NULL;
    LwStatus status = device ? DEF_READ(LwWorldDef, &def, given, error) : fail_missing(error, "the device");
    if (status == LW_OK && def.env_count < 0)
        status = FAIL_ARGUMENT(error, "env_count is %lld; it cannot be negative", (long long)def.env_count);
    if (status == LW_OK)
        status = world_create(device, def.env_count ? (size_t)def.env_count : 1, &world, error);
    return handle_or_null(status, world, error);
}

void lw_world_release(LwWorld *world)
{
    if (!world)
        return;
    if (world->queried_in_graphs || world->posed_in_graphs)
        device_wait_for_replays(world->device);
    for (size_t i = 0; i < world->envs.count; i++)
        env_replace(world->envs.items + i, NULL);
    undo_release(&world->undo);
    rule_set_release(world->link_rules);
    named_links_free(&world->named);
    geometries_sweep(&world->geometries);
    world_free_arena(world, &world->arena);
    if (device_has_own_memory(world->device))
        world->device->backend->free(world->device, world->device_header);
    lw_device_release(world->device);
    free(world->geometries.buckets);
    free(world->gate);
    free(world->ordering.order.items);
    free(world->ordering.centres.items);
    free(world->envs.items);
    free(world->changed.items);
    free(world);
}

LwStatus lw_world_set_stream(LwWorld *world, void *stream, LwError *error)
{
    if (!world)
        return fail_missing(error, "the world");
    world->readers = (Readers){true, stream};
    return LW_OK;
}

LwDevice *lw_world_device(const LwWorld *world)
{
    return world ? world->device : NULL;
}

int32_t lw_world_env_count(const LwWorld *world)
{
    return world ? (int32_t)world->envs.count : 0;
}

int64_t lw_world_slot_count(const LwWorld *world, int32_t env)
{
    return world_check_env(world, env, NULL) == LW_OK ? world->envs.items[env].next_slot : 0;
}

int32_t lw_world_add_env(LwWorld *world, LwError *error)
{
    LwStatus status = world ? world_reserve(world, world->envs.count + 1, error) : fail_missing(error, "the world");
    if (status == LW_OK)
        world_grow(world, world->envs.count + 1);
    return index_or_none(status, lw_world_env_count(world) - 1, error);
}

static LwStatus duplicate_env(LwWorld *world, int32_t env, LwError *error)
{
    TRY(world_check_env(world, env, error));
    TRY(world_refresh_poses(world, env, error));
    Env copy = {0};
    LwStatus status = env_copy(&copy, world->envs.items + env)
                          ? world_replace_envs(world, world->envs.count, &copy, 1, error)
                          : FAIL_MEMORY(error);
    env_replace(&copy, NULL);
    return status;
}

int32_t lw_world_duplicate_env(LwWorld *world, int32_t env, LwError *error)
{
    LwStatus status = duplicate_env(world, env, error);
    return index_or_none(status, lw_world_env_count(world) - 1, error);
}

LwStatus lw_world_clear_env(LwWorld *world, int32_t env, LwError *error)
{
    TRY(world_check_env(world, env, error));
    const Env *old = world->envs.items + env;
    Env empty = {.rules = rule_set_retain(old->rules), .next_identity = old->next_identity};
    LwStatus status = world_replace_envs(world, (size_t)env, &empty, 1, error);
    env_replace(&empty, NULL);
    return status;
}
