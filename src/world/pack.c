/* Lays an environment out, and writes all of it. */
#define LW_MOST_LANES 1

#include "world/sections.h"

size_t ordering_room(const Env *env)
{
    return env->obstacles.count + 1;
}

/* With spare records, the largest environments would not fit in 2^32 bytes. */
static bool wants_spare_records(const Env *env)
{
    return env->edited_singly && env_count(env) > SMALL_ENV && env_count(env) <= MOST_OBSTACLES / 2;
}

/* The room of a section in an environment with spare records. */
static uint32_t room_to_grow(const Env *env, int section)
{
    uint32_t count = env->section_counts[section], groups = divide_up(count, GROUP_FILL);
    if (section == DISABLED_SECTION)
        return 2 * count + (uint32_t)env_count(env) / OBSTACLES_PER_EDIT;
    if (count > FLAT_BOXES)
        return (groups + groups / 4 + 1) * GROUP_RECORDS;
    return 2 * count + 8 < FLAT_BOXES ? 2 * count + 8 : FLAT_BOXES;
}

bool env_fits_its_records(const Env *env)
{
    bool fits = env->packed.has_spare_records;
    for (int section = 0; section < SECTION_COUNT; section++) {
        uint32_t count = env->section_counts[section], room = section_room(env, section),
                 groups = divide_up(count, GROUP_FILL);
        /* Enough must stay free that sorting or compacting the section is rare. */
        if (section == DISABLED_SECTION)
            fits &= count + count / 4 <= room;
        else if (section_is_sorted(env, section))
            fits &= (groups + groups / 8) * GROUP_RECORDS <= room && count >= room / 16;
        else
            fits &= count <= room;
    }
    return fits;
}

/* What queries read comes first, and each checker's AABBs sit together. It sets all of `packed` but its place. */
static void lay_out(const Env *env, Packed *packed, EnvParams *params)
{
    packed->has_spare_records = wants_spare_records(env);
    uint32_t rooms[SECTION_COUNT], records = 0;
    for (int section = 0; section < SECTION_COUNT; section++) {
        rooms[section] = packed->has_spare_records ? room_to_grow(env, section) : env->section_counts[section];
        packed->section_starts[section + 1] = records += rooms[section];
    }
    *params = (EnvParams){.record_count = records, .slot_places = records + records / 2 + 1};
    size_t end = sizeof *params;
    for (int checker = 0; checker < CHECKER_COUNT; checker++) {
        Levels levels = levels_for(rooms[checker]);
        params->tables[checker].blocks = (uint32_t)end;
        end += (levels.low + levels.middle + levels.top) * sizeof(AabbBlock);
    }
    params->proxies = (uint32_t)end;
    params->local_poses = (uint32_t)(end += records * (sizeof(ObstacleProxy) + sizeof(Detail)));
    params->slots = (uint32_t)(end += records * sizeof(LocalPose));
    end += params->slot_places * sizeof(MapEntry);
    for (int checker = 0; checker < CHECKER_COUNT; checker++) {
        params->tables[checker].proxies =
            params->proxies + packed->section_starts[checker] * (uint32_t)sizeof(ObstacleProxy);
        params->sorted_spans[checker] = (uint32_t)end;
        end += levels_for(rooms[checker]).middle * sizeof(SortedSpans);
    }
    packed->bytes = packed->rules_offset = round_up(end, ENV_UNIT);
    LW_ASSERT(packed->bytes <= UINT32_MAX && records < NO_RECORD);
}

size_t env_bytes(const Env *env)
{
    Packed packed = {0};
    EnvParams params;
    lay_out(env, &packed, &params);
    return packed.bytes + env_rules_bytes(env);
}

void env_write(const Packer *given)
{
    Packer packer = {given->env, given->params, given->ordering, NULL};
    Env *env = packer.env;
    lay_out(env, &env->packed, packer.params);
    note_written(given, packer.params, env->packed.bytes);
    IndexMap slots = env_slot_map(packer.params);
    memset(slots.entries, 0, slots.places * sizeof(MapEntry));
    for (size_t index = 0; index < env->poses.count; index++) {
        Posed *posed = env->poses.items + index;
        posed->record = NO_RECORD;
        posed->moved = posed->reshaped = false;
    }
    env->packed.disabled_used = 0;
    env->packed.has_device_poses = false;
    for (int section = 0; section < SECTION_COUNT; section++) {
        Members members = {packer.ordering->order.items, 0};
        for (uint32_t index = 0; members.count < env->section_counts[section]; index++)
            if (env->obstacles.items[index].kind && obstacle_section(env->obstacles.items + index) == section)
                members.items[members.count++].index = index;
        if (members.count)
            write_section(&packer, section, members);
    }
}
