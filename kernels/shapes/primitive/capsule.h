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

LW_INLINE Lanes capsule_support(Vec3 direction, Vec3 size)
{
    return size.x + size.z * lanes_abs(direction.z);
}
