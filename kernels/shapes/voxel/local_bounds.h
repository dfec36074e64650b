/* Bounds on a voxel field near a path, for certifying edges. A field need not be a distance: one large value makes it
 * steep, but only around that cell. */
#pragma once

#include "shapes/primitive/primitive.h"
#include "shapes/voxel/voxel.h"

/* Both hold throughout one region. */
typedef struct LocalBounds {
    Lanes least;     /* metres; the field is never under this */
    Lanes lipschitz; /* the most that the field changes over a metre */
} LocalBounds;

/* Bounds that hold within `spread` metres of the move from `start` to `start + move`, in the world's frame. As the move
 * and the spread shrink, `least` closes in on the field's value however steep the field is. */
LW_OUTLINE LocalBounds voxel_bounds_along(const ObstacleProxy *proxy, Vec3 start, Vec3 move, Lanes spread)
{
    Primitive frame = primitive_of(lw_ldg(proxy));
    Detail detail = lw_ldg(proxy_detail(proxy));
    Vec3 middle = primitive_local(&frame, vec3_step(start, move, lanes_of(0.5f)));
    LocalBounds bounds = {voxel_bound(detail, middle, spread + 0.50001f * vec3_length(move)),
                          lanes_of(voxel_lipschitz(detail.geometry))};
    return bounds;
}
