/* Finds a table's separator, header and first row: steps 2 to 4 of the rule in table.c. */
#include "cli/table.h"

enum { MOST_TITLE_LINES = 100, MOST_TITLE_BYTES = 1 << 20 };

typedef struct Tally {
    size_t filled, numbers; /* cells */
    size_t near_names;      /* wanted columns that no cell names, but one has with an unknown ending, as in "x_pos" */
    size_t names;           /* wanted columns that some cell names */
} Tally;

static Tally tally_cells(const Table *table)
{
    Tally tally = {0};
    const Word *cells = table->cells.items, *end = cells + table->cells.count;
    double number;
    Decimal decimal;
    const Unit *unit;
    for (const Word *cell = cells; cell < end; cell++) {
        tally.filled += cell->length > 0;
        tally.numbers += cell_number(*cell, &number, &decimal);
    }
    for (int column = 0; column < table->columns.count; column++) {
        Naming best = NOT_NAMED;
        for (const Word *cell = cells; cell < end && best != NAMED; cell++) {
            Naming naming = cell_naming(*cell, table->columns.names[column], &unit);
            best = naming > best ? naming : best;
        }
        tally.names += best == NAMED;
        tally.near_names += best == NAMED_WITH_UNKNOWN_ENDING;
    }
    return tally;
}

static bool names_every_column(const Table *table, Tally tally)
{
    return table->columns.count && tally.names == (size_t)table->columns.count;
}

typedef struct Split {
    Tally tally;
    char separator;
    Scanner end;
} Split;

/* Splits the line at the one of `separators` that gives the most numbers or names, and then the fewest other cells. */
static LwStatus split_at_best(Table *table, Scanner line, const char *separators, Split *best, LwError *error)
{
    size_t most = 0;
    *best = (Split){{.filled = SIZE_MAX}};
    for (; *separators; separators++) {
        TRY(cells_of_line(&(Scanner){line.at, line.line}, *separators, &table->cells, error));
        Tally tally = tally_cells(table);
        size_t names = 2 * tally.names + tally.near_names,
               known = 2 * tally.numbers > names ? 2 * tally.numbers : names;
        if (known > most || (known == most && tally.filled < best->tally.filled)) {
            *best = (Split){tally, *separators, line};
            most = known;
        }
    }
    return cells_of_line(&best->end, best->separator, &table->cells, error);
}

static LwStatus split_line(Table *table, Scanner line, Split *split, LwError *error)
{
    return split_at_best(table, line, "\t;|, ", split, error);
}

/* Splits a comment as numpy.savetxt's header may be typed: with any separator, a label, or in brackets. */
static LwStatus split_comment(Table *table, Scanner line, Split *split, LwError *error)
{
    static const char separators[] = {'\t', ';', '|', ',', WORDS, 0};
    line.at += strspn(line.at, " \t#");
    const char *label_end = line.at + strcspn(line.at, ":=([\n");
    if (*label_end && *label_end != '\n') {
        Scanner names = {label_end + strspn(label_end, ":=([ "), line.line};
        TRY(split_at_best(table, names, separators, split, error));
        Word *last = table->cells.items + table->cells.count - (table->cells.count > 0);
        bool bracketed = names.at[-1] == '(' || names.at[-1] == '[';
        last->length -= bracketed && last->length && strchr(")]", last->text[last->length - 1]);
        split->tally = tally_cells(table);
        if (names_every_column(table, split->tally))
            return LW_OK;
    }
    return split_at_best(table, line, separators, split, error);
}

/* Sets the sources from the cells, which are a header. */
static LwStatus pick_by_name(Table *table, Scanner line, LwError *error)
{
    table->sources.count = 0;
    for (int column = 0; column < table->columns.count; column++) {
        const char *name = table->columns.names[column];
        const Unit *unit;
        for (size_t cell = 0; cell < table->cells.count; cell++)
            if (cell_naming(table->cells.items[cell], name, &unit) == NAMED &&
                !LIST_PUSH(&table->sources, (Source){cell, unit}))
                return FAIL_MEMORY(error);
        if (table->sources.count > (size_t)column + 1)
            return FAIL_INPUT(error, "line %zu: the header has more than one column for %s", line.line, name);
        if (table->sources.count == (size_t)column)
            return FAIL_INPUT(error, "line %zu: the header has no column %s, or gives it an unknown unit", line.line,
                              name);
    }
    table->header = line;
    return LW_OK;
}

