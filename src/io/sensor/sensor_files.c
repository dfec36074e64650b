#include "io/sensor/sensor_files.h"

#include "base/array.h"

#include <strings.h>

/* Room for colours, normals and intensity. Anything wider is a depth image, or has a point in each column. */
enum { WIDEST_POINT = 16 };
/* lw_voxels_create needs the rest of 2^31 for padding. */
enum { MOST_FILE_VOXELS = INT32_MAX - 4 };

/* The status of an API call that returned `handle`. A bad argument came from the file, so it is an input error. */
static LwStatus status_of(const void *handle, const LwError *cause, LwError *error)
{
    if (handle)
        return LW_OK;
    LwStatus status = cause->status == LW_ERROR_ARGUMENT ? LW_ERROR_INPUT : cause->status;
    return FAIL(error, status, "%s", cause->message);
}

static LwStatus finish(LwStatus status, const char *path, File *file, LwError *error)
{
    file_close(file);
    if (status != LW_OK)
        error_add_place(error, "%s", path);
    return status;
}

typedef LwStatus CheckShape(const Array *array, LwError *error);

/* Checks an .npy file's shape from its header, so that a file past a limit is refused before it is mapped. */
static LwStatus check_npy_header(const char *path, CheckShape *check, LwError *error)
{
    char head[4096];
    size_t head_size = sizeof head, whole_size = file_peek(path, head, &head_size);
    Array array;
    /* Any other fault is reported when the whole file is parsed. */
    bool parsed = npy_parse_head(&(File){head, head_size, FILE_BORROWED}, whole_size, &array, NULL) == LW_OK;
    return parsed ? check(&array, error) : LW_OK;
}

static LwStatus check_points_shape(const Array *array, LwError *error)
{
    if (!array->count)
        return LW_OK;
    int64_t width = array->axes ? array->shape[array->axes - 1] : 1;
    bool maybe_transposed = array->axes == 2 && array->shape[0] == 3 && width > 3;
    if (width < 3 || width > WIDEST_POINT || array->axes > 3 || maybe_transposed || (array->axes == 1 && width > 3))
        return FAIL_INPUT(error, "has shape %s; points are [n, 3] or [height, width, 3], each starting with x, y, z",
                          shape_text(array->shape, array->axes).text);
    if (array->count / width > MOST_FILE_POINTS)
        return FAIL_INPUT(error, "has shape %s, over the limit of %d points",
                          shape_text(array->shape, array->axes).text, MOST_FILE_POINTS);
    return LW_OK;
}

static LwStatus read_npy_points(const File *file, Soup *soup, LwError *error)
{
    Array array;
    TRY(npy_parse(file, &array, error));
    TRY(check_points_shape(&array, error));
    for (int64_t first = 0; first < array.count; first += array.shape[array.axes - 1]) {
        float v[3];
        array_to_floats(&array, first, 3, v);
        if (!LIST_PUSH(&soup->vertices, float3_at(v)))
            return FAIL_MEMORY(error);
    }
    return LW_OK;
}

static LwStatus read_cloud(const char *path, File *file, Soup *soup, LwError *error)
{
    const char *extension = path_extension(path);
    if (!file->size)
        return FAIL_INPUT(error, "is empty");
    if (file_is_npy(file) || strncasecmp(extension, "np", 2) == 0)
        return read_npy_points(file, soup, error);
    if (file_starts_with(file, "ply") || strcasecmp(extension, "ply") == 0)
        return ply_read(file, soup, error);
    if (file_starts_with(file, "# .PCD") || strcasecmp(extension, "pcd") == 0)
        return pcd_read(file, soup, error);
    return FAIL_INPUT(error, "is not a point cloud format that is read; use .npy, .pcd or .ply");
}

LwStatus soup_to_cloud(const Soup *soup, LwCloud **cloud, LwError *error)
{
    LwError cause = {0};
    *cloud =
        lw_cloud_create(LW_DEF(LwCloudDef, .points = soup->vertices.count ? (const float *)soup->vertices.items : NULL,
                               .point_count = (int64_t)soup->vertices.count),
                        &cause);
    return status_of(*cloud, &cause, error);
}

LwStatus cloud_read(const LoadContext *named_by, const char *path, LwCloud **cloud, LwError *error)
{
    File file = {0};
    Soup soup = {.load = {path, .warn = named_by->warn, .warn_context = named_by->warn_context}};
    LwStatus status = check_npy_header(path, check_points_shape, error);
    if (status == LW_OK)
        status = pcd_check_header(path, error);
    if (status == LW_OK)
        status = file_open(path, BULK_FILE_LIMIT, &file, error);
    if (status == LW_OK)
        status = read_cloud(path, &file, &soup, error);
    if (status == LW_OK)
        status = soup_to_cloud(&soup, cloud, error);
    soup_free(&soup);
    return finish(status, path, &file, error);
}

