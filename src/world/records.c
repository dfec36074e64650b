/* Writes single records, and the AABBs above them. See sections.h. */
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

ObstacleProxy obstacle_proxy(const Env *env, size_t index)
{
    ObstacleProxy proxy;
    LocalPose local_pose;
    Detail detail;
    describe(env, index, &proxy, &local_pose, &detail);
    return proxy;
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

void empty_boxes(AabbBlock *blocks, uint32_t first, uint32_t end)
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
