/* Between the queue of pairs and the checkers that answer one DistanceQuery at a time. Their lanes hold the eight
 * children of a BVH's block, so their files are compiled with LW_MOST_LANES=8. */
#pragma once

#include "cpu/tile.h"
#include "shapes/bvh/bvh.h"
#include "shapes/distance_query.h"

LW_INLINE DistanceQuery pair_query(const Tile *tile, int pair, bool swept)
{
    int index = tile->pair_spheres[pair];
    const float *sphere = tile->spheres + 4 * (ptrdiff_t)index;
    return distance_query_for(pair_proxy(tile, pair), float3_at(sphere),
                              swept ? float3_at(tile->moves[index]) : float3_of(0.0f, 0.0f, 0.0f),
                              tile->limits[index] + sphere[3], tile->args->mode == MODE_COLLIDE && !tile->padded);
}

/* `local` is in the geometry's own frame and units. */
LW_INLINE void pair_store_result(Tile *tile, int pair, DistanceResult local)
{
    DistanceResult result = isinf(local.distance) ? local : result_in_world(pair_proxy(tile, pair), local);
    tile->distances[pair] = result.distance - tile->spheres[4 * (ptrdiff_t)tile->pair_spheres[pair] + 3];
    tile->times[pair] = result.time;
    tile->gradients[0][pair] = result.gradient.x;
    tile->gradients[1][pair] = result.gradient.y;
    tile->gradients[2][pair] = result.gradient.z;
}

/* NAME_distance as a function that code of any width can call; see shapes/narrow_phase.h. */
#define DEFINE_DISTANCE(name)                                                                                \
    DistanceResult ISA_NAME(name##_distance_one)(const DistanceQuery *query, bool swept)                     \
    {                                                                                                        \
        BvhTraversal traversal;                                                                              \
        return swept ? name##_distance(query, true, &traversal) : name##_distance(query, false, &traversal); \
    }
