#include "geometry/depth.h"

LwStatus depth_range_prepare(DepthImage *image, LwError *error)
{
    if (!(image->max_depth >= 0.0f))
        return FAIL_ARGUMENT(error, "max_depth is %g; it must not be negative", image->max_depth);
    if (image->max_depth == 0.0f || isinf(image->max_depth))
        image->max_depth = FLT_MAX;
    if (!(image->min_depth >= 0.0f && image->min_depth < image->max_depth))
        return FAIL_ARGUMENT(error, "min_depth is %g; it must be from 0 to under max_depth", image->min_depth);
    return LW_OK;
}

LwStatus depth_image_prepare(DepthImage *image, LwError *error)
{
    if (!image->pixels)
        return FAIL_ARGUMENT(error, "a depth image's width or height is given, but depth is NULL");
    if (image->width < 1 || image->height < 1)
        return FAIL_ARGUMENT(error, "the depth image is %d x %d; it needs a positive width and height", image->width,
                             image->height);
    if (!(image->fx > 0.0f && image->fy > 0.0f && isfinite(image->fx + image->fy + image->cx + image->cy)))
        return FAIL_ARGUMENT(
            error, "the intrinsics are fx %g, fy %g, cx %g, cy %g; all must be finite, and fx and fy positive",
            image->fx, image->fy, image->cx, image->cy);
    if (!(image->scale >= 0.0f && isfinite(image->scale)))
        return FAIL_ARGUMENT(error, "depth_scale is %g; it must be finite and not negative", image->scale);
    if (image->type != LW_FLOAT32 && image->type != LW_UINT16)
        return FAIL_ARGUMENT(error, "depth_type must be LW_FLOAT32 or LW_UINT16");
    if (image->scale == 0.0f)
        image->scale = image->type == LW_UINT16 ? 1e-3f : 1.0f; /* cameras give whole millimetres */
    return depth_range_prepare(image, error);
}
