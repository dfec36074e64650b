/* The cells of a line of a table. */
#pragma once

#include "base/memory.h"
#include "base/text.h"

typedef LIST(Word) Cells;

/* Splitting stops one cell past this. */
enum { MOST_COLUMNS = 1 << 21 };

bool line_is_comment(const char *line);

/* Splits the scanner's line, without quotes, padding, a comment or empty cells at its end, and leaves the
 * scanner at the end of it. A separator of ' ' stands for any run of blanks. False if memory ran out. */
bool cells_of_line(Scanner *scanner, char separator, Cells *cells);

typedef enum Decimal { DECIMAL_EITHER, DECIMAL_POINT, DECIMAL_COMMA } Decimal;

/* "true" or "false". */
bool cell_is_flag(Word cell);
/* Whether the cell is a number, or true or false. Sets *decimal to the mark that it has. */
bool cell_number(Word cell, double *number, Decimal *decimal);

/* What turns the unit, such as "mm" or "[deg]", into metres or radians; 0 if the cell is not one. */
double cell_unit(Word cell);
/* Whether a header's cell is one of the spellings, which have '|' between them. *factor is that of a unit after
 * the name, as in "x (mm)" or "x_mm", or else 1. */
bool cell_is_named(Word cell, const char *spellings, double *factor);
