/* The stack of a depth-first search that takes the eight children of a node in the order of their keys. Unlike a
 * BvhTraversal it takes keys of any sign, and it leaves the BvhTraversal free for point queries on the way. */
#pragma once

#include "shapes/bvh/bvh.h"

/* On the GPU, the eight threads of a pair keep one copy of their state in shared memory, and all write the same values
 * to it. A barrier before each write keeps it from a thread that is still reading. After scratch_reread, the compiler
 * loads from it again, and so need not hold what it has read in registers. */
#if LW_CUDA
enum { OWN_KEYS = 8 };
// clang-format off
LW_INLINE int own_keys(void) { return eight_lane(); }
LW_INLINE void scratch_barrier(void) { __syncwarp(eight_members()); }
LW_INLINE void scratch_reread(void) { asm volatile("" ::: "memory"); }
#else
enum { OWN_KEYS = 1 };
LW_INLINE int own_keys(void) { return 0; }
LW_INLINE void scratch_barrier(void) {}
LW_INLINE void scratch_reread(void) {}
// clang-format on
#endif

#define SCRATCH_SET(place, value) (scratch_barrier(), (place) = (value), scratch_reread())

typedef struct Cube {
    Float3 centre;
    float half_size;
} Cube;

/* A part of a solid: a child of a BVH block, as that block's link * 8 + the child; or all of the solid. */
typedef uint32_t PartId;
#define WHOLE_SOLID 0xfffffffeu

/* One part of one side against every child of a block of the other. */
typedef struct PartPairs {
    PartId a, b; /* on the opened side, the block's first child */
    int opened;
} PartPairs;

typedef struct StackLevel {
    Float8 keys[OWN_KEYS];
    union { /* whose children they are */
        PartPairs parts;
        Cube cube;
        uint32_t cloud_node;
    };
} StackLevel;

/* Enough for the nodes and the leaf of two BVHs. */
enum { KEY_STACK_LEVELS = 2 * (BVH_DEPTH + 1) };

typedef struct KeyStack {
    StackLevel *levels; /* [KEY_STACK_LEVELS] */
    int depth;
} KeyStack;

/* The first child that has this value. There must be one. */
LW_INLINE int float8_find(Float8 values, float value)
{
    uint32_t bits = 0;
    EACH_PART(part)
        bits |= float8_bits(values.parts[part] == value, part);
    LW_ASSERT(bits != 0);
    return lowest_bit(bits);
}

/* Sets one child's value to infinity. */
LW_INLINE Float8 float8_without(Float8 values, int child)
{
    EACH_PART(part)
        values.parts[part] = lanes_select(float8_children(part) == child, lanes_of(INFINITY), values.parts[part]);
    return values;
}

/* Returns the new level, for the caller to say whose children they are. */
LW_INLINE StackLevel *key_stack_push(KeyStack *stack, Float8 keys)
{
    LW_ASSERT(stack->depth < KEY_STACK_LEVELS);
    StackLevel *level = stack->levels + stack->depth++;
    scratch_barrier();
    level->keys[own_keys()] = keys;
    return level;
}

typedef struct StackEntry {
    const StackLevel *level; /* NULL when the search is over */
    int child;
} StackEntry;

/* Takes the next child whose key is under the bound. The bound must never rise. */
LW_INLINE StackEntry key_stack_next(KeyStack *stack, float bound)
{
    StackEntry entry = {NULL, 0};
    for (; stack->depth > 0; stack->depth--) {
        StackLevel *level = stack->levels + stack->depth - 1;
        Float8 keys = level->keys[own_keys()];
        float least = float8_least(keys);
        if (least < bound) {
            entry.level = level;
            entry.child = float8_find(keys, least);
            level->keys[own_keys()] = float8_without(keys, entry.child);
            break;
        }
    }
    return entry;
}

/* The least key of all the children that are still waiting. */
LW_INLINE float key_stack_least(const KeyStack *stack)
{
    float least = INFINITY;
    for (int level = 0; level < stack->depth; level++)
        least = smaller(least, float8_least(stack->levels[level].keys[own_keys()]));
    return least;
}
