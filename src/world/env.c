#include "world/env.h"

#include "base/hash.h"
#include "world/kinds.h"

enum { FEW_NAMES = 32 };

int obstacle_section(const Obstacle *obstacle)
{
    bool in_table = !(obstacle->flags & LW_OBSTACLE_DISABLED) && !obstacle->hold;
    return in_table ? (int)kind_of(obstacle->kind)->checker : DISABLED_SECTION;
}

bool obstacle_copy(Obstacle *copy, const Obstacle *obstacle)
{
    *copy = *obstacle;
    if (obstacle->name && !(copy->name = text_copy(obstacle->name)))
        return false;
    geometry_retain(copy->geometry);
    hold_retain(copy->hold);
    return true;
}

void obstacle_release(Obstacle *obstacle)
{
    free(obstacle->name);
    geometry_release(obstacle->geometry);
    hold_release(obstacle->hold);
    *obstacle = (Obstacle){.slot = obstacle->slot};
}

/* ---- Finding obstacles ---- */

/* The index of the first entry, in use or removed, in `slot` or a later one. */
static size_t index_from(const Env *env, int64_t slot)
{
    size_t low = 0, high = env->obstacles.count;
    if (slot >= env->end_slot)
        return high;
    if (env_has_no_gaps(env))
        return slot < 0 ? 0 : (size_t)slot;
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
    size_t index = index_from(env, slot);
    const Obstacle *found = index < env->obstacles.count ? env->obstacles.items + index : NULL;
    return found && found->slot == slot && found->kind ? (ptrdiff_t)index : -1;
}

ptrdiff_t env_find_from(const Env *env, int64_t slot)
{
    size_t index = index_from(env, slot);
    for (index = index < env->first_in_use ? env->first_in_use : index; index < env->obstacles.count; index++)
        if (env->obstacles.items[index].kind)
            return (ptrdiff_t)index;
    return -1;
}

static bool has_name(const Obstacle *obstacle, const char *name)
{
    return obstacle->name && strcmp(obstacle->name, name) == 0;
}

static ptrdiff_t index_of_entry(const Env *env, const MapEntry *entry)
{
    return entry->value ? env_find_slot(env, (int32_t)(entry->value - 1)) : -1;
}

/* The name's entry, or the empty one where it belongs. Two names may share a key. */
static MapEntry *name_entry(const Env *env, const char *name)
{
    uint32_t key = (uint32_t)hash_text(name);
    MapEntry *entry = map_find(env->names, key);
    while (entry->value && !has_name(env->obstacles.items + index_of_entry(env, entry), name))
        entry = map_probe(env->names, key, map_next(env->names, (uint32_t)(entry - env->names.entries)));
    return entry;
}

ptrdiff_t env_find_name(const Env *env, const char *name)
{
    if (env->names.places)
        return index_of_entry(env, name_entry(env, name));
    for (size_t index = 0; index < env->obstacles.count; index++)
        if (has_name(env->obstacles.items + index, name))
            return (ptrdiff_t)index;
    return -1;
}

static void index_name(Env *env, const Obstacle *obstacle)
{
    if (obstacle->name && env->names.places)
        *name_entry(env, obstacle->name) =
            (MapEntry){(uint32_t)hash_text(obstacle->name), (uint32_t)obstacle->slot + 1};
}

/* ---- Edits ---- */

bool env_reserve(Env *env, size_t count)
{
    size_t wanted = env->obstacles.count + count, in_use = env_count(env) + count;
    if (in_use > MOST_OBSTACLES || !LIST_RESERVE(&env->obstacles, wanted) || !LIST_RESERVE(&env->poses, wanted) ||
        (in_use > SMALL_ENV && !LIST_RESERVE(&env->edited, in_use / OBSTACLES_PER_EDIT)))
        return false;
    if (wanted <= FEW_NAMES || 2 * in_use <= env->names.places)
        return true;
    IndexMap names = {NEW_ARRAY(MapEntry, hash_table_size(in_use)), (uint32_t)hash_table_size(in_use)};
    if (!names.entries)
        return false;
    free(env->names.entries);
    env->names = names;
    for (size_t index = 0; index < env->obstacles.count; index++)
        index_name(env, env->obstacles.items + index);
    return true;
}

static void mark_reshaped(Env *env, size_t index)
{
    env_note_edit(env, index);
    env->poses.items[index].reshaped = env->any_reshaped = true;
}

/* Returns the index of a new entry for the slot, which counts as removed. */
static size_t insert_entry(Env *env, int32_t slot)
{
    /* Undoing a removal reserves nothing, but the lists once had room for everything that is then in use. */
    if (env->obstacles.count == env->obstacles.room || env->poses.count == env->poses.room)
        env_compact(env);
    size_t index = index_from(env, slot), later = env->obstacles.count - index;
    LW_ASSERT(env->obstacles.count < env->obstacles.room && env->poses.count < env->poses.room);
    memmove(env->obstacles.items + index + 1, env->obstacles.items + index, later * sizeof(Obstacle));
    memmove(env->poses.items + index + 1, env->poses.items + index, later * sizeof(Posed));
    env->poses.count = ++env->obstacles.count;
    env->obstacles.items[index] = (Obstacle){.slot = slot};
    env->poses.items[index] = (Posed){.record = NO_RECORD};
    env->removed_count++;
    if (later)
        env->edited.count = 0; /* its indices are out of date */
    else
        env->end_slot = (int64_t)slot + 1;
    return index;
}

