/* A table of text while it is being read. The rule that the reader follows is at the top of table.c. */
#pragma once

#include "cli/cells.h"
#include "cli/input.h"
#include "cli/units.h"

/* Where a wanted column is in each row. */
typedef struct Source {
    size_t cell;
    const Unit *unit; /* NULL if the table states none */
} Source;

typedef struct Table {
    const char *name, *text;
    Columns columns;
    Scanner scanner; /* at the first row, once the header has been read */
    char separator;
    Cells cells;                                /* of the line that was split last */
    LIST(Source) sources;                       /* one for each wanted column */
    Scanner header;                             /* the start of the header's line; `at` is NULL if there is no header */
    size_t width, width_with_empty, width_line; /* the cells of the header or first row, and that line's number */
} Table;

static inline Word cell_of(const Table *table, const Source *source)
{
    return source->cell < table->cells.count ? table->cells.items[source->cell] : (Word){"", 0};
}

PRINTF_LIKE(3) void table_warn(const Table *table, size_t line, const char *format, ...);

/* Steps 2 to 4 of the rule: sets the separator, the sources and the width, and moves the scanner to the first row. */
LwStatus table_read_header(Table *table, LwError *error);
/* Refuses a comment among the rows that is a header with other columns or units than the table's. */
LwStatus table_check_later_header(Table *table, Scanner comment, LwError *error);

/* Step 5: takes the units from the lines above the first row, and moves the scanner past a row of units. */
LwStatus table_read_units(Table *table, LwError *error);
/* Refuses free text, up to the end of its line, that speaks of a unit which the columns do not state. */
LwStatus table_check_free_text(const Table *table, Scanner text, LwError *error);
