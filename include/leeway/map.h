/* Maps: depth frames and point scans fused into a voxel field. Part of <leeway/leeway.h>. */
#ifndef LEEWAY_MAP_H
#define LEEWAY_MAP_H

#include <leeway/geometry.h>
#include <leeway/world.h>

LW_BEGIN_C

/* ---- Maps ---- */

/* A grid of cells, each free, occupied or unobserved, and a field that is never above the distance to a measured point
 * in the grid. Calls on one map from several threads take turns. */
typedef struct LwMap LwMap;

/* Bits of LwMapDef.flags. */
typedef enum LwMapFlag {
    LW_MAP_UNOBSERVED_FREE = 1 /* by default, space that no sensor has seen is solid */
} LwMapFlag;

/* The grid of a map. */
typedef struct LwMapDef {
    size_t size;
    int32_t nx, ny, nz; /* cells: at most 2048 along an axis, and 2^29 in all */
    float voxel_size;
    float pose[7];           /* of the grid's centre in the world; default the origin */
    float max_distance;      /* the field's greatest value: at most 250 voxels; default 0.3 m, or that limit */
    int32_t frames_to_clear; /* an occupied cell is free once this many frames have seen past it: 1 to 250; default 7 */
    uint32_t flags;          /* LwMapFlag bits */
} LwMapDef;

/* Makes a map whose cells are all unobserved. */
LW_API LwMap *lw_map_create(LwDevice *device, const LwMapDef *def, LwError *error);
/* Frees a map. Obstacles keep its field, with the last values. */
LW_API void lw_map_release(LwMap *map);
/* The map's grid, with the defaults filled in. The struct is owned by the map. */
LW_API const LwMapDef *lw_map_info(const LwMap *map);
/* The map's field, lent for as long as the map lasts. Its values are at the cells' corners, [nx + 1, ny + 1, nz + 1],
 * and it belongs at the map's pose. */
LW_API LwVoxels *lw_map_field(const LwMap *map);
/* Adds the map's field as a voxel obstacle at the map's pose, and returns its slot, or -1. Once that is committed,
 * every change of the map reaches queries with no further commit. `name` may be NULL. */
LW_API int32_t lw_obstacle_add_map(LwWorld *world, int32_t env, const LwMap *map, const char *name, LwError *error);

/* ---- Changing a map ---- */

/* Shapes to take out of a frame, or to clear from a map: a robot with what it holds, an obstacle, or both. */
typedef struct LwMapShapes {
    size_t size;
    LwRobot *robot;
    const float *config;    /* [joints] */
    const float *base_pose; /* [7]: the root link in the world; default the origin */
    LwWorld *world;         /* what the robot holds in environment `env` counts as part of it; default nothing */
    int32_t env;
    uint32_t memory;                /* LwMemory of `config` and `base_pose` */
    const LwObstacleDef *obstacle;  /* a region of any shape, or a known obstacle from lw_obstacle_get */
    const struct LwMapShapes *next; /* more shapes, such as a second arm; a chain has at most 16 */
} LwMapShapes;

/* Bits of the `flags` of LwFrameDef and LwClearDef. */
typedef enum LwMapChangeFlag {
    LW_MAP_DEFER_FIELD = 1,   /* change only the cells; queries see the change after the next call without this bit */
    LW_MAP_PADDING_GIVEN = 2, /* frames: a padding of 0 means 0, not the default */
    LW_MAP_KEEP_OCCUPIED = 4  /* clearing: free only the unobserved cells */
} LwMapChangeFlag;

/* What one sensor measured at one time. Give `depth` or `points`. A depth or a range that is zero, negative, not finite
 * or outside min_depth to max_depth measures nothing and clears nothing. */