static void take_width(Table *table, char separator, size_t line)
{
    table->separator = separator;
    table->width = table->cells.count;
    table->width_with_empty = table->cells.count_with_empty;
    table->width_line = line;
}

/* Goes down to a header that is not a comment, and takes it; or else stops at the first row. */
static LwStatus find_header_or_row(Table *table, LwError *error)
{
    const size_t wanted = (size_t)table->columns.count;
    Scanner short_row = {0}; /* numbers, but too few: a title if a header follows, and else the first row */
    int titles = 0;
    Split split;
    for (bool more = true; more; more = scan_next_line(&table->scanner)) {
        if (titles > MOST_TITLE_LINES || table->scanner.at - table->text > MOST_TITLE_BYTES)
            break;
        if (line_is_comment(table->scanner.at))
            continue;
        TRY(split_line(table, table->scanner, &split, error));
        Tally tally = split.tally;
        if (names_every_column(table, tally) && (split.separator != BLANKS || !tally.numbers)) {
            take_width(table, split.separator, table->scanner.line);
            TRY(pick_by_name(table, table->scanner, error));
            table->scanner = split.end;
            scan_next_line(&table->scanner);
            return LW_OK;
        }
        bool row =
            2 * tally.numbers > tally.filled || (wanted > 1 && tally.numbers >= wanted && split.separator != BLANKS);
        short_row = row && !short_row.at ? table->scanner : short_row;
        if (row && tally.numbers >= wanted)
            break;
        titles += tally.filled > 0;
    }
    if (short_row.at) {
        table->scanner = short_row;
        TRY(split_line(table, short_row, &split, error));
        take_width(table, split.separator, short_row.line);
        return LW_OK;
    }
    if (titles > MOST_TITLE_LINES || table->scanner.at - table->text > MOST_TITLE_BYTES)
        return FAIL_INPUT(error, "line %zu: no header or row of numbers within the limit of %d title lines or %d MiB",
                          table->scanner.line, MOST_TITLE_LINES, MOST_TITLE_BYTES >> 20);
    return FAIL_INPUT(error, "has no row of numbers; it must be .npy or a table of text");
}

/* Takes a comment that names every column as the header. Words before and after the names are dropped if the rows
 * have no cells for them. */
static LwStatus pick_by_comment(Table *table, Scanner line, LwError *error)
{
    TRY(pick_by_name(table, line, error));
    if (table->cells.count == table->width)
        return LW_OK;
    size_t first = SIZE_MAX, last = 0;
    for (const Source *source = table->sources.items; source < table->sources.items + table->sources.count; source++) {
        first = source->cell < first ? source->cell : first;
        last = source->cell > last ? source->cell : last;
    }
    if (table->width != table->sources.count || last - first + 1 != table->width)
        return FAIL_INPUT(
            error,
            "line %zu names the columns, but does not match the %zu cells of line %zu; write one name for "
            "each cell",
            line.line, table->width, table->width_line);
    for (size_t i = 0; i < table->sources.count; i++)
        table->sources.items[i].cell -= first;
    return LW_OK;
}

static LwStatus check_same_header(Table *table, Scanner comment, LwError *error)
{
    Table again = *table;
    again.sources = (__typeof__(again.sources)){0};
    LwStatus status = pick_by_comment(&again, comment, error);
    for (size_t i = 0; status == LW_OK && i < table->sources.count; i++) {
        Source first = table->sources.items[i], second = again.sources.items[i];
        if (first.cell != second.cell ||
            (second.unit && second.unit->factor != (first.unit ? first.unit->factor : 1.0)))
            status = FAIL_INPUT(error, "line %zu is a second header, with other columns or units; split the file there",
                                comment.line);
    }
    free(again.sources.items);
    return status;
}

