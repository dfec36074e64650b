/* Octet and Walk on the GPU, where each of eight threads has one child; shapes/bvh/bvh.h says what they do. */
#pragma once

#include "layout/mesh_params.h"
#include "simd/eight.cuh"

struct Octet {
    Lanes parts[1];
};

#define EACH_PART(part) for (int part = 0; (part) < 1; (part)++)

// clang-format off
LW_INLINE Lanes octet_ldg(const float *row, int) { return lw_ldg(row + eight_lane()); }
LW_INLINE float octet_least(Octet values) { return eight_least(values.parts[0]); }
LW_INLINE float octet_sum(Octet values) { return eight_sum(values.parts[0]); }
LW_INLINE uint32_t octet_bits(Mask mask, int) { return eight_vote(mask); }
// clang-format on

LW_INLINE Octet octet_keys(Octet values)
{
    return {{lanes_from_bits((lanes_bits(values.parts[0]) & -TREE_WIDTH) | eight_lane())}};
}

/* Each thread keeps its own child of every level, so none reads what another wrote. The top level is in
 * registers, and the rest in shared memory. */
enum { WALK_THREADS = 64 };

struct WalkStack {
    float keys[TREE_DEPTH][WALK_THREADS];
    uint32_t links[TREE_DEPTH][WALK_THREADS];
};

struct Walk {
    WalkStack *stack;
    float key;
    uint32_t link;
    int saved; /* levels on the stack */
};

LW_INLINE void walk_start(Walk *walk)
{
    walk->key = INFINITY;
    walk->saved = 0;
}

LW_INLINE void walk_push(Walk *walk, const uint32_t *links, Octet keys)
{
    walk->stack->keys[walk->saved][threadIdx.x] = walk->key;
    walk->stack->links[walk->saved++][threadIdx.x] = walk->link;
    walk->key = keys.parts[0];
    walk->link = lw_ldg(links + eight_lane());
}

LW_INLINE uint32_t walk_next(Walk *walk, float bound)
{
    while (!eight_vote(walk->key < bound)) {
        if (walk->saved <= 1)
            return NO_LINK;
        walk->key = walk->stack->keys[--walk->saved][threadIdx.x];
        walk->link = walk->stack->links[walk->saved][threadIdx.x];
    }
    int child = lanes_bits(eight_least(walk->key)) & (TREE_WIDTH - 1);
    walk->key = child == eight_lane() ? INFINITY : walk->key;
    return eight_pick(walk->link, child);
}
