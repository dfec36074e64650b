/* Whether a point is inside a mesh, by its generalised winding number.
 *
 * Hang a curtain from every boundary edge down to z = -infinity and the mesh is closed. A closed surface's
 * winding number is the signed count of its crossings of a ray along +z, which never meets the curtain. Taking
 * the curtain's solid angle off again leaves the mesh's own, exactly.
 *
 * Both parts jump where the ray passes an edge, and the jumps must cancel. So both take the side of an edge
 * from the same exact sign, and both break ties as if the point were at (x + e, y + e * e) for a tiny e.
 */
#pragma once

#include "shapes/bvh/bvh.h"

/* Twice the signed area of the origin, a and b, seen from above. It is zero only for an upright edge. */
LW_INLINE float edge_side(Float3 a, Float3 b)
{
    float area = difference_of_products(a.x, b.y, a.y, b.x);
    float tie = a.y != b.y ? a.y - b.y : b.x - a.x;
    return area != 0.0f || tie == 0.0f ? area : copysignf(TINY, tie);
}

/* +1 or -1 if the ray up from `point` goes through the face, by which way it points; else 0. */
LW_INLINE int face_crossing(const MeshParams *mesh, uint32_t index, Float3 point)
{
    Face face = lw_ldg(AT_OFFSET(const Face, mesh, lw_ldg(&mesh->faces)) + index);
    const Float3 *vertices = AT_OFFSET(const Float3, mesh, lw_ldg(&mesh->vertices));
    Float3 centre = lw_ldg(&mesh->centre);
    Float3 a = float3_sub(float3_sub(lw_ldg(vertices + face.a), centre), point);
    Float3 b = float3_sub(float3_sub(lw_ldg(vertices + face.b), centre), point);
    Float3 c = float3_sub(float3_sub(lw_ldg(vertices + face.c), centre), point);
    float facing_a = edge_side(b, c), facing_b = edge_side(c, a), facing_c = edge_side(a, b);
    float height = facing_a * a.z + facing_b * b.z + facing_c * c.z;
    if (facing_a > 0.0f && facing_b > 0.0f && facing_c > 0.0f)
        return height > 0.0f;
    return facing_a < 0.0f && facing_b < 0.0f && facing_c < 0.0f ? -(height < 0.0f) : 0;
}

LW_INLINE int ray_crossings(const MeshParams *mesh, Float3 point, BvhTraversal *traversal)
{
    const BvhBlock *blocks = mesh_blocks(mesh);
    Float3 half_size = lw_ldg(&mesh->grid).half_size;
    Float3 ray = {0.0f, 0.0f, 4.0f * float3_largest(half_size) + larger(-point.z, 0.0f)};
    float margin = 2.0f * mesh_rounding(mesh);
    int crossings = 0;
    traversal_start(traversal);
    for (uint32_t link = 0; link != NO_LINK; link = traversal_next(traversal, 3.0f)) {
        const BvhBlock *block = link_block(blocks, link);
        if (!link_is_leaf(link)) {
            traversal_push(traversal, block->links, node_entry_keys(block, point, ray, margin, 0.0f, 1.0f));
            continue;
        }
        uint32_t near = 0;
        EACH_PART(part) {
            Child faces = block_children(block, part);
            Vec3 half = vec3(0.5f * (faces.size.x + faces.size.y), 0.5f * faces.size.z, lanes_of(0.0f));
            Vec3 middle = vec3(faces.size.y - half.x, half.y, half.z);
            Vec3 start = vec3_sub(child_point(&faces, point), middle);
            Interval times = box_times(start, child_move(&faces, ray), half, margin, 0.0f, 1.0f);
            near |= float8_bits(times.from <= times.to, part);
        }
        EACH_BIT(child, near) {
            uint32_t face = lw_ldg(block->links + child);
            if (face != NO_LINK)
                crossings += face_crossing(mesh, face, point);
        }
    }
    return crossings;
}

/* A corner straight above or below the point steps aside, the way that edge_side breaks that tie. */
LW_INLINE Vec3 off_the_ray(Vec3 corner)
{
    corner.x = lanes_select((corner.x == 0.0f) & (corner.y == 0.0f), lanes_of(-1e-15f), corner.x);
    return corner;
}

/* |corner| - corner.z, without cancellation near the ray. */
LW_INLINE Lanes drop_from_ray(Vec3 corner)
{
    Lanes aside = corner.x * corner.x + corner.y * corner.y;
    Lanes sum = lanes_sqrt(aside + corner.z * corner.z) + lanes_abs(corner.z);
    return lanes_select(corner.z > 0.0f, aside / (sum + TINY), sum);
}

