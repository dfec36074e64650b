/* CSV, TSV and blank-separated tables. Lines before the first row of numbers are a title and a header; from
 * that row on, every cell that is read must be a number. */
#include "cli/cells.h"
#include "cli/input.h"

#include <math.h>

enum { MOST_TITLE_LINES = 100, MOST_CELLS = 1 << 26 };

typedef struct Source {
    size_t cell;
    double factor; /* into metres or radians */
} Source;

typedef struct Table {
    Scanner scanner;
    char separator;
    Cells cells, header;
    size_t width; /* the most cells that a row may have */
    LIST(Source) sources;
    LIST(double) values;
    Decimal decimal;
} Table;

static bool is_comment(const char *line)
{
    return line[strspn(line, " \t")] == '#';
}

static size_t count_numbers(const Cells *cells)
{
    size_t count = 0;
    double number;
    Decimal decimal;
    for (size_t i = 0; i < cells->count; i++)
        count += cell_number(cells->items[i], &number, &decimal);
    return count;
}

/* The first line that is mostly numbers under one of the separators. The one that finds the most wins, and
 * among equals the comma loses, since it may be a decimal mark. */
static bool find_first_row(Table *table, size_t wanted, bool *found)
{
    do {
        size_t most = 0;
        bool clean = false;
        for (const char *separator = "\t; |,"; *separator && !is_comment(table->scanner.at); separator++) {
            Scanner line = table->scanner;
            if (!cells_split(&line, *separator, &table->cells))
                return false;
            size_t numbers = count_numbers(&table->cells);
            bool row = 2 * numbers >= table->cells.count || (wanted && numbers >= wanted);
            bool alone = numbers == 1 && (table->cells.count > 1 || wanted > 1);
            if (row && !alone && numbers > most && !clean) {
                most = numbers;
                table->separator = *separator;
                clean = numbers > 1 && (*separator == '\t' || *separator == ';' ||
                                        (numbers == table->cells.count && numbers >= wanted));
            }
        }
        *found = most > 0;
    } while (!*found && table->scanner.line < MOST_TITLE_LINES && scan_next_line(&table->scanner));
    return true;
}

/* The last line with cells before the first row, also if it is a comment, as numpy.savetxt writes it. */
static bool find_header(Table *table, const char *text, bool *is_a_comment)
{
    for (Scanner line = {text, 1}; line.at < table->scanner.at; scan_next_line(&line)) {
        bool comment = is_comment(line.at);
        line.at += comment ? strspn(line.at, " \t#") : 0;
        if (!cells_split(&line, table->separator, &table->cells))
            return false;
        if (table->cells.count && (!comment || *is_a_comment || !table->header.count)) {
            Cells swapped = table->header;
            table->header = table->cells;
            table->cells = swapped;
            *is_a_comment = comment;
        }
    }
    return true;
}

/* pandas heads unnamed columns 0, 1, 2 ..., after an empty cell if it wrote its index. */
static bool is_pandas_header(const Table *table, Scanner after)
{
    size_t index = !table->cells.items[0].length;
    for (size_t i = index; i < table->cells.count; i++) {
        char number[24];
        snprintf(number, sizeof number, "%zu", i - index);
        if (!word_is(table->cells.items[i], number))
            return false;
    }
    return index ||
           (table->cells.count > 2 && scan_next_line(&after) && memchr(after.at, '.', strcspn(after.at, "\n")));
}

static double unit_factor(Word unit)
{
    return word_is(unit, "mm")    ? 1e-3
           : word_is(unit, "cm")  ? 1e-2
           : word_is(unit, "in")  ? 0.0254
           : word_is(unit, "deg") ? M_PI / 180.0
                                  : 1.0;
}

/* Leaves no sources if the header names none of the columns. */
static LwStatus pick_by_name(Table *table, Columns columns, bool header_is_a_comment, LwError *error)
{
    const char *missing = NULL;
    for (int column = 0; column < columns.count; column++) {
        size_t before = table->sources.count;
        Word unit;
        for (size_t cell = 0; cell < table->header.count; cell++)
            if (cell_is_named(table->header.items[cell], columns.names[column], &unit) &&
                !LIST_PUSH(&table->sources, (Source){cell, unit_factor(unit)}))
                return FAIL_MEMORY(error);
        if (table->sources.count > before + 1)
            return FAIL_INPUT(error, "the header has more than one column for %s", columns.names[column]);
        missing = table->sources.count == before ? columns.names[column] : missing;
    }
    if (header_is_a_comment && table->header.count != table->width)
        table->sources.count = 0;
    else if (missing && table->sources.count)
        return FAIL_INPUT(error, "the header has no column %s", missing);
    return LW_OK;
}

