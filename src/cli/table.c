/* CSV, TSV and blank-separated tables. The rows start after a header that names the columns, or else at the first
 * line that is mostly numbers. From there on, every cell that is read must be a number. */
#include "cli/cells.h"
#include "cli/input.h"

#include <ctype.h>

enum { MOST_TITLE_LINES = 100, MOST_TITLE_BYTES = 1 << 20, MOST_CELLS = 1 << 25 };

typedef struct Source {
    size_t cell;
    double factor; /* into metres or radians */
} Source;

typedef struct Table {
    const char *name, *text;
    Columns columns;
    Scanner scanner;
    char separator;
    Cells cells, header;
    size_t header_line;
    bool header_is_a_comment;
    size_t width; /* the most cells that a row may have */
    LIST(Source) sources;
    LIST(double) values;
    Decimal decimal;
} Table;

static void warn_at(const Table *table, size_t line, const char *what)
{
    LwError warning;
    error_write(&warning, LW_OK, "%s: line %zu %s", table->name, line, what);
    print_warning(NULL, warning.message);
}

static LwStatus split(Table *table, Scanner *line, char separator, LwError *error)
{
    if (!cells_of_line(line, separator, &table->cells))
        return FAIL_MEMORY(error);
    if (table->cells.count > MOST_COLUMNS)
        return FAIL_INPUT(error, "line %zu has more than the limit of %d cells", line->line, MOST_COLUMNS);
    return LW_OK;
}

