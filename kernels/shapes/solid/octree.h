/* A cube of space that is cut into eight, again and again, as far as a search needs. */
#pragma once

#include "shapes/solid/stack.h"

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

LW_INLINE bool octree_is_full(const KeyStack *stack)
{
    return stack->depth == KEY_STACK_LEVELS;
}

/* Takes the next cube whose key is under the bound. Returns false if there is none. */
LW_INLINE bool octree_next(KeyStack *stack, float bound, Cube *cube)
{
    StackEntry next = key_stack_next(stack, bound);
    if (!next.level)
        return false;
    cube->centre = vec3_first(cube_child_centres(next.level->cube, ints_of(next.child)));
    cube->half_size = 0.5f * next.level->cube.half_size;
    return true;
}