static LwStatus pick_columns(Table *table, const Input *input, Columns columns, LwError *error)
{
    bool header_is_a_comment = false;
    Scanner after = table->scanner;
    if (!find_header(table, input->file.data, &header_is_a_comment) ||
        !cells_split(&after, table->separator, &table->cells))
        return FAIL_MEMORY(error);
    table->width = table->cells.count;
    TRY(pick_by_name(table, columns, header_is_a_comment, error));
    if (table->sources.count) {
        table->width = table->header.count;
        return LW_OK;
    }
    const Word *first = table->header.count == table->width ? table->header.items : NULL;
    size_t index = first && (!first->length || word_is(*first, "Unnamed: 0"));
    if (!table->header.count && is_pandas_header(table, after)) {
        index = !table->cells.items[0].length;
        if (!index)
            fprintf(stderr, "leeway: warning: line %zu of a table is taken as pandas' header, not as data\n",
                    after.line);
        scan_next_line(&table->scanner);
    }
    for (size_t cell = index; cell < table->width; cell++)
        if (!LIST_PUSH(&table->sources, (Source){cell, 1.0}))
            return FAIL_MEMORY(error);
    return LW_OK;
}

static LwStatus read_row(Table *table, LwError *error)
{
    size_t line = table->scanner.line;
    if (table->cells.count > table->width)
        return FAIL_INPUT(error, "line %zu has %zu cells, but the table has %zu columns", line, table->cells.count,
                          table->width);
    for (const Source *source = table->sources.items; source < table->sources.items + table->sources.count; source++) {
        Word cell = source->cell < table->cells.count ? table->cells.items[source->cell] : (Word){"", 0};
        double number;
        Decimal decimal;
        if (!cell.length)
            return FAIL_INPUT(error, "line %zu, column %zu: the cell is empty", line, source->cell + 1);
        if (!cell_number(cell, &number, &decimal))
            return FAIL_INPUT(error, "line %zu, column %zu: \"%.*s\" is not a plain number", line, source->cell + 1,
                              WORD_SHOWN(cell));
        if (decimal && table->decimal && decimal != table->decimal)
            return FAIL_INPUT(error,
                              "line %zu, column %zu: \"%.*s\" mixes decimal commas and points in one table; use one, "
                              "and no marks for thousands",
                              line, source->cell + 1, WORD_SHOWN(cell));
        table->decimal = decimal ? decimal : table->decimal;
        if (table->values.count == MOST_CELLS)
            return FAIL_INPUT(error, "has more than the limit of %d numbers for a table; save it as .npy", MOST_CELLS);
        if (!LIST_PUSH(&table->values, number * source->factor))
            return FAIL_MEMORY(error);
    }
    return LW_OK;
}

/* A header alone is a table of no rows. */
static LwStatus check_no_rows(Table *table, const char *text, Columns columns, LwError *error)
{
    size_t lines = 0;
    Word unit;
    bool named = false;
    for (const char *separator = "\t; ,"; *separator; separator++) {
        Scanner line = {text, 1};
        lines = 0;
        do {
            if (!cells_split(&line, *separator, &table->cells))
                return FAIL_MEMORY(error);
            lines += table->cells.count > 0;
            for (size_t i = 0; columns.count && i < table->cells.count; i++)
                named |= cell_is_named(table->cells.items[i], columns.names[0], &unit);
        } while (lines < 2 && scan_next_line(&line));
    }
    return named && lines == 1
               ? LW_OK
               : FAIL_INPUT(error, lines ? "has no row of numbers; it must be .npy or a table of text" : "is empty");
}

static LwStatus read_table(Table *table, const Input *input, Columns columns, LwError *error)
{
    bool found = false;
    if (!find_first_row(table, (size_t)columns.count, &found))
        return FAIL_MEMORY(error);
    if (!found)
        return check_no_rows(table, input->file.data, columns, error);
    TRY(pick_columns(table, input, columns, error));
    do {
        if (is_comment(table->scanner.at))
            continue;
        if (!cells_split(&table->scanner, table->separator, &table->cells))
            return FAIL_MEMORY(error);
        if (table->cells.count)
            TRY(read_row(table, error));
    } while (scan_next_line(&table->scanner));
    return LW_OK;
}

LwStatus table_parse(Input *input, Columns columns, LwError *error)
{
    Table table = {.scanner = {input->file.data, 1}};
    LwStatus status = read_table(&table, input, columns, error);
    int64_t width = table.sources.count ? (int64_t)table.sources.count : columns.count,
            count = (int64_t)table.values.count;
    input->table = table.values.items;
    input->array = (Array){
        (const char *)input->table, {'f', sizeof(double), false}, false, 2, {count ? count / width : 0, width}, count};
    free(table.cells.items);
    free(table.header.items);
    free(table.sources.items);
    return status;
}