typedef struct LwFrameDef {
    size_t size;
    const void *depth;     /* [height, width]: along the camera's z; x is to the right and y is down */
    uint32_t depth_type;   /* LW_FLOAT32 or LW_UINT16 */
    float depth_scale;     /* metres for each unit; default 1 for floats and 0.001 for integers */
    int32_t width, height; /* at most 16384 each */
    float fx, fy, cx, cy;  /* pixels; the first pixel's centre is at 0, 0 */

    const float *points; /* [point_count, 3] */
    int64_t point_count;
    float origin[3]; /* where the points' rays start, in the same frame as the points */
    float ray_gap;   /* radians between neighbouring rays; space in much wider gaps is not cleared; default 0.035 */

    float min_depth, max_depth; /* metres; default no limits */
    float pose[7];              /* of the camera, or of the points' frame, in the world; default the origin */
    float padding;              /* points this near to `exclude` are taken out; default 0.02 m */
    const LwMapShapes *exclude; /* default nothing */

    /* [7], in the device's memory: read in place of `pose` when the kernels run, so a replayed graph follows it. A GPU
     * cannot refuse a pose that is not finite. It skips the frame, and the field reads as colliding until it is next
     * brought up to date. */
    const float *device_pose;
    uint32_t memory; /* LwMemory of `depth` or `points` */
    uint32_t flags;  /* LwMapChangeFlag bits */
    void *stream;    /* cudaStream_t */
    LwWarn *warn;    /* is told, once for each map, of points outside the grid and of a principal point off centre */
    void *warn_context;
} LwFrameDef;

/* Fuses a frame into the cells, and brings the field up to date. With a frame in a GPU's memory it only launches
 * kernels, and can be captured in a graph; otherwise it has finished when it returns. */
LW_API LwStatus lw_map_add_frame(LwMap *map, const LwFrameDef *def, LwError *error);

/* What lw_map_clear frees. */
typedef struct LwClearDef {
    size_t size;
    const LwMapShapes *shapes;
    double padding;  /* metres around the shapes; default 0 */
    uint32_t memory; /* LW_MEMORY_DEVICE only launches kernels on `stream`, and can be captured in a graph */
    uint32_t flags;  /* LwMapChangeFlag bits */
    void *stream;    /* cudaStream_t */
} LwClearDef;

/* Frees each cell whose centre is within the padding and half a cell's diagonal of the shapes, which includes every
 * cell that the padded shapes touch, and brings the field up to date. With no shapes it does only the latter. */
LW_API LwStatus lw_map_clear(LwMap *map, const LwClearDef *def, LwError *error);
/* Makes every cell unobserved again, and the counts zero. */
LW_API LwStatus lw_map_reset(LwMap *map, LwError *error);

/* ---- Reading a map ---- */

/* What is known of a cell. */
typedef enum LwCell { LW_CELL_UNOBSERVED = 0, LW_CELL_FREE = 1, LW_CELL_OCCUPIED = 2 } LwCell;

/* Copies each cell's LwCell into host memory, [nx, ny, nz]. */
LW_API LwStatus lw_map_get_cells(LwMap *map, uint8_t *cells, LwError *error);

/* What has become of the frames since the map was made, opened or reset. Later releases may append fields. */
typedef struct LwMapCounts {
    size_t size;
    int64_t frames;
    int64_t frames_skipped;  /* for a `device_pose` that was not finite */
    int64_t points_fused;    /* made a cell occupied */
    int64_t points_excluded; /* in the grid, but on excluded shapes */
    int64_t points_outside;  /* outside the grid: the field knows nothing of these */
    int64_t bytes;           /* memory held for the cells, the field and the frames */
} LwMapCounts;

/* Fills `counts`, whose `size` the caller has set. On a GPU it waits for the frames so far. */
LW_API LwStatus lw_map_get_counts(LwMap *map, LwMapCounts *counts, LwError *error);

/* ---- Map files ---- */

/* Writes the grid and the cells, in a versioned format that later releases will open. */
LW_API LwStatus lw_map_save(LwMap *map, const char *path, LwError *error);
/* Opens a saved map on any device. It goes on from where it was saved. */
LW_API LwMap *lw_map_load(LwDevice *device, const char *path, LwError *error);
/* Reads an OctoMap file, .bt or .ot, as the solid that its occupied cells make. Refuses one that has none. */
LW_API LwMesh *lw_mesh_load_octomap(const char *path, LwError *error);

LW_END_C

#endif
