/* Whole files in memory. Messages give the cause; the caller puts the file's name before it. */
#pragma once

#include "base/error.h"

typedef struct File {
    const char *data;
    size_t size;
    enum { FILE_BORROWED, FILE_MAPPED, FILE_ALLOCATED } storage;
} File;

#define MEBIBYTES(count) ((size_t)(count) << 20)

/* A file over `limit` bytes is refused. One that is a pipe is read; any other is mapped. */
LwStatus file_open(const char *path, size_t limit, File *file, LwError *error);
LwStatus file_from_descriptor(int descriptor, size_t limit, File *file, LwError *error);
void file_close(File *file);
/* With the cause that errno has. */
LwStatus fail_to_read(LwError *error);

/* Turns the contents into UTF-8 without a byte-order mark, followed by a NUL. */
LwStatus file_to_text(File *file, LwError *error);

bool file_starts_with(const File *file, const char *prefix);
/* Whether it is only zeros and line ends, as writers leave after binary data. */
bool is_padding(const char *bytes, size_t count);
/* Counted from 1. */
size_t line_of(const char *text, const char *place);

/* Without the dot; "" if there is none. */
const char *path_extension(const char *path);
/* The length of the folder part, with its last slash. */
size_t path_folder_length(const char *path);
/* Allocates the formatted text; NULL if memory ran out. */
PRINTF_LIKE(1) char *text_format(const char *format, ...);
