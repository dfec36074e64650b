#include "cli/cells.h"

#include <ctype.h>
#include <stddef.h>

/* A quote that is not closed within so many bytes is a stray one, and must not swallow the rows after it. */
enum { LONGEST_QUOTE = 4096 };

static int padding_length(const char *at, char separator)
{
    if (at[0] == '\xc2' && at[1] == '\xa0') /* a no-break space */
        return 2;
    if (separator == WORDS && *at && strchr(",;|'", *at))
        return 1;
    return *at == ' ' || *at == '\r' || *at == '\x1a' || (*at == '\t' && separator != '\t');
}

static const char *skip_padding(const char *at, char separator)
{
    while (padding_length(at, separator))
        at += padding_length(at, separator);
    return at;
}

static bool splits_at_runs(char separator)
{
    return separator == BLANKS || separator == WORDS;
}

/* The quote that closes the one at `open` and ends the cell; NULL if `open` is a stray quote. */
static const char *closing_quote(const char *open, char separator)
{
    const char *at = open + 1;
    while (*at && at - open < LONGEST_QUOTE && (*at != '"' || at[1] == '"'))
        at += *at == '"' ? 2 : 1;
    if (*at != '"')
        return NULL;
    const char *next = skip_padding(at + 1, separator);
    return strchr("#\n", *next) || *next == separator || (splits_at_runs(separator) && next > at + 1) ? at : NULL;
}

/* Between blanks, a word in brackets belongs to the name before it, as in "x (mm)". */
static bool is_bracketed_word(const char *at)
{
    const char *end = *at == '(' || *at == '[' ? at + strcspn(at, ")] \t\n,;") : at;
    return end > at && (*end == ')' || *end == ']');
}

static Word next_cell(Scanner *scanner, char separator)
{
    const char *at = skip_padding(scanner->at, separator), *close = *at == '"' ? closing_quote(at, separator) : NULL;
    const char *start = at = close ? skip_padding(at + 1, separator) : at, *end = at;
    while (close ? at < close : *at && *at != '\n' && (*at != separator || splits_at_runs(separator))) {
        const char *next = skip_padding(at, separator);
        if (next == at) {
            scanner->line += *at == '\n';
            end = ++next;
        } else if (!close && (*next == '#' || (splits_at_runs(separator) &&
                                               !(isalpha((unsigned char)*start) && is_bracketed_word(next))))) {
            break;
        }
        at = next;
    }
    scanner->at = skip_padding(close ? close + 1 : at, separator);
    return (Word){start, (int)(end - start)};
}

LwStatus cells_of_line(Scanner *scanner, char separator, Cells *cells, LwError *error)
{
    size_t filled = cells->count = 0;
    for (bool more = true; more;) {
        if (cells->count == MOST_COLUMNS)
            return FAIL_INPUT(error, "line %zu has more than the limit of %d cells", scanner->line, MOST_COLUMNS);
        Word cell = next_cell(scanner, separator);
        if (!LIST_PUSH(cells, cell))
            return FAIL_MEMORY(error);
        filled = cell.length ? cells->count : filled;
        more = splits_at_runs(separator) ? !strchr("#\n", *scanner->at) : *scanner->at == separator;
        scanner->at += more && !splits_at_runs(separator);
    }
    cells->count_with_empty = cells->count;
    cells->count = filled;
    return LW_OK;
}

bool cell_is_flag(Word cell)
{
    return word_is(cell, "true") || word_is(cell, "false");
}

bool cell_number(Word cell, double *number, Decimal *decimal)
{
    *decimal = DECIMAL_NONE;
    if (cell_is_flag(cell)) {
        *number = word_is(cell, "true");
        return true;
    }
    char text[400];
    bool typeset_minus = cell.length > 3 && strncmp(cell.text, "\xe2\x88\x92", 3) == 0;
    int length = cell.length - 2 * typeset_minus;
    if (length >= (int)sizeof text)
        return false;
    memcpy(text, cell.text + cell.length - length, (size_t)length);
    text[length] = 0;
    text[0] = typeset_minus ? '-' : text[0];
    char *comma = strchr(text, ',');
    *decimal = comma ? DECIMAL_COMMA : strchr(text, '.') ? DECIMAL_POINT : DECIMAL_NONE;
    if (comma && comma > text && isdigit((unsigned char)comma[1]))
        *comma = '.';
    return word_number((Word){text, length}, number);
}

bool cell_may_have_thousands(Word cell)
{
    const char *digits = cell.text, *end = cell.text + cell.length;
    while (digits < end && !isdigit((unsigned char)*digits))
        digits++;
    ptrdiff_t leading = end - digits - 4;
    return leading >= 1 && leading <= 3 && *digits != '0' && strchr(",.", end[-4]) &&
           strspn(end - 3, "0123456789") >= 3;
}

bool cell_looks_like_data(Word cell)
{
    double number;
    Decimal decimal;
    int sign = cell.length > 1 && strchr("+-.(", cell.text[0]);
    return cell.length &&
           (isdigit((unsigned char)cell.text[sign]) || cell_number(cell, &number, &decimal) ||
            strncmp(cell.text, "#N/", 3) == 0 ||
            (cell.text[0] == '#' && strchr("!?#", cell.text[cell.length - 1]) && cell.length > 2) ||
            word_is(cell, "n/a") || word_is(cell, "na") || word_is(cell, "null") || word_is(cell, "none"));
}

bool line_is_comment(const char *line)
{
    line += strspn(line, " \t");
    if (*line != '#')
        return false;
    /* A spreadsheet's errors start the same way: #DIV/0!, #NAME?, #N/A, or #### in a column that is too narrow. */
    size_t marks = strspn(line, "#"), length = marks + strspn(line + marks, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0");
    if (length == marks)
        return !(marks > 2 && line[marks] && strchr(",;\t", line[marks]));
    return !(line[length] == '!' || line[length] == '?' || strncmp(line, "#N/", 3) == 0 ||
             (length == 3 && strncmp(line, "#NV", 3) == 0));
}