LwStatus cloud_load(const char *path, LwCloud **cloud, LwError *error)
{
    return cloud_read(&(LoadContext){0}, path, cloud, error);
}

LwCloud *lw_cloud_load(const char *path, LwError *error)
{
    LwCloud *cloud = NULL;
    locale_t locale = plain_numbers_begin();
    LwStatus status = path ? cloud_load(path, &cloud, error) : FAIL_ARGUMENT(error, "the path is NULL");
    plain_numbers_end(locale);
    return handle_or_null(status, cloud, error);
}

static LwStatus check_voxels_shape(const Array *array, LwError *error)
{
    const int64_t *shape = array->shape;
    if (array->axes != 3 || !array->count)
        return FAIL_INPUT(error, "has shape %s; it must be [nx, ny, nz], and not empty",
                          shape_text(shape, array->axes).text);
    if (array->count > MOST_FILE_VOXELS || (shape[0] | shape[1] | shape[2]) >> 20)
        return FAIL_INPUT(error, "has shape %s, over the limit of 2^31 cells or 2^20 along an axis",
                          shape_text(shape, array->axes).text);
    return LW_OK;
}

static LwStatus check_heights_shape(const Array *array, LwError *error)
{
    if (array->axes != 2 || !array->count)
        return FAIL_INPUT(error, "has shape %s; it must be [nx, ny], and not empty",
                          shape_text(array->shape, array->axes).text);
    return as_input_error(heights_check_shape(array->shape[0], array->shape[1], error), error);
}

/* The caller closes the file. */
static LwStatus open_grid(const char *path, CheckShape *check, File *file, Array *array, LwError *error)
{
    *file = (File){0};
    TRY(check_npy_header(path, check, error));
    TRY(file_open(path, BULK_FILE_LIMIT, file, error));
    TRY(npy_parse(file, array, error));
    return check(array, error);
}

static float *floats_of(const Array *array)
{
    float *floats = NEW_ARRAY(float, array->count);
    if (floats)
        array_to_floats(array, 0, array->count, floats);
    return floats;
}

static LwStatus make_voxels(LwDevice *device, const Array *array, LwVoxelsDef def, LwVoxels **voxels, LwError *error)
{
    if (array->type.kind != 'f') /* the 1 of an occupied cell would read as a metre of free space */
        return FAIL_INPUT(error,
                          "holds integers or booleans; a voxel field holds signed distances as floats, not occupancy");
    bool as_it_is =
        array->type.bytes <= 4 && !array->type.big_endian && !array->fortran_order && (uintptr_t)array->data % 4 == 0;
    float *converted = as_it_is ? NULL : floats_of(array);
    if (!as_it_is && !converted)
        return FAIL_MEMORY(error);
    def.nx = (int32_t)array->shape[0];
    def.ny = (int32_t)array->shape[1];
    def.nz = (int32_t)array->shape[2];
    def.values = LW_DEF(LwVoxelValues, .values = as_it_is ? (const void *)array->data : converted,
                        .type = as_it_is && array->type.bytes == 2 ? LW_FLOAT16 : LW_FLOAT32);
    LwError cause = {0};
    *voxels = lw_voxels_create(device, &def, &cause);
    free(converted);
    return status_of(*voxels, &cause, error);
}

LwStatus voxels_load(LwDevice *device, const char *path, LwVoxelsDef def, LwVoxels **voxels, LwError *error)
{
    File file;
    Array array;
    LwStatus status = open_grid(path, check_voxels_shape, &file, &array, error);
    if (status == LW_OK)
        status = make_voxels(device, &array, def, voxels, error);
    return finish(status, path, &file, error);
}

static LwStatus make_heights(const Array *array, double cell_size, LwMesh **mesh, LwError *error)
{
    float *heights = floats_of(array);
    if (!heights)
        return FAIL_MEMORY(error);
    LwError cause = {0};
    *mesh = lw_mesh_from_heights(LW_DEF(LwHeightsDef, .heights = heights, .nx = (int32_t)array->shape[0],
                                        .ny = (int32_t)array->shape[1], .cell_size = cell_size),
                                 &cause);
    free(heights);
    return status_of(*mesh, &cause, error);
}

LwStatus heights_load(const LoadContext *load, const char *path, double cell_size, LwMesh **mesh, LwError *error)
{
    File file;
    Array array;
    LwStatus status = open_grid(path, check_heights_shape, &file, &array, error);
    if (status == LW_OK && array.type.kind != 'f')
        warn(load, "%s holds integers, which are read as metres; if they have a vertical scale, multiply by it", path);
    if (status == LW_OK)
        status = make_heights(&array, cell_size, mesh, error);
    return finish(status, path, &file, error);
}
