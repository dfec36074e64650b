/* A cube of space that is cut into eight, again and again, as far as a search needs. */
#pragma once

#include "shapes/solid/stack.h"

typedef struct Cube {
    Float3 centre;
    float half_size;
} Cube;

typedef struct Octree {
    KeyStack *stack;
    Cube levels[KEY_STACK_LEVELS];
} Octree;

/* Of the ball around a cube. */
LW_INLINE float cube_radius(float half_size)
{
    return 1.7321f * half_size;
}

LW_INLINE Vec3 cube_child_centres(Cube cube, Ints child)
{
    Vec3 signs = vec3(lanes_from_ints((child >> 1 & 2) - 1), lanes_from_ints((child & 2) - 1),
                      lanes_from_ints((child << 1 & 2) - 1));
    return vec3_step(vec3_of(cube.centre), signs, lanes_of(0.5f * cube.half_size));
}

LW_INLINE bool octree_is_full(const Octree *tree)
{
    return tree->stack->depth == KEY_STACK_LEVELS;
}

/* Adds the children of a cube. */
LW_INLINE void octree_push(Octree *tree, Cube cube, Float8 keys)
{
    tree->levels[key_stack_push(tree->stack, keys)] = cube;
}

/* Takes the next cube whose key is under the bound. Returns false if there is none. */
LW_INLINE bool octree_next(Octree *tree, float bound, Cube *cube, float *key)
{
    StackEntry next = key_stack_next(tree->stack, bound);
    if (next.level < 0)
        return false;
    Cube parent = tree->levels[next.level];
    cube->centre = vec3_first(cube_child_centres(parent, ints_of(next.child)));
    cube->half_size = 0.5f * parent.half_size;
    *key = next.key;
    return true;
}
