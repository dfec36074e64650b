/* What the readers of scenes and robots share: where files are, and where warnings go. */
#pragma once

#include "base/file.h"
#include "base/text.h"

/* The limits that docs/formats.md lists. */
#define DOCUMENT_LIMIT MEBIBYTES(256)
#define MESH_FILE_LIMIT MEBIBYTES(1024)
#define BULK_FILE_LIMIT MEBIBYTES(8192)
enum { MOST_NESTING = 64, MOST_VALUES = 1 << 23, MOST_SCENE_ENVS = 1 << 20, MOST_FILE_FACES = 1 << 24 };
enum { MOST_FILE_POINTS = 1 << 30 };

#define EXPAND_XACRO "expand the file first: xacro robot.urdf.xacro > robot.urdf (pip install xacro)"

typedef struct LoadContext {
    const char *path; /* of the file being read; the paths in that file are relative to it */
    const char *package_path;
    LwWarn *warn;
    void *warn_context;
} LoadContext;

PRINTF_LIKE(2) void warn(const LoadContext *load, const char *format, ...);

/* file_decode, with its warning sent to this context. */
LwStatus load_decode(const LoadContext *load, File *file, LwError *error);
/* Opens and decodes the file at load->path; or, if `text` is not NULL, takes that UTF-8 string as its contents. */
LwStatus load_open(const LoadContext *load, const char *text, File *file, LwError *error);

/* Finds a file that the one being read names: by a relative, absolute or Windows path, file:// or package://.
 * The caller frees *found. */
LwStatus find_file(const LoadContext *load, const char *given, char **found, LwError *error);

/* Turns LW_ERROR_ARGUMENT into LW_ERROR_INPUT, for a definition that was filled from a file. */
static inline LwStatus as_input_error(LwStatus status, LwError *error)
{
    if (status != LW_ERROR_ARGUMENT)
        return status;
    if (error)
        error->status = LW_ERROR_INPUT;
    return LW_ERROR_INPUT;
}
