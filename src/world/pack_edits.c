/* Brings a committed environment up to date at the cost of what changed.
 *
 * A few edits are made one by one, and an obstacle that moves out of its leaf's neighbourhood is taken out and inserted
 * again. When many obstacles move at once they are all refitted in place, and a table is sorted again if drift.h says
 * so. */
#define LW_MOST_LANES 1

#include "world/sections.h"

/* The factor by which a single move may stretch a leaf. */
#define ALLOWED_STRETCH 1.25f

static bool edits_are_few(const Env *env)
{
    return (size_t)env->edit_count * OBSTACLES_PER_EDIT <= env_count(env);
}

/* The next obstacle that is `moved` or `reshaped`, or -1. Start with *cursor at 0. */
static inline ptrdiff_t next_edited(const Env *env, size_t *cursor)
{
    if (env->edited.count == env->edit_count)
        return *cursor < env->edited.count ? (ptrdiff_t)env->edited.items[(*cursor)++] : -1;
    for (; *cursor < env->poses.count; ++*cursor)
        if (env->poses.items[*cursor].moved | env->poses.items[*cursor].reshaped)
            return (ptrdiff_t)(*cursor)++;
    return -1;
}

#define EACH_EDITED(index, env) \
    for (size_t index##_cursor = 0, index; (ptrdiff_t)((index) = (size_t)next_edited(env, &index##_cursor)) >= 0;)

static int section_of_record(const Env *env, uint32_t record)
{
    int section = 0;
    while (record >= section_start(env, section + 1))
        section++;
    return section;
}

static uint32_t leaf_of_record(const Env *env, int checker, uint32_t record)
{
    return (record - section_start(env, checker)) / BLOCK_BOXES;
}

/* Whether a moved obstacle no longer belongs in its leaf. */
static bool strays_from_leaf(const Env *env, const EnvParams *params, size_t index)
{
    uint32_t record = env->poses.items[index].record;
    int checker = section_of_record(env, record);
    if (!section_is_sorted(env, checker))
        return false;
    ObstacleProxy proxy = *record_proxy(params, record);
    proxy_place(&proxy, record_local_pose(params, record), env->poses.items[index].pose);
    uint32_t leaf = leaf_of_record(env, checker, record);
    Aabb box = blocks_get(section_blocks(params, checker) + levels_for(params->tables[checker].count).low, leaf);
    return aabb_span(aabb_join(box, proxy_box(&proxy))) >
           ALLOWED_STRETCH * sorted_spans(params, checker, leaf / BLOCK_BOXES)->leaves[leaf % BLOCK_BOXES];
}

void env_plan_commit(Env *env, const EnvParams *params)
{
    env->must_rewrite |= !params;
    if (!env->must_rewrite && env_rules_are_stale(env))
        env->must_rewrite = env->packed.rules_offset + env_rules_bytes(env) > env->packed.room;
    if (env->must_rewrite || env_count(env) <= SMALL_ENV || !edits_are_few(env)) {
        env->must_rewrite |= env->any_reshaped;
        return;
    }
    bool needs_records = env->any_reshaped;
    if (!needs_records && !env->packed.has_spare_records)
        EACH_EDITED(index, env)
    needs_records |= strays_from_leaf(env, params, index);
    env->edited_singly |= needs_records;
    env->must_rewrite = needs_records && !env_fits_its_records(env);
}

/* ---- Removing and moving ---- */

/* Returns the record's section. */
static int remove_record(const Packer *packer, size_t index)
{
    Env *env = packer->env;
    uint32_t record = env->poses.items[index].record;
    int section = section_of_record(env, record);
    IndexMap slots = env_slot_map(packer->params);
    MapEntry *first = map_find(slots, (uint32_t)env->obstacles.items[index].slot), *last = map_erase(slots, first);
    if (last < first) /* around the table's end */
        first = slots.entries, last = slots.entries + slots.places - 1;
    note_written(packer, first, (size_t)(last - first + 1) * sizeof *first);
    vacate_record(packer, section, record);
    env->poses.items[index].record = NO_RECORD;
    if (section_is_sorted(env, section)) {
        refit_above_leaf(packer, section, leaf_of_record(env, section, record), true);
        env->packed.edits_since_sorted[section]++;
    }
    return section;
}

/* Returns the record's table and sets its place there; NULL if it is disabled. */
static inline const Table *move_record(EnvParams *params, const Posed *posed, bool posed_on_device, uint32_t *place)
{
    const Table *table = env_place(params, posed->record, posed->pose, posed->own_frame, place);
    if (posed_on_device)
        record_local_pose(params, posed->record)->set_on_device = 0;
    if (LW_UNLIKELY(proxy_is_lost(record_proxy(params, posed->record))) && table)
        env_mark_broken(params, true);
    return table;
}

static void move_many(const Packer *packer)
{
    Env *env = packer->env;
    uint32_t place = 0;
    for (Posed *posed = env->poses.items; posed < env->poses.items + env->poses.count; posed++) {
        if (posed->moved && posed->record != NO_RECORD)
            move_record(packer->params, posed, env->packed.has_device_poses, &place);
        posed->moved = false; /* after its neighbours are read: a load cannot take them from a narrower store */
    }
    if (packer->written)
        note_written(packer, packer->params, env->packed.bytes);
    if (packer->params->record_count > FLAT_BOXES) {
        env_refit(packer->params, false, 0, 1);
        env_refit(packer->params, true, 0, 1);
    }
}

static void move_one(const Packer *packer, const Posed *posed)
{
    uint32_t place = 0;
    const Table *table = move_record(packer->params, posed, true, &place);
    note_written(packer, record_proxy(packer->params, posed->record), sizeof(ObstacleProxy));
    note_written(packer, record_local_pose(packer->params, posed->record), sizeof(LocalPose));
    if (!table)
        return;
    int checker = (int)(table - packer->params->tables);
    note_written(packer, section_blocks(packer->params, checker) + place / BLOCK_BOXES, sizeof(AabbBlock));
    if (section_is_sorted(packer->env, checker))
        refit_above_leaf(packer, checker, place / BLOCK_BOXES, false);
}

/* Every stale record goes before any new one comes, because inserting describes the neighbours anew. */
static void edit_few(const Packer *packer)
{
    Env *env = packer->env;
    uint32_t with_vacancies = 0;
    EACH_EDITED(index, env)
    {
        const Posed *posed = env->poses.items + index;
        if (posed->record == NO_RECORD)
            continue;
        if (posed->reshaped || (env->packed.has_spare_records && strays_from_leaf(env, packer->params, index)))
            with_vacancies |= 1u << remove_record(packer, index);
        else
            move_one(packer, posed);
    }
    EACH_EDITED(index, env)
    {
        if (env->obstacles.items[index].kind && env->poses.items[index].record == NO_RECORD)
            insert_record(packer, index);
        env->poses.items[index].moved = env->poses.items[index].reshaped = false;
    }
    /* Kernels take a flat table to have no vacancies. A sorted one slowly gets worse with each edit. */
    for (int checker = 0; checker < CHECKER_COUNT; checker++)
        if (section_is_sorted(env, checker) ? env->packed.edits_since_sorted[checker] > env->section_counts[checker] / 2
                                            : with_vacancies >> checker & 1)
            rewrite_section(packer, checker, -1);
}

void env_write_edits(const Packer *packer)
{
    Env *env = packer->env;
    bool few = edits_are_few(env), drifted = packer->params->device_flags & ENV_DRIFTED;
    LW_ASSERT(!env->any_reshaped || (few && env->packed.has_spare_records));
    (few ? edit_few : move_many)(packer);
    /* In a larger environment, a few moves were each checked by strays_from_leaf. */
    if (packer->params->record_count > FLAT_BOXES && (!few || drifted || env_count(env) <= SMALL_ENV))
        for (int checker = 0; checker < CHECKER_COUNT; checker++)
            if (section_is_sorted(env, checker) && (drifted || table_drift(packer->params, checker, 0, 1) > 1.0f))
                rewrite_section(packer, checker, -1);
    if (packer->params->needs & ENV_BROKEN)
        env_mark_broken(packer->params, env_has_lost_proxy(packer->params, 0, 1));
    packer->params->device_flags = 0;
    if (packer->written)
        note_written(packer, packer->params, sizeof *packer->params);
}
