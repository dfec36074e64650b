/* Meshes, point clouds and voxel fields: the bulk data of obstacles. Part of <leeway/leeway.h>. */
#ifndef LEEWAY_GEOMETRY_H
#define LEEWAY_GEOMETRY_H

#include <leeway/base.h>

LW_BEGIN_C

/* ---- Meshes ---- */

/* Triangles for lw_mesh_create. An array and its count are given together or not at all. */
typedef struct LwMeshDef {
    size_t size;
    const float *vertices; /* [vertex_count, 3] */
    const int32_t *faces;  /* [face_count, 3]; NULL takes the vertices three at a time */
    int64_t vertex_count;
    int64_t face_count;
} LwMeshDef;

/* A mesh file for lw_mesh_read. */
typedef struct LwMeshFileDef {
    size_t size;
    const char *path;
    /* The axis that points up in the file: "y" turns the mesh a quarter turn about x, so that y becomes z, and "z"
     * turns nothing. The default is as "z", but glTF then gets a warning, since only some tools turn it. */
    const char *up_axis;
    LwWarn *warn;
    void *warn_context;
} LwMeshFileDef;

/* A heightfield for lw_mesh_from_heights. */
typedef struct LwHeightsDef {
    size_t size;
    const float *heights; /* [nx, ny], at grid points that are centred on the origin in x and y */
    int32_t nx, ny;       /* at least 2 each */
    double cell_size;
} LwHeightsDef;

/* Owned by the mesh, and describes it after mending. Later releases may append fields. */
typedef struct LwMeshInfo {
    size_t size;
    const float *vertices; /* [vertex_count, 3] */
    const int32_t *faces;  /* [face_count, 3] */
    int64_t vertex_count;
    int64_t face_count;
    int64_t boundary_edge_count; /* 0 for a closed mesh */
    int64_t bytes;               /* memory held */
    float low[3], high[3];       /* its bounding box */
} LwMeshInfo;

/* Copies and mends the triangles. A mesh never changes, and serves any number of obstacles, worlds and devices. */
LW_API LwMesh *lw_mesh_create(const LwMeshDef *def, LwError *error);
/* Reads STL, OBJ or PLY, and where Assimp is installed, COLLADA or glTF. */
LW_API LwMesh *lw_mesh_read(const LwMeshFileDef *def, LwError *error);
/* lw_mesh_read with only a path, and so without warnings. */
LW_API LwMesh *lw_mesh_load(const char *path, LwError *error);
/* Turns a heightfield into a closed solid with upright sides and a floor 1 m under the lowest height. */
LW_API LwMesh *lw_mesh_from_heights(const LwHeightsDef *def, LwError *error);
/* The convex hull of `points`, [point_count, 3]. Flat points give a polygon, and points on a line a segment. */
LW_API LwMesh *lw_mesh_convex_hull(const float *points, int64_t point_count, LwError *error);
/* Adds a reference, which needs a release of its own, and returns its argument. */
LW_API LwMesh *lw_mesh_retain(LwMesh *mesh);
/* Gives up one reference to a mesh. Obstacles keep references of their own. */
LW_API void lw_mesh_release(LwMesh *mesh);
/* The triangles, bounds and memory of a mesh. */
LW_API const LwMeshInfo *lw_mesh_info(const LwMesh *mesh);

/* ---- Point clouds ---- */

/* The type of the numbers in a depth image or a voxel field. */
typedef enum LwNumber { LW_FLOAT32 = 0, LW_FLOAT16 = 1, LW_UINT16 = 2 } LwNumber;

