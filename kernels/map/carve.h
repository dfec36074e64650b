/* Frees the cells that a frame saw clearly past.
 *
 * One ray through a cell shows little: it may have slipped by a thin part. So a cell is seen past only if every ray
 * through it, and the nearest rays on all sides of it, ended beyond it. */
#pragma once

#include "map/sight.h"
#include "simd/vec3.h"

/* Rays must end this much farther beyond an occupied cell, which allows for noise. */
#define CLEARING_MARGIN 0.5f

/* Where cells lie in a frame. The rest means nothing for a cell that is not wholly in view. */
typedef struct Footprints {
    Mask in_view;
    Ints left, right, top, bottom, face; /* as in Window */
    Lanes far;                           /* the depth of the cell's farthest corner */
} Footprints;

typedef struct Span {
    Lanes low, high;
} Span;

/* The slopes that a box covers along one axis of an image. `inverse` spans 1 / the box's depths. */
LW_INLINE Span slopes_of_box(Lanes middle, Lanes half, Span inverse)
{
    Lanes low = middle - half, high = middle + half;
    Span span = {lanes_min(low * inverse.low, low * inverse.high), lanes_max(high * inverse.low, high * inverse.high)};
    return span;
}

/* Where a slope falls in an image, in pixels, or in a face of the cube map, in bins. */
LW_INLINE Lanes place_of_slope(Lanes slope, bool in_cube, float focal_length, float centre)
{
    return centre + focal_length * (in_cube ? slope / (1.0f + CUBE_WARP * lanes_abs(slope)) : slope);
}

/* Of boxes in a camera's frame. */
LW_INLINE Footprints footprints_in_image(const DepthImage *image, bool in_cube, Vec3 middle, Vec3 half)
{
    Lanes near = middle.z - half.z, far = middle.z + half.z;
    Span inverse = {1.0f / far, 1.0f / near};
    Span x = slopes_of_box(middle.x, half.x, inverse), y = slopes_of_box(middle.y, half.y, inverse);
    Span u = {place_of_slope(x.low, in_cube, image->fx, image->cx),
              place_of_slope(x.high, in_cube, image->fx, image->cx)},
         v = {place_of_slope(y.low, in_cube, image->fy, image->cy),
              place_of_slope(y.high, in_cube, image->fy, image->cy)};
    Mask in_view = (near > 0.0f) & (u.low >= 0.0f) & (u.high < (float)(image->width - 1)) & (v.low >= 0.0f) &
                   (v.high < (float)(image->height - 1));
    Lanes zero = lanes_of(0.0f);
    Footprints footprints = {in_view,
                             ints_from_lanes(lanes_select(in_view, u.low, zero)),
                             ints_from_lanes(lanes_select(in_view, u.high + 1.0f, zero)),
                             ints_from_lanes(lanes_select(in_view, v.low, zero)),
                             ints_from_lanes(lanes_select(in_view, v.high + 1.0f, zero)),
                             ints_of(0),
                             far};
    return footprints;
}

LW_INLINE Vec3 vec3_for_face(Vec3 v, Mask along_x, Mask along_y)
{
    return vec3_select(along_x, vec3(v.y, v.z, v.x), vec3_select(along_y, vec3(v.z, v.x, v.y), v));
}

/* Each box goes to the face of the cube map that its middle is in. */
LW_INLINE Footprints footprints_in_cube(Vec3 middle, Vec3 half)
{
    const float centre = 0.5f * (CUBE_BINS - 1);
    const DepthImage face = {NULL, 0, 0.0f, CUBE_BINS, CUBE_BINS, CUBE_FOCAL_LENGTH, CUBE_FOCAL_LENGTH, centre, centre};
    Vec3 size = vec3_abs(middle);
    Mask along_x = size.x == vec3_largest(size), along_y = size.y == vec3_largest(size);
    middle = vec3_for_face(middle, along_x, along_y);
    Footprints footprints = footprints_in_image(&face, true, vec3(middle.x, middle.y, lanes_abs(middle.z)),
                                                vec3_for_face(half, along_x, along_y));
    footprints.face = ints_select(along_x, ints_of(0), ints_select(along_y, ints_of(2), ints_of(4))) +
                      ints_select(middle.z < 0.0f, ints_of(1), ints_of(0));
    return footprints;
}

/* Of the cells at (i, j, k). */
LW_INLINE Footprints map_footprints(const MapFrame *frame, const MapSensor *sensor, Vec3 cell)
{
    Axes axes = {vec3_of(sensor->x_axis), vec3_of(sensor->y_axis), vec3_of(sensor->z_axis)};
    Vec3 middle = axes_project(axes, vec3_add(cell, vec3_of(float3_sub(float3_of(0.5f, 0.5f, 0.5f), sensor->origin))));
    return frame->points ? footprints_in_cube(middle, vec3_of(sensor->half_cell))
                         : footprints_in_image(&frame->image, false, middle, vec3_of(sensor->half_cell));
}

/* A quick test that rules out most hidden cells: the pixel or the bin in the middle of the footprint. Where even the
 * coarsest bin there is empty, the scan did not look that way. */
LW_INLINE Mask map_may_see_past(const MapFrame *frame, const Footprints *cells)
{
    if (!mask_any(cells->in_view))
        return cells->in_view;
    Ints row = (cells->top + cells->bottom) >> 1, column = (cells->left + cells->right) >> 1;
    if (!frame->points)
        return cells->in_view & (lanes_ldg_rows(frame->seen, row * frame->image.width + column).x > cells->far);
    const float *nearness = (const float *)frame->bins;
    int32_t top = frame->top_level;
    row += cells->face * CUBE_BINS;
    Ints coarsest = (row >> top) * (CUBE_BINS >> top) + (column >> top);
    return cells->in_view & (lanes_ldg_rows(nearness + bins_before(top), coarsest).x > 0.0f) &
           (lanes_ldg_rows(nearness, row * CUBE_BINS + column).x * cells->far < 1.0f);
}

/* The next state of a cell in view that is not free. */
LW_INLINE uint8_t map_carved(const MapArgs *args, uint8_t state, Window window, float far)
{
    float depth = state == CELL_UNOBSERVED ? far : far + CLEARING_MARGIN;
    if (!(args->frame.points ? scan_sees_beyond(&args->frame, window, depth)
                             : image_sees_beyond(&args->frame, window, depth)))
        return state;
    return (uint8_t)(state + 1 < args->grid.frames_to_clear ? state + 1 : (int)CELL_FREE);
}
