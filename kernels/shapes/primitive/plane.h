/* The half-space z <= 0. It has no size. */
#pragma once

#include "shapes/field.h"

LW_INLINE Field plane_field(Vec3 point, Vec3 size)
{
    (void)size;
    Field field = {point.z, vec3_of(float3_of(0.0f, 0.0f, 1.0f))};
    return field;
}

/* Unbounded is a huge number, because differences of infinities are NaN. */
LW_INLINE Lanes plane_support(Vec3 direction, Vec3 size)
{
    (void)size;
    Mask along_normal = (direction.x == 0.0f) & (direction.y == 0.0f) & (direction.z > 0.0f);
    return lanes_select(along_normal, lanes_of(0.0f), lanes_of(1e18f));
}
