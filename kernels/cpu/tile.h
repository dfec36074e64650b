/* One tile of a query on its way through the pipeline:
 *
 *     query.c  prepares the tile and runs the chain of checkers
 *     packets.c reads its spheres into vectors
 *     broad_phase.c, broad_phase_per_sphere.c  list the obstacles whose boxes are near: the hits
 *     hits.c   queues the pairs of a sphere and an obstacle that may matter
 *     prim.c, mesh.c, voxel.c, cloud.c  turn pairs into contacts: all that a checker has to do
 *     reduce.c   folds contacts into the output, in queue order
 */
#pragma once

#include "cpu/kernels.h"
#include "shapes/contact.h"

enum {
    MOST_LANES = 16,
    QUEUE_PAIRS = 512,
    /* Room to pad to whole lanes. It also keeps the arrays from sharing cache sets. */
    TILE_ROOM = TILE_SPHERES + MOST_LANES,
    QUEUE_ROOM = QUEUE_PAIRS + 2 * MOST_LANES
};

/* It holds no Lanes: a checker may be compiled at another width than the rest. */
typedef struct Tile {
    const QueryArgs *args;
    WorldParams world;
    int count;
    bool swept;
    const float *spheres; /* [count, 4] */
    Output out;           /* where this tile's results go */
    Checker checker;      /* the one at work */
    int pair_count;

    /* For each sphere. Only a distance under its limit matters; minus infinity closes the case. */
    LW_ALIGN(64) float limits[TILE_ROOM];
    int32_t envs[TILE_ROOM];

    uint32_t masks[TILE_ROOM];         /* if the query has filters */
    float dts[TILE_ROOM];              /* if it has time steps */
    float moves[TILE_ROOM][4];         /* if it is swept: x, y, z, and the summed magnitudes of the end */
    float last_spheres[MOST_LANES][4]; /* the last packet, padded with spheres that are off */

    /* For each pair. */
    const ObstacleProxy *pair_proxies[QUEUE_ROOM];
    int32_t pair_spheres[QUEUE_ROOM];
    /* Its contact, less the sphere's radius. A checker may write infinity for one beyond the limit. */
    float distances[QUEUE_ROOM], times[QUEUE_ROOM], gradients[3][QUEUE_ROOM];
} Tile;

#define DECLARE_CHECKER(NAME, name) void ISA_NAME(name##_contacts)(Tile * tile);
EACH_CHECKER(DECLARE_CHECKER)

/* Runs `tile->checker` over the whole tile. */
void ISA_NAME(check_tile)(Tile *tile);

void ISA_NAME(reduce_start)(Tile *tile, Output out);
/* Empties the queue through the checker into the output. */
void ISA_NAME(reduce_pairs)(Tile *tile);
/* Makes a sphere read as colliding, whatever else is found. */
void ISA_NAME(reduce_bad_input)(Tile *tile, int sphere);
void ISA_NAME(reduce_finish)(Tile *tile);
/* Folds a finished output into the one under way. */
void ISA_NAME(reduce_output)(const Tile *tile, Output from, Output into, bool first);

#if LW_LANES > 1
LW_INLINE Vec3 columns_xyz(Columns columns)
{
    return vec3(columns.x, columns.y, columns.z);
}

/* The rows of `table`, four floats each, that belong to the spheres of the pairs from `first` on. */
LW_INLINE Columns pairs_gather(const Tile *tile, int first, const float *table)
{
    const float *rows[LW_LANES];
#pragma GCC unroll 16
    for (int lane = 0; lane < LW_LANES; lane++)
        rows[lane] = table + 4 * (ptrdiff_t)tile->pair_spheres[first + lane];
    return lanes_gather(rows, 0);
}

LW_INLINE void pairs_store(Tile *tile, int first, Lanes distance, Vec3 gradient)
{
    lanes_store(tile->distances + first, distance);
    lanes_store(tile->gradients[0] + first, gradient.x);
    lanes_store(tile->gradients[1] + first, gradient.y);
    lanes_store(tile->gradients[2] + first, gradient.z);
}

LW_INLINE Lanes pairs_pick(const Tile *tile, int first, const float *table)
{
    Lanes picked = lanes_of(0.0f);
#pragma GCC unroll 16
    for (int lane = 0; lane < LW_LANES; lane++)
        picked[lane] = table[tile->pair_spheres[first + lane]];
    return picked;
}
#endif
