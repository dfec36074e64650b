/* The distance between the triangles of two meshes, or between a mesh's triangles and a primitive: a descent of both
 * BVHs together, which opens the larger box of each pair of parts, and ends in GJK on eight triangles at a time. */
#pragma once

#include "shapes/solid/boxes.h"
#include "shapes/solid/gjk.h"
#include "simd/lane_group.h"

/* Metres: parts that could improve on the best distance by less than this are passed over. */
#define SURFACE_TOLERANCE 1e-6f

typedef struct SurfaceResult {
    Separation nearest; /* if nothing is within reach, only its distance is set, to the reach */
    PartId parts[2];    /* of each side; for a mesh, a triangle */
    bool found;
} SurfaceResult;

LW_INLINE const BvhBlock *part_block(const PairSolid *solid, PartId part)
{
    return link_block(mesh_blocks(solid->mesh), part / BVH_WIDTH);
}

/* Whether it is a triangle or a primitive, which have no children. */
LW_INLINE bool part_is_convex(const PairSolid *solid, PartId part)
{
    return part == WHOLE_SOLID ? !solid->mesh : link_is_leaf(part / BVH_WIDTH);
}

/* The link to the block of its children. */
LW_INLINE uint32_t part_link(const PairSolid *solid, PartId part)
{
    return part == WHOLE_SOLID ? 0 : lw_ldg(part_block(solid, part)->links + part % BVH_WIDTH);
}

/* How much opening the part is worth: its size, or under zero if it has no children. */
LW_INLINE float part_worth(const PairSolid *solid, PartId part)
{
    if (part_is_convex(solid, part))
        return -1.0f;
    if (part == WHOLE_SOLID)
        return float3_largest(solid->half_size);
    return solid->scale * lanes_first(vec3_largest(child_vec3(part_block(solid, part), ROW_SIZE, part % BVH_WIDTH)));
}

/* The frames of a side's parts in each lane: the children of the block in `part` if the side is `opened`, else that one
 * part. They are in metres. */
LW_INLINE Child part_frames(const PairSolid *solid, PartId part, bool opened, int lanes_part)
{
    const BvhBlock *block = part_block(solid, part);
    Child frames = opened ? block_children(block, lanes_part) : block_child(block, part % BVH_WIDTH);
    frames.shift = vec3_scale(frames.shift, lanes_of(solid->scale));
    frames.size = vec3_scale(frames.size, lanes_of(solid->scale));
    return frames;
}

/* In the solid's own frame. A triangle's box is flat. */
LW_INLINE OrientedBox part_boxes(const PairSolid *solid, PartId part, bool opened, int lanes_part)
{
    if (part == WHOLE_SOLID)
        return whole_box(solid);
    Child frames = part_frames(solid, part, opened, lanes_part);
    Vec3 middle = vec3_zero(), half_size = frames.size;
    if (link_is_leaf(part / BVH_WIDTH)) {
        half_size = vec3(0.5f * (frames.size.x + frames.size.y), 0.5f * frames.size.z, lanes_of(0.0f));
        middle = vec3(frames.size.y - half_size.x, half_size.y, half_size.z);
    }
    OrientedBox box = {frames.axes, axes_combine(frames.axes, vec3_sub(middle, frames.shift)), half_size};
    return box;
}

LW_INLINE TriangleLanes part_triangles(const PairSolid *solid, PartId part, bool opened, int lanes_part)
{
    TriangleLanes triangles = {{vec3_zero(), vec3_zero(), vec3_zero()}};
    if (part == WHOLE_SOLID)
        return triangles;
    Child frames = part_frames(solid, part, opened, lanes_part);
    Vec3 origin = axes_combine(frames.axes, vec3_negate(frames.shift));
    triangles.corners[0] = vec3_step(origin, frames.axes.x, -frames.size.x);
    triangles.corners[1] = vec3_step(origin, frames.axes.x, frames.size.y);
    triangles.corners[2] = vec3_step(origin, frames.axes.y, frames.size.z);
    return triangles;
}

