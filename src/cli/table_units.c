/* Settles the unit of each of a table's columns: step 5 of the rule in table.c. */
#include "cli/table.h"

static Quantity quantity_of(const Table *table, size_t column)
{
    const Columns *columns = &table->columns;
    if (columns->joint_types && column < (size_t)columns->count)
        return columns->joint_types[column] == LW_JOINT_PRISMATIC ? QUANTITY_LENGTH
               : columns->joint_types[column] == LW_JOINT_BALL    ? QUANTITY_NONE
                                                                  : QUANTITY_ANGLE;
    return column < (size_t)columns->lengths ? QUANTITY_LENGTH : QUANTITY_NONE;
}

static LwStatus set_unit(Table *table, size_t column, const Unit *unit, size_t line, LwError *error)
{
    static const char *const kinds[] = {"has no unit", "is a length", "is an angle"};
    Source *source = table->sources.items + column;
    const char *name = column < (size_t)table->columns.count ? table->columns.names[column] : "it";
    if (unit->quantity != quantity_of(table, column))
        return FAIL_INPUT(error, "line %zu, column %zu: the unit is %s, but %.*s %s", line, source->cell + 1,
                          unit->name, (int)strcspn(name, "|"), name, kinds[quantity_of(table, column)]);
    if (source->unit && source->unit->factor != unit->factor)
        return FAIL_INPUT(error, "line %zu, column %zu: the unit is %s here, but %s in another line", line,
                          source->cell + 1, unit->name, source->unit->name);
    source->unit = unit;
    return LW_OK;
}

/* Whether the cells have a unit for each column that can have one. */
static bool is_row_of_units(const Table *table)
{
    size_t units = 0;
    for (size_t column = 0; column < table->sources.count; column++) {
        bool has_unit = unit_of(cell_of(table, table->sources.items + column));
        if (!has_unit && quantity_of(table, column) != QUANTITY_NONE)
            return false;
        units += has_unit;
    }
    return units && table->cells.count <= table->width;
}

/* Markdown's line under a header. */
static bool is_row_of_dashes(const Table *table)
{
    for (size_t column = 0; column < table->sources.count; column++) {
        Word cell = cell_of(table, table->sources.items + column);
        if (cell.length < 3 || strspn(cell.text, "-:=") < (size_t)cell.length)
            return false;
    }
    return true;
}

/* Sets *taken if the line, which may be a comment with a label, is a row of units. */
static LwStatus take_row_of_units(Table *table, Scanner line, bool *taken, LwError *error)
{
    bool comment = line_is_comment(line.at);
    size_t label = strcspn(line.at, ":\n");
    if (comment)
        line.at += line.at[label] == ':' ? label + 1 : strspn(line.at, " \t#");
    TRY(cells_of_line(&line, comment ? WORDS : table->separator, &table->cells, error));
    /* Between blanks a cell cannot be empty, so a row that is too short may have its units in the wrong places. */
    *taken = is_row_of_units(table) && (table->cells.count == table->width || !(comment || table->separator == BLANKS));
    for (size_t column = 0; *taken && column < table->sources.count; column++) {
        const Unit *unit = unit_of(cell_of(table, table->sources.items + column));
        if (unit)
            TRY(set_unit(table, column, unit, line.line, error));
    }
    return LW_OK;
}

static bool lacks_unit(const Table *table, Quantity quantity)
{
    for (size_t column = 0; column < table->sources.count && column < (size_t)table->columns.count; column++)
        if (quantity_of(table, column) == quantity && !table->sources.items[column].unit)
            return true;
    return false;
}

static LwStatus fail_loose_unit(const Unit *unit, size_t line, LwError *error)
{
    return FAIL_INPUT(error,
                      "line %zu speaks of %s, but not for which columns; give each column its unit in the header, as "
                      "in \"name (%s)\"",
                      line, unit->name, unit->name);
}

LwStatus table_check_free_text(const Table *table, Scanner text, LwError *error)
{
    Word rest = {text.at, (int)strcspn(text.at, "\n")};
    bool after_number, warned = text.at >= table->scanner.at; /* among the rows, a measurement is only a remark */
    for (const Unit *unit; (unit = next_unit_in(&rest, &after_number));) {
        if (!lacks_unit(table, unit->quantity))
            continue;
        if (!after_number)
            return fail_loose_unit(unit, text.line, error);
        if (!warned)
            table_warn(table, text.line, "speaks of %s, but columns without a unit are read as metres and radians",
                       unit->name);
        warned = true;
    }
    return LW_OK;
}

/* Checks the units after the header's names, and what else its line holds. */
static LwStatus check_header(Table *table, LwError *error)
{
    size_t with_unit = 0, last = 0;
    for (size_t column = 0; column < table->sources.count; column++) {
        const Source *source = table->sources.items + column;
        if (source->unit)
            TRY(set_unit(table, column, source->unit, table->header.line, error));
        with_unit += source->unit != NULL;
        last = source->cell > table->sources.items[last].cell ? column : last;
    }
    Scanner rest = table->header;
    if (!line_is_comment(rest.at)) {
        TRY(cells_of_line(&rest, table->separator, &table->cells, error));
        /* In "x y z r (mm)", the unit may be meant for every column. */
        if (table->separator == BLANKS && with_unit == 1 && table->sources.items[last].unit)
            rest = table->header;
    }
    return table_check_free_text(table, rest, error);
}

/* A column that is not read may hold the unit of those that are. */
static LwStatus check_first_row(Table *table, LwError *error)
{
    Scanner rest = table->scanner;
    TRY(cells_of_line(&rest, table->separator, &table->cells, error));
    for (size_t i = 0; table->width > table->sources.count && i < table->cells.count; i++) {
        const Unit *unit = unit_of(table->cells.items[i]);
        if (unit && unit->factor != 1.0 && lacks_unit(table, unit->quantity))
            return fail_loose_unit(unit, rest.line, error);
    }
    return table_check_free_text(table, rest, error);
}

/* Moves the scanner past comments, empty lines, units and dashes. */
static LwStatus skip_subheadings(Table *table, LwError *error)
{
    do {
        bool units = false;
        TRY(take_row_of_units(table, table->scanner, &units, error));
        bool empty = strchr("\n", table->scanner.at[strspn(table->scanner.at, " \r")]);
        if (!units && !empty && !line_is_comment(table->scanner.at) && !is_row_of_dashes(table))
            return LW_OK;
    } while (scan_next_line(&table->scanner));
    return LW_OK;
}

LwStatus table_read_units(Table *table, LwError *error)
{
    TRY(skip_subheadings(table, error));
    bool taken;
    for (Scanner line = {table->text, 1}; line.at < table->scanner.at; scan_next_line(&line))
        TRY(take_row_of_units(table, line, &taken, error));
    for (Scanner line = {table->text, 1}; line.at < table->scanner.at; scan_next_line(&line))
        TRY(line.at == table->header.at ? check_header(table, error) : table_check_free_text(table, line, error));
    return check_first_row(table, error);
}
