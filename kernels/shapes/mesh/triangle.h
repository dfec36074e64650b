/* A triangle in its own frame, where it has the corners (-size.x, 0, 0), (size.y, 0, 0) and (0, size.z, 0).
 *
 * The x axis runs along its longest edge and z is its normal. The frame is worked out in double precision
 * when the mesh is built, so slivers and triangles without area need no care here.
 */
#pragma once

#include "simd/vec3.h"

/* From the triangle's nearest point to `point`. The y axis cuts it into two right triangles, and the nearest
 * point lies in the one on the point's side. */
LW_INLINE Vec3 triangle_offset(Vec3 point, Vec3 size)
{
    Lanes width = lanes_select(point.x < 0.0f, size.x, size.y), height = size.z;
    Lanes x = lanes_abs(point.x), y = lanes_positive(point.y);
    Lanes up_slope = lanes_unit_clamp(((width - x) * width + y * height) / (width * width + (height * height + TINY)));
    Lanes beyond_x = lanes_positive(x - (width - up_slope * width));
    return vec3(lanes_copysign(beyond_x, point.x), point.y - lanes_min(y, up_slope * height), point.z);
}

typedef struct Approach {
    Lanes squared, time; /* the least squared distance along a move, and when */
} Approach;

/* Against the edge from (corner, 0, 0) along (run, rise, 0). Seen along the edge the move is a line in a
 * plane, whose nearest time stays well conditioned when the two are almost parallel. */
LW_INLINE Approach edge_approach(Vec3 start, Vec3 move, Lanes per_move_squared, Lanes corner, Lanes run, Lanes rise)
{
    start.x = start.x - corner;
    Lanes edge_squared = run * run + (rise * rise + TINY);
    Lanes aside = start.y * run - start.x * rise, drift = move.y * run - move.x * rise;
    Lanes climb = move.z * edge_squared;
    Lanes time = lanes_unit_clamp(-(aside * drift + start.z * climb) / (drift * drift + (move.z * climb + TINY)));

    Lanes along = ((start.x + time * move.x) * run + (start.y + time * move.y) * rise) / edge_squared;
    along = lanes_unit_clamp(along);
    Vec3 from_edge = vec3(start.x - along * run, start.y - along * rise, start.z);
    time = lanes_unit_clamp(-vec3_dot(from_edge, move) * per_move_squared);
    Vec3 gap = vec3_step(from_edge, move, time);
    Approach approach = {vec3_dot(gap, gap), time};
    return approach;
}

LW_INLINE Approach approach_nearer(Approach a, Approach b)
{
    Approach approach = {lanes_min(a.squared, b.squared), lanes_select(b.squared < a.squared, b.time, a.time)};
    return approach;
}

/* Where the move is nearest to the triangle's plane. */
LW_INLINE Approach face_approach(Vec3 start, Vec3 move, Vec3 size)
{
    Lanes time = lanes_unit_clamp(-start.z * move.z / (move.z * move.z + TINY));
    Vec3 offset = triangle_offset(vec3_step(start, move, time), size);
    Approach approach = {vec3_dot(offset, offset), time};
    return approach;
}

/* The nearest point is either on an edge, or over the face where the move is nearest to its plane. */
LW_INLINE Approach triangle_approach(Vec3 start, Vec3 move, Lanes per_move_squared, Vec3 size)
{
    Approach base = edge_approach(start, move, per_move_squared, -size.x, size.x + size.y, lanes_of(0.0f));
    Approach left = edge_approach(start, move, per_move_squared, -size.x, size.x, size.z);
    Approach right = edge_approach(start, move, per_move_squared, size.y, -size.y, size.z);
    return approach_nearer(approach_nearer(face_approach(start, move, size), base), approach_nearer(left, right));
}
