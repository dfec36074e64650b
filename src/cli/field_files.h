/* What the commands that make a voxel field share: the options that give its grid, and its two files. */
#pragma once

#include "base/atomic_file.h"

typedef struct GridOptions {
    const char *cells, *centre;
    float voxel_size, max_distance;
} GridOptions;

/* Rows of a table of options, for a struct whose member `grid` is a GridOptions. */
// clang-format off
#define GRID_OPTIONS(Type)                                                                        \
    {"--cells", "NX,NY,NZ", TEXT, offsetof(Type, grid.cells), "the grid's shape"},                \
    {"--voxel-size", "M", POSITIVE, offsetof(Type, grid.voxel_size), "the distance between cells"}, \
    {"--centre", "X,Y,Z", TEXT, offsetof(Type, grid.centre), "of the grid (default the origin)"}
// clang-format on

/* Reads exactly `count` finite numbers with commas between them. `name` is the option's. */
LwStatus parse_numbers(const char *name, const char *text, double *numbers, int count, LwError *error);

typedef struct Field {
    int32_t cells[3];
    float voxel_size, pose[7];
    float *values;
} Field;

/* Fills all but the values. */
LwStatus field_from_options(const GridOptions *options, Field *field, LwError *error);
size_t field_cell_count(const Field *field);

/* Writes field.npy and field.json, which appear at field_publish. The caller closes both, even after a failure. */
LwStatus field_write(const char *folder, const Field *field, AtomicFile pending_files[2], LwError *error);
LwStatus field_publish(AtomicFile pending_files[2], LwError *error);