static void keep_as_header(Table *table, size_t line, bool is_a_comment)
{
    Cells spare = table->header;
    table->header = table->cells;
    table->cells = spare;
    table->header_line = line;
    table->header_is_a_comment = is_a_comment;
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

static bool names_every_column(const Cells *cells, Columns columns)
{
    double factor;
    for (int column = 0; column < columns.count; column++) {
        size_t cell = 0;
        while (cell < cells->count && !cell_is_named(cells->items[cell], columns.names[column], &factor))
            cell++;
        if (cell == cells->count)
            return false;
    }
    return columns.count > 0;
}

/* Comments do not count, unless there is no end to them. */
static bool next_title_line(const Table *table, Scanner *line, int *titles)
{
    *titles += !line_is_comment(line->at);
    return *titles < MOST_TITLE_LINES && scan_next_line(line) && line->at - table->text < MOST_TITLE_BYTES;
}

/* If it finds one, it leaves the scanner at its end. */
static LwStatus find_named_header(Table *table, LwError *error)
{
    Scanner line = table->scanner;
    int titles = 0;
    do {
        for (const char *separator = "\t;,| "; *separator && !line_is_comment(line.at); separator++) {
            Scanner end = line;
            TRY(split(table, &end, *separator, error));
            if (count_numbers(&table->cells) >= (size_t)table->columns.count &&
                2 * count_numbers(&table->cells) > table->cells.count)
                return LW_OK;
            if (names_every_column(&table->cells, table->columns) &&
                (*separator != ' ' || !count_numbers(&table->cells))) {
                keep_as_header(table, line.line, false);
                table->separator = *separator;
                table->scanner = end;
                return LW_OK;
            }
        }
    } while (next_title_line(table, &line, &titles));
    return LW_OK;
}

/* The first line that is mostly numbers under one of the separators. The one that finds the most wins, and
 * among equals the comma loses, since it may be a decimal mark. */
static LwStatus find_first_row(Table *table, LwError *error)
{
    size_t wanted = table->columns.count > 1 ? (size_t)table->columns.count : 0, most = 0;
    int titles = 0;
    do {
        bool clean = false;
        for (const char *separator = "\t; |,"; *separator && !line_is_comment(table->scanner.at); separator++) {
            Scanner line = table->scanner;
            TRY(split(table, &line, *separator, error));
            size_t numbers = count_numbers(&table->cells);
            bool row = 2 * numbers >= table->cells.count || (wanted && numbers >= wanted);
            bool alone = numbers == 1 && (table->cells.count > 1 || wanted);
            if (row && !alone && numbers > most && !clean) {
                most = numbers;
                table->separator = *separator;
                clean = numbers > 1 && (*separator == '\t' || *separator == ';' ||
                                        (numbers == table->cells.count && numbers >= wanted));
            }
        }
    } while (!most && next_title_line(table, &table->scanner, &titles));
    return most ? LW_OK : FAIL_INPUT(error, "has no row of numbers; it must be .npy or a table of text");
}

/* Whether a line as wide as the rows is more likely a damaged row than a header. */
static bool looks_like_a_row(const Cells *cells)
{
    for (const Word *cell = cells->items; cell < cells->items + cells->count; cell++) {
        int sign = cell->length > 1 && strchr("+-.", cell->text[0]);
        if (cell->length &&
            (isdigit((unsigned char)cell->text[sign]) || cell->text[0] == '#' || word_is(*cell, "n/a") ||
             word_is(*cell, "na") || word_is(*cell, "null") || word_is(*cell, "none")))
            return true;
    }
    return false;
}

/* The last line with cells before the first row, also if it is a comment, as numpy.savetxt writes it. */
static LwStatus find_other_header(Table *table, LwError *error)
{
    for (Scanner line = {table->text, 1}; line.at < table->scanner.at; scan_next_line(&line)) {
        bool comment = line_is_comment(line.at);
        line.at += comment ? strspn(line.at, " \t#") : 0;
        Scanner start = line;
        TRY(split(table, &line, table->separator, error));
        /* savetxt does not put its delimiter into the header. */
        for (const char *other = ",; "; comment && *other && table->cells.count != table->width; other++)
            TRY(split(table, &(Scanner){start.at, start.line}, *other, error));
        if (!comment && table->columns.count > 1 && table->separator != ' ' && table->cells.count == table->width &&
            looks_like_a_row(&table->cells))
            return FAIL_INPUT(error, "line %zu is neither a header nor a row of plain numbers", start.line);
        if (table->cells.count && (!comment || table->header_is_a_comment || !table->header.count))
            keep_as_header(table, start.line, comment);
    }
    return LW_OK;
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
    if (index || !scan_next_line(&after))
        return index;
    return cell_is_flag((Word){after.at, (int)strcspn(after.at, ",;\t\r\n")}) ||
           (table->cells.count > 2 && memchr(after.at, '.', strcspn(after.at, "\n")));
}

/* Leaves no sources if the header names none of the columns. */
static LwStatus pick_by_name(Table *table, LwError *error)
{
    const char *missing = NULL;
    for (int column = 0; column < table->columns.count; column++) {
        const char *name = table->columns.names[column];
        size_t before = table->sources.count;
        double factor;
        for (size_t cell = 0; cell < table->header.count; cell++)
            if (cell_is_named(table->header.items[cell], name, &factor) &&
                !LIST_PUSH(&table->sources, (Source){cell, factor}))
                return FAIL_MEMORY(error);
        if (table->sources.count > before + 1)
            return FAIL_INPUT(error, "line %zu: the header has more than one column for %s", table->header_line, name);
        missing = table->sources.count == before ? name : missing;
    }
    if (table->header_is_a_comment && table->header.count != table->width)
        table->sources.count = 0;
    else if (missing && table->sources.count)
        return FAIL_INPUT(error, "line %zu: the header has no column %s, or gives it an unknown unit",
                          table->header_line, missing);
    if (table->sources.count)
        table->width = table->header.count;
    return LW_OK;
}

static LwStatus pick_by_place(Table *table, LwError *error)
{
    const Word *first = table->header.count == table->width ? table->header.items : NULL;
    size_t index = first && (!first->length || word_is(*first, "Unnamed: 0"));
    if (first && !table->header_is_a_comment && table->columns.count > 1)
        warn_at(table, table->header_line,
                "names none of the columns that are needed, so they are taken in order, without units");
    Scanner after = table->scanner;
    TRY(split(table, &after, table->separator, error));
    if (!first && is_pandas_header(table, after)) {
        index = !table->cells.items[0].length;
        if (!index)
            warn_at(table, after.line, "is taken as pandas' header, not as data");
        scan_next_line(&table->scanner);
    }
    if (index >= table->width)
        return FAIL_INPUT(error, "line %zu: the only column is pandas' index", table->header_line);
    for (size_t cell = index; cell < table->width; cell++)
        if (!LIST_PUSH(&table->sources, (Source){cell, 1.0}))
            return FAIL_MEMORY(error);
    return LW_OK;
}

static LwStatus pick_columns(Table *table, LwError *error)
{
    if (table->columns.count)
        TRY(find_named_header(table, error));
    if (table->separator)
        return pick_by_name(table, error);
    TRY(find_first_row(table, error));
    TRY(split(table, &(Scanner){table->scanner.at, table->scanner.line}, table->separator, error));
    table->width = table->cells.count;
    TRY(find_other_header(table, error));
    TRY(pick_by_name(table, error));
    return table->sources.count ? LW_OK : pick_by_place(table, error);
}

static Word cell_of(const Table *table, const Source *source)
{
    return source->cell < table->cells.count ? table->cells.items[source->cell] : (Word){"", 0};
}

/* Whether the line is a rule of dashes, or the columns' units, as may stand under a header. */
static bool read_subheading(Table *table)
{
    bool rule = true, units = true;
    for (const Source *source = table->sources.items; source < table->sources.items + table->sources.count; source++) {
        Word cell = cell_of(table, source);
        rule &= cell.length > 2 && strspn(cell.text, "-:=") >= (size_t)cell.length;
        units &= cell_unit(cell) != 0.0;
    }
    for (size_t i = 0; units && i < table->sources.count; i++)
        table->sources.items[i].factor = cell_unit(cell_of(table, table->sources.items + i));
    return rule || units;
}

static LwStatus read_row(Table *table, LwError *error)
{
    size_t line = table->scanner.line;
    if (table->cells.count > table->width)
        return FAIL_INPUT(error, "line %zu has %zu cells, but the table has %zu columns", line, table->cells.count,
                          table->width);
    for (const Source *source = table->sources.items; source < table->sources.items + table->sources.count; source++) {
        Word cell = cell_of(table, source);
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

static LwStatus read_table(Table *table, LwError *error)
{
    if (!table->text[strspn(table->text, " \t\r\n")])
        return FAIL_INPUT(error, "is empty");
    TRY(pick_columns(table, error));
    size_t gap = 0; /* the first line of separators alone, which is also how pandas writes a row of NaN */
    bool warned = false;
    do {
        const char *start = table->scanner.at;
        if (line_is_comment(start))
            continue;
        TRY(split(table, &table->scanner, table->separator, error));
        if (!table->cells.count) {
            gap = !gap && *start == table->separator && *start != ' ' ? table->scanner.line : gap;
        } else if (table->values.count || !read_subheading(table)) {
            if (gap && !warned)
                warn_at(table, gap, "has only empty cells, and is not counted as a row");
            warned = gap;
            TRY(read_row(table, error));
        }
    } while (scan_next_line(&table->scanner));
    return LW_OK;
}

LwStatus table_parse(Input *input, Columns columns, LwError *error)
{
    Table table = {input->name, input->file.data, columns, .scanner = {input->file.data, 1}};
    LwStatus status = read_table(&table, error);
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