void env_put(Env *env, Obstacle obstacle, const float pose[7])
{
    size_t index = index_from(env, obstacle.slot);
    if (index == env->obstacles.count || env->obstacles.items[index].slot != obstacle.slot)
        index = insert_entry(env, obstacle.slot);
    else if (env->obstacles.items[index].kind)
        env_remove(env, index);
    env->obstacles.items[index] = obstacle;
    env->removed_count--;
    env->section_counts[obstacle_section(&obstacle)]++;
    env->marked_count += obstacle_is_marked(&obstacle);
    env->first_in_use = index < env->first_in_use ? (uint32_t)index : env->first_in_use;
    env->next_slot = obstacle.slot < env->next_slot ? env->next_slot : (int64_t)obstacle.slot + 1;
    index_name(env, &obstacle);
    env_move(env, index, pose);
    mark_reshaped(env, index);
}

void env_enable(Env *env, size_t index, bool enabled)
{
    Obstacle *obstacle = env->obstacles.items + index;
    env->section_counts[obstacle_section(obstacle)]--;
    obstacle->flags = (obstacle->flags & ~(uint32_t)LW_OBSTACLE_DISABLED) | (enabled ? 0 : LW_OBSTACLE_DISABLED);
    env->section_counts[obstacle_section(obstacle)]++;
    mark_reshaped(env, index);
}

void env_pad(Env *env, size_t index, float padding)
{
    Obstacle *obstacle = env->obstacles.items + index;
    env->marked_count -= obstacle_is_marked(obstacle);
    obstacle->padding = padding;
    env->marked_count += obstacle_is_marked(obstacle);
    env->rules_changed = true;
}

void env_remove(Env *env, size_t index)
{
    Obstacle *obstacle = env->obstacles.items + index;
    if (obstacle->name && env->names.places)
        map_erase(env->names, name_entry(env, obstacle->name));
    env->section_counts[obstacle_section(obstacle)]--;
    env->marked_count -= obstacle_is_marked(obstacle);
    obstacle_release(obstacle);
    env->removed_count++;
    while (env->first_in_use < env->obstacles.count && !env->obstacles.items[env->first_in_use].kind)
        env->first_in_use++;
    mark_reshaped(env, index);
}

void env_compact(Env *env)
{
    if (!env->removed_count)
        return;
    size_t kept = 0;
    for (size_t index = 0; index < env->obstacles.count; index++) {
        Posed posed = env->poses.items[index];
        if (env->obstacles.items[index].kind) {
            env->obstacles.items[kept] = env->obstacles.items[index];
            env->poses.items[kept++] = posed;
        } else {
            env->must_rewrite |= posed.record != NO_RECORD; /* nothing else knows that its record has to go */
            env->edit_count -= posed.moved | posed.reshaped;
        }
    }
    env->obstacles.count = env->poses.count = kept;
    env->removed_count = env->first_in_use = 0;
    env->end_slot = kept ? (int64_t)env->obstacles.items[kept - 1].slot + 1 : 0;
    env->edited.count = 0;
}

RuleSet *env_swap_rules(Env *env, RuleSet *rules)
{
    RuleSet *old = env->rules;
    env->rules = rules;
    env->rules_changed = true;
    return old;
}

/* ---- Whole environments ---- */

static void take_obstacles(Env *env, Env from)
{
    from.awaits_commit = env->awaits_commit;
    from.packed = env->packed;
    from.must_rewrite = true;
    *env = from;
    for (size_t index = 0; index < env->poses.count; index++)
        env->poses.items[index].record = NO_RECORD;
}

void env_swap(Env *env, Env *other)
{
    Env own = *env;
    take_obstacles(env, *other);
    take_obstacles(other, own);
}

void env_replace(Env *env, Env *from)
{
    Env old = *env;
    take_obstacles(env, from ? *from : (Env){0});
    if (from)
        *from = (Env){0};
    for (size_t index = 0; index < old.obstacles.count; index++)
        obstacle_release(old.obstacles.items + index);
    free(old.obstacles.items);
    free(old.poses.items);
    free(old.edited.items);
    free(old.names.entries);
    rule_set_release(old.rules);
}

bool env_copy(Env *into_empty, const Env *from)
{
    if (!env_reserve(into_empty, env_count(from)))
        return false;
    for (size_t index = 0; index < from->obstacles.count; index++) {
        Obstacle copy;
        if (!from->obstacles.items[index].kind)
            continue;
        if (!obstacle_copy(&copy, from->obstacles.items + index))
            return false;
        env_put(into_empty, copy, from->poses.items[index].pose);
    }
    into_empty->next_slot = from->next_slot;
    into_empty->next_identity = from->next_identity;
    into_empty->rules = rule_set_retain(from->rules);
    return true;
}
