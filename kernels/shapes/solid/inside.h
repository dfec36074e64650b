/* Overlaps in which no surfaces meet: a piece of one solid wholly inside the other, and a solid that reaches in through
 * the hole of an open mesh. */
#pragma once

#include "shapes/solid/octree.h"
#include "shapes/solid/probe.h"
#include "shapes/solid/support.h"

/* Looks for a connected piece of either core inside the other, where their surfaces are apart. If there is one, it
 * gives a point of that piece, its depth as a negative distance, and the way out for `a`. Otherwise the distance is
 * infinite. */
LW_OUTLINE Separation piece_inside(const PosedPair *pair, ProbeKind kind, BvhTraversal *traversal)
{
    Separation inside = {INFINITY};
    LW_NO_UNROLL
    for (int side = SIDE_A; side <= SIDE_B; side++) {
        const PairSolid *inner = pair->sides + side, *outer = pair->sides + (1 - side);
        if (!outer->mesh || !outer->filled) /* the search of surfaces takes a primitive with its inside */
            continue;
        const MeshParams *mesh = inner->mesh;
        const PointBlock *blocks = mesh ? AT_OFFSET(const PointBlock, mesh, lw_ldg(&mesh->pieces)) : NULL;
        uint32_t count = mesh ? lw_ldg(&mesh->piece_blocks) : 1;
        for (uint32_t i = 0; i < count; i++) {
            uint32_t boxed = 0;
            EACH_PART(part) {
                Vec3 own = mesh ? vec3_scale(point_block_part(blocks + i, part), lanes_of(inner->scale)) : vec3_zero();
                Vec3 seen = vec3_abs(pose_local(&outer->pose, pose_point(&inner->pose, own)));
                boxed |= float8_bits(vec3_largest(vec3_sub(seen, vec3_of(outer->half_size))) <= 0.0f, part);
            }
            Float3 last = {INFINITY, 0.0f, 0.0f};
            EACH_BIT(place, boxed) {
                Float3 own = mesh ? point_block_at(blocks + i, (int)place) : float3_of(0.0f, 0.0f, 0.0f);
                if (own.x == last.x && own.y == last.y && own.z == last.z) /* the rest are unused places */
                    break;
                last = own;
                inside.point = vec3_first(pose_point(&inner->pose, vec3_of(float3_scale(own, inner->scale))));
                DistanceResult probe = solid_probe(outer, inside.point, kind, 0.0f, traversal);
                if (probe.distance < 0.0f) {
                    inside.distance = probe.distance;
                    inside.normal = side == SIDE_A ? probe.gradient : float3_negate(probe.gradient);
                    return inside;
                }
            }
        }
    }
    return inside;
}

/* What is not proved apart after this many cubes counts as an overlap. */
enum { HOLE_MOST_CUBES = 1 << 16 };
/* Metres: a solid this near to where a hole's inside ends counts as touching it. */
#define HOLE_TOUCH 2e-5f

/* Keys under zero for the children of a cube that may be in the open mesh's box and in the other solid. */
LW_INLINE Float8 hole_cube_keys(const PairSolid *open, const PairSolid *other, Cube cube, float growth)
{
    Float8 keys;
    Lanes radius = lanes_of(cube_radius(0.5f * cube.half_size));
    EACH_PART(part) {
        Vec3 centres = cube_child_centres(cube, float8_children(part));
        Lanes from_box = cuboid_field(pose_local(&open->pose, centres), vec3_of(open->half_size)).distance;
        keys.parts[part] = lanes_max(from_box - radius, solid_bound(other, centres, radius + growth));
    }
    return keys;
}

/* Whether one solid reaches the inside of the other through a hole, where their surfaces are apart. For a sweep:
 * whether that cannot be ruled out. It cuts space into cubes until each has no hole or none of the other solid. */
LW_OUTLINE bool enters_a_hole(const PosedPair *pair, KeyStack *stack, BvhTraversal *traversal)
{
    float stray = pair->travel + pair->chord_error;
    int cubes = 0;
    LW_NO_UNROLL
    for (int side = SIDE_A; side <= SIDE_B; side++) {
        const PairSolid *open = pair->sides + side, *other = pair->sides + (1 - side);
        if (!solid_has_holes(open))
            continue;
        float radius = open->radius + other->radius, growth = radius + stray;
        Cube around_open = {open->pose.origin, float3_length(open->half_size)};
        Cube around_other = {other->pose.origin, float3_length(other->half_size) + growth};
        Cube cube = around_open.half_size < around_other.half_size ? around_open : around_other;
        stack->depth = 0;
        do {
            float ball = cube_radius(cube.half_size);
            DistanceResult probe = solid_probe(other, cube.centre, PROBE_SIGNED, ball + growth, traversal);
            if (probe.distance >= ball + growth)
                continue;
            /* The other solid's point that is nearest to the centre. */
            float away = larger(probe.distance - radius, 0.0f);
            Float3 point = float3_step(cube.centre, probe.gradient, -away);
            HoleVerdict verdict = hole_in_ball(open, point, ball + away, traversal);
            if (verdict == HOLE_NONE)
                continue;
            bool finest = ball < HOLE_TOUCH + 0.25f * stray + pair->rounding || octree_is_full(stack);
            if (verdict == HOLE_MAYBE_INSIDE || finest || ++cubes > HOLE_MOST_CUBES)
                return true;
            key_stack_push(stack, hole_cube_keys(open, other, cube, growth))->cube = cube;
        } while (octree_next(stack, 0.0f, &cube));
    }
    return false;
}
