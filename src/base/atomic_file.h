/* A file that is written without a name, and takes its place only when it is whole. Until then neither a
 * failure nor the end of the process leaves anything behind, or touches an earlier file. */
#pragma once

#include "base/error.h"

#include <stdio.h>

typedef struct Draft {
    FILE *stream;
    char *path;
    char *temporary; /* its name once it needs one */
    bool named;
} Draft;

LwStatus draft_open(const char *path, Draft *draft, LwError *error);
/* Reports any failed write. Finish all the drafts of a set before publishing any. */
LwStatus draft_finish(Draft *draft, LwError *error);
LwStatus draft_publish(Draft *draft, LwError *error);
/* Discards it unless it was published. A zeroed draft may be closed. */
void draft_close(Draft *draft);

/* Finishes, publishes and closes. */
LwStatus draft_complete(Draft *draft, LwError *error);
