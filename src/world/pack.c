#define LW_MOST_LANES 1

#include "world/pack.h"

#include "broadphase/refit.h"
#include "world/kinds.h"

/* Disabled obstacles are filed after the last checker's. */
enum { DISABLED = CHECKER_COUNT };

static int file_of(const Obstacle *obstacle)
{
    return obstacle->flags & LW_OBSTACLE_DISABLED ? DISABLED : (int)kind_of(obstacle->kind)->checker;
}

static uint32_t block_total(uint32_t count)
{
    Levels levels = levels_for(count);
    return levels.low + levels.middle + levels.top;
}

/* What queries read comes first, and each checker's boxes sit together. Returns the size. */
static size_t lay_out(const Env *env, EnvParams *params)
{
    uint32_t counts[DISABLED + 1] = {0}, records = (uint32_t)env->obstacles.count;
    for (uint32_t i = 0; i < records; i++)
        counts[file_of(env->obstacles.items + i)]++;
    *params = (EnvParams){.record_count = records, .proxies = sizeof *params};
    for (int checker = 0; checker < CHECKER_COUNT; checker++) {
        params->tables[checker] = (Table){.count = counts[checker], .blocks = params->proxies};
        params->proxies += block_total(counts[checker]) * (uint32_t)sizeof(AabbBlock);
        params->needs |= (uint32_t)(counts[checker] > 0) << checker;
    }
    for (uint32_t checker = 0, first = 0; checker < CHECKER_COUNT; first += counts[checker++])
        params->tables[checker].proxies = params->proxies + first * (uint32_t)sizeof(ObstacleProxy);
    params->local_poses = params->proxies + records * (uint32_t)(sizeof(ObstacleProxy) + sizeof(Detail));
    params->slots = params->local_poses + records * (uint32_t)sizeof(LocalPose);
    return round_up(params->slots + records * sizeof(SlotEntry), ENV_UNIT);
}

size_t env_bytes(const Env *env)
{
    EnvParams params;
    return lay_out(env, &params);
}

bool env_needs_writing(const Env *env)
{
    /* Sorting costs about as much as moving everything a few times. */
    return env->change == RESHAPED ||
           (env->obstacles.count > FLAT_BOXES && env->moves_since_sorted > 16 * env->obstacles.count);
}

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

/* Median cuts at whole blocks, so that the obstacles under each box lie together. */
static void cut_into_blocks(Ranked *order, size_t count, const Float3 *centres)
{
    if (count <= BLOCK_BOXES)
        return;
    Aabb box = aabb_empty();
    for (size_t i = 0; i < count; i++)
        box = aabb_join(box, (Aabb){centres[order[i].index], centres[order[i].index]});
    Float3 extent = aabb_size(box);
    float longest = float3_largest(extent);
    for (size_t i = 0; i < count; i++) {
        Float3 centre = centres[order[i].index];
        order[i].key = extent.x == longest ? centre.x : extent.y == longest ? centre.y : centre.z;
    }
    size_t unit = BLOCK_BOXES;
    while (unit * BLOCK_BOXES < count)
        unit *= BLOCK_BOXES;
    size_t left = round_up(count / 2, unit) < count ? round_up(count / 2, unit) : unit;
    select_rank(order, count, left);
    cut_into_blocks(order, left, centres);
    cut_into_blocks(order + left, count - left, centres);
}

static void order_records(const Env *env, Ordering ordering)
{
    size_t end = 0;
    for (int file = 0; file <= DISABLED; file++) {
        size_t first = end;
        for (uint32_t i = 0; i < env->obstacles.count; i++)
            if (file_of(env->obstacles.items + i) == file)
                ordering.order[end++].index = i;
        if (file == DISABLED || end - first <= FLAT_BOXES)
            continue;
        for (size_t i = first; i < end; i++) {
            ObstacleProxy proxy;
            LocalPose local_pose;
            Detail detail;
            describe(env, ordering.order[i].index, &proxy, &local_pose, &detail);
            ordering.centres[ordering.order[i].index] =
                proxy_is_lost(&proxy) ? (Float3){0} : float3_of(proxy.x_axis.w, proxy.y_axis.w, proxy.z_axis.w);
        }
        cut_into_blocks(ordering.order + first, end - first, ordering.centres);
    }
}

