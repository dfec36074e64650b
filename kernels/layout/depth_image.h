/* Depth images of a pinhole camera, and the points that their pixels measure. In the camera's frame z is the depth,
 * x is to the right and y is down. */
#pragma once

#include "simd/float3.h"

#include <leeway/geometry.h>

typedef struct DepthImage {
    const void *pixels; /* [height, width] */
    uint32_t type;      /* LW_FLOAT32 or LW_UINT16 */
    float scale;        /* metres for each unit */
    int32_t width, height;
    float fx, fy, cx, cy;       /* pixels */
    float max_depth, min_depth; /* metres */
} DepthImage;

/* `depth` if the sensor can have measured it, and else 0. */
LW_INLINE float depth_in_range(const DepthImage *image, float depth)
{
    return depth > 0.0f && depth >= image->min_depth && depth <= image->max_depth ? depth : 0.0f;
}

/* In metres; 0 where the pixel measured nothing, or something out of range. */
LW_INLINE float depth_at(const DepthImage *image, int32_t row, int32_t column)
{
    int64_t pixel = (int64_t)row * image->width + column;
    return depth_in_range(image,
                          image->scale * (image->type == LW_UINT16 ? (float)((const uint16_t *)image->pixels)[pixel]
                                                                   : ((const float *)image->pixels)[pixel]));
}

/* The point in the camera's frame that a pixel sees at this depth. */
LW_INLINE Float3 depth_unproject(const DepthImage *image, int32_t row, int32_t column, float depth)
{
    return float3_of(((float)column - image->cx) * depth / image->fx, ((float)row - image->cy) * depth / image->fy,
                     depth);
}
