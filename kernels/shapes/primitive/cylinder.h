/* A cylinder along z, centred on the origin, with flat caps. Size: x is its radius, z half its height. */
#pragma once

#include "shapes/field.h"

LW_INLINE Field cylinder_field(Vec3 point, Vec3 size)
{
    Lanes zero = lanes_of(0.0f);
    Lanes radial = lanes_sqrt(point.x * point.x + point.y * point.y);
    Lanes side = radial - size.x, cap = lanes_abs(point.z) - size.z;
    Lanes beyond_side = lanes_positive(side), beyond_cap = lanes_positive(cap);
    Lanes outside = lanes_sqrt(beyond_side * beyond_side + beyond_cap * beyond_cap);

    Vec3 outward = vec3_direction(vec3(point.x, point.y, zero), radial, vec3(lanes_of(1.0f), zero, zero));
    Vec3 nearest_face = vec3(lanes_one_if(side >= cap), zero, lanes_one_if(side < cap));
    Vec3 way = vec3_direction(vec3(beyond_side, zero, beyond_cap), outside, nearest_face);

    Field field = {outside + lanes_min(lanes_max(side, cap), zero),
                   vec3(outward.x * way.x, outward.y * way.x, lanes_copysign(way.z, point.z))};
    return field;
}

LW_INLINE Vec3 cylinder_support_point(Vec3 direction, Vec3 size)
{
    Lanes across = lanes_sqrt(direction.x * direction.x + direction.y * direction.y);
    Lanes to_rim = size.x / lanes_max(across, lanes_of(NO_LENGTH));
    return vec3(direction.x * to_rim, direction.y * to_rim, lanes_copysign(size.z, direction.z));
}