/* A packet pays for every block that its box meets, so the typical block's size is the measure. */
static float packet_extent(const AabbBlock *blocks, uint32_t count, Ranked *scratch)
{
    uint32_t low = levels_for(count).low;
    for (uint32_t block = 0; block < low; block++)
        scratch[block].key = float3_largest(aabb_size(block_box(blocks + block)));
    select_rank(scratch, low, low / 2);
    return 1.5f * scratch[low / 2].key;
}

static void write_boxes(EnvParams *params, Ranked *scratch)
{
    for (Table *table = params->tables; table < params->tables + CHECKER_COUNT; table++) {
        AabbBlock *blocks = AT_OFFSET(AabbBlock, params, table->blocks);
        const ObstacleProxy *proxies = AT_OFFSET(const ObstacleProxy, params, table->proxies);
        for (uint32_t i = 0; i < block_total(table->count) * BLOCK_BOXES; i++)
            blocks_set(blocks, i, i < table->count ? proxy_box(proxies + i) : aabb_empty());
        if (table->count > FLAT_BOXES)
            table->packet_extent = packet_extent(blocks, table->count, scratch);
    }
    env_refit(params, false, 0, 1);
    env_refit(params, true, 0, 1);
}

void env_write(Env *env, EnvParams *params, Ordering ordering)
{
    lay_out(env, params);
    order_records(env, ordering);
    ObstacleProxy *proxies = AT_OFFSET(ObstacleProxy, params, params->proxies);
    Detail *details = (Detail *)(proxies + params->record_count);
    for (uint32_t record = 0; record < params->record_count; record++) {
        uint32_t index = ordering.order[record].index;
        Posed *posed = env->poses.items + index;
        posed->own_frame = describe(env, index, proxies + record,
                                    AT_OFFSET(LocalPose, params, params->local_poses) + record, details + record);
        posed->record = record;
        posed->moved = false;
        proxies[record].link |= (uint32_t)((char *)(details + record) - (char *)(proxies + record));
        AT_OFFSET(SlotEntry, params, params->slots)[index] = (SlotEntry){details[record].slot, record};
    }
    write_boxes(params, ordering.order);
    env_mark_broken(params, env_has_lost_proxy(params, 0, 1));
    env->moves_since_sorted = env->end_moved = 0;
}

void env_write_moves(Env *env, EnvParams *params, bool posed_on_device)
{
    /* For few moves, refitting the boxes above each is less work than refitting all. */
    bool few = (size_t)(env->end_moved - env->first_moved) * BLOCK_BOXES < params->record_count;
    for (Posed *posed = env->poses.items + env->first_moved; posed < env->poses.items + env->end_moved; posed++) {
        if (!posed->moved)
            continue;
        uint32_t record = posed->record, index = 0;
        const Table *table = env_place(params, record, posed->pose, posed->own_frame, &index);
        posed->moved = false; /* after its neighbours are read: a load cannot take them from a narrower store */
        env->moves_since_sorted++;
        if (posed_on_device)
            AT_OFFSET(LocalPose, params, params->local_poses)[record].set_on_device = 0;
        if (!few || !table || table->count <= FLAT_BOXES)
            continue;
        Levels levels = levels_for(table->count);
        refit_over_low(AT_OFFSET(AabbBlock, params, table->blocks), levels, index / BLOCK_BOXES);
        if (levels.top)
            refit_over_middle(AT_OFFSET(AabbBlock, params, table->blocks), levels, index / BLOCK_BOXES / BLOCK_BOXES);
    }
    if (!few && params->record_count > FLAT_BOXES) {
        env_refit(params, false, 0, 1);
        env_refit(params, true, 0, 1);
    }
    if (params->needs & ENV_BROKEN)
        env_mark_broken(params, env_has_lost_proxy(params, 0, 1));
    env->end_moved = 0;
}

void env_read_poses(Env *env, const EnvParams *params)
{
    const LocalPose *local_poses = AT_OFFSET(const LocalPose, params, params->local_poses);
    for (Posed *posed = env->poses.items; posed < env->poses.items + env->poses.count; posed++)
        if (posed->record != NO_RECORD && !posed->moved && local_poses[posed->record].set_on_device)
            memcpy(posed->pose, local_poses[posed->record].pose, sizeof posed->pose);
}
