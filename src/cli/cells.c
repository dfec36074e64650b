#include "cli/cells.h"

#include <ctype.h>
#include <math.h>
#include <strings.h>

/* A quote that is not closed by then is a stray one, and must not swallow the rows after it. */
enum { LONGEST_QUOTE = 4096 };

static int padding_length(const char *at, char separator)
{
    if (at[0] == '\xc2' && at[1] == '\xa0') /* a no-break space */
        return 2;
    return *at == ' ' || *at == '\r' || *at == '\x1a' || (*at == '\t' && separator != '\t');
}

static const char *skip_padding(const char *at, char separator)
{
    while (padding_length(at, separator))
        at += padding_length(at, separator);
    return at;
}

static Word next_cell(Scanner *scanner, char separator)
{
    const char *at = skip_padding(scanner->at, separator), *start = at, *end = at;
    if (*at == '"' && memchr(at + 1, '"', strnlen(at + 1, LONGEST_QUOTE))) {
        start = skip_padding(++at, separator);
        for (end = at = start; *at && (*at != '"' || at[1] == '"'); at += *at == '"' ? 2 : 1) {
            scanner->line += *at == '\n';
            end = padding_length(at, separator) ? end : at + 1;
        }
        at += *at == '"';
    }
    while (*at && *at != '\n' && *at != separator) {
        int padding = padding_length(at, separator);
        if (padding && (separator == ' ' || at[padding] == '#'))
            break;
        at += padding ? padding : 1;
        end = padding ? end : at;
    }
    scanner->at = skip_padding(at, separator);
    return (Word){start, (int)(end - start)};
}

bool cells_of_line(Scanner *scanner, char separator, Cells *cells)
{
    size_t filled = cells->count = 0;
    for (bool more = true; more && cells->count <= MOST_COLUMNS;) {
        Word cell = next_cell(scanner, separator);
        if (!LIST_PUSH(cells, cell))
            return false;
        filled = cell.length ? cells->count : filled;
        more = separator == ' ' ? !strchr("#\n", *scanner->at) : *scanner->at == separator;
        scanner->at += more && separator != ' ';
    }
    cells->count = cells->count > MOST_COLUMNS ? cells->count : filled;
    return true;
}

bool cell_is_flag(Word cell)
{
    return word_is(cell, "true") || word_is(cell, "false");
}

bool cell_number(Word cell, double *number, Decimal *decimal)
{
    *decimal = DECIMAL_EITHER;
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
    *decimal = comma ? DECIMAL_COMMA : strchr(text, '.') ? DECIMAL_POINT : DECIMAL_EITHER;
    if (comma && comma > text && isdigit((unsigned char)comma[1]))
        *comma = '.';
    return word_number((Word){text, length}, number);
}

double cell_unit(Word cell)
{
    static const struct {
        const char *name;
        double factor;
    } units[] = {{"m", 1.0},
                 {"metres", 1.0},
                 {"meters", 1.0},
                 {"cm", 1e-2},
                 {"mm", 1e-3},
                 {"in", 0.0254},
                 {"inch", 0.0254},
                 {"inches", 0.0254},
                 {"ft", 0.3048},
                 {"rad", 1.0},
                 {"radians", 1.0},
                 {"deg", M_PI / 180.0},
                 {"degrees", M_PI / 180.0},
                 {"\xc2\xb0", M_PI / 180.0}};
    while (cell.length && strchr(" _([/", *cell.text))
        cell = (Word){cell.text + 1, cell.length - 1};
    while (cell.length && strchr(")]", cell.text[cell.length - 1]))
        cell.length--;
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (word_is(cell, units[i].name))
            return units[i].factor;
    return 0.0;
}

bool cell_is_named(Word cell, const char *spellings, double *factor)
{
    for (int length; *spellings; spellings += length + (spellings[length] == '|')) {
        length = (int)strcspn(spellings, "|");
        if (length > cell.length || strncasecmp(cell.text, spellings, (size_t)length) != 0)
            continue;
        Word rest = {cell.text + length, cell.length - length};
        *factor = !rest.length ? 1.0 : strchr(" _([/", *rest.text) ? cell_unit(rest) : 0.0;
        if (*factor != 0.0)
            return true;
    }
    return false;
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
