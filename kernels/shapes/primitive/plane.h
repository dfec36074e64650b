/* The half-space z <= 0. It has no size. */
#pragma once

#include "shapes/field.h"

LW_INLINE Field plane_field(Vec3 point, Vec3 size)
{
    (void)size;
    Field field = {point.z, vec3_of(float3_of(0.0f, 0.0f, 1.0f))};
    return field;
}

/* A corner of a box that holds all of the half-space within LARGEST_LENGTH. Differences of infinities would be NaN. */
LW_INLINE Vec3 plane_support_point(Vec3 direction, Vec3 size)
{
    (void)size;
    Lanes far = lanes_of(1e18f);
    return vec3(lanes_copysign(far, direction.x), lanes_copysign(far, direction.y),
                lanes_select(direction.z < 0.0f, -far, lanes_of(0.0f)));
}
