/* Puts an obstacle's proxy and AABB where a pose says, and refits the AABBs above. The host's commit and the
 * GPU's pose kernel both use it. It writes what queries read, so here that data is State.
 * It takes one obstacle at a time, so host code that defines LW_MOST_LANES as 1 first does less work. */
#pragma once

#include "layout/index_map.h"
#include "layout/query_args.h"
#include "shapes/primitive/support.h"

LW_INLINE bool pose_is_usable(const float pose[7])
{
    float norm = pose[3] * pose[3] + pose[4] * pose[4] + pose[5] * pose[5] + pose[6] * pose[6];
    return fabsf(pose[0]) + fabsf(pose[1]) + fabsf(pose[2]) < LARGEST_LENGTH && norm > 1e-20f && norm < 1e20f;
}

/* `local_pose` may be NULL if the proxy has the obstacle's own frame. An unusable pose leaves a NaN centre. */
LW_INLINE void proxy_place(ObstacleProxy *proxy, const LocalPose *local_pose, const float pose[7])
{
    Axes axes = axes_of_quaternion(lanes_of(pose[4]), lanes_of(pose[5]), lanes_of(pose[6]), lanes_of(pose[3]));
    Vec3 centre = vec3_of(float3_at(pose));
    if (local_pose) {
        Float4 turn = local_pose->turn;
        Axes own = axes_of_quaternion(lanes_of(turn.x), lanes_of(turn.y), lanes_of(turn.z), lanes_of(turn.w));
        Axes turned = {axes_combine(axes, own.x), axes_combine(axes, own.y), axes_combine(axes, own.z)};
        centre = vec3_add(centre, axes_combine(axes, vec3_of(local_pose->offset)));
        axes = turned;
    }
    Float3 x = vec3_first(axes.x), y = vec3_first(axes.y), z = vec3_first(axes.z), at = vec3_first(centre);
    Float4 x_axis = {x.x, x.y, x.z, pose_is_usable(pose) ? at.x : NAN};
    Float4 y_axis = {y.x, y.y, y.z, at.y}, z_axis = {z.x, z.y, z.z, at.z};
    proxy->x_axis = x_axis;
    proxy->y_axis = y_axis;
    proxy->z_axis = z_axis;
}

LW_INLINE bool proxy_is_lost(const ObstacleProxy *proxy)
{
    return proxy->x_axis.w != proxy->x_axis.w;
}

LW_INLINE Aabb proxy_box(const ObstacleProxy *proxy)
{
    return proxy_is_lost(proxy) ? aabb_empty() : proxy_aabb(*proxy);
}

LW_INLINE void blocks_set(AabbBlock *blocks, uint32_t index, Aabb box)
{
    AabbBlock *block = blocks + index / BLOCK_BOXES;
    index %= BLOCK_BOXES;
    block->low[0][index] = box.low.x;
    block->low[1][index] = box.low.y;
    block->low[2][index] = box.low.z;
    block->high[0][index] = box.high.x;
    block->high[1][index] = box.high.y;
    block->high[2][index] = box.high.z;
}

LW_INLINE Aabb blocks_get(const AabbBlock *blocks, uint32_t index)
{
    const AabbBlock *block = blocks + index / BLOCK_BOXES;
    index %= BLOCK_BOXES;
    Aabb box = {{block->low[0][index], block->low[1][index], block->low[2][index]},
                {block->high[0][index], block->high[1][index], block->high[2][index]}};
    return box;
}

LW_INLINE Aabb block_box(const AabbBlock *block)
{
    Aabb all = aabb_empty();
    for (uint32_t i = 0; i < BLOCK_BOXES; i++)
        all = aabb_join(all, blocks_get(block, i));
    return all;
}

/* Refits the AABB over one block of the lowest level, or of the middle one. */
LW_INLINE void refit_over_low(AabbBlock *blocks, Levels levels, uint32_t block)
{
    blocks_set(blocks + levels.low, block, block_box(blocks + block));
}

LW_INLINE void refit_over_middle(AabbBlock *blocks, Levels levels, uint32_t block)
{
    blocks_set(blocks + levels.low + levels.middle, block, block_box(blocks + levels.low + block));
}

LW_INLINE IndexMap env_slot_map(const EnvParams *env)
{
    IndexMap map = {AT_OFFSET(MapEntry, env, env->slots), env->slot_places};
    return map;
}

/* Moves a record and its own AABB. Returns its table and sets its index there; NULL if it is disabled. */
LW_INLINE const Table *env_place(EnvParams *env, uint32_t record, const float pose[7], bool own_frame, uint32_t *index)
{
    LW_ASSERT(record < env->record_count);
    ObstacleProxy *proxy = AT_OFFSET(ObstacleProxy, env, env->proxies) + record;
    proxy_place(proxy, own_frame ? NULL : AT_OFFSET(const LocalPose, env, env->local_poses) + record, pose);
    for (int checker = 0; checker < CHECKER_COUNT; checker++) {
        const Table *table = env->tables + checker;
        *index = record - (table->proxies - env->proxies) / (uint32_t)sizeof(ObstacleProxy);
        if (*index < table->count) {
            blocks_set(AT_OFFSET(AabbBlock, env, table->blocks), *index, proxy_box(proxy));
            return table;
        }
    }
    return NULL;
}

/* One worker's share, of `stride`, in refitting the middle level of every table, or then the top level. */
LW_INLINE void env_refit(EnvParams *env, bool over_middle, uint32_t worker, uint32_t stride)
{
    for (int checker = 0; checker < CHECKER_COUNT; checker++) {
        AabbBlock *blocks = AT_OFFSET(AabbBlock, env, env->tables[checker].blocks);
        Levels levels = levels_for(env->tables[checker].count);
        for (uint32_t block = worker; !over_middle && levels.middle && block < levels.low; block += stride)
            refit_over_low(blocks, levels, block);
        for (uint32_t block = worker; over_middle && levels.top && block < levels.middle; block += stride)
            refit_over_middle(blocks, levels, block);
    }
}

/* Whether this worker's share of the enabled obstacles has one without a usable pose. */
LW_INLINE bool env_has_lost_proxy(const EnvParams *env, uint32_t worker, uint32_t stride)
{
    bool lost = false;
    for (int checker = 0; checker < CHECKER_COUNT; checker++)
        for (uint32_t index = worker; index < env->tables[checker].count; index += stride)
            lost |= proxy_is_lost(AT_OFFSET(const ObstacleProxy, env, env->tables[checker].proxies) + index);
    return lost;
}

LW_INLINE void env_mark_broken(EnvParams *env, bool broken)
{
    env->needs = (env->needs & ~ENV_BROKEN) | (broken ? ENV_BROKEN : 0);
}
