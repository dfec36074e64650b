/* An MJCF <hfield> as a closed mesh. */
#include "io/robot/mjcf_document.h"

#include <strings.h>

/* Heights by rows, which run along x and follow each other along y. */
typedef struct Elevation {
    int32_t rows, columns;
    MjcfNumbers values;
} Elevation;

static LwStatus decode_elevation(const File *file, Elevation *field, LwError *error)
{
    int32_t counts[2] = {0};
    if (file->size >= sizeof counts)
        memcpy(counts, file->data, sizeof counts);
    size_t count = (size_t)counts[0] * (size_t)counts[1];
    if (counts[0] <= 0 || counts[1] <= 0 || file->size != sizeof counts + count * sizeof(float))
        return FAIL_INPUT(error, "its size does not match the counts of rows and columns in its header");
    if (!LIST_RESERVE(&field->values, count))
        return FAIL_MEMORY(error);
    for (const char *at = file->data + sizeof counts; field->values.count < count; at += sizeof(float)) {
        float value;
        memcpy(&value, at, sizeof value);
        field->values.items[field->values.count++] = value;
    }
    field->rows = counts[0];
    field->columns = counts[1];
    return LW_OK;
}

static LwStatus read_elevation_file(const MjcfDocument *document, const Element *element, Elevation *field,
                                    LwError *error)
{
    const char *path = NULL;
    TRY(mjcf_find_file(document, element, document->mesh_folder, &path, error));
    if (strcasecmp(path_extension(path), "png") == 0)
        return FAIL_AT(element, error, "a heightfield in a PNG file is not read; " USE_MJMODEL);
    File file = {0};
    LwStatus status = file_open(path, MOST_VALUES * sizeof(float), &file, error);
    if (status == LW_OK)
        status = decode_elevation(&file, field, error);
    file_close(&file);
    if (status != LW_OK)
        error_add_place(error, "%s", path);
    return mjcf_at(status, element, error);
}

static LwStatus read_elevation(const MjcfDocument *document, const Element *element, Elevation *field, LwError *error)
{
    if (mjcf_text(ALONE(element), "file"))
        return read_elevation_file(document, element, field, error);
    TRY(mjcf_whole(ALONE(element), "nrow", &field->rows, error));
    TRY(mjcf_whole(ALONE(element), "ncol", &field->columns, error));
    TRY(mjcf_number_list(element, "elevation", &field->values, error));
    if (!field->values.count)
        return FAIL_AT(element, error,
                       "it has no file and no elevation, so a program fills it in; give the MjModel, once it is "
                       "filled, to leeway's Python package");
    if (field->rows <= 0 || field->columns <= 0 || (size_t)field->rows * (size_t)field->columns != field->values.count)
        return FAIL_AT(element, error, "elevation has %zu numbers, which is not nrow times ncol", field->values.count);
    /* The XML has the row of the greatest y first. */
    for (double *low = field->values.items, *high = low + field->values.count - field->columns; low < high;
         low += field->columns, high -= field->columns) {
        for (int32_t i = 0; i < field->columns; i++) {
            double kept = low[i];
            low[i] = high[i];
            high[i] = kept;
        }
    }
    return LW_OK;
}

/* leeway's heightfield has square cells, and a floor 1 under its lowest height. It is built in units of a cell and of
 * the base's depth, and asset->scale takes those to metres. */
static LwStatus build_heightfield(MjcfAsset *asset, const Elevation *field, LwMesh **mesh, LwError *error)
{
    const Element *element = asset->attributes.element;
    double size[4] = {0.0}, low = INFINITY, high = -INFINITY;
    TRY(mjcf_numbers(ALONE(element), "size", size, 4, error));
    if (!(size[0] > 0.0 && size[1] > 0.0 && size[2] > 0.0 && size[3] > 0.0) || field->rows < 2 || field->columns < 2)
        return FAIL_AT(element, error, "it needs a size of four positive numbers, and two rows and columns at least");
    for (size_t i = 0; i < field->values.count; i++) {
        low = fmin(low, field->values.items[i]);
        high = fmax(high, field->values.items[i]);
    }
    float *heights = NEW_ARRAY(float, field->values.count);
    if (!heights)
        return FAIL_MEMORY(error);
    double factor = high > low ? size[2] / size[3] / (high - low) : 0.0;
    size_t rows = (size_t)field->rows, columns = (size_t)field->columns;
    for (size_t i = 0; i < field->values.count; i++)
        heights[i % columns * rows + i / columns] = (float)((field->values.items[i] - low) * factor);
    LwError why = {0};
    *mesh = lw_mesh_from_heights(LW_DEF(LwHeightsDef, heights, field->columns, field->rows, 1.0), &why);
    free(heights);
    asset->scale[0] = (float)(2.0 * size[0] / (field->columns - 1));
    asset->scale[1] = (float)(2.0 * size[1] / (field->rows - 1));
    asset->scale[2] = (float)size[3];
    return *mesh ? LW_OK : mjcf_at(FAIL(error, why.status, "%s", why.message), element, error);
}

LwStatus mjcf_load_heightfield(const MjcfDocument *document, MjcfAsset *asset, LwError *error)
{
    if (asset->mesh)
        return LW_OK;
    Elevation field = {0};
    LwMesh *mesh = NULL;
    LwStatus status = read_elevation(document, asset->attributes.element, &field, error);
    if (status == LW_OK)
        status = build_heightfield(asset, &field, &mesh, error);
    free(field.values.items);
    TRY(status);
    return mjcf_keep_mesh(document->pool, asset, mesh, error);
}
