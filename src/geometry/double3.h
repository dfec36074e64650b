/* Vectors in double precision, for the work on a mesh that float rounding would spoil. */
#pragma once

#include "simd/float3.h"

typedef struct Double3 {
    double x, y, z;
} Double3;

static inline Double3 double3_between(Float3 from, Float3 to)
{
    return (Double3){(double)to.x - from.x, (double)to.y - from.y, (double)to.z - from.z};
}

static inline Double3 double3_step(Double3 from, Double3 direction, double times)
{
    return (Double3){from.x + times * direction.x, from.y + times * direction.y, from.z + times * direction.z};
}

static inline double double3_dot(Double3 a, Double3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline Double3 double3_cross(Double3 a, Double3 b)
{
    return (Double3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
