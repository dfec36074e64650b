/* Support points of a solid's outer convex, and of its triangles. */
#pragma once

#include "shapes/solid/pair.h"
#include "shapes/solid/stack.h"

LW_INLINE Vec3 point_block_part(const PointBlock *block, int part)
{
    return float8_vec3(block->axes[0], block->axes[1], block->axes[2], part);
}

LW_INLINE Float3 point_block_at(const PointBlock *block, int place)
{
    return float3_of(lw_ldg(&block->axes[0][place]), lw_ldg(&block->axes[1][place]), lw_ldg(&block->axes[2][place]));
}

/* The row or column of a coordinate from -1 to 1. */
LW_INLINE int32_t envelope_step(float coordinate, int32_t steps)
{
    return (int32_t)smaller(larger((coordinate + 1.0f) * (0.5f * (float)steps), 0.0f), (float)(steps - 1));
}

/* A vertex that is farthest along a direction, in the mesh's own frame and units. */
LW_INLINE Float3 envelope_support_point(const Envelope *envelope, Float3 direction)
{
    Float3 size = {fabsf(direction.x), fabsf(direction.y), fabsf(direction.z)};
    float largest = float3_largest(size), per_largest = 1.0f / largest;
    /* Indexed, since a branch on the axis would be a coin toss. */
    int32_t axis = (int32_t)(size.x != largest) << (int32_t)(size.y != largest);
#if LW_CUDA
    Float3 turned = axis == 0   ? direction
                    : axis == 1 ? float3_of(direction.y, direction.z, direction.x)
                                : float3_of(direction.z, direction.x, direction.y);
#else
    float twice[5] = {direction.x, direction.y, direction.z, direction.x, direction.y};
    Float3 turned = float3_at(twice + axis);
#endif
    int32_t steps = lw_ldg(&envelope->steps);
    uint32_t index =
        (uint32_t)envelope_cell(steps, 2 * axis + (turned.x < 0.0f), envelope_step(turned.y * per_largest, steps),
                                envelope_step(turned.z * per_largest, steps));
    const SupportBlock *blocks = (const SupportBlock *)(envelope + 1), *best = blocks + index;
    Float8 lows;
    EACH_PART(part)
        lows.parts[part] = -vec3_dot(point_block_part(&best->vertices, part), vec3_of(direction));
    float lowest = float8_least(lows);
    for (index = lw_ldg(&best->next); index; index = lw_ldg(&blocks[index].next)) {
        Float8 more;
        EACH_PART(part)
            more.parts[part] = -vec3_dot(point_block_part(&blocks[index].vertices, part), vec3_of(direction));
        float low = float8_least(more);
        if (low < lowest) {
            lowest = low;
            lows = more;
            best = blocks + index;
        }
    }
    return point_block_at(&best->vertices, float8_find(lows, lowest));
}

/* For a unit direction in each lane, in the solid's own frame. It gives a mesh's box. */
LW_INLINE Vec3 core_support_point(const PairSolid *solid, Vec3 direction)
{
#define SUPPORT(NAME, name)           \
    if (solid->shape == SHAPE_##NAME) \
        return name##_support_point(direction, vec3_of(solid->half_size));
    EACH_SHAPE(SUPPORT)
#undef SUPPORT
    __builtin_unreachable();
}

/* For one unit direction, which all lanes hold, in the solid's own frame. */
LW_INLINE Vec3 outer_support_point(const PairSolid *solid, Vec3 direction)
{
    if (!solid->envelope)
        return core_support_point(solid, direction);
    return vec3_of(float3_scale(envelope_support_point(solid->envelope, vec3_first(direction)), solid->scale));
}

/* Likewise in the pair's frame. */
LW_INLINE Float3 posed_support_point(const PairSolid *solid, Float3 direction)
{
    Vec3 local = outer_support_point(solid, axes_project(pose_axes(&solid->pose), vec3_of(direction)));
    return vec3_first(pose_point(&solid->pose, local));
}

/* A triangle in each lane, in metres in its solid's own frame. */
typedef struct TriangleLanes {
    Vec3 corners[3];
} TriangleLanes;

LW_INLINE Vec3 triangle_support_point(const TriangleLanes *triangle, Vec3 direction)
{
    Lanes first = vec3_dot(triangle->corners[0], direction), second = vec3_dot(triangle->corners[1], direction);
    Vec3 better = vec3_select(first > second, triangle->corners[0], triangle->corners[1]);
    return vec3_select(vec3_dot(triangle->corners[2], direction) > lanes_max(first, second), triangle->corners[2],
                       better);
}
