/* Hits: obstacles whose boxes are near a packet or a single sphere. They are listed first and looked into
 * later, so that no loop branches on a test that it has only just started. */
#pragma once

#include "broadphase/broad_phase.h"
#include "cpu/tile.h"

typedef struct Hit {
    const ObstacleProxy *proxies; /* of one block */
    uint16_t near;                /* a bit for each of them */
    uint16_t lanes;               /* of the packet */
    int32_t first;                /* sphere */
} Hit;

enum { MOST_HITS = 256 };

typedef struct Hits {
    int count;
    Hit items[MOST_HITS];
} Hits;

typedef struct TileBroadPhase {
    Hits of_packets, of_spheres;
    /* A ball around each sphere's move. The radius is minus infinity if the sphere is off or bad. */
    LW_ALIGN(64) float x[TILE_ROOM];
    float y[TILE_ROOM], z[TILE_ROOM], spread[TILE_ROOM], radius[TILE_ROOM];
    Quad lows[TILE_SPHERES / LW_LANES], highs[TILE_SPHERES / LW_LANES]; /* each packet's box */
    float reach_squared;                                                /* of the query's limit */
    /* Distance mode: the tag of the obstacle that was tried first, and the least exact distance queued. */
    LW_ALIGN(64) int32_t seeds[TILE_ROOM];
    float queued[TILE_ROOM];
} TileBroadPhase;

/* Tells the proxies of one environment apart, and is never NO_SEED. */
LW_INLINE int32_t proxy_tag(const ObstacleProxy *proxy)
{
    return (int32_t)(uintptr_t)proxy;
}

enum { NO_SEED = -1 };

/* One checker's obstacles in one environment. */
typedef struct Scene {
    int32_t env;
    bool usable;
    Table table;
    const AabbBlock *blocks;
    const ObstacleProxy *proxies;
} Scene;

LW_INLINE Scene scene_of(const Tile *tile, int32_t env)
{
    const EnvParams *params = query_env(tile->args, tile->world, env);
    if (LW_UNLIKELY(!params))
        return (Scene){.env = env};
    Table table = lw_ldg(params->tables + tile->checker);
    return (Scene){env, true, table, table_blocks(params, table), table_proxies(params, table)};
}

void ISA_NAME(load_packets)(Tile *tile, TileBroadPhase *broad_phase);
/* Seeds or culls these spheres one by one, and queues their pairs. */
void ISA_NAME(broad_phase_per_sphere)(Tile *tile, TileBroadPhase *broad_phase, const int32_t *spheres, int count,
                                      bool seeding);

LW_INLINE Vec3 packet_centres(const TileBroadPhase *broad_phase, int first)
{
    return vec3(lanes_load(broad_phase->x + first), lanes_load(broad_phase->y + first),
                lanes_load(broad_phase->z + first));
}

LW_INLINE Lanes packet_spreads(const Tile *tile, const TileBroadPhase *broad_phase, int first)
{
    return tile->swept ? lanes_load(broad_phase->spread + first) : lanes_of(0.0f);
}

/* These empty their list into the tile's queue of pairs. */
void ISA_NAME(queue_packet_hits)(Tile *tile, TileBroadPhase *broad_phase);
void ISA_NAME(queue_sphere_hits)(Tile *tile, TileBroadPhase *broad_phase);

/* Returns whether the list is full. Empty hits are dropped later, so that nothing here waits for the test. */
LW_INLINE bool hits_add(Hits *hits, const ObstacleProxy *proxies, uint32_t near, int first, uint32_t lanes)
{
    hits->items[hits->count++] = (Hit){proxies, (uint16_t)near, (uint16_t)lanes, first};
    return LW_UNLIKELY(hits->count == MOST_HITS);
}

/* Appends first + lane for each of `lanes`, and may write a vector's length beyond. Returns the new count. */
LW_INLINE int append_lanes(int32_t *list, int count, int first, uint32_t lanes)
{
#if LW_LANES == 16
    _mm512_storeu_si512(list + count, _mm512_maskz_compress_epi32((__mmask16)lanes, (__m512i)(lane_numbers() + first)));
    return count + __builtin_popcount(lanes);
#else
    typedef int32_t Four __attribute__((vector_size(16)));
    static const Four places[16] = {{0}, {0},    {1},    {0, 1},    {2},    {0, 2},    {1, 2},    {0, 1, 2},
                                    {3}, {0, 3}, {1, 3}, {0, 1, 3}, {2, 3}, {0, 2, 3}, {1, 2, 3}, {0, 1, 2, 3}};
    static const uint8_t counts[16] = {0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4};
    LW_UNROLL
    for (int lane = 0; lane < LW_LANES; lane += 4) {
        Four spheres = places[lanes >> lane & 15] + (first + lane);
        memcpy(list + count, &spheres, sizeof spheres);
        count += counts[lanes >> lane & 15];
    }
    return count;
#endif
}

LW_INLINE void drain_if_full(Tile *tile)
{
    if (LW_UNLIKELY(tile->pair_count >= QUEUE_PAIRS))
        ISA_NAME(reduce_pairs)(tile);
}

LW_INLINE void queue_pair_if(Tile *tile, bool wanted, int sphere, const ObstacleProxy *proxy)
{
    tile->pair_proxies[tile->pair_count] = proxy;
    tile->pair_spheres[tile->pair_count] = sphere;
    tile->pair_count += wanted;
    drain_if_full(tile);
}

/* The lanes that the buffer's switches and masks let meet this obstacle. */
LW_INLINE Mask lanes_admitted(const Tile *tile, int32_t env, int first, const ObstacleProxy *proxy)
{
    const Detail *detail = proxy_detail(proxy);
    uint32_t groups = query_enables(tile->args, env, lw_ldg(&detail->slot)) ? lw_ldg(&detail->groups) : 0;
    return ((Ints)lanes_load(tile->masks + first) & (int32_t)groups) != 0;
}

/* Whether a proxy's distance is the very distance asked for, and not just a bound on it. */
LW_INLINE bool proxies_are_exact(const Tile *tile)
{
    return !tile->swept && tile->checker == CHECKER_PRIM;
}
