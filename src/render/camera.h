/* The camera, and the bounds that it has to take in. */
#pragma once

#include "base/error.h"
#include "base/memory.h"
#include "simd/float3.h"

/* Zero stays zero. */
static inline Float3 unit_vector(Float3 point)
{
    return float3_scale(point, 1.0f / (float3_length(point) + 1e-30f));
}

static inline float unit_clamp(float value)
{
    return fminf(fmaxf(value, 0.0f), 1.0f);
}

/* Unit vectors at right angles to each other, as a viewer has them. */
typedef struct Basis {
    Float3 right, up, back;
} Basis;

#define WORLD_BASIS ((Basis){{1.0f, 0.0f, 0.0f}, {0.0f, 1.0f, 0.0f}, {0.0f, 0.0f, 1.0f}})

static inline Float3 basis_project(Basis axes, Float3 point)
{
    return float3_of(float3_dot(point, axes.right), float3_dot(point, axes.up), float3_dot(point, axes.back));
}

static inline bool aabb_is_empty(Aabb box)
{
    return box.low.x > box.high.x;
}

/* Its rays are parallel, so a length is the same number of pixels anywhere in the picture. */
typedef struct Camera {
    Basis axes;
    Float3 corner; /* the picture's top left */
    float pixel;   /* metres */
} Camera;

static inline Float3 camera_point(const Camera *camera, float column, float row)
{
    Float3 top = float3_step(camera->corner, camera->axes.right, column * camera->pixel);
    return float3_step(top, camera->axes.up, -row * camera->pixel);
}

/* The column as x, the row as y, and pixels towards the viewer as z. */
static inline Float3 camera_project(const Camera *camera, Float3 point)
{
    Float3 offset = float3_step(point, camera->corner, -1.0f);
    return (Float3){float3_dot(offset, camera->axes.right) / camera->pixel,
                    -float3_dot(offset, camera->axes.up) / camera->pixel,
                    float3_dot(offset, camera->axes.back) / camera->pixel};
}

/* Of a viewer at these angles, in degrees, with z up. */
Basis basis_from(float azimuth, float elevation);

/* Of environment 0, along these axes. Planes have no bounds, and are left out. */
Aabb enabled_obstacle_bounds(LwWorld *world, Basis axes);

/* Fits the box, which is along these axes, into a picture of this many pixels. */
Camera camera_fit(Basis axes, Aabb box, int width, int height);
/* The least of 1, 2 or 5 times a power of ten that is not under `length`. */
float round_length(float length);
