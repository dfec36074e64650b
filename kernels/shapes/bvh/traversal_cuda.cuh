/* Float8 and BvhTraversal on the GPU, where each of eight threads has one child; shapes/bvh/bvh.h says what they do. */
#pragma once

#include "layout/mesh_params.h"
#include "simd/eight.cuh"

struct Float8 {
    Lanes parts[1];
};

#define EACH_PART(part) for (int part = 0; (part) < 1; (part)++)

// clang-format off
LW_INLINE Lanes float8_ldg(const float *row, int) { return lw_ldg(row + eight_lane()); }
LW_INLINE float float8_least(Float8 values) { return eight_least(values.parts[0]); }
LW_INLINE float float8_sum(Float8 values) { return eight_sum(values.parts[0]); }
LW_INLINE uint32_t float8_bits(Mask mask, int) { return eight_vote(mask); }
LW_INLINE Ints float8_children(int) { return eight_lane(); }
// clang-format on

LW_INLINE Float8 float8_keys(Float8 values)
{
    return {{lanes_from_bits((lanes_bits(values.parts[0]) & -BVH_WIDTH) | eight_lane())}};
}

/* Each thread keeps its own child of every level, so none reads what another wrote. The top level is in
 * registers, and the rest in shared memory. */
enum { BVH_THREADS = 32 };

struct BvhStack {
    float keys[BVH_DEPTH][BVH_THREADS];
    uint32_t links[BVH_DEPTH][BVH_THREADS];
};

struct BvhTraversal {
    BvhStack *stack;
    float key;
    uint32_t link;
    int saved; /* levels on the stack */
};

LW_INLINE void traversal_start(BvhTraversal *traversal)
{
    traversal->key = INFINITY;
    traversal->saved = 0;
}

LW_INLINE void traversal_push(BvhTraversal *traversal, const uint32_t *links, Float8 keys)
{
    traversal->stack->keys[traversal->saved][threadIdx.x] = traversal->key;
    traversal->stack->links[traversal->saved++][threadIdx.x] = traversal->link;
    traversal->key = keys.parts[0];
    traversal->link = lw_ldg(links + eight_lane());
}

LW_INLINE uint32_t traversal_next(BvhTraversal *traversal, float bound)
{
    while (!eight_vote(traversal->key < bound)) {
        if (traversal->saved <= 1)
            return NO_LINK;
        traversal->key = traversal->stack->keys[--traversal->saved][threadIdx.x];
        traversal->link = traversal->stack->links[traversal->saved][threadIdx.x];
    }
    int child = lanes_bits(eight_least(traversal->key)) & (BVH_WIDTH - 1);
    traversal->key = child == eight_lane() ? INFINITY : traversal->key;
    return eight_pick(traversal->link, child);
}
