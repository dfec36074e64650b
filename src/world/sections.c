#define LW_MOST_LANES 1

#include "world/sections.h"

#include "world/kinds.h"

/* Ranges that lie this close are copied to a GPU as one. */
enum { MERGE_WITHIN_BYTES = 32 << 10 };

void note_written(const Packer *packer, const void *first, size_t bytes)
{
    Written *written = packer->written;
    if (!written)
        return;
    size_t start = (size_t)((const char *)first - (const char *)packer->params), end = start + bytes;
    LW_ASSERT(end <= packer->env->packed.bytes);
    ByteRange *range = written->ranges;
    while (range < written->ranges + written->count &&
           (start > range->end + MERGE_WITHIN_BYTES || end + MERGE_WITHIN_BYTES < range->first))
        range++;
    if (range == written->ranges + MOST_WRITTEN_RANGES)
        *written = (Written){{{0, packer->env->packed.bytes}}, 1};
    else if (range == written->ranges + written->count)
        written->ranges[written->count++] = (ByteRange){start, end};
    else
        *range = (ByteRange){start < range->first ? start : range->first, end > range->end ? end : range->end};
}

/* ---- Records ---- */

/* Returns whether the proxy has the obstacle's own frame. */
static bool describe(const Env *env, size_t index, ObstacleProxy *proxy, LocalPose *local_pose, Detail *detail)
{
    const Obstacle *obstacle = env->obstacles.items + index;
    *proxy = (ObstacleProxy){0};
    *local_pose = (LocalPose){.turn = {0.0f, 0.0f, 0.0f, 1.0f}};
    *detail = (Detail){.slot = obstacle->slot, .groups = obstacle->groups};
    kind_of(obstacle->kind)->describe(obstacle, proxy, local_pose, detail);
    proxy_place(proxy, local_pose, env->poses.items[index].pose);
    Float3 offset = local_pose->offset;
    return local_pose->turn.x == 0.0f && local_pose->turn.y == 0.0f && offset.x == 0.0f && offset.y == 0.0f &&
           offset.z == 0.0f;
}

static ObstacleProxy obstacle_proxy(const Env *env, size_t index)
{
    ObstacleProxy proxy;
    LocalPose local_pose;
    Detail detail;
    describe(env, index, &proxy, &local_pose, &detail);
    return proxy;
}

Aabb obstacle_aabb(const Env *env, size_t index)
{
    ObstacleProxy proxy = obstacle_proxy(env, index);
    return proxy_box(&proxy);
}

static void finish_record(const Packer *packer, int section, uint32_t record, Aabb box)
{
    LW_ASSERT(record >= section_start(packer->env, section) && record < section_start(packer->env, section + 1));
    ObstacleProxy *proxy = record_proxy(packer->params, record);
    Detail *detail = record_detail(packer->params, record);
    LW_ASSERT(proxy->link <= PROXY_SHAPE_BITS && ((char *)detail - (char *)proxy) % (PROXY_SHAPE_BITS + 1) == 0);
    proxy->link |= (uint32_t)((char *)detail - (char *)proxy);
    note_written(packer, proxy, sizeof *proxy);
    note_written(packer, detail, sizeof *detail);
    if (section == DISABLED_SECTION)
        return;
    uint32_t place = record - section_start(packer->env, section);
    blocks_set(section_blocks(packer->params, section), place, box);
    note_written(packer, section_blocks(packer->params, section) + place / BLOCK_BOXES, sizeof(AabbBlock));
}

void write_record(const Packer *packer, int section, uint32_t record, uint32_t index)
{
    EnvParams *params = packer->params;
    ObstacleProxy *proxy = record_proxy(params, record);
    Posed *posed = packer->env->poses.items + index;
    posed->own_frame =
        describe(packer->env, index, proxy, record_local_pose(params, record), record_detail(params, record));
    posed->record = record;
    note_written(packer, record_local_pose(params, record), sizeof(LocalPose));
    finish_record(packer, section, record, proxy_box(proxy));
    if (proxy_is_lost(proxy) && section != DISABLED_SECTION)
        env_mark_broken(params, true);

    uint32_t slot = (uint32_t)packer->env->obstacles.items[index].slot;
    MapEntry *entry = map_find(env_slot_map(params), slot);
    *entry = (MapEntry){slot, record + 1};
    note_written(packer, entry, sizeof *entry);
}

