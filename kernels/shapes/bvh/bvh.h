/* The eight children of a BvhBlock against a point, a move or a ray.
 *
 * A Float8 holds a float for each child: in one or two vectors on the CPU, and across eight threads on the
 * GPU. Each back end's walk.h defines it, and a BvhTraversal, which hands out children nearest first:
 *
 *     EACH_PART(part)                        loops over the Lanes of a Float8
 *     float8_ldg(row, part)                   one part of a block's row
 *     float8_least, float8_sum                 over the eight children
 *     float8_bits(mask, part)                 a bit for each child of this part that the mask holds
 *     float8_children(part)                   the number of each child of this part
 *     float8_keys(values)                     the values, above zero, with each child's number in the low bits
 *     traversal_start(traversal)                       forgets everything
 *     traversal_push(traversal, links, keys)           adds the children of the block being visited
 *     traversal_next(traversal, bound)                 the link of a child whose key is under the bound, or NO_LINK
 */
#pragma once

#include "layout/mesh_params.h"
#include "shapes/mesh/triangle.h"

#if LW_CUDA
#include "shapes/bvh/traversal_cuda.cuh"
#else
#include "shapes/bvh/traversal_cpu.h"
#endif

LW_INLINE bool link_is_leaf(uint32_t link)
{
    return link & 1;
}

LW_INLINE const BvhBlock *link_block(const BvhBlock *blocks, uint32_t link)
{
    return blocks + (link >> 1);
}

LW_INLINE int key_child(float key)
{
    return (int)(bits_of_float(key) & (BVH_WIDTH - 1));
}

LW_INLINE Vec3 float8_vec3(const float *x, const float *y, const float *z, int part)
{
    return vec3(float8_ldg(x, part), float8_ldg(y, part), float8_ldg(z, part));
}

LW_INLINE Vec3 block_vec3(const BvhBlock *block, int row, int part)
{
    return float8_vec3(block->rows[row], block->rows[row + 1], block->rows[row + 2], part);
}

/* One child's, in every lane. */
LW_INLINE Vec3 child_vec3(const BvhBlock *block, int row, int child)
{
    return vec3_of(float3_of(lw_ldg(&block->rows[row][child]), lw_ldg(&block->rows[row + 1][child]),
                             lw_ldg(&block->rows[row + 2][child])));
}

typedef struct Child {
    Axes axes;
    Vec3 shift, size;
} Child;

LW_INLINE Child block_children(const BvhBlock *block, int part)
{
    Child children = {
        {block_vec3(block, ROW_X_AXIS, part), block_vec3(block, ROW_Y_AXIS, part), block_vec3(block, ROW_Z_AXIS, part)},
        block_vec3(block, ROW_SHIFT, part),
        block_vec3(block, ROW_SIZE, part)};
    return children;
}

LW_INLINE Child block_child(const BvhBlock *block, int index)
{
    Child child = {{child_vec3(block, ROW_X_AXIS, index), child_vec3(block, ROW_Y_AXIS, index),
                    child_vec3(block, ROW_Z_AXIS, index)},
                   child_vec3(block, ROW_SHIFT, index),
                   child_vec3(block, ROW_SIZE, index)};
    return child;
}

LW_INLINE Vec3 child_point(const Child *child, Float3 point)
{
    Vec3 p = vec3_of(point);
    return vec3(shifted_dot(child->axes.x, p, child->shift.x), shifted_dot(child->axes.y, p, child->shift.y),
                shifted_dot(child->axes.z, p, child->shift.z));
}

LW_INLINE Vec3 child_move(const Child *child, Float3 move)
{
    return axes_project(child->axes, vec3_of(move));
}

/* Never zero or subnormal, so that keys stay distinct in a process that flushes subnormals. */
LW_INLINE Lanes key_squared(Vec3 v)
{
    return shifted_dot(v, v, lanes_of(TINY));
}

LW_INLINE Lanes box_point_key(Vec3 point, Vec3 half_size)
{
    return key_squared(vec3_max(vec3_sub(vec3_abs(point), half_size), vec3_zero()));
}

/* A squared distance that the move never comes under. Any direction gives one: the gap between the two
 * along it. The way from a point of the box that is near the move to the move is nearly the best. */
LW_INLINE Lanes box_move_key(Vec3 start, Vec3 move, Lanes per_move_squared, Vec3 half_size)
{
    Vec3 size = vec3_max(half_size, vec3_zero());
    Vec3 facing = vec3_step(start, move, lanes_unit_clamp(-vec3_dot(start, move) * per_move_squared));
    Vec3 from_box = vec3_sub(start, vec3_max(vec3_min(facing, size), vec3_negate(size)));
    Vec3 way = vec3_step(from_box, move, lanes_unit_clamp(-vec3_dot(from_box, move) * per_move_squared));
    Lanes nearest = vec3_dot(way, start) + lanes_min(vec3_dot(way, move), lanes_of(0.0f));
    Lanes gap = lanes_positive(nearest - vec3_dot(vec3_abs(way), size));
    return lanes_select(half_size.x < 0.0f, lanes_of(FLT_MAX), gap * (gap / key_squared(way)) + TINY);
}

typedef struct Interval {
    Lanes from, to;
} Interval;

LW_INLINE Interval slab_clip(Interval times, Lanes start, Lanes move, Lanes half_size)
{
    Lanes rate = 1.0f / lanes_copysign(lanes_max(lanes_abs(move), lanes_of(1e-18f)), move);
    Lanes signed_size = lanes_copysign(lanes_of(1.0f), move) * half_size;
    Interval clipped = {lanes_max(times.from, (-signed_size - start) * rate),
                        lanes_min(times.to, (signed_size - start) * rate)};
    return clipped;
}

/* When, between the two times, start + time * move is within `margin` of the box; empty if from > to. */
LW_INLINE Interval box_times(Vec3 start, Vec3 move, Vec3 half_size, float margin, float from, float to)
{
    Interval times = {lanes_of(from), lanes_of(to)};
    times = slab_clip(times, start.x, move.x, half_size.x + margin);
    times = slab_clip(times, start.y, move.y, half_size.y + margin);
    return slab_clip(times, start.z, move.z, half_size.z + margin);
}

/* Keys that order a node's children by when the line enters them, for traversal_next with a bound of to + 1. */
LW_INLINE Float8 node_entry_keys(const BvhBlock *node, Float3 start, Float3 move, float margin, float from, float to)
{
    Float8 keys;
    EACH_PART(part) {
        Child boxes = block_children(node, part);
        Interval times = box_times(child_point(&boxes, start), child_move(&boxes, move), boxes.size, margin, from, to);
        keys.parts[part] = lanes_select(times.from <= times.to, times.from + 1.0f, lanes_of(FLT_MAX));
    }
    return float8_keys(keys);
}
