/* The command's arrays: .npy files and tables of text, from a path or from standard input. */
#pragma once

#include "base/array.h"
#include "cli/cli.h"

/* What a table's columns should be. Each name may list its spellings with '|' between. */
typedef struct Columns {
    const char *const *names;
    int count;    /* 0 takes them as they come */
    bool streams; /* the caller reads it only through input_floats, so it need not fit in memory */
} Columns;

typedef struct Input {
    const char *name; /* for messages */
    File file;
    Array array; /* without data if it streams */
    double *table;
    FILE *stream;
    int64_t data_offset;
    bool has_spheres;
} Input;

/* "-" is standard input. A zeroed input may be closed. */
LwStatus input_open(const char *path, Columns columns, Input *input, LwError *error);
void input_close(Input *input);
/* Numbers of the array, counted in C order. */
LwStatus input_floats(const Input *input, int64_t first, int64_t count, float *into, LwError *error);

/* Parses input->file into an array [rows, columns]. */
LwStatus table_parse(Input *input, Columns columns, LwError *error);

/* An index for each of `count` batch entries, each under `limit`; `what` they pick is for messages.
 * It leaves the input zeroed if `path` is NULL. */
LwStatus indices_open(const char *path, int64_t count, int64_t limit, const char *what, Input *input, LwError *error);
void indices_read(const Input *input, int64_t first, int64_t count, int32_t *into);

typedef struct Switches {
    uint8_t *on; /* NULL if there are none */
    int32_t envs, slots;
} Switches;

LwStatus switches_load(const char *path, int32_t env_count, Switches *switches, LwError *error);

/* [B, 4], [B, N, 4] or [B, H, N, 4]. */
LwStatus spheres_open(const char *path, Input *input, LwError *error);
