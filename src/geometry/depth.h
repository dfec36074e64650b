/* Checks the depth images that callers give. */
#pragma once

#include "base/error.h"
#include "layout/depth_image.h"

/* Checks an image as a caller gave it, and puts the defaults in place of a `scale` or a `max_depth` of zero. */
LwStatus depth_image_prepare(DepthImage *image, LwError *error);
/* The part of that which is about min_depth and max_depth. */
LwStatus depth_range_prepare(DepthImage *image, LwError *error);
