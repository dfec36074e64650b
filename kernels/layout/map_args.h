/* A map as kernels see it, and the steps that change it. Unless a comment says metres, lengths are in cells, and places
 * are measured from the grid's lowest corner along the grid's axes. */
#pragma once

#include "layout/depth_image.h"
#include "layout/voxel_params.h"

/* A cell is one byte. An occupied cell holds the number of frames that have seen past it since it was last hit. */
enum { CELL_JUST_HIT = 0, CELL_UNOBSERVED = 254, CELL_FREE = 255 };

/* What became of a pixel or a point of a scan. */
typedef enum PointFate { POINT_FUSED, POINT_EXCLUDED, POINT_OUTSIDE, POINT_NOT_MEASURED } PointFate;

/* The frame of the present sensor. */
typedef struct LW_ALIGN(16) MapSensor {
    Float3 x_axis, y_axis, z_axis, origin;
    Float3 half_cell; /* half the size of a cell's bounding box along the sensor's axes */
    uint32_t usable;
} MapSensor;

/* State that lasts from step to step, in the device's memory. */
typedef struct MapState {
    MapSensor sensor;
    uint64_t frames, frames_skipped;
    uint64_t earlier_points[POINT_NOT_MEASURED]; /* by fate, before the present frame */
    uint32_t points[POINT_NOT_MEASURED];         /* by fate, of the present frame */
    uint32_t skipped_since_field;                /* a frame was skipped since the field was last written */
    uint32_t blind;                              /* so the field that is being written reads as colliding */
} MapState;

typedef struct MapGrid {
    uint8_t *cells; /* [nx, ny, nz], then MAP_PADDING_BYTES */
    MapState *state;
    int32_t nx, ny, nz;
    float voxel_size, max_distance; /* metres */
    int32_t reach;                  /* no solid cell this far away or farther changes the field */
    uint8_t frames_to_clear;
    uint8_t solid_under; /* a cell under this counts as solid */
    float pose[7];       /* of the grid's centre in the world, in metres */
} MapGrid;

/* The CPU reads and writes up to this far beyond the end of a row. */
enum { MAP_PADDING_BYTES = 256 };

/* A depth image's pixels are summarised in square tiles. */
enum { TILE_SHIFT = 3, TILE_PIXELS = 1 << TILE_SHIFT };
/* A scan is sorted by direction into the bins of a cube map. Each level has half as many along a side as the last. */
enum { CUBE_FACES = 6, CUBE_BINS = 256, CUBE_LEVELS = 6 };
/* A slope s falls CUBE_FOCAL_LENGTH * s / (1 + CUBE_WARP * |s|) bins from a face's middle, so that all bins span about
 * the same angle. A face reaches to a slope of 3.3 where 1 would do, so that a cell on a seam lies within one face. */
#define CUBE_FOCAL_LENGTH (CUBE_BINS / 2.5f)
#define CUBE_WARP 0.5f

typedef struct MapFrame {
    DepthImage image;    /* of a scan, only the range of depths */
    const float *points; /* of a scan; else NULL */
    float pose[7];       /* metres */
    const float *device_pose;
    Float3 origin;     /* of a scan's rays, in metres in the frame of `pose` */
    int32_t top_level; /* the coarsest level of the cube map that may show a cell to be free */
    float *seen;       /* [height, width]: the depth to which each pixel saw free space */
    float *tiles;      /* the least of `seen` in each tile */
    uint32_t *bins;    /* each level is [CUBE_FACES, side, side]: the bits of 1 / the least depth; 0 with no ray */
} MapFrame;

/* A run of points or cells that is being tested against shapes, by a sphere query. */
typedef struct MapProbes {
    Float4 *spheres;        /* in the world, in metres; NULL if there are no shapes */
    const float *distances; /* the query's answers */
    float padding;          /* metres */
    uint8_t clear_from;     /* clearing leaves the cells under this alone */
} MapProbes;

/* A shape that is fixed to a link. */
typedef struct MapMount {
    float pose[7]; /* in the link's frame */
    int32_t link;
} MapMount;

typedef struct MapMounts {
    const MapMount *mounts;
    const float *link_poses; /* [links, 7] */
    float *poses;            /* [mounts, 7], in the world */
} MapMounts;

/* The steps that do the same to each of `count` items: X(ENUM_SUFFIX, name), for map_name(args, index). */
#define EACH_SIMPLE_MAP_STEP(X) \
    X(BEGIN_FRAME, begin_frame) \
    X(SEE_PIXEL, see_pixel)     \
    X(SEE_TILE, see_tile)       \
    X(EMPTY_BIN, empty_bin)     \
    X(BIN_POINT, bin_point)     \
    X(JOIN_BINS, join_bins)     \
    X(POSE_MOUNT, pose_mount)   \
    X(PROBE_POINT, probe_point) \
    X(PROBE_CELL, probe_cell)   \
    X(READ_PROBE, read_probe) X(CLEAR_CELL, clear_cell) X(BEGIN_FIELD, begin_field) X(WRITE_BRICK, write_brick)

#define MAP_STEP_ENUM(NAME, name) MAP_##NAME,
typedef enum MapStep {
    EACH_SIMPLE_MAP_STEP(MAP_STEP_ENUM) MAP_MARK, /* makes the cells of `count` points occupied */
    MAP_CARVE,    /* counts a miss for the cells that the frame saw past; `count` is nx */
    MAP_TRANSFORM /* writes the field's values; `count` is nx + 1 */
} MapStep;

typedef struct MapArgs {
    MapStep step;
    uint32_t first, count; /* the step's items are `first` + 0 to count - 1; probes count from 0 */
    int32_t level;         /* of bins or bricks */
    MapGrid grid;
    MapFrame frame;
    MapProbes probes;
    MapMounts mounts;
    VoxelsArgs field;
    /* For the transform. A GPU needs [nx + 1, ny, nz]; the CPU needs map_worker_floats for each of `workers`. */
    float *scratch;
    int32_t workers;
} MapArgs;

LW_ANYWHERE int32_t tiles_along(int32_t pixels)
{
    return (pixels + TILE_PIXELS - 1) >> TILE_SHIFT;
}

/* The number of bins in the levels before this one. */
LW_ANYWHERE uint32_t bins_before(int32_t level)
{
    return CUBE_FACES * 4 * (CUBE_BINS * CUBE_BINS - (CUBE_BINS * CUBE_BINS >> 2 * level)) / 3;
}

/* A row along z while it is transformed, with room for the reach on both sides. */
LW_ANYWHERE int32_t map_row_floats(const MapGrid *grid)
{
    return grid->nz + 2 * grid->reach + MAP_PADDING_BYTES / 4;
}

/* A CPU thread's scratch: a row, then a plane of cells. */
LW_ANYWHERE size_t map_worker_floats(const MapGrid *grid)
{
    return ((size_t)map_row_floats(grid) + (size_t)grid->ny * (size_t)grid->nz + MAP_PADDING_BYTES / 2) / 16 * 16;
}
