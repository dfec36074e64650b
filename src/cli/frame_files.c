#include "cli/frame_files.h"

#include <strings.h>

#if LW_HAS_PNG
#include <png.h>

/* lw_map_add_frame takes no larger image. */
enum { MOST_PNG_SIDE = 16384 };
/* Deflate cannot shrink anything by more. */
enum { BEST_COMPRESSION = 1032 };

typedef struct PngSource {
    const File *file;
    size_t at;
    LwError *error;
    LwStatus status;
} PngSource;

static void png_failed(png_structp png, png_const_charp message)
{
    PngSource *source = png_get_error_ptr(png);
    source->status = FAIL_INPUT(source->error, "is not a PNG image that can be read: %s", message);
    png_longjmp(png, 1);
}

/* The warnings are about colour profiles and the like, which depths do not use. */
static void png_warned(png_structp png, png_const_charp message)
{
    (void)png, (void)message;
}

static void png_wants_bytes(png_structp png, png_bytep bytes, size_t count)
{
    PngSource *source = png_get_io_ptr(png);
    if (source->file->size - source->at < count)
        png_error(png, "it is cut short");
    memcpy(bytes, source->file->data + source->at, count);
    source->at += count;
}

/* This is libpng's long way, since its short one would apply a gamma to the depths. */
static LwStatus read_png(png_structp png, png_infop info, PngSource *source, FrameFile *file)
{
    png_set_read_fn(png, source, png_wants_bytes);
    png_read_info(png, info);
    size_t width = png_get_image_width(png, info), height = png_get_image_height(png, info);
    if (png_get_color_type(png, info) != PNG_COLOR_TYPE_GRAY || png_get_bit_depth(png, info) != 16)
        return FAIL_INPUT(source->error, "has %d channels of %d bits; a depth image is 16-bit grey",
                          png_get_channels(png, info), png_get_bit_depth(png, info));
    if (width > MOST_PNG_SIDE || height > MOST_PNG_SIDE)
        return FAIL_INPUT(source->error, "is %zu x %zu, over the limit of %d pixels a side", width, height,
                          MOST_PNG_SIDE);
    if (width * height * sizeof(uint16_t) / BEST_COMPRESSION > source->file->size)
        return FAIL_INPUT(source->error, "is too short for its %zu x %zu pixels", width, height);
    if (!(file->pixels = NEW_ARRAY(uint16_t, width * height)))
        return FAIL_MEMORY(source->error);
    for (int passes = png_set_interlace_handling(png); passes > 0; passes--)
        for (size_t row = 0; row < height; row++)
            png_read_row(png, (png_bytep)(file->pixels + row * width), NULL);
    png_read_end(png, NULL);
    file->input.array = (Array){(const char *)file->pixels,
                                {'u', 2, .big_endian = true},
                                .axes = 2,
                                .shape = {(int64_t)height, (int64_t)width},
                                .count = (int64_t)(width * height)};
    return LW_OK;
}

static void read_png_or_fail(png_structp png, png_infop info, PngSource *source, FrameFile *file)
{
    if (!setjmp(png_jmpbuf(png)))
        source->status = read_png(png, info, source, file);
}

static LwStatus decode_png(const File *contents, FrameFile *file, LwError *error)
{
    PngSource source = {contents, 0, error};
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, &source, png_failed, png_warned);
    png_infop info = png_create_info_struct(png);
    if (info)
        read_png_or_fail(png, info, &source, file);
    else
        source.status = FAIL_MEMORY(error);
    png_destroy_read_struct(&png, &info, NULL);
    return source.status;
}
#else
static LwStatus decode_png(const File *contents, FrameFile *file, LwError *error)
{
    (void)contents, (void)file;
    return FAIL_INPUT(error, "is a PNG image, and this leeway was built without libpng; save the frames as .npy");
}
#endif

static LwStatus open_png(const char *path, FrameFile *file, LwError *error)
{
    File contents = {0};
    file->input.name = path;
    LwStatus status = file_open(path, MEBIBYTES(1024), &contents, error);
    if (status == LW_OK)
        status = decode_png(&contents, file, error);
    file_close(&contents);
    if (status != LW_OK)
        error_add_place(error, "%s", path);
    return status;
}

static bool is_png(const char *path)
{
    char head[4];
    size_t size = sizeof head;
    file_peek(path, head, &size);
    return strcasecmp(path_extension(path), "png") == 0 ||
           file_starts_with(&(File){head, size, FILE_BORROWED}, "\x89PNG");
}

LwStatus frame_file_open(const char *path, bool scans, FrameFile *file, LwError *error)
{
    *file = (FrameFile){0};
    TRY(is_png(path) ? open_png(path, file, error) : input_open(path, (Columns){.streams = true}, &file->input, error));
    const Array *array = &file->input.array;
    int axes = array->axes == 4 && array->shape[3] == 1 && !scans ? 3 : array->axes; /* an image with one channel */
    if (axes == 2 || axes == 3) {
        file->frames = axes == 3 ? array->shape[0] : 1;
        file->rows = array->shape[axes - 2];
        file->columns = array->shape[axes - 1];
    }
    const int64_t fewest = 3, widest_point = 16;
    bool fits = file->frames && (!scans || (file->columns >= fewest && file->columns <= widest_point && !file->pixels));
    if (!array->count || !fits || file->rows * file->columns > INT32_MAX)
        return FAIL_INPUT(error, "%s: has shape %s; it must be %s, and not empty", file->input.name,
                          shape_text(array->shape, array->axes).text,
                          scans ? "[frames, points, 3]" : "[frames, height, width]");
    if (array->type.bytes == 1)
        return FAIL_INPUT(error, "%s: holds 8-bit numbers, which cannot be depths; give floats or 16-bit integers",
                          file->input.name);
    return LW_OK;
}

void frame_file_close(FrameFile *file)
{
    input_close(&file->input);
    free(file->pixels);
    file->pixels = NULL;
}