LW_INLINE BoxGap part_gaps(const PosedPair *pair, PartPairs parts, bool swept, int lanes_part)
{
    const PairSolid *a = pair->sides + SIDE_A, *b = pair->sides + SIDE_B;
    OrientedBox own = part_boxes(a, parts.a, parts.opened == SIDE_A, lanes_part);
    OrientedBox a_box = box_posed(own, &a->pose), a_end = swept ? box_posed(own, &pair->a_end) : a_box;
    OrientedBox b_box = part_boxes(b, parts.b, parts.opened == SIDE_B, lanes_part);
    b_box.centre = vec3_add(b_box.centre, vec3_of(b->pose.origin));
    BoxGap gaps = boxes_gap(a_box, swept ? &a_end : NULL, swept ? pair->travel : 0.0f, &b_box);
    const PairSolid *other = pair->sides + (1 - parts.opened);
    if (other->shape != SHAPE_CUBOID)
        gaps.gap = lanes_max(gaps.gap, round_core_gap(other, parts.opened == SIDE_A ? a_box : b_box) - pair->travel);

    const BvhBlock *block = part_block(pair->sides + parts.opened, parts.opened == SIDE_A ? parts.a : parts.b);
    Mask unused = lanes_bits(float8_ldg((const float *)block->links, lanes_part)) == (int32_t)NO_LINK;
    gaps.gap = lanes_select(unused, lanes_of(INFINITY), gaps.gap - pair->rounding);
    return gaps;
}

LW_INLINE PartPairs parts_at_child(PartPairs parts, int child)
{
    parts.a += parts.opened == SIDE_A ? (uint32_t)child : 0;
    parts.b += parts.opened == SIDE_B ? (uint32_t)child : 0;
    return parts;
}

/* Keeps the nearest of a leaf's triangles, if that is nearer than any before. */
LW_OUTLINE void surfaces_measure(const PosedPair *pair, PartPairs parts, bool swept, int lanes_part, BoxGap gaps,
                                 float enough, SurfaceResult *result)
{
    TriangleLanes triangles[2] = {part_triangles(pair->sides + SIDE_A, parts.a, parts.opened == SIDE_A, lanes_part),
                                  part_triangles(pair->sides + SIDE_B, parts.b, parts.opened == SIDE_B, lanes_part)};
    GjkGoal goal = {result->nearest.distance, enough};
    Mask open = gaps.gap < goal.reach;
    GjkResult found = gjk(pair, triangles, swept, gaps.normal, goal, open);
    Lanes distances = lanes_select(open, found.distance, lanes_of(INFINITY));
    float least = lane_group_least(distances);
    if (!(least < goal.reach))
        return;
    int lane = lowest_bit(lane_group_vote(distances == least));
    Separation nearest = {least, lane_group_pick_vec3(found.normal, lane), lane_group_pick_vec3(found.point, lane)};
    parts = parts_at_child(parts, lanes_part * LANE_GROUP_SIZE + lane);
    result->nearest = nearest;
    result->parts[SIDE_A] = parts.a;
    result->parts[SIDE_B] = parts.b;
    result->found = true;
}

LW_INLINE PartPairs open_larger_part(const PosedPair *pair, PartPairs parts)
{
    const PairSolid *a = pair->sides + SIDE_A, *b = pair->sides + SIDE_B;
    parts.opened = part_worth(a, parts.a) > part_worth(b, parts.b) ? SIDE_A : SIDE_B;
    if (parts.opened == SIDE_A)
        parts.a = part_link(a, parts.a) * BVH_WIDTH;
    else
        parts.b = part_link(b, parts.b) * BVH_WIDTH;
    return parts;
}

/* One side at least is a mesh. The search ends at the first distance that is under `goal.enough`; that distance is then
 * only a lower bound for its two parts. `floor` is a distance that the pair is known not to be under. */
LW_INLINE SurfaceResult surfaces_search(const PosedPair *pair, bool swept, GjkGoal goal, float floor, KeyStack *stack)
{
    SurfaceResult result = {{goal.reach}};
    PartPairs parts = {WHOLE_SOLID, WHOLE_SOLID, SIDE_A};
    float bound = goal.reach;
    stack->depth = 0;
    LW_NO_UNROLL
    while (true) {
        scratch_reread();
        parts = open_larger_part(pair, parts);
        bool last = part_is_convex(pair->sides + SIDE_A, parts.a) && part_is_convex(pair->sides + SIDE_B, parts.b);
        Float8 keys;
        EACH_PART(part) {
            BoxGap gaps = part_gaps(pair, parts, swept, part);
            keys.parts[part] = gaps.gap;
            if (last && lane_group_vote(gaps.gap < bound))
                surfaces_measure(pair, parts, swept, part, gaps, goal.enough, &result);
        }
        if (result.found) {
            bound = result.nearest.distance - SURFACE_TOLERANCE - 2.0f * pair->rounding;
            if (result.nearest.distance >= pair_margin(pair)) /* no tolerance may hide a touch */
                bound = larger(bound, pair_margin(pair));
            if (result.nearest.distance < goal.enough || bound < floor)
                break;
        }
        if (!last)
            key_stack_push(stack, keys)->parts = parts;
        StackEntry next = key_stack_next(stack, bound);
        if (!next.level)
            break;
        parts = parts_at_child(next.level->parts, next.child);
    }
    return result;
}
