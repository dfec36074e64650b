/* Tables of text: CSV, TSV, numpy.savetxt and Markdown. Every table is read by this one rule, and whatever the rule
 * leaves ambiguous is refused with its line.
 *
 * 1. A table is titles, then at most one header, then rows. Empty lines and comments (#) may stand anywhere.
 * 2. The header is the line above the rows that names every wanted column; other columns are then not read. If only a
 *    comment does so, it is the header, and may have a label before the names. Naming only some columns is an error.
 * 3. Under a header, every line is a row. Without a header, the rows start at the first line that is mostly numbers,
 *    no line above may have a cell that looks like a number, and the columns are taken in order. pandas' unnamed index
 *    and its header 0,1,2... are dropped.
 * 4. The separator is the tab, semicolon, bar, comma or run of blanks that gives the most names in the header, or
 *    else the most numbers in the first row. No row has more cells than that line, nor fewer between blanks.
 * 5. A unit follows its column's name, or stands in a row of units above the rows, and must fit the column: a length
 *    or an angle. A column without one is in metres or radians, so a title or comment may then speak of no other unit.
 * 6. Every cell that is read is a number. A table has decimal points or decimal commas, and no marks for thousands:
 *    1,250 (and 1.250 between semicolons) is read only if another number shows that its mark is the decimal one.
 *    A row that is labelled as a total or a mean is refused. */
#include "cli/table.h"

#include <stdarg.h>

enum { MOST_NUMBERS = 1 << 25 };

typedef struct Numbers {
    LIST(double) values;
    Decimal decimal;
    bool decimal_is_certain;
    Word doubtful; /* the first number whose mark may be one for thousands */
    size_t doubtful_line;
} Numbers;

void table_warn(const Table *table, size_t line, const char *format, ...)
{
    char text[200];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    LwError warning;
    error_write(&warning, LW_OK, "%s: line %zu %s", table->name, line, text);
    print_warning(NULL, warning.message);
}

static LwStatus read_cell(const Table *table, const Source *source, Numbers *numbers, LwError *error)
{
    size_t line = table->scanner.line, column = source->cell + 1;
    Word cell = cell_of(table, source);
    double number;
    Decimal decimal;
    if (!cell.length)
        return FAIL_INPUT(error, "line %zu, column %zu: the cell is empty", line, column);
    if (!cell_number(cell, &number, &decimal))
        return FAIL_INPUT(error, "line %zu, column %zu: \"%.*s\" is not a plain number", line, column,
                          WORD_SHOWN(cell));
    if (decimal && numbers->decimal && decimal != numbers->decimal)
        return FAIL_INPUT(
            error,
            "line %zu, column %zu: \"%.*s\" mixes decimal commas and points in one table; use one, and no "
            "marks for thousands",
            line, column, WORD_SHOWN(cell));
    if (decimal && !numbers->decimal) {
        numbers->decimal = decimal;
        numbers->doubtful = cell;
        numbers->doubtful_line = line;
    }
    if (decimal && !numbers->decimal_is_certain)
        numbers->decimal_is_certain =
            !cell_may_have_thousands(cell) || (decimal == DECIMAL_POINT && table->separator != ';');
    if (numbers->values.count == MOST_NUMBERS)
        return FAIL_INPUT(error, "has more than the limit of %d numbers for a table; save it as .npy", MOST_NUMBERS);
    return LIST_PUSH(&numbers->values, source->unit ? number * source->unit->factor : number) ? LW_OK
                                                                                              : FAIL_MEMORY(error);
}

static bool is_totals_label(Word cell)
{
    cell.length -= cell.length && cell.text[cell.length - 1] == ':';
    return word_is(cell, "total") || word_is(cell, "totals") || word_is(cell, "grand total") || word_is(cell, "sum") ||
           word_is(cell, "mean") || word_is(cell, "average");
}

