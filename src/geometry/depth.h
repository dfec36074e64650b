/* Depth images of a pinhole camera, and the points that their pixels measure. In the camera's frame z is the depth,
 * x is to the right and y is down. */
#pragma once

#include "base/error.h"
#include "simd/float3.h"

typedef struct DepthImage {
    const void *pixels; /* [height, width] */
    uint32_t type;      /* LW_FLOAT32 or LW_UINT16 */
    float scale;        /* metres for each unit */
    int32_t width, height;
    float fx, fy, cx, cy; /* pixels */
    float max_depth;      /* metres */
} DepthImage;

/* Checks an image as a caller gave it, and puts the defaults in place of a `scale` or a `max_depth` of zero. */
LwStatus depth_image_prepare(DepthImage *image, LwError *error);

/* In metres; 0 where the pixel measured nothing, or something beyond max_depth. */
static inline float depth_at(const DepthImage *image, int32_t row, int32_t column)
{
    int64_t pixel = (int64_t)row * image->width + column;
    float depth = image->scale * (image->type == LW_UINT16 ? (float)((const uint16_t *)image->pixels)[pixel]
                                                           : ((const float *)image->pixels)[pixel]);
    return depth > 0.0f && depth <= image->max_depth ? depth : 0.0f;
}

/* The point in the camera's frame that a pixel sees at this depth. */
static inline Float3 depth_unproject(const DepthImage *image, int32_t row, int32_t column, float depth)
{
    return float3_of(((float)column - image->cx) * depth / image->fx, ((float)row - image->cy) * depth / image->fy,
                     depth);
}
