/* A query's host arrays as one table, so that one piece of code can send any of them to a GPU in chunks. */
#pragma once

#include "device/device.h"

/* In the order in which they lie in a chunk. */
typedef enum Role {
    WHOLE_INPUT, /* the same for every chunk */
    ENTRY_INPUT, /* an item for each batch entry */
    ROW_INPUT,   /* an item for each row: a sphere, a configuration or an edge */
    ROW_OUTPUT,
    ROLE_COUNT
} Role;

typedef struct Column {
    Role role;
    size_t field; /* the offset of its pointer in a RobotArgs, which starts with a QueryArgs */
    char *host;
    size_t item_bytes;
    int64_t length; /* items; an input that is read past its end starts again */
    int64_t shift;  /* row i reads item i + shift */
} Column;

enum { MOST_COLUMNS = 32 };

/* Only the arrays that are there. */
typedef struct Columns {
    Column items[MOST_COLUMNS];
    int count;
    bool masks_by_row;
} Columns;

void columns_of_spheres(const QueryArgs *args, Columns *columns);
void columns_of_robot(const RobotArgs *args, Columns *columns);