/* Give `points` or `depth`. Points that are not finite, and depths that are not positive, are dropped. */
typedef struct LwCloudDef {
    size_t size;
    const float *points; /* [point_count, 3] */
    int64_t point_count; /* 0, with `points` NULL, for an empty cloud */

    const void *depth;   /* [height, width]: along the camera's z; x is to the right and y is down */
    uint32_t depth_type; /* LW_FLOAT32 or LW_UINT16 */
    float depth_scale;   /* metres for each unit; default 1 for floats and 0.001 for integers */
    int32_t width, height;
    float fx, fy, cx, cy; /* pixels */
    float max_depth;      /* metres; default no limit */

    float sensor_pose[7]; /* moves the points or the camera into the cloud's frame; default none */
    float exclude_margin;
    int32_t exclude_count;
    const float *exclude_spheres; /* [exclude_count, 4], in the cloud's frame: drops the points on a robot */
} LwCloudDef;

/* What lw_cloud_info returns; owned by the cloud. Later releases may append fields. */
typedef struct LwCloudInfo {
    size_t size;
    const float *x, *y, *z; /* [point_count] each: the points that were kept, in an order of its own */
    int64_t point_count;
    int64_t bytes;
} LwCloudInfo;

/* Like a mesh, a cloud copies its input, never changes, and serves any number of obstacles and devices. */
LW_API LwCloud *lw_cloud_create(const LwCloudDef *def, LwError *error);
/* Reads .npy, PCD or PLY. */
LW_API LwCloud *lw_cloud_load(const char *path, LwError *error);
/* Adds a reference, which needs a release of its own, and returns its argument. */
LW_API LwCloud *lw_cloud_retain(LwCloud *cloud);
/* Gives up one reference to a cloud. Obstacles keep references of their own. */
LW_API void lw_cloud_release(LwCloud *cloud);
/* The points and memory of a cloud. */
LW_API const LwCloudInfo *lw_cloud_info(const LwCloud *cloud);

/* ---- Voxel fields ---- */

/* Values for every cell of a voxel field. They are copied. */
typedef struct LwVoxelValues {
    size_t size;
    const void *values; /* [nx, ny, nz]: signed distances at the cells' centres; NaN where unobserved */
    uint32_t type;      /* LW_FLOAT32 or LW_FLOAT16 */
    uint32_t memory;    /* LwMemory */
    void *stream;       /* cudaStream_t, for device memory */
} LwVoxelValues;

/* Bits of LwVoxelsDef.flags. */
typedef enum LwVoxelsFlag {
    LW_VOXELS_UNOBSERVED_GIVEN = 1 /* an `unobserved` of 0 means 0, not the default */
} LwVoxelsFlag;

/* The grid of a voxel field, and its first values. */
typedef struct LwVoxelsDef {
    size_t size;
    int32_t nx, ny, nz; /* cells; the grid is centred on the origin */
    float voxel_size;
    float unobserved;            /* what a NaN counts as; default -voxel_size, which is occupied */
    uint32_t flags;              /* LwVoxelsFlag bits */
    const LwVoxelValues *values; /* default all unobserved */
} LwVoxelsDef;

/* Makes a signed distance field. It lives on one device, and serves any number of obstacles and worlds there. */
LW_API LwVoxels *lw_voxels_create(LwDevice *device, const LwVoxelsDef *def, LwError *error);
/* Adds a reference, which needs a release of its own, and returns its argument. */
LW_API LwVoxels *lw_voxels_retain(LwVoxels *voxels);
/* Gives up one reference to a field. Obstacles keep references of their own. */
LW_API void lw_voxels_release(LwVoxels *voxels);
/* The field's grid, with `values` NULL. The struct is owned by the field. */
LW_API const LwVoxelsDef *lw_voxels_info(const LwVoxels *voxels);
/* Replaces the values in place, for every obstacle that has the field, with no commit. From device memory it
 * only launches kernels on the stream, and can be captured in a graph. */
LW_API LwStatus lw_voxels_set(LwVoxels *voxels, const LwVoxelValues *values, LwError *error);
/* Copies the values into host memory, [nx, ny, nz]. An unobserved cell gives the field's `unobserved` value. */
LW_API LwStatus lw_voxels_get(const LwVoxels *voxels, float *values, LwError *error);

LW_END_C

#endif
