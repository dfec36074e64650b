/* Float8 and BvhTraversal on the CPU; shapes/bvh/bvh.h says what they do. */
#pragma once

#include "layout/mesh_params.h"
#include "simd/lanes.h"

_Static_assert(LW_LANES == 4 || LW_LANES == 8, "tree walks run at four or eight lanes");

enum { FLOAT8_PARTS = BVH_WIDTH / LW_LANES };

typedef struct Float8 {
    Lanes parts[FLOAT8_PARTS];
} Float8;

#define EACH_PART(part) _Pragma("GCC unroll 2") for (int part = 0; (part) < FLOAT8_PARTS; (part)++)

LW_INLINE Lanes float8_ldg(const float *row, int part)
{
    return lw_ldg_lanes(row + part * LW_LANES);
}

LW_INLINE float float8_least(Float8 values)
{
    return lanes_least(FLOAT8_PARTS == 1 ? values.parts[0]
                                         : lanes_min(values.parts[0], values.parts[FLOAT8_PARTS - 1]));
}

LW_INLINE float float8_sum(Float8 values)
{
    float sum = 0.0f;
    for (int child = 0; child < BVH_WIDTH; child++)
        sum += values.parts[child / LW_LANES][child % LW_LANES];
    return sum;
}

LW_INLINE uint32_t float8_bits(Mask mask, int part)
{
    return mask_bits(mask) << (part * LW_LANES);
}

LW_INLINE Ints float8_children(int part)
{
    return lane_numbers() + part * LW_LANES;
}

LW_INLINE Float8 float8_keys(Float8 values)
{
    EACH_PART(part)
        values.parts[part] = (Lanes)(((Ints)values.parts[part] & -BVH_WIDTH) | float8_children(part));
    return values;
}

/* One node for each level on the way down. Keys are distinct, so a node's least unvisited key is all the
 * record that it needs, and one comparison over all levels finds where to go on: no loop, and no branch
 * that depends on the BVH. */
typedef struct BvhTraversal {
    LW_ALIGN(64) float next_keys[BVH_DEPTH];
    Float8 keys[BVH_DEPTH];
    const uint32_t *links[BVH_DEPTH];
    int level; /* of the block being visited */
} BvhTraversal;

LW_INLINE void traversal_start(BvhTraversal *traversal)
{
    for (int level = 0; level < BVH_DEPTH; level += LW_LANES)
        lanes_store(traversal->next_keys + level, lanes_of(INFINITY));
    traversal->level = 0;
}

LW_INLINE void traversal_push(BvhTraversal *traversal, const uint32_t *links, Float8 keys)
{
    traversal->keys[traversal->level] = keys;
    traversal->links[traversal->level] = links;
    traversal->next_keys[traversal->level] = float8_least(keys);
}

/* The bound must never rise during a walk. */
LW_INLINE uint32_t traversal_next(BvhTraversal *traversal, float bound)
{
    uint32_t live = 0;
#pragma GCC unroll 4
    for (int first = 0; first < BVH_DEPTH; first += LW_LANES)
        live |= mask_bits(lanes_load(traversal->next_keys + first) < bound) << first;
    if (!live)
        return NO_LINK;

    int level = 31 - __builtin_clz(live);
    float key = traversal->next_keys[level];
    Float8 later = traversal->keys[level];
    EACH_PART(part)
        later.parts[part] = lanes_select(later.parts[part] > key, later.parts[part], lanes_of(INFINITY));
    traversal->next_keys[level] = float8_least(later);
    traversal->level = level + 1;
    return lw_ldg(traversal->links[level] + (bits_of_float(key) & (BVH_WIDTH - 1)));
}
