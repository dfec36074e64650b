#include "cli/cells.h"

#include <ctype.h>
#include <strings.h>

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
    if (*at == '"') {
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

bool cells_split(Scanner *scanner, char separator, Cells *cells)
{
    size_t filled = cells->count = 0;
    for (bool more = true; more;) {
        Word cell = next_cell(scanner, separator);
        if (!LIST_PUSH(cells, cell))
            return false;
        filled = cell.length ? cells->count : filled;
        more = separator == ' ' ? !strchr("#\n", *scanner->at) : *scanner->at == separator;
        scanner->at += more && separator != ' ';
    }
    cells->count = filled;
    return true;
}

bool cell_number(Word cell, double *number, Decimal *decimal)
{
    *decimal = DECIMAL_EITHER;
    *number = word_is(cell, "true");
    if (word_is(cell, "true") || word_is(cell, "false"))
        return true;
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
    if (comma)
        *comma = '.';
    return word_number((Word){text, length}, number);
}

bool cell_is_named(Word cell, const char *spellings, Word *unit)
{
    for (int length; *spellings; spellings += length + (spellings[length] == '|')) {
        length = (int)strcspn(spellings, "|");
        if (length > cell.length || strncasecmp(cell.text, spellings, (size_t)length) != 0)
            continue;
        Word rest = {cell.text + length, cell.length - length};
        while (rest.length && strchr(" _([/", *rest.text))
            rest = (Word){rest.text + 1, rest.length - 1};
        bool parted = rest.text > cell.text + length;
        while (rest.length && strchr(")]", rest.text[rest.length - 1]))
            rest.length--;
        *unit = rest;
        static const char *const units[] = {"m", "cm", "mm", "in", "rad", "deg"};
        for (size_t i = 0; parted && i < COUNT_OF(units); i++)
            if (word_is(rest, units[i]))
                return true;
        if (cell.length == length)
            return true;
    }
    return false;
}
