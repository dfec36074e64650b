/* A proxy's pose as a Transform, and back. */
#pragma once

#include "robot/transform.h"

LW_INLINE Transform proxy_transform(ObstacleProxy proxy)
{
    Frame3 frame = {proxy.x_axis, proxy.y_axis, proxy.z_axis};
    return transform_of(frame);
}

/* The proxy at another pose, given by its axes and its centre. */
LW_INLINE ObstacleProxy proxy_at(ObstacleProxy proxy, Float3 x, Float3 y, Float3 z, Float3 centre)
{
    ObstacleProxy placed = {
        {x.x, x.y, x.z, centre.x}, {y.x, y.y, y.z, centre.y}, {z.x, z.y, z.z, centre.z}, proxy.size, proxy.link};
    return placed;
}

/* outer_from_proxy = outer_from_inner * inner_from_proxy, for a transform that is the same in every lane. */
LW_INLINE ObstacleProxy proxy_moved(const Transform *outer_from_inner, ObstacleProxy proxy)
{
    Transform pose = transform_compose(outer_from_inner, proxy_transform(proxy));
    return proxy_at(proxy, vec3_first(pose.axes.x), vec3_first(pose.axes.y), vec3_first(pose.axes.z),
                    vec3_first(pose.origin));
}
