/* Numbers as files store them, and NumPy's .npy format. */
#pragma once

#include "base/file.h"

#include <stdio.h>

typedef struct NumberType {
    char kind;     /* 'f', 'i', 'u' or 'b', as NumPy has them */
    uint8_t bytes; /* 1, 2, 4 or 8; a float may have 16 */
    bool big_endian;
} NumberType;

/* In metres. From this distance on, neighbouring floats are about a millimetre or more apart. */
#define FAR_FROM_ORIGIN 8192.0f

double number_read(const char *from, NumberType type);
float half_to_float(uint16_t half);

enum { MOST_AXES = 8 };

/* An array that points into a file's contents. */
typedef struct Array {
    const char *data;
    NumberType type;
    bool fortran_order;
    int axes;
    int64_t shape[MOST_AXES];
    int64_t count;
} Array;

bool file_is_npy(const File *file);
LwStatus npy_parse(const File *file, Array *array, LwError *error);
/* Parses the header alone: `file` holds the first bytes of a file of `whole_size` bytes. */
LwStatus npy_parse_head(const File *file, size_t whole_size, Array *array, LwError *error);

/* Indices count in C order, whatever the file's. */
double array_at(const Array *array, int64_t index);
void array_to_floats(const Array *array, int64_t first, int64_t count, float *into);

/* A shape as text, such as "[2, 3]". */
typedef struct ShapeText {
    char text[MOST_AXES * 22 + 3];
} ShapeText;
ShapeText shape_text(const int64_t *shape, int axes);

/* `type` is NumPy's, such as "<f4". */
void npy_write_header(FILE *stream, const char *type, const int64_t *shape, int axes);
