/* What can be said of any obstacle cheaply, in every lane, before the narrow phase. */
#pragma once

#include "shapes/grid.h"
#include "shapes/primitive/primitive.h"
#include "shapes/voxel/voxel.h"

LW_OUTLINE Lanes bulk_bound(Checker checker, const ObstacleProxy *proxy, Vec3 in_proxy, Lanes spread)
{
    Detail detail = lw_ldg(proxy_detail(proxy));
    Vec3 local = vec3_scale(in_proxy, lanes_of(detail.per_metre));
    Lanes bound = lanes_of(0.0f);
#define BOUND(NAME, name)          \
    if (checker == CHECKER_##NAME) \
        bound = name##_bound(detail, local, spread * detail.per_metre);
    EACH_BULK_CHECKER(BOUND)
#undef BOUND
    return bound * detail.scale - detail.margin;
}

/* A signed distance that the obstacle is never under, within `spread` of a point in its proxy's frame. It is worked
 * out as far as it takes to reach `enough`. */
LW_INLINE Lanes obstacle_local_bound(Checker checker, const ObstacleProxy *proxy, Vec3 point, Lanes spread,
                                     Lanes enough)
{
    if (checker == CHECKER_PRIM)
        return proxy_local_distance(lw_ldg(proxy), point) - spread;
    Lanes bound = cuboid_field(point, vec3_of(lw_ldg(proxy).size)).distance - spread;
    /* Within the proxy nothing is known: an open mesh can be deeper than its box. */
    bound = lanes_select(bound > 0.0f, bound, lanes_of(-FLT_MAX));
    return mask_any(bound < enough) ? lanes_max(bound, bulk_bound(checker, proxy, point, spread)) : bound;
}

/* Likewise for a point in the world. */
LW_INLINE Lanes obstacle_bound(Checker checker, const ObstacleProxy *proxy, Vec3 point, Lanes spread, Lanes enough)
{
    Primitive frame = primitive_of(lw_ldg(proxy));
    return obstacle_local_bound(checker, proxy, primitive_local(&frame, point), spread, enough);
}
