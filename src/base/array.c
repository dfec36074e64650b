#include "base/array.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

float half_to_float(uint16_t half)
{
    int exponent = half >> 10 & 31, fraction = half & 1023;
    float size = exponent == 31
                     ? (fraction ? NAN : INFINITY)
                     : (float)(exponent ? fraction + 1024 : 2 * fraction) * (float)(1 << exponent) * 0x1p-25f;
    return half >> 15 ? -size : size;
}

double number_read(const char *from, NumberType type)
{
    union {
        unsigned char bytes[16];
        uint64_t whole;
        float single;
        double wide;
        long double widest;
    } number = {{0}};
    for (int i = 0; i < type.bytes; i++)
        number.bytes[i] = (unsigned char)from[type.big_endian ? type.bytes - 1 - i : i];
    if (type.kind == 'f')
        return type.bytes == 2   ? half_to_float((uint16_t)number.whole)
               : type.bytes == 4 ? number.single
               : type.bytes == 8 ? number.wide
                                 : (double)number.widest;
    int unused_bits = 64 - 8 * type.bytes;
    return type.kind == 'i' ? (double)((int64_t)(number.whole << unused_bits) >> unused_bits) : (double)number.whole;
}

bool file_is_npy(const File *file)
{
    return file_starts_with(file, "\x93NUMPY");
}

/* The text after a key of the header's Python dictionary; "" if it has none. */
static const char *header_value(const char *header, const char *key)
{
    const char *found = strstr(header, key);
    return found ? found + strlen(key) + strspn(found + strlen(key), "'\": ") : "";
}

static LwStatus parse_type(const char *text, NumberType *type, LwError *error)
{
    bool has_order = *text && strchr("<>|=", *text);
    const char *kind = text + has_order;
    long bytes = *kind ? strtol(kind + 1, NULL, 10) : 0;
    *type = (NumberType){*kind, (uint8_t)bytes, *text == '>'};
    bool usual = bytes == 2 || bytes == 4 || bytes == 8;
    if (*kind == 'f' ? usual || bytes == 16 : *kind && strchr("iub", *kind) && (usual || bytes == 1))
        return LW_OK;
    return FAIL_INPUT(error, "its type, %.*s, is not a plain number; save it with .astype(numpy.float32)",
                      *text == '[' ? 30 : (int)strcspn(text, "'\""), text);
}

static LwStatus parse_shape(const char *text, Array *array, LwError *error)
{
    if (*text++ != '(')
        return FAIL_INPUT(error, "its header has no shape");
    int64_t nonzero_count = 1;
    array->count = 1;
    for (array->axes = 0; *(text += strspn(text, " ,L")) != ')'; array->axes++) {
        char *end;
        int64_t size = strtoll(text, &end, 10);
        if (end == text || size < 0 || array->axes == MOST_AXES ||
            __builtin_mul_overflow(nonzero_count, size ? size : 1, &nonzero_count) || nonzero_count > INT64_MAX / 64)
            return FAIL_INPUT(error, "its shape is malformed, too large, or has more than %d axes", MOST_AXES);
        array->count *= array->shape[array->axes] = size;
        text = end;
    }
    return LW_OK;
}

LwStatus npy_parse_head(const File *file, size_t whole_size, Array *array, LwError *error)
{
    if (!file_is_npy(file) || file->size < 12)
        return FAIL_INPUT(error, file_starts_with(file, "PK")
                                     ? "is an .npz archive; save the array alone with numpy.save"
                                     : "is not a whole .npy file");
    if (file->data[6] < 1 || file->data[6] > 3)
        return FAIL_INPUT(error, "is .npy version %d; versions 1 to 3 are read", file->data[6]);
    NumberType length_type = {'u', file->data[6] == 1 ? 2 : 4, false};
    size_t length = (size_t)number_read(file->data + 8, length_type), start = 8 + (size_t)length_type.bytes;
    if (length > file->size - start)
        return FAIL_INPUT(error, "is cut off in its header");
    char header[1024] = {0}; /* whatever follows is padding */
    memcpy(header, file->data + start, length < sizeof header ? length : sizeof header - 1);
    *array =
        (Array){.data = file->data + start + length, .fortran_order = *header_value(header, "fortran_order") == 'T'};
    TRY(parse_type(header_value(header, "descr"), &array->type, error));
    TRY(parse_shape(header_value(header, "shape"), array, error));
    size_t needed = (size_t)array->count * array->type.bytes, present = whole_size - start - length;
    if (present != needed)
        return FAIL_INPUT(error, "%s: its shape %s needs %zu bytes of data, and it has %zu",
                          present < needed ? "is cut off" : "holds more than one array",
                          shape_text(array->shape, array->axes).text, needed, present);
    return LW_OK;
}

LwStatus npy_parse(const File *file, Array *array, LwError *error)
{
    return npy_parse_head(file, file->size, array, error);
}

double array_at(const Array *array, int64_t index)
{
    int64_t place = array->fortran_order ? 0 : index;
    for (int axis = array->axes - 1; array->fortran_order && axis >= 0; index /= array->shape[axis--])
        place = place * array->shape[axis] + index % array->shape[axis];
    return number_read(array->data + place * array->type.bytes, array->type);
}

void array_to_floats(const Array *array, int64_t first, int64_t count, float *into)
{
    if (count && array->type.kind == 'f' && array->type.bytes == 4 && !array->type.big_endian &&
        !array->fortran_order) {
        memcpy(into, array->data + 4 * first, 4 * (size_t)count);
        return;
    }
    for (int64_t i = 0; i < count; i++)
        into[i] = (float)array_at(array, first + i);
}

ShapeText shape_text(const int64_t *shape, int axes)
{
    ShapeText shown = {"["};
    size_t length = 1;
    for (int axis = 0; axis < axes; axis++)
        length += (size_t)snprintf(shown.text + length, sizeof shown.text - length, axis ? ", %lld" : "%lld",
                                   (long long)shape[axis]);
    shown.text[length] = ']';
    return shown;
}

void npy_write_header(FILE *stream, const char *type, const int64_t *shape, int axes)
{
    char header[320];
    ShapeText sizes = shape_text(shape, axes);
    int length = snprintf(header, sizeof header, "{'descr': '%s', 'fortran_order': False, 'shape': (%.*s%s), }", type,
                          (int)strlen(sizes.text) - 2, sizes.text + 1, axes == 1 ? "," : "");
    int padded = (length + 11 + 63) / 64 * 64 - 10; /* the data starts at a multiple of 64 bytes */
    fprintf(stream, "\x93NUMPY\x01%c%c%c%-*s\n", 0, padded & 255, padded >> 8, padded - 1, header);
}