static LwStatus read_row(const Table *table, Numbers *numbers, LwError *error)
{
    const Cells *cells = &table->cells;
    /* An unquoted 1,250 pushes the last number into a column of notes, and the empty note past the header's end. */
    bool shifted = cells->count_with_empty > table->width_with_empty && table->header.at &&
                   cells->count == table->width && table->width > table->sources.count &&
                   cell_looks_like_data(cells->items[cells->count - 1]) && table->separator == ',';
    if (cells->count > table->width || shifted || (table->separator == BLANKS && cells->count < table->width))
        return FAIL_INPUT(error, "line %zu has %zu cells, but line %zu has %zu", table->scanner.line,
                          shifted ? cells->count_with_empty : cells->count, table->width_line, table->width);
    if (table->width > table->sources.count && is_totals_label(cells->items[0]))
        return FAIL_INPUT(error, "line %zu, \"%.*s\", may sum up the other rows; delete it, or give it another label",
                          table->scanner.line, WORD_SHOWN(cells->items[0]));
    for (size_t i = 0; i < table->sources.count; i++)
        TRY(read_cell(table, table->sources.items + i, numbers, error));
    return LW_OK;
}

/* Where the first column is not read, a label such as "#3" makes a row look like a comment. */
static LwStatus check_not_a_row(Table *table, Scanner line, LwError *error)
{
    line.at += strspn(line.at, " \t#");
    if (line.at[-1] != '#') /* a blank after the mark makes it a comment */
        return LW_OK;
    TRY(cells_of_line(&line, table->separator, &table->cells, error));
    for (const Source *source = table->sources.items; source < table->sources.items + table->sources.count; source++)
        if (!source->cell || !cell_looks_like_data(cell_of(table, source)))
            return LW_OK;
    return FAIL_INPUT(error,
                      "line %zu may be a comment, or a row whose first cell starts with #; quote the cell, or "
                      "delete the line",
                      line.line);
}

static LwStatus check_comment(Table *table, LwError *error)
{
    TRY(table_check_later_header(table, table->scanner, error));
    TRY(table_check_free_text(table, table->scanner, error));
    return check_not_a_row(table, table->scanner, error);
}

static LwStatus read_rows(Table *table, Numbers *numbers, LwError *error)
{
    size_t gap = 0; /* the first line of separators alone, which is also how pandas writes a row of NaN */
    bool warned = false;
    do {
        const char *start = table->scanner.at;
        if (*start == '\n')
            continue;
        if (line_is_comment(start)) {
            TRY(check_comment(table, error));
            continue;
        }
        TRY(cells_of_line(&table->scanner, table->separator, &table->cells, error));
        if (!table->cells.count) {
            gap = !gap && *start == table->separator && *start != BLANKS ? table->scanner.line : gap;
            continue;
        }
        if (gap && !warned)
            table_warn(table, gap, "has only empty cells, and is not counted as a row");
        warned = gap;
        TRY(read_row(table, numbers, error));
    } while (scan_next_line(&table->scanner));
    if (numbers->decimal && !numbers->decimal_is_certain)
        return FAIL_INPUT(error,
                          "line %zu: \"%.*s\" may have a decimal mark or a mark for thousands; write it without the "
                          "mark, or with one more decimal",
                          numbers->doubtful_line, WORD_SHOWN(numbers->doubtful));
    return LW_OK;
}

static LwStatus read_table(Table *table, Numbers *numbers, LwError *error)
{
    if (!table->text[strspn(table->text, " \t\r\n")])
        return FAIL_INPUT(error, "is empty");
    TRY(table_read_header(table, error));
    Scanner line = table->scanner;
    TRY(table_read_units(table, error));
    for (; line.at < table->scanner.at; scan_next_line(&line))
        if (line_is_comment(line.at))
            TRY(check_not_a_row(table, line, error));
    return read_rows(table, numbers, error);
}

LwStatus table_parse(Input *input, Columns columns, LwError *error)
{
    Table table = {input->name, input->file.data, columns, .scanner = {input->file.data, 1}};
    Numbers numbers = {0};
    LwStatus status = read_table(&table, &numbers, error);
    int64_t width = table.sources.count ? (int64_t)table.sources.count : columns.count,
            count = (int64_t)numbers.values.count;
    input->table = numbers.values.items;
    input->array = (Array){
        (const char *)input->table, {'f', sizeof(double), false}, false, 2, {count ? count / width : 0, width}, count};
    free(table.cells.items);
    free(table.sources.items);
    return status;
}
