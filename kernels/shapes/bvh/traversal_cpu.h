/* Octet and Walk on the CPU; shapes/bvh/bvh.h says what they do. */
#pragma once

#include "layout/mesh_params.h"
#include "simd/lanes.h"

_Static_assert(LW_LANES == 4 || LW_LANES == 8, "tree walks run at four or eight lanes");

enum { OCTET_PARTS = TREE_WIDTH / LW_LANES };

typedef struct Octet {
    Lanes parts[OCTET_PARTS];
} Octet;

#define EACH_PART(part) _Pragma("GCC unroll 2") for (int part = 0; (part) < OCTET_PARTS; (part)++)

LW_INLINE Lanes octet_ldg(const float *row, int part)
{
    return lw_ldg_lanes(row + part * LW_LANES);
}

LW_INLINE float octet_least(Octet values)
{
    return lanes_least(OCTET_PARTS == 1 ? values.parts[0] : lanes_min(values.parts[0], values.parts[OCTET_PARTS - 1]));
}

LW_INLINE float octet_sum(Octet values)
{
    float sum = 0.0f;
    for (int child = 0; child < TREE_WIDTH; child++)
        sum += values.parts[child / LW_LANES][child % LW_LANES];
    return sum;
}

LW_INLINE uint32_t octet_bits(Mask mask, int part)
{
    return mask_bits(mask) << (part * LW_LANES);
}

LW_INLINE Octet octet_keys(Octet values)
{
    EACH_PART(part)
        values.parts[part] = (Lanes)(((Ints)values.parts[part] & -TREE_WIDTH) | (lane_numbers() + part * LW_LANES));
    return values;
}

/* One node for each level on the way down. Keys are distinct, so a node's least unvisited key is all the
 * record that it needs, and one comparison over all levels finds where to go on: no loop, and no branch
 * that depends on the tree. */
typedef struct Walk {
    LW_ALIGN(64) float next_keys[TREE_DEPTH];
    Octet keys[TREE_DEPTH];
    const uint32_t *links[TREE_DEPTH];
    int level; /* of the block being visited */
} Walk;

LW_INLINE void walk_start(Walk *walk)
{
    for (int level = 0; level < TREE_DEPTH; level += LW_LANES)
        lanes_store(walk->next_keys + level, lanes_of(INFINITY));
    walk->level = 0;
}

LW_INLINE void walk_push(Walk *walk, const uint32_t *links, Octet keys)
{
    walk->keys[walk->level] = keys;
    walk->links[walk->level] = links;
    walk->next_keys[walk->level] = octet_least(keys);
}

/* The bound must never rise during a walk. */
LW_INLINE uint32_t walk_next(Walk *walk, float bound)
{
    uint32_t live = 0;
#pragma GCC unroll 4
    for (int first = 0; first < TREE_DEPTH; first += LW_LANES)
        live |= mask_bits(lanes_load(walk->next_keys + first) < bound) << first;
    if (!live)
        return NO_LINK;

    int level = 31 - __builtin_clz(live);
    float key = walk->next_keys[level];
    Octet later = walk->keys[level];
    EACH_PART(part)
        later.parts[part] = lanes_select(later.parts[part] > key, later.parts[part], lanes_of(INFINITY));
    walk->next_keys[level] = octet_least(later);
    walk->level = level + 1;
    return lw_ldg(walk->links[level] + (bits_of_float(key) & (TREE_WIDTH - 1)));
}
