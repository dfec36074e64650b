#include "world/env.h"

#include "base/hash.h"

enum { FEW_NAMES = 32 };

static void index_name(Env *env, size_t index)
{
    const char *name = env->obstacles.items[index].name;
    if (!name || !env->names)
        return;
    size_t place = hash_text(name);
    while (env->names[place & (env->name_places - 1)])
        place++;
    env->names[place & (env->name_places - 1)] = (int32_t)index + 1;
}

static void index_all_names(Env *env)
{
    if (!env->names)
        return;
    memset(env->names, 0, env->name_places * sizeof *env->names);
    for (size_t index = 0; index < env->obstacles.count; index++)
        index_name(env, index);
}

static bool same_name(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

ptrdiff_t env_find_name(const Env *env, const char *name)
{
    for (size_t index = 0; !env->names && index < env->obstacles.count; index++)
        if (same_name(env->obstacles.items[index].name, name))
            return (ptrdiff_t)index;
    for (size_t place = env->names ? hash_text(name) : 0; env->names; place++) {
        ptrdiff_t index = env->names[place & (env->name_places - 1)] - 1;
        if (index < 0 || same_name(env->obstacles.items[index].name, name))
            return index;
    }
    return -1;
}

size_t env_index_from(const Env *env, int64_t slot)
{
    size_t low = 0, high = env->obstacles.count;
    if (high && env->next_slot == (int64_t)high) /* no slot is empty */
        return slot < 0 ? 0 : slot < env->next_slot ? (size_t)slot : high;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (env->obstacles.items[middle].slot < slot)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

ptrdiff_t env_find_slot(const Env *env, int32_t slot)
{
    size_t index = env_index_from(env, slot);
    return index < env->obstacles.count && env->obstacles.items[index].slot == slot ? (ptrdiff_t)index : -1;
}

bool env_reserve(Env *env, size_t count)
{
    size_t wanted = env->obstacles.count + count;
    if (wanted > MOST_OBSTACLES || !LIST_RESERVE(&env->obstacles, wanted) || !LIST_RESERVE(&env->poses, wanted))
        return false;
    if (wanted <= FEW_NAMES || 2 * wanted <= env->name_places)
        return true;
    int32_t *names = NEW_ARRAY(int32_t, hash_table_size(wanted));
    if (!names)
        return false;
    free(env->names);
    env->names = names;
    env->name_places = hash_table_size(wanted);
    index_all_names(env);
    return true;
}

static void obstacle_release(Obstacle *obstacle)
{
    free(obstacle->name);
    geometry_release(obstacle->geometry);
}

/* Moves the obstacles from `from` on so that they start at `to`. */
static void shift(Env *env, size_t to, size_t from)
{
    size_t count = env->obstacles.count - from;
    memmove(env->obstacles.items + to, env->obstacles.items + from, count * sizeof(Obstacle));
    memmove(env->poses.items + to, env->poses.items + from, count * sizeof(Posed));
    env->obstacles.count = env->poses.count = to + count;
}

void env_put(Env *env, Obstacle obstacle, const float pose[7])
{
    size_t index = env_index_from(env, obstacle.slot);
    Obstacle *place = env->obstacles.items + index;
    bool last = index == env->obstacles.count, replaces = !last && place->slot == obstacle.slot;
    bool names_hold = replaces && same_name(place->name, obstacle.name);
    if (replaces)
        obstacle_release(place);
    else
        shift(env, index + 1, index);
    *place = obstacle;
    env->poses.items[index] = (Posed){.record = NO_RECORD};
    memcpy(env->poses.items[index].pose, pose, sizeof env->poses.items->pose);
    env->next_slot = obstacle.slot < env->next_slot ? env->next_slot : (int64_t)obstacle.slot + 1;
    if (last)
        index_name(env, index);
    else if (!names_hold)
        index_all_names(env);
}

void env_remove(Env *env, size_t index)
{
    obstacle_release(env->obstacles.items + index);
    shift(env, index, index + 1);
    index_all_names(env);
}

void env_replace(Env *env, Env *from)
{
    for (size_t index = 0; index < env->obstacles.count; index++)
        obstacle_release(env->obstacles.items + index);
    free(env->obstacles.items);
    free(env->poses.items);
    free(env->names);
    Env next = from ? *from : (Env){0};
    next.change = env->change;
    next.offset = env->offset;
    next.room = env->room;
    *env = next;
    if (from)
        *from = (Env){0};
}

bool env_copy(Env *into_empty, const Env *from)
{
    if (!env_reserve(into_empty, from->obstacles.count))
        return false;
    for (size_t index = 0; index < from->obstacles.count; index++) {
        Obstacle copy = from->obstacles.items[index];
        if (copy.name && !(copy.name = text_copy(copy.name)))
            return false;
        geometry_retain(copy.geometry);
        env_put(into_empty, copy, from->poses.items[index].pose);
    }
    into_empty->next_slot = from->next_slot;
    return true;
}
