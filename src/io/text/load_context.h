/* What the readers of scenes and robots share: where files are, and where warnings go. */
#pragma once

#include "base/file.h"
#include "base/text.h"

/* The limits that docs/formats.md lists. */
#define DOCUMENT_LIMIT MEBIBYTES(256)
#define MESH_FILE_LIMIT MEBIBYTES(1024)
#define BULK_FILE_LIMIT MEBIBYTES(8192)
enum { MOST_NESTING = 64, MOST_VALUES = 1 << 23, MOST_SCENE_ENVS = 1 << 20, MOST_FILE_FACES = 1 << 24 };

typedef struct LoadContext {
    const char *path; /* of the file being read; those that it names are relative to it */
    const char *package_path;
    LwWarn *warn;
    void *warn_context;
} LoadContext;

PRINTF_LIKE(2) void warn(const LoadContext *load, const char *format, ...);

/* Opens load->path, or takes `text` if it is not NULL, as text. */
LwStatus load_open(const LoadContext *load, const char *text, File *file, LwError *error);

/* Finds a file that the one being read names: by a relative, absolute or Windows path, file:// or package://.
 * The caller frees *found. */
LwStatus find_file(const LoadContext *load, const char *given, char **found, LwError *error);

/* What was wrong with a definition that came from a file is wrong with the file. */
static inline LwStatus as_input_error(LwStatus status, LwError *error)
{
    if (status != LW_ERROR_ARGUMENT)
        return status;
    if (error)
        error->status = LW_ERROR_INPUT;
    return LW_ERROR_INPUT;
}
