/* A box centred on the origin. Size: its half extents. */
#pragma once

#include "shapes/field.h"

LW_INLINE Field cuboid_field(Vec3 point, Vec3 size)
{
    Vec3 excess = vec3_sub(vec3_abs(point), size);
    Vec3 beyond = vec3_max(excess, vec3_zero());
    Lanes outside = vec3_length(beyond), largest = vec3_largest(excess);

    Mask by_x = excess.x == largest, by_y = mask_not(by_x) & (excess.y == largest);
    Vec3 nearest_face = vec3(lanes_one_if(by_x), lanes_one_if(by_y), lanes_one_if(mask_not(by_x | by_y)));
    Vec3 way = vec3_direction(beyond, outside, nearest_face);

    Field field = {
        outside + lanes_min(largest, lanes_of(0.0f)),
        vec3(lanes_copysign(way.x, point.x), lanes_copysign(way.y, point.y), lanes_copysign(way.z, point.z))};
    return field;
}

LW_INLINE Vec3 cuboid_support_point(Vec3 direction, Vec3 size)
{
    return vec3_copysign(size, direction);
}
