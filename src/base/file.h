/* Whole files in memory. Messages give the cause; the caller puts the file's name before it. */
#pragma once

#include "base/error.h"

typedef struct File {
    const char *data;
    size_t size;
    enum { FILE_BORROWED, FILE_MAPPED, FILE_ALLOCATED } storage;
} File;

#define MEBIBYTES(count) ((size_t)(count) << 20)

/* A file over `limit` bytes is refused. A pipe is read into memory; any other file is mapped. */
LwStatus file_open(const char *path, size_t limit, File *file, LwError *error);
LwStatus file_from_descriptor(int descriptor, size_t limit, File *file, LwError *error);
/* Reads up to *head_size bytes from the start of a file without mapping it, and returns the whole file's size.
 * A pipe, or a file that cannot be read, gives no bytes. */
size_t file_peek(const char *path, char *head, size_t *head_size);
void file_close(File *file);
/* Fails with the cause that errno gives. */
LwStatus fail_to_read(LwError *error);

/* file_decode (decode.h), where there is nobody to warn. */
LwStatus file_to_text(File *file, LwError *error);

bool file_starts_with(const File *file, const char *prefix);
/* Whether the bytes are only zeros and line ends, as writers leave after binary data. */
bool is_padding(const char *bytes, size_t count);
/* The number of the line that holds `place`, counted from 1. */
size_t line_of(const char *text, const char *place);

/* Without the dot; "" if there is none. */
const char *path_extension(const char *path);
/* The length of the folder part, with its last slash. */
size_t path_folder_length(const char *path);
/* Allocates the formatted text; NULL if memory ran out. */
PRINTF_LIKE(1) char *text_format(const char *format, ...);
