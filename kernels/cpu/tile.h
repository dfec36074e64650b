/* One tile of a sphere query on its way through the CPU's pipeline:
 *
 *     query.c       prepares the tile, and runs each checker over it
 *     packets.c     groups neighbouring spheres into packets, each with an AABB
 *     checker.c     chooses the passes that the query's mode needs
 *     seeds.c       in a distance query, first tries an obstacle that is probably nearest
 *     broad_phase.c, broad_phase_per_sphere.c   find candidates: obstacles whose AABBs are near a packet or a sphere
 *     candidates.c  bounds each sphere's distance to a candidate, and queues the pairs that may matter
 *     prim.c, mesh.c, voxel.c, cloud.c          the narrow phase: find the contact of each queued pair
 *     reduce.c      takes the contacts through the query's reducer into the output, in queue order
 *     sphere_contacts.c   does that for a query that lists contacts
 *     padding.c     comes before and after those steps if some obstacles are padded
 *
 * Each step is a short loop that writes a list for the next. In one long loop, every packet would wait for a long chain
 * of arithmetic that ends in an unpredictable branch.
 */
#pragma once

#include "cpu/kernels.h"
#include "cpu/prefetch.h"
#include "shapes/contact.h"

enum {
    MOST_LANES = 16,
    QUEUE_PAIRS = 512, /* the queue is emptied once it holds this many */
    /* Room to pad to whole vectors. It also keeps the arrays from sharing cache sets. */
    TILE_ROOM = TILE_SPHERES + MOST_LANES,
    QUEUE_ROOM = QUEUE_PAIRS + 2 * MOST_LANES
};

/* Where an ObstacleProxy is, in ENV_UNITs from WorldParams.env_offsets. It fits a lane, and a table's proxies have
 * consecutive ids. The offsets themselves come first, so no proxy has the id 0. */
typedef uint32_t ProxyId;
enum { NO_PROXY = 0 };
static_assert(sizeof(ObstacleProxy) == ENV_UNIT, "consecutive proxies have consecutive ids");

/* It holds no Lanes, because the narrow phase may be compiled at another width than the rest. */
typedef struct Tile {
    const QueryArgs *args;
    WorldParams world;
    int64_t first; /* of the spheres, in the query */
    int count;
    bool swept, padded;
    const float *spheres; /* [count, 4] */
    Output out;           /* where this tile's results go */
    Checker checker;      /* the one at work */
    int pair_count;
    int prefetched; /* how many of the next tile's outputs are on their way into the cache */

    /* For each sphere. `limits` has the reducer's early-out bounds: only a distance under its sphere's matters. */
    LW_ALIGN(64) float limits[TILE_ROOM];
    int32_t envs[TILE_ROOM];
    uint32_t masks[TILE_ROOM];            /* if the query has filters */
    float dts[TILE_ROOM];                 /* if it has time steps */
    float moves[TILE_ROOM][4];            /* if it is swept: x, y, z, and the summed magnitudes of the end */
    float last_spheres[MOST_LANES][4];    /* a last vector that is not whole, padded with spheres that are off */
    float grown_spheres[TILE_SPHERES][4]; /* if the world has padded obstacles: what `spheres` points to */

    /* The queue: pairs of a sphere and an obstacle that wait for the narrow phase. */
    ProxyId pair_proxies[QUEUE_ROOM];
    int32_t pair_spheres[QUEUE_ROOM];
    /* Each pair's contact, less the sphere's radius. The distance may be infinity for one beyond the limit. */
    float distances[QUEUE_ROOM], times[QUEUE_ROOM], gradients[3][QUEUE_ROOM];
    int32_t slots[QUEUE_ROOM]; /* if the output names obstacles */
} Tile;

LW_INLINE const ObstacleProxy *tile_proxy(const Tile *tile, ProxyId id)
{
    LW_ASSERT(id != NO_PROXY);
    return AT_OFFSET(const ObstacleProxy, tile->world.env_offsets, (size_t)id *ENV_UNIT);
}

LW_INLINE const ObstacleProxy *pair_proxy(const Tile *tile, int pair)
{
    return tile_proxy(tile, tile->pair_proxies[pair]);
}