LwStatus table_check_later_header(Table *table, Scanner comment, LwError *error)
{
    Split split;
    if (table->columns.count < 2 || table->sources.count != (size_t)table->columns.count)
        return LW_OK;
    TRY(split_comment(table, comment, &split, error));
    return names_every_column(table, split.tally) ? check_same_header(table, comment, error) : LW_OK;
}

static LwStatus read_comment_above_rows(Table *table, Scanner line, LwError *error)
{
    Split split;
    TRY(split_comment(table, line, &split, error));
    bool as_wide = table->cells.count == table->width;
    if (names_every_column(table, split.tally) && (as_wide || table->columns.count > 1))
        return table->header.at ? check_same_header(table, line, error) : pick_by_comment(table, line, error);
    if (split.tally.names && as_wide && !table->header.at)
        return pick_by_name(table, line, error); /* fails, with the column that is missing */
    if (split.tally.names + split.tally.near_names > 1 && !table->header.at)
        table_warn(table, line.line,
                   "names only some of the columns, or has unknown units, and is not taken as a header");
    return LW_OK;
}

/* Sets *has_index if the line heads the rows with names of its own, the first being that of pandas' index. */
static LwStatus read_title(Table *table, Scanner line, bool *has_index, LwError *error)
{
    Split split;
    TRY(split_line(table, line, &split, error));
    if (split.tally.names > 1 || (split.tally.names && table->cells.count == table->width))
        TRY(pick_by_name(table, line, error));
    TRY(cells_of_line(&(Scanner){line.at, line.line}, table->separator, &table->cells, error));
    const Word *cells = table->cells.items;
    *has_index = table->cells.count ? false : *has_index;
    if (table->cells.count == table->width)
        *has_index = !cells->length || word_is(*cells, "Unnamed: 0");
    for (size_t i = *has_index && cells->length; i < table->cells.count; i++)
        if (cell_looks_like_data(cells[i]))
            return FAIL_INPUT(error,
                              "line %zu is neither a header nor a row of plain numbers: it has \"%.*s\"; if it is a "
                              "title, put # before it",
                              line.line, WORD_SHOWN(cells[i]));
    if (line.line == 1 && !table->cells.count && table->cells.count_with_empty > 1)
        table_warn(table, line.line, "has only empty cells, and is not counted as a row");
    if (table->cells.count == table->width && table->columns.count > 1 && !table->header.at)
        table_warn(table, line.line, "names none of the columns that are needed, so they are taken in order");
    return LW_OK;
}

/* pandas heads unnamed columns 0, 1, 2 ..., after an empty cell if it wrote its index. `after` is the line's end. */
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

static LwStatus pick_by_place(Table *table, bool has_index, LwError *error)
{
    Scanner after = table->scanner;
    TRY(cells_of_line(&after, table->separator, &table->cells, error));
    if (!has_index && is_pandas_header(table, after)) {
        has_index = !table->cells.items[0].length;
        if (!has_index)
            table_warn(table, after.line, "is taken as pandas' header, not as data");
        scan_next_line(&table->scanner);
    }
    if (has_index && table->width == 1)
        return FAIL_INPUT(error, "line %zu: the only column is pandas' index", after.line);
    for (size_t cell = has_index; cell < table->width; cell++)
        if (!LIST_PUSH(&table->sources, (Source){cell}))
            return FAIL_MEMORY(error);
    return LW_OK;
}

LwStatus table_read_header(Table *table, LwError *error)
{
    TRY(find_header_or_row(table, error));
    if (table->header.at)
        return LW_OK;
    bool has_index = false;
    for (Scanner line = {table->text, 1}; line.at < table->scanner.at; scan_next_line(&line)) {
        if (line_is_comment(line.at)) {
            TRY(read_comment_above_rows(table, line, error));
        } else if (table->header.at) { /* under a header, every line is read, whatever it holds */
            table->scanner = line.at[strspn(line.at, " \t\r")] == '\n' ? table->scanner : line;
        } else {
            TRY(read_title(table, line, &has_index, error));
        }
    }
    return table->header.at ? LW_OK : pick_by_place(table, has_index, error);
}