void vacate_record(const Packer *packer, int section, uint32_t record)
{
    *record_proxy(packer->params, record) = (ObstacleProxy){
        {1.0f, 0.0f, 0.0f}, {0.0f, 1.0f, 0.0f}, {0.0f, 0.0f, 1.0f}, .size = {-INFINITY}, .link = SHAPE_CAPSULE};
    *record_detail(packer->params, record) = (Detail){.slot = -1};
    finish_record(packer, section, record, aabb_empty());
}

Members members_of_records(const Packer *packer, uint32_t first, uint32_t end)
{
    Members members = {packer->ordering->order.items, 0};
    for (uint32_t record = first; record < end; record++) {
        int32_t slot = record_detail(packer->params, record)->slot;
        if (slot >= 0)
            members.items[members.count++].index = (uint32_t)env_find_slot(packer->env, slot);
    }
    LW_ASSERT(members.count < packer->ordering->order.room);
    return members;
}

/* ---- The AABBs above the leaves ---- */

void refit_above_leaf(const Packer *packer, int checker, uint32_t leaf, bool as_sorted)
{
    AabbBlock *blocks = section_blocks(packer->params, checker);
    Levels levels = levels_for(packer->params->tables[checker].count);
    uint32_t group = leaf / BLOCK_BOXES;
    SortedSpans *spans = sorted_spans(packer->params, checker, group);
    refit_over_low(blocks, levels, leaf);
    note_written(packer, blocks + levels.low + group, sizeof *blocks);
    if (levels.top) {
        refit_over_middle(blocks, levels, group);
        note_written(packer, blocks + levels.low + levels.middle + group / BLOCK_BOXES, sizeof *blocks);
    }
    if (!as_sorted)
        return;
    spans->leaves[leaf % BLOCK_BOXES] = aabb_span(blocks_get(blocks + levels.low, leaf));
    spans->group = aabb_span(block_box(blocks + levels.low + group));
    note_written(packer, spans, sizeof *spans);
}

static void empty_boxes(AabbBlock *blocks, uint32_t first, uint32_t end)
{
    for (uint32_t place = first; place < end; place++)
        blocks_set(blocks, place, aabb_empty());
}

void refit_table(const Packer *packer, int checker)
{
    Table *table = packer->params->tables + checker;
    AabbBlock *blocks = section_blocks(packer->params, checker), *middle = blocks + levels_for(table->count).low;
    Levels levels = levels_for(table->count);
    empty_boxes(middle, 0, (levels.middle + levels.top) * BLOCK_BOXES);
    Ranked *sizes = packer->ordering->order.items;
    size_t filled = 0;
    for (uint32_t leaf = 0; leaf < levels.low; leaf++) {
        refit_over_low(blocks, levels, leaf);
        Aabb box = blocks_get(middle, leaf);
        sorted_spans(packer->params, checker, leaf / BLOCK_BOXES)->leaves[leaf % BLOCK_BOXES] = aabb_span(box);
        if (box.low.x <= box.high.x)
            sizes[filled++].key = float3_largest(aabb_size(box));
    }
    for (uint32_t group = 0; group < levels.middle; group++) {
        if (levels.top)
            refit_over_middle(blocks, levels, group);
        sorted_spans(packer->params, checker, group)->group = aabb_span(block_box(middle + group));
    }
    /* A packet pays for every leaf that its AABB meets, so the typical leaf's size is the measure. */
    select_rank(sizes, filled, filled / 2);
    table->packet_extent = filled ? 1.5f * sizes[filled / 2].key : 0.0f;
    note_written(packer, middle, (levels.middle + levels.top) * sizeof *middle);
    note_written(packer, sorted_spans(packer->params, checker, 0), levels.middle * sizeof(SortedSpans));
}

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
