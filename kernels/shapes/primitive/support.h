/* Support points of posed primitives, and the AABBs that follow from them. */
#pragma once

#include "shapes/primitive/primitive.h"

/* A point of the primitive that is farthest along a unit direction. Both are in the primitive's frame. */
LW_INLINE Vec3 primitive_support_point(const Primitive *primitive, Vec3 direction)
{
    Vec3 point = vec3_zero();
#define SUPPORT(NAME, name)                                            \
    if (mask_any(primitive->shape == (int32_t)SHAPE_##NAME))           \
        point = vec3_select(primitive->shape == (int32_t)SHAPE_##NAME, \
                            name##_support_point(direction, primitive->size), point);
    EACH_SHAPE(SUPPORT)
#undef SUPPORT
    return point;
}

/* How far the primitive reaches from its centre along each of three unit directions in its frame. */
LW_INLINE Vec3 primitive_reach(const Primitive *primitive, Vec3 x, Vec3 y, Vec3 z)
{
    return vec3(vec3_dot(x, primitive_support_point(primitive, x)), vec3_dot(y, primitive_support_point(primitive, y)),
                vec3_dot(z, primitive_support_point(primitive, z)));
}

/* Along the world's axes, and grown by more than rounding can take off. */
LW_INLINE Aabb proxy_aabb(ObstacleProxy proxy)
{
    const float with_rounding = 1.000002f;
    Primitive primitive = primitive_of(proxy);
    /* The world's axes in the proxy's frame. */
    Axes axes = primitive.axes;
    Vec3 x = vec3(axes.x.x, axes.y.x, axes.z.x), y = vec3(axes.x.y, axes.y.y, axes.z.y);
    Vec3 z = vec3(axes.x.z, axes.y.z, axes.z.z);
    Vec3 above = primitive_reach(&primitive, x, y, z), below = above;
    if (!shape_is_symmetric(proxy.link & PROXY_SHAPE_BITS))
        below = primitive_reach(&primitive, vec3_negate(x), vec3_negate(y), vec3_negate(z));
    Aabb box = {vec3_first(vec3_step(primitive.centre, below, lanes_of(-with_rounding))),
                vec3_first(vec3_step(primitive.centre, above, lanes_of(with_rounding)))};
    /* Far from the origin, this AABB's corners are rounded by more than that, and so are those of a query's. */
    return aabb_grown(box, 4.0f * FLT_EPSILON * lanes_first(vec3_largest(vec3_abs(primitive.centre))));
}
