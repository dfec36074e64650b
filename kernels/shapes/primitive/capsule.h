/* The points within a radius of a stretch of the z axis. Size: x is the radius, z half the stretch.
 * A sphere is a capsule of no length. */
#pragma once

#include "shapes/field.h"

LW_INLINE Field capsule_field(Vec3 point, Vec3 size)
{
    Vec3 from_axis = vec3(point.x, point.y, point.z - lanes_clamp(point.z, -size.z, size.z));
    Lanes length = vec3_length(from_axis);
    Field field = {length - size.x, vec3_direction(from_axis, length, vec3_of(float3_of(1.0f, 0.0f, 0.0f)))};
    return field;
}

LW_INLINE Vec3 capsule_support_point(Vec3 direction, Vec3 size)
{
    Vec3 on_ball = vec3_scale(direction, size.x);
    return vec3(on_ball.x, on_ball.y, on_ball.z + lanes_copysign(size.z, direction.z));
}
