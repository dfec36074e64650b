/* Adds an obstacle to a committed environment in place. In a sorted table this works as in an R-tree: the obstacle
 * joins the leaf that suits it best, a full leaf is split, and so is a full group. */
#define LW_MOST_LANES 1

#include "world/sections.h"

/* A group with more obstacles than this is split, rather than sorted again. */
enum { FULL_GROUP = GROUP_FILL + BLOCK_BOXES / 2 };

/* The obstacles of some of a section's records, and one more unless `extra` is -1. */
static Members members_with(const Packer *packer, int section, uint32_t first, uint32_t count, ptrdiff_t extra)
{
    first += section_start(packer->env, section);
    Members members = members_of_records(packer, first, first + count);
    if (extra >= 0)
        members.items[members.count++].index = (uint32_t)extra;
    return members;
}

void rewrite_section(const Packer *packer, int section, ptrdiff_t extra)
{
    Members members = members_with(packer, section, 0, *section_used(packer, section), extra);
    note_written(packer, packer->params, members.count > FLAT_BOXES ? packer->env->packed.bytes : 0);
    write_section(packer, section, members);
}

static bool aabb_is_empty(Aabb box)
{
    return box.low.x > box.high.x;
}

/* What it costs to put `box` under `parent`: the growth, and a little for size, so that a plane attracts nothing. */
static float joining_cost(Aabb parent, Aabb box)
{
    return aabb_is_empty(parent) ? INFINITY : aabb_span(aabb_join(parent, box)) - 0.875f * aabb_span(parent);
}

static uint32_t best_leaf(const EnvParams *params, int checker, Aabb box)
{
    Levels levels = levels_for(params->tables[checker].count);
    const AabbBlock *middle = section_blocks(params, checker) + levels.low;
    uint32_t best_group = 0, best = 0;
    float least = INFINITY;
    for (uint32_t group = 0; group < levels.middle; group++) {
        float cost =
            joining_cost(levels.top ? blocks_get(middle + levels.middle, group) : block_box(middle + group), box);
        best_group = cost < least ? group : best_group;
        least = smaller(cost, least);
    }
    least = INFINITY;
    for (uint32_t leaf = 0; leaf < BLOCK_BOXES; leaf++) {
        float cost = joining_cost(blocks_get(middle + best_group, leaf), box);
        best = cost < least ? leaf : best;
        least = smaller(cost, least);
    }
    return best_group * BLOCK_BOXES + best;
}

/* A bit for each vacant record of a leaf. */
static uint32_t vacancies(const Packer *packer, int checker, uint32_t leaf)
{
    uint32_t first = section_start(packer->env, checker) + leaf * BLOCK_BOXES, bits = 0;
    for (uint32_t i = 0; i < BLOCK_BOXES; i++)
        bits |= (uint32_t)(record_detail(packer->params, first + i)->slot < 0) << i;
    return bits;
}

/* Shares a full leaf and one more obstacle with a vacant leaf of its group. Returns false if there is none. */
static bool split_leaf(const Packer *packer, int checker, uint32_t leaf, size_t index)
{
    const AabbBlock *middle = section_blocks(packer->params, checker) + levels_for(*section_used(packer, checker)).low;
    uint32_t first = leaf / BLOCK_BOXES * BLOCK_BOXES, other = first;
    while (!aabb_is_empty(blocks_get(middle, other)) || vacancies(packer, checker, other) != (1u << BLOCK_BOXES) - 1)
        if (++other == first + BLOCK_BOXES)
            return false;
    Members members = members_with(packer, checker, leaf * BLOCK_BOXES, BLOCK_BOXES, (ptrdiff_t)index);
    cut_evenly(packer, members, 2);
    for (uint32_t half = 0; half < 2; half++) {
        write_leaf(packer, checker, half ? other : leaf, even_part(members, 2, half));
        refit_above_leaf(packer, checker, half ? other : leaf, true);
    }
    return true;
}

/* Sorts a group and one more obstacle again, or shares them with a new group. Returns false if there is no room. */
static bool regroup(const Packer *packer, int checker, uint32_t group, size_t index)
{
    Members members = members_with(packer, checker, group * GROUP_RECORDS, GROUP_RECORDS, (ptrdiff_t)index);
    uint32_t *used = section_used(packer, checker), parts = members.count > FULL_GROUP ? 2 : 1;
    if (parts == 2 && *used == section_room(packer->env, checker))
        return false;
    cut_evenly(packer, members, parts);
    write_group(packer, checker, group, even_part(members, parts, 0));
    if (parts == 2) {
        write_group(packer, checker, *used / GROUP_RECORDS, even_part(members, parts, 1));
        *used += GROUP_RECORDS;
        refit_table(packer, checker);
    }
    for (uint32_t leaf = 0; parts == 1 && leaf < BLOCK_BOXES; leaf++)
        refit_above_leaf(packer, checker, group * BLOCK_BOXES + leaf, true);
    return true;
}

void insert_record(const Packer *packer, size_t index)
{
    Env *env = packer->env;
    int section = obstacle_section(env->obstacles.items + index);
    uint32_t *used = section_used(packer, section), start = section_start(env, section);
    if (section == DISABLED_SECTION && *used < section_room(env, section)) {
        write_record(packer, section, start + (*used)++, (uint32_t)index);
        return;
    }
    if (!section_is_sorted(env, section)) {
        rewrite_section(packer, section, (ptrdiff_t)index);
        return;
    }
    env->packed.edits_since_sorted[section]++;
    ObstacleProxy proxy = obstacle_proxy(env, index);
    uint32_t leaf = best_leaf(packer->params, section, proxy_box(&proxy));
    uint32_t vacant = vacancies(packer, section, leaf);
    if (vacant) {
        write_record(packer, section, start + leaf * BLOCK_BOXES + (uint32_t)lowest_bit(vacant), (uint32_t)index);
        refit_above_leaf(packer, section, leaf, true);
    } else if (!split_leaf(packer, section, leaf, index) && !regroup(packer, section, leaf / BLOCK_BOXES, index)) {
        rewrite_section(packer, section, (ptrdiff_t)index);
    }
}
