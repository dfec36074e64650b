#include "geometry/depth.h"

LwStatus depth_image_prepare(DepthImage *image, LwError *error)
{
    if (!image->pixels)
        return FAIL_ARGUMENT(error, "a depth image's width or height is given, but depth is NULL");
    if (!(image->width > 0 && image->height > 0 && image->fx > 0.0f && image->fy > 0.0f &&
          isfinite(image->fx + image->fy + image->cx + image->cy + image->scale) && image->scale >= 0.0f &&
          image->max_depth >= 0.0f))
        return FAIL_ARGUMENT(error, "a depth image needs a positive width, height, fx and fy, finite cx and cy, and no "
                                    "negative depth_scale or max_depth");
    if (image->type != LW_FLOAT32 && image->type != LW_UINT16)
        return FAIL_ARGUMENT(error, "depth_type must be LW_FLOAT32 or LW_UINT16");
    if (image->scale == 0.0f)
        image->scale = image->type == LW_UINT16 ? 1e-3f : 1.0f; /* cameras give whole millimetres */
    if (image->max_depth == 0.0f || isinf(image->max_depth))
        image->max_depth = FLT_MAX;
    return LW_OK;
}
