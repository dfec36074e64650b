/* Signed squares of distances, d * |d|. They are in the same order as the distances, and spare the commonest shapes a
 * square root, which is half of the time that it takes to compare a sphere with a candidate. */
#pragma once

#include "shapes/primitive/primitive.h"

LW_INLINE Lanes signed_square(Lanes distance)
{
    return distance * lanes_abs(distance);
}

LW_INLINE Lanes signed_root(Lanes square)
{
    return lanes_copysign(lanes_sqrt(lanes_abs(square)), square);
}

/* To a box, from how far the point is beyond each pair of faces. */
LW_INLINE Lanes signed_square_of_excess(Vec3 excess)
{
    Vec3 beyond = vec3_max(excess, vec3_zero());
    Lanes inside = lanes_min(vec3_largest(excess), lanes_of(0.0f));
    return vec3_dot(beyond, beyond) - inside * inside;
}

/* The signed square of proxy_distance. */
LW_INLINE Lanes proxy_signed_square(const ObstacleProxy *proxy, Vec3 point)
{
    Primitive primitive = primitive_of(lw_ldg(proxy));
    Vec3 local = primitive_local(&primitive, point), size = primitive.size;
    uint32_t shape = lw_ldg(&proxy->link) & PROXY_SHAPE_BITS;
    if (shape == SHAPE_CUBOID)
        return signed_square_of_excess(vec3_sub(vec3_abs(local), size));
    if (shape == SHAPE_CYLINDER) {
        Lanes side = lanes_sqrt(local.x * local.x + local.y * local.y) - size.x;
        return signed_square_of_excess(vec3(side, lanes_of(-INFINITY), lanes_abs(local.z) - size.z));
    }
    return signed_square(proxy_local_distance(lw_ldg(proxy), local));
}
