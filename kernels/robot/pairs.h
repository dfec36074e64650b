/* Two of the robot's spheres against each other. On an edge, the first moves and the second stands still. */
#pragma once

#include "shapes/contact.h"

/* A point, and on an edge its move. */
typedef struct Path {
    Vec3 start, move;
} Path;

/* The shortest way from a point to the path. */
LW_INLINE Vec3 path_gap(const Path *path, bool moves, Vec3 point)
{
    Vec3 gap = vec3_sub(path->start, point);
    if (!moves)
        return gap;
    return vec3_step(gap, path->move,
                     lanes_unit_clamp(-vec3_dot(gap, path->move) * (1.0f / (vec3_dot(path->move, path->move) + TINY))));
}

/* Never, if `reach` is negative. */
LW_INLINE Mask gap_is_under(Vec3 gap, Lanes reach)
{
    return vec3_dot(gap, gap) < reach * lanes_abs(reach);
}

/* `gap` leads from the second centre to the first, and the gradient is by the first. */
LW_INLINE Contact pair_contact(Vec3 gap, Lanes radii)
{
    Lanes length = vec3_length(gap);
    Contact contact = {length - radii, vec3_direction(gap, length, vec3_of(float3_of(0.0f, 0.0f, 1.0f))),
                       lanes_of(0.0f)};
    return contact;
}
