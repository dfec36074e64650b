/* For the checkers that answer one Question at a time, with the children of a tree's block in the lanes.
 * Include it first. */
#pragma once

#if LW_LANES > 8
#undef LW_LANES
#define LW_LANES 8 /* the trees' width */
#endif

#include "cpu/tile.h"
#include "shapes/bvh/bvh.h"
#include "shapes/distance_query.h"

LW_INLINE Question pair_question(const Tile *tile, int pair, bool swept)
{
    int index = tile->pair_spheres[pair];
    const float *sphere = tile->spheres + 4 * (ptrdiff_t)index;
    return question_for(tile->pair_hulls[pair], float3_at(sphere),
                        swept ? float3_at(tile->moves[index]) : float3_of(0.0f, 0.0f, 0.0f),
                        tile->limits[index] + sphere[3], tile->args->mode == MODE_COLLIDE);
}

LW_INLINE void pair_answer(Tile *tile, int pair, Answer own)
{
    Answer answer = isinf(own.distance) ? own : answer_in_world(tile->pair_hulls[pair], own);
    tile->distances[pair] = answer.distance - tile->spheres[4 * (ptrdiff_t)tile->pair_spheres[pair] + 3];
    tile->times[pair] = answer.time;
    tile->gradients[0][pair] = answer.gradient.x;
    tile->gradients[1][pair] = answer.gradient.y;
    tile->gradients[2][pair] = answer.gradient.z;
}

/* NAME_ask as a function that code of any width can call; see simd/lane_group_cpu.h. */
#define DEFINE_ASK(name)                                                                       \
    Answer ISA_NAME(name##_ask_one)(const Question *question, bool swept)                      \
    {                                                                                          \
        Walk walk;                                                                             \
        return swept ? name##_ask(question, true, &walk) : name##_ask(question, false, &walk); \
    }
