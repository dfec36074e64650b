/* A file that is written without a name, and takes its place only when it is whole. Until then neither a
 * failure nor the end of the process leaves anything behind, or touches an earlier file. */
#pragma once

#include "base/error.h"

#include <stdio.h>

typedef struct AtomicFile {
    FILE *stream;
    char *path;
    char *temporary; /* its name once it needs one */
    bool named;
} AtomicFile;

LwStatus atomic_file_open(const char *path, AtomicFile *pending, LwError *error);
/* Reports any failed write. Finish all the pending files of a set before publishing any. */
LwStatus atomic_file_finish(AtomicFile *pending, LwError *error);
LwStatus atomic_file_publish(AtomicFile *pending, LwError *error);
/* Discards it unless it was published. A zeroed pending file may be closed. */
void atomic_file_close(AtomicFile *pending);

/* Finishes, publishes and closes. */
LwStatus atomic_file_complete(AtomicFile *pending, LwError *error);

/* Bulk data beside a document. It is named by its content, so an earlier document stays whole until it is replaced. */
typedef struct SideFile {
    const char *document, *kind;
    uint64_t hash;
    const char *extension;
} SideFile;

/* The caller frees *path, also after a failure. */
LwStatus side_file_open(const SideFile *side, char **path, AtomicFile *pending, LwError *error);
