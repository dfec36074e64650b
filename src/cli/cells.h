/* Splitting a line of a table into cells, and reading a cell as a number. */
#pragma once

#include "base/memory.h"
#include "base/text.h"

typedef struct Cells {
    Word *items;
    size_t count, room;
    size_t count_with_empty; /* `count` leaves out the empty cells at the end of the line */
} Cells;

enum { MOST_COLUMNS = 1 << 21 };

/* Separators beside the characters that stand for themselves. */
enum {
    BLANKS = ' ', /* any run of spaces and tabs */
    WORDS = 1     /* for comments: any run of blanks, commas, semicolons, bars and apostrophes */
};

bool line_is_comment(const char *line);

/* Splits the scanner's line, without quotes, padding or a comment at its end, and leaves the scanner after the last
 * cell. A quoted cell may span lines. */
LwStatus cells_of_line(Scanner *scanner, char separator, Cells *cells, LwError *error);

typedef enum Decimal { DECIMAL_NONE, DECIMAL_POINT, DECIMAL_COMMA } Decimal;

/* "true" or "false". */
bool cell_is_flag(Word cell);
/* Whether the cell is a number, or true or false. Sets *decimal to the mark that it has. */
bool cell_number(Word cell, double *number, Decimal *decimal);
/* Whether a number's mark could also be one for thousands, as in 1,250 but not in 0,250 or 1,25. */
bool cell_may_have_thousands(Word cell);
/* Whether the cell starts like a number, or is a spreadsheet's word for a missing one. */
bool cell_looks_like_data(Word cell);
