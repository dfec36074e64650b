/* The stack of a depth-first search that takes the eight children of a node in the order of their keys. Unlike a
 * BvhTraversal it takes keys of any sign, and it leaves the BvhTraversal free for point queries on the way. Each search
 * keeps what else it needs of a level in an array of its own. */
#pragma once

#include "shapes/bvh/bvh.h"

/* Enough for the nodes and the leaf of two BVHs. */
enum { KEY_STACK_LEVELS = 2 * (BVH_DEPTH + 1) };

typedef struct KeyStack {
    Float8 keys[KEY_STACK_LEVELS];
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

/* Returns the new level. */
LW_INLINE int key_stack_push(KeyStack *stack, Float8 keys)
{
    LW_ASSERT(stack->depth < KEY_STACK_LEVELS);
    stack->keys[stack->depth] = keys;
    return stack->depth++;
}

typedef struct StackEntry {
    int level, child; /* the level is -1 when the search is over */
    float key;
} StackEntry;

/* Takes the next child whose key is under the bound. The bound must never rise. */
LW_INLINE StackEntry key_stack_next(KeyStack *stack, float bound)
{
    StackEntry entry = {stack->depth - 1, 0, 0.0f};
    for (; entry.level >= 0; entry.level--) {
        Float8 keys = stack->keys[entry.level];
        entry.key = float8_least(keys);
        if (entry.key < bound) {
            entry.child = float8_find(keys, entry.key);
            stack->keys[entry.level] = float8_without(keys, entry.child);
            break;
        }
    }
    stack->depth = entry.level + 1;
    return entry;
}

/* The least key of all the children that are still waiting. */
LW_INLINE float key_stack_least(const KeyStack *stack)
{
    float least = INFINITY;
    for (int level = 0; level < stack->depth; level++)
        least = smaller(least, float8_least(stack->keys[level]));
    return least;
}