/* Fetches the next tile's rows from `first` on, of an array with `width` floats for each sphere. The hardware does not
 * look so far ahead, and each step of a tile would wait for memory in turn. */
LW_INLINE void prefetch_next_tile(const void *array, size_t width, int first, int count)
{
    size_t row_bytes = sizeof(float) * width;
    if (array)
        prefetch_for(PREFETCH_LATER, (uintptr_t)array + row_bytes * (TILE_SPHERES + first), row_bytes * count);
}

/* Fetches a little more of the next tile's output. Only a few loads from memory can be under way at once, so the loops
 * that are busy with arithmetic call this as they go. */
LW_INLINE void prefetch_some_output(Tile *tile)
{
    enum { STEP = CACHE_LINE / sizeof(float) };
    int first = tile->prefetched;
    if (first >= TILE_SPHERES)
        return;
    prefetch_next_tile(tile->out.value, 1, first, STEP);
    prefetch_next_tile(tile->out.gradient, 3, first, STEP);
    prefetch_next_tile(tile->out.gradient_next, 3, first, STEP);
    prefetch_next_tile(tile->out.obstacle, 1, first, STEP);
    tile->prefetched = first + STEP;
}

/* Each checker's narrow phase: writes the contact of every queued pair. It may read and write a vector's length past
 * the last pair. */
#define DECLARE_CHECKER(NAME, name) void ISA_NAME(name##_contacts)(Tile * tile);
EACH_CHECKER(DECLARE_CHECKER)

/* Starts an output as that of an empty environment. */
void ISA_NAME(reduce_start)(Tile *tile, Output out);
/* Empties the queue through the narrow phase into the output. */
void ISA_NAME(reduce_pairs)(Tile *tile);
/* Likewise for pairs whose contacts and slots are written already. */
void ISA_NAME(reduce_contacts)(Tile *tile);
/* Makes a sphere read as colliding. No pair may be queued for it. */
void ISA_NAME(reduce_bad_input)(Tile *tile, int sphere);
void ISA_NAME(reduce_finish)(Tile *tile);
/* Merges one checker's finished output into the combined one, or copies it there if it is the first. */
void ISA_NAME(reduce_output)(const Tile *tile, Output from, Output into, bool first);

/* Once the tile's environments are known, and after the narrow phase of the queued pairs. */
void ISA_NAME(grow_spheres)(Tile *tile);
void ISA_NAME(take_back_growth)(Tile *tile);

/* The lists of a contacts query: makes them empty, takes the queued pairs into them, and stores `value` from them. */
void ISA_NAME(contacts_start)(const Tile *tile);
void ISA_NAME(contacts_insert)(const Tile *tile);
void ISA_NAME(contacts_finish)(const Tile *tile);

#if LW_LANES > 1
LW_INLINE Vec3 columns_xyz(Columns columns)
{
    return vec3(columns.x, columns.y, columns.z);
}

/* The rows of `table`, four floats each, that belong to the spheres of the pairs from `first` on. */
LW_INLINE Columns pairs_gather(const Tile *tile, int first, const float *table)
{
    const float *rows[LW_LANES];
    LW_UNROLL
    for (int lane = 0; lane < LW_LANES; lane++)
        rows[lane] = table + 4 * (ptrdiff_t)tile->pair_spheres[first + lane];
    return lanes_gather(rows, 0);
}

/* Likewise for a table with one float for each sphere. */
LW_INLINE Lanes pairs_pick(const Tile *tile, int first, const float *table)
{
    Lanes picked = lanes_of(0.0f);
    LW_UNROLL
    for (int lane = 0; lane < LW_LANES; lane++)
        picked[lane] = table[tile->pair_spheres[first + lane]];
    return picked;
}

LW_INLINE void pairs_store(Tile *tile, int first, Lanes distance, Vec3 gradient)
{
    lanes_store(tile->distances + first, distance);
    lanes_store(tile->gradients[0] + first, gradient.x);
    lanes_store(tile->gradients[1] + first, gradient.y);
    lanes_store(tile->gradients[2] + first, gradient.z);
}
#endif
