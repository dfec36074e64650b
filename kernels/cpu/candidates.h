/* What the steps between the packets and the queue of pairs share while one checker works on a tile. */
#pragma once

#include "broadphase/broad_phase.h"
#include "cpu/lists.h"
#include "cpu/packets.h"

enum {
    MOST_CANDIDATES = 256, /* the list is emptied once it holds this many */
    CANDIDATE_ROOM = MOST_CANDIDATES + MOST_PACKETS + 2 * BLOCK_BOXES
};

/* Under every squared gap between two AABBs. A search with this reach finds nothing. */
#define NO_GAP (-1.0f)

/* What becomes of the candidates that a pass of the broad phase finds. */
typedef enum Pass {
    PASS_SEED, /* each sphere keeps the one whose proxy is nearest, as its seed */
    PASS_CULL  /* each sphere queues those that may be under its limit, except for its seed */
} Pass;

/* One checker's obstacles in one environment. */
typedef struct ObstacleTable {
    const AabbBlock *blocks;
    uint32_t count;
    ProxyId first_proxy;
    float packet_extent; /* as in Table */
} ObstacleTable;

/* Consecutive packets that search the same table. */
typedef struct TableRun {
    ObstacleTable table;
    PacketRange packets;
} TableRun;

typedef struct TileCheck {
    Tile *tile;
    const Packets *packets;
    Pass pass;
    bool seeded; /* whether `seeds` is in use */
    int run_count, candidate_count, loose_count;
    TableRun runs[MOST_PACKETS]; /* none has an empty table */

    /* For each packet: a pass finds the AABBs whose squared gap to the packet's is over the first of these, and at
     * most the second. */
    float searched_squared[MOST_PACKETS + LW_LANES], reach_squared[MOST_PACKETS + LW_LANES];

    /* Candidates: a packet, and an obstacle whose AABB is near the packet's. */
    uint32_t candidate_packets[CANDIDATE_ROOM];
    ProxyId candidate_proxies[CANDIDATE_ROOM];

    /* For each sphere: the obstacle that the narrow phase tries first, and the signed square of the distance from
     * the centre to its proxy. */
    LW_ALIGN(64) ProxyId seeds[TILE_ROOM];
    float seed_squares[TILE_ROOM];

    int32_t loose[TILE_ROOM]; /* the spheres that go through the broad phase one by one */
} TileCheck;

LW_INLINE ObstacleTable obstacle_table(WorldParams world, const EnvParams *env, Checker checker)
{
    Table table = lw_ldg(env->tables + checker);
    size_t offset = (size_t)((const char *)table_proxies(env, table) - (const char *)world.env_offsets);
    LW_ASSERT(offset % ENV_UNIT == 0 && offset / ENV_UNIT <= UINT32_MAX - table.count);
    return (ObstacleTable){table_blocks(env, table), table.count, (ProxyId)(offset / ENV_UNIT), table.packet_extent};
}

LW_INLINE Aabb table_aabb(const ObstacleTable *table, uint32_t index)
{
    const AabbBlock *block = table->blocks + index / BLOCK_BOXES;
    uint32_t place = index % BLOCK_BOXES;
    return (Aabb){{lw_ldg(block->low[0] + place), lw_ldg(block->low[1] + place), lw_ldg(block->low[2] + place)},
                  {lw_ldg(block->high[0] + place), lw_ldg(block->high[1] + place), lw_ldg(block->high[2] + place)}};
}

/* Whether a proxy's distance is the very distance asked for, and not just a bound on it. */
LW_INLINE bool proxies_are_exact(const Tile *tile)
{
    return !tile->swept && !tile->padded && tile->checker == CHECKER_PRIM;
}

/* Finds and reduces each sphere's seed, and leaves the runs and the reaches with which the rest are culled. */
void ISA_NAME(reduce_seeds)(TileCheck *check);
/* Runs `check->pass` over the packets of every run. This and the next three may leave pairs in the queue. */
void ISA_NAME(broad_phase_packets)(TileCheck *check);
void ISA_NAME(seed_loose_spheres)(TileCheck *check);
void ISA_NAME(cull_loose_spheres)(TileCheck *check);
/* Empties the list of candidates, as `check->pass` says. */
void ISA_NAME(try_candidates)(TileCheck *check);

/* To be called after each append to the queue. */
LW_INLINE void queue_grew(Tile *tile, int pair_count)
{
    LW_ASSERT(pair_count + MOST_LANES <= QUEUE_ROOM);
    tile->pair_count = pair_count;
    if (LW_UNLIKELY(pair_count >= QUEUE_PAIRS))
        ISA_NAME(reduce_pairs)(tile);
}