/* What the curtain under the edge from a to b adds to the crossings, in turns, seen from the origin. */
LW_INLINE Lanes curtain_winding(Vec3 a, Vec3 b)
{
    a = off_the_ray(a);
    b = off_the_ray(b);
    Lanes area = lanes_difference_of_products(a.x, b.y, a.y, b.x);
    Lanes tie = lanes_select(a.y != b.y, a.y - b.y, b.x - a.x);
    area = lanes_copysign(area, lanes_select(area != 0.0f, area, tie));
    return lanes_atan2(area, drop_from_ray(a) * drop_from_ray(b) + a.x * b.x + a.y * b.y) * -0.159154943f;
}

#define TURNS_PER_STERADIAN 0.0795774715f

typedef struct Estimate {
    float value, error;
} Estimate;

/* The whole curtain. A run of edges clear of the ray is taken as its chord and a dipole for the area between
 * the two, if that is sure to be within `tolerance` turns. */
LW_INLINE Estimate boundary_winding(const BvhBlock *blocks, Float3 point, float tolerance, BvhTraversal *traversal)
{
    Float8 value, error;
    EACH_PART(part)
        value.parts[part] = error.parts[part] = lanes_of(0.0f);
    Vec3 origin = vec3_of(point);
    traversal_start(traversal);
    for (uint32_t link = 0; link != NO_LINK; link = traversal_next(traversal, 2.0f)) {
        const BvhBlock *block = link_block(blocks, link);
        Float8 keys;
        EACH_PART(part) {
            Vec3 centre = vec3_sub(block_vec3(block, ROW_CENTRE, part), origin);
            Lanes radius = float8_ldg(block->rows[ROW_RADIUS], part); /* zero for a single edge */
            Lanes range = vec3_length(centre), gap = lanes_positive(range - radius);
            Lanes doubt = 2.0f * TURNS_PER_STERADIAN * float8_ldg(block->rows[ROW_UNSIGNED_AREA], part) * radius /
                          (gap * gap * gap + TINY);
            Vec3 from_ray = vec3(centre.x, centre.y, lanes_min(centre.z, lanes_of(0.0f)));
            Mask open = (radius > 0.0f) & ((vec3_dot(from_ray, from_ray) <= radius * radius) | (doubt > tolerance));

            Lanes chord = curtain_winding(vec3_sub(block_vec3(block, ROW_START, part), origin),
                                          vec3_sub(block_vec3(block, ROW_END, part), origin));
            Lanes dipole = TURNS_PER_STERADIAN * vec3_dot(block_vec3(block, ROW_AREA, part), centre) /
                           (range * range * range + TINY);
            value.parts[part] += lanes_select(open, lanes_of(0.0f), chord + dipole);
            error.parts[part] += lanes_select(open, lanes_of(0.0f), doubt);
            keys.parts[part] = lanes_select(open, lanes_of(1.0f), lanes_of(FLT_MAX));
        }
        traversal_push(traversal, block->links, float8_keys(keys));
    }
    Estimate estimate = {float8_sum(value), float8_sum(error)};
    return estimate;
}

/* The same, edge by edge. */
LW_INLINE float listed_winding(const EdgeBlock *blocks, uint32_t count, Float3 point)
{
    Float8 sum;
    EACH_PART(part)
        sum.parts[part] = lanes_of(0.0f);
    for (const EdgeBlock *block = blocks; block < blocks + count; block++)
        EACH_PART(part)
            sum.parts[part] += curtain_winding(
                vec3_sub(float8_vec3(block->starts[0], block->starts[1], block->starts[2], part), vec3_of(point)),
                vec3_sub(float8_vec3(block->ends[0], block->ends[1], block->ends[2], part), vec3_of(point)));
    return float8_sum(sum);
}

/* The winding number's magnitude, with an error of at most `share` times its distance from a half. */
LW_OUTLINE Estimate mesh_winding_within(const MeshParams *mesh, Float3 point, float share, BvhTraversal *traversal)
{
    float crossings = (float)ray_crossings(mesh, point, traversal);
    uint32_t listed = lw_ldg(&mesh->edge_blocks);
    uint64_t boundary = listed ? 0 : lw_ldg(&mesh->boundary);
    if (listed)
        crossings += listed_winding(AT_OFFSET(const EdgeBlock, mesh, lw_ldg(&mesh->edges)), listed, point);
    Estimate winding = {fabsf(crossings), 0.0f};
    /* Almost every point is far from a half, so start coarse. The last round is exact. */
    for (int round = 0; boundary && round < 4; round++) {
        float tolerance = round == 3 ? 0.0f : 2.5e-2f / (float)(1 << 5 * round);
        winding = boundary_winding(AT_OFFSET(const BvhBlock, mesh, boundary), point, tolerance, traversal);
        winding.value = fabsf(winding.value + crossings);
        if (share * fabsf(winding.value - 0.5f) >= winding.error)
            break;
    }
    return winding;
}

/* With an error too small to carry it across a half. */
LW_INLINE Estimate mesh_winding(const MeshParams *mesh, Float3 point, BvhTraversal *traversal)
{
    return mesh_winding_within(mesh, point, 1.0f, traversal);
}
