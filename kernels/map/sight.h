/* How far a frame saw in each direction, and whether it saw beyond a depth throughout a window of directions. */
#pragma once

#include "map/points.h"

/* Pixels, or bins of a face of the cube map's finest level. The last row and column are included. */
typedef struct Window {
    int32_t left, right, top, bottom;
    int32_t face;
} Window;

LW_INLINE int32_t least_int(int32_t a, int32_t b)
{
    return a < b ? a : b;
}

LW_INLINE int32_t most_int(int32_t a, int32_t b)
{
    return a > b ? a : b;
}

/* ---- Depth images ---- */

/* A pixel that measured nothing hides what is behind it, since it may lie on something dark or shiny. Cameras also drop
 * pixels at random, which would then keep nearly every cell from being freed. So a gap of one or two pixels takes the
 * least depth around it. A line of missing pixels, such as a thin part leaves, is never bridged. */
LW_INLINE float depth_across_speckle(const DepthImage *image, int32_t row, int32_t column)
{
    if (row == 0 || column == 0 || row == image->height - 1 || column == image->width - 1)
        return 0.0f;
    float least = INFINITY;
    for (int neighbour = 0, missing = 0; neighbour < 9; neighbour++) {
        float depth = depth_at(image, row + neighbour / 3 - 1, column + neighbour % 3 - 1);
        if (depth > 0.0f)
            least = smaller(least, depth);
        else if (++missing > 2)
            return 0.0f;
    }
    return least;
}

LW_INLINE void map_see_pixel(const MapArgs *args, uint32_t pixel)
{
    const DepthImage *image = &args->frame.image;
    float depth = depth_at(image, 0, (int32_t)pixel);
    if (depth == 0.0f)
        depth = depth_across_speckle(image, (int32_t)pixel / image->width, (int32_t)pixel % image->width);
    args->frame.seen[pixel] = depth * (1.0f / args->grid.voxel_size);
}

/* The least depth that was seen in the part of a window that lies in one tile. */
LW_INLINE float least_seen(const MapFrame *frame, Window window, int32_t tile_row, int32_t tile_column)
{
    int32_t left = most_int(window.left, tile_column * TILE_PIXELS), top = most_int(window.top, tile_row * TILE_PIXELS);
    int32_t right = least_int(window.right, tile_column * TILE_PIXELS + TILE_PIXELS - 1),
            bottom = least_int(window.bottom, tile_row * TILE_PIXELS + TILE_PIXELS - 1);
    float least = INFINITY;
    for (int32_t row = top; row <= bottom; row++) {
        float in_row = INFINITY;
        for (int32_t column = left; column <= right; column++)
            in_row = smaller(in_row, lw_ldg((const float *)frame->seen + row * frame->image.width + column));
        least = smaller(least, in_row);
    }
    return least;
}

LW_INLINE void map_see_tile(const MapArgs *args, uint32_t tile)
{
    const MapFrame *frame = &args->frame;
    Window whole = {0, frame->image.width - 1, 0, frame->image.height - 1, 0};
    int32_t columns = tiles_along(frame->image.width);
    frame->tiles[tile] = least_seen(frame, whole, (int32_t)tile / columns, (int32_t)tile % columns);
}

LW_INLINE bool image_sees_beyond(const MapFrame *frame, Window window, float depth)
{
    int32_t columns = tiles_along(frame->image.width);
    for (int32_t row = window.top >> TILE_SHIFT; row <= window.bottom >> TILE_SHIFT; row++)
        for (int32_t column = window.left >> TILE_SHIFT; column <= window.right >> TILE_SHIFT; column++)
            if (lw_ldg((const float *)frame->tiles + row * columns + column) <= depth &&
                least_seen(frame, window, row, column) <= depth)
                return false;
    return true;
}

/* ---- Scans ---- */

/* Faces 0 and 1 look along +x and -x, 2 and 3 along y, and 4 and 5 along z. A face's own x and y are the next two axes
 * in turn. */

LW_INLINE void map_empty_bin(const MapArgs *args, uint32_t bin)
{
    args->frame.bins[bin] = 0;
}

/* Floats that are not negative order as their bits do. */
LW_INLINE void raise_bin(uint32_t *bin, uint32_t bits)
{
#if LW_CUDA
    atomicMax(bin, bits);
#else
    uint32_t old = __atomic_load_n(bin, __ATOMIC_RELAXED);
    while (old < bits && !__atomic_compare_exchange_n(bin, &old, bits, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        continue;
#endif
}

LW_INLINE void map_bin_point(const MapArgs *args, uint32_t index)
{
    Float3 ray;
    /* A return that is too near measures nothing, but it hides what is behind it. */
    if (!map_ray(&args->frame, index, &ray) &&
        !(float3_length(ray) > 0.0f && float3_length(ray) < args->frame.image.min_depth))
        return;
    for (int axis = 0; axis < 3; axis++) {
        ray = float3_of(ray.y, ray.z, ray.x);
        float depth = fabsf(ray.z);
        float u = CUBE_FOCAL_LENGTH * ray.x / (depth + CUBE_WARP * fabsf(ray.x)) + 0.5f * CUBE_BINS,
              v = CUBE_FOCAL_LENGTH * ray.y / (depth + CUBE_WARP * fabsf(ray.y)) + 0.5f * CUBE_BINS;
        int32_t face = 2 * axis + (ray.z < 0.0f);
        if (u >= 0.0f && u < CUBE_BINS && v >= 0.0f && v < CUBE_BINS)
            raise_bin(args->frame.bins + (face * CUBE_BINS + (int32_t)v) * CUBE_BINS + (int32_t)u,
                      bits_of_float(args->grid.voxel_size / depth));
    }
}

/* Writes a bin of args->level from four of the level before. */
LW_INLINE void map_join_bins(const MapArgs *args, uint32_t bin)
{
    uint32_t side = CUBE_BINS >> args->level, column = bin & (side - 1);
    const uint32_t *finer = args->frame.bins + bins_before(args->level - 1) + 4 * (bin - column) + 2 * column;
    args->frame.bins[bins_before(args->level) + bin] =
        (uint32_t)most_int(most_int((int32_t)finer[0], (int32_t)finer[1]),
                           most_int((int32_t)finer[2 * side], (int32_t)finer[2 * side + 1]));
}

/* A scan's rays may be far apart. This finds the finest level at which there is a ray in every bin of the window and of
 * a ring around it, and asks that all those rays reach beyond the depth. */
LW_INLINE bool scan_sees_beyond(const MapFrame *frame, Window window, float depth)
{
    const int32_t widest = 6; /* bins; a wider window starts at a coarser level, to save time */
    int32_t level = 0, size = most_int(window.right - window.left, window.bottom - window.top);
    while (level < frame->top_level && size >> level > widest)
        level++;
    uint32_t too_near = bits_of_float(1.0f / depth);
    for (; level <= frame->top_level; level++) {
        int32_t side = CUBE_BINS >> level;
        const uint32_t *bins = frame->bins + bins_before(level) + window.face * side * side;
        int32_t left = most_int((window.left >> level) - 1, 0),
                right = least_int((window.right >> level) + 1, side - 1);
        int32_t top = most_int((window.top >> level) - 1, 0),
                bottom = least_int((window.bottom >> level) + 1, side - 1);
        bool full = true;
        for (int32_t row = top; row <= bottom; row++) {
            for (int32_t column = left; column <= right; column++) {
                uint32_t nearness = lw_ldg(bins + row * side + column);
                if (nearness >= too_near)
                    return false;
                full &= nearness != 0;
            }
        }
        if (full)
            return true;
    }
    return false;
}
