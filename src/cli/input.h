/* The command's arrays: .npy files and tables of text, from a path or from standard input. */
#pragma once

#include "base/array.h"
#include "cli/cli.h"

/* What a table's columns should be. Each name may list its spellings with '|' between. */
typedef struct Columns {
    const char *const *names;
    int count;                  /* 0 takes the columns as they come */
    bool streams;               /* the caller reads only through input_floats, so the array need not fit in memory */
    int lengths;                /* this many columns, from the first, are lengths; the others have no unit */
    const int32_t *joint_types; /* or else [count] LwJointType, for columns that are joint positions */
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
/* Reads `count` numbers of the array from number `first` on, counted in C order. */
LwStatus input_floats(const Input *input, int64_t first, int64_t count, float *into, LwError *error);

/* Parses the text in input->file into an array [rows, columns], by the rule at the top of table.c. */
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

/* Joint positions, in the robot's order. The caller checks the shape. */
LwStatus configs_open(const char *path, const LwRobotInfo *robot, bool streams, Input *input, LwError *error);
/* Poses as x, y, z, qw, qx, qy, qz. The caller checks the shape. */
LwStatus poses_open(const char *path, Input *input, LwError *error);
/* [B, 4], [B, N, 4] or [B, H, N, 4]. */
LwStatus spheres_open(const char *path, Input *input, LwError *error);
