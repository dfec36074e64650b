/* Sorts obstacles in space, and writes them a leaf, a group or a section at a time. See sections.h. */
#define LW_MOST_LANES 1

#include "world/sections.h"

/* ---- Sorting in space ---- */

/* How members are divided into runs: of `full` each with a shorter last one, or evenly if `full` is 0. */
typedef struct Cut {
    Members members;
    uint32_t parts, full;
} Cut;

static size_t part_start(Cut cut, uint32_t part)
{
    return !cut.full || part == cut.parts ? cut.members.count * part / cut.parts : (size_t)part * cut.full;
}

static Members part_of(Cut cut, uint32_t first, uint32_t end)
{
    return (Members){cut.members.items + part_start(cut, first), part_start(cut, end) - part_start(cut, first)};
}

Members even_part(Members members, uint32_t parts, uint32_t part)
{
    return part_of((Cut){members, parts, 0}, part, part + 1);
}

/* Halves the parts from `first` to before `end` along their longest axis, again and again. */
static void cut_parts(Cut cut, const Float3 *centres, uint32_t first, uint32_t end)
{
    if (end - first < 2)
        return;
    Members members = part_of(cut, first, end);
    Aabb box = aabb_empty();
    for (const Ranked *member = members.items; member < members.items + members.count; member++)
        box = aabb_join(box, (Aabb){centres[member->index], centres[member->index]});
    Float3 extent = aabb_size(box);
    float longest = float3_largest(extent);
    for (Ranked *member = members.items; member < members.items + members.count; member++) {
        Float3 centre = centres[member->index];
        member->key = extent.x == longest ? centre.x : extent.y == longest ? centre.y : centre.z;
    }
    uint32_t middle = (first + end + 1) / 2;
    select_rank(members.items, members.count, part_of(cut, first, middle).count);
    cut_parts(cut, centres, first, middle);
    cut_parts(cut, centres, middle, end);
}

static void find_centres(const Packer *packer, Members members)
{
    for (const Ranked *member = members.items; member < members.items + members.count; member++) {
        ObstacleProxy proxy = obstacle_proxy(packer->env, member->index);
        packer->ordering->centres.items[member->index] =
            proxy_is_lost(&proxy) ? (Float3){0} : float3_of(proxy.x_axis.w, proxy.y_axis.w, proxy.z_axis.w);
    }
}

void cut_evenly(const Packer *packer, Members members, uint32_t parts)
{
    find_centres(packer, members);
    cut_parts((Cut){members, parts, 0}, packer->ordering->centres.items, 0, parts);
}

static Cut cut_into(const Packer *packer, Members members, uint32_t fill, uint32_t full)
{
    bool spare = packer->env->packed.has_spare_records;
    Cut cut = {members, divide_up(members.count, spare ? fill : full), spare ? 0 : full};
    cut.parts = full == BLOCK_BOXES && cut.parts > BLOCK_BOXES ? BLOCK_BOXES : cut.parts;
    cut_parts(cut, packer->ordering->centres.items, 0, cut.parts);
    return cut;
}

/* ---- Leaves, groups and sections ---- */

void write_leaf(const Packer *packer, int checker, uint32_t leaf, Members members)
{
    LW_ASSERT(members.count <= BLOCK_BOXES);
    uint32_t first = section_start(packer->env, checker) + leaf * BLOCK_BOXES;
    for (uint32_t i = 0; i < members.count; i++)
        write_record(packer, checker, first + i, members.items[i].index);
    for (uint32_t i = (uint32_t)members.count; packer->env->packed.has_spare_records && i < BLOCK_BOXES; i++)
        vacate_record(packer, checker, first + i);
}

void write_group(const Packer *packer, int checker, uint32_t group, Members members)
{
    Cut cut = cut_into(packer, members, LEAF_FILL, BLOCK_BOXES);
    for (uint32_t leaf = 0; leaf < BLOCK_BOXES; leaf++)
        write_leaf(packer, checker, group * BLOCK_BOXES + leaf,
                   leaf < cut.parts ? part_of(cut, leaf, leaf + 1) : (Members){0});
}

static int by_index(const void *a, const void *b)
{
    return (int)((const Ranked *)a)->index - (int)((const Ranked *)b)->index;
}

static void write_list(const Packer *packer, int section, Members members)
{
    bool in_order = true;
    for (size_t i = 1; i < members.count; i++)
        in_order &= members.items[i - 1].index < members.items[i].index;
    if (!in_order && section != DISABLED_SECTION)
        qsort(members.items, members.count, sizeof *members.items, by_index);
    for (uint32_t i = 0; i < members.count; i++)
        write_record(packer, section, section_start(packer->env, section) + i, members.items[i].index);
    *section_used(packer, section) = (uint32_t)members.count;
}

static void write_sorted_table(const Packer *packer, int checker, Members members)
{
    find_centres(packer, members);
    Cut cut = cut_into(packer, members, GROUP_FILL, GROUP_RECORDS);
    for (uint32_t group = 0; group < cut.parts; group++)
        write_group(packer, checker, group, part_of(cut, group, group + 1));
    *section_used(packer, checker) =
        packer->env->packed.has_spare_records ? cut.parts * GROUP_RECORDS : (uint32_t)members.count;
    packer->env->packed.edits_since_sorted[checker] = 0;
}

void write_section(const Packer *packer, int section, Members members)
{
    bool sorted = section_is_sorted(packer->env, section);
    (sorted ? write_sorted_table : write_list)(packer, section, members);
    uint32_t used = *section_used(packer, section);
    LW_ASSERT(used <= section_room(packer->env, section));
    if (section == DISABLED_SECTION)
        return;
    packer->params->needs = (packer->params->needs & ~(1u << section)) | (uint32_t)(used > 0) << section;
    AabbBlock *blocks = section_blocks(packer->params, section);
    empty_boxes(blocks, used, blocks_for(used) * BLOCK_BOXES);
    if (sorted)
        refit_table(packer, section);
}
