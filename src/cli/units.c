#include "cli/units.h"

#include "base/memory.h"

#include <ctype.h>
#include <math.h>
#include <strings.h>

#define DEGREE_SIGN "\xc2\xb0"
#define MICROMETRE "\xc2\xb5m"
#define LENGTH(name, factor)          \
    {                                 \
        name, QUANTITY_LENGTH, factor \
    }
#define ANGLE(name, factor)          \
    {                                \
        name, QUANTITY_ANGLE, factor \
    }

/* A name of three letters or more may also have an "s" after it. */
static const Unit units[] = {
    LENGTH("m", 1.0),
    LENGTH("metre", 1.0),
    LENGTH("meter", 1.0),
    LENGTH("cm", 1e-2),
    LENGTH("centimetre", 1e-2),
    LENGTH("centimeter", 1e-2),
    LENGTH("mm", 1e-3),
    LENGTH("millimetre", 1e-3),
    LENGTH("millimeter", 1e-3),
    {"um", QUANTITY_LENGTH, 1e-6, .is_also_a_word = true},
    LENGTH(MICROMETRE, 1e-6),
    LENGTH("micron", 1e-6),
    LENGTH("km", 1e3),
    LENGTH("inch", 0.0254),
    LENGTH("inches", 0.0254),
    {"in", QUANTITY_LENGTH, 0.0254, .is_also_a_word = true},
    {"ft", QUANTITY_LENGTH, 0.3048, .is_also_a_word = true},
    {"feet", QUANTITY_LENGTH, 0.3048, .is_also_a_word = true},
    ANGLE("rad", 1.0),
    ANGLE("radian", 1.0),
    ANGLE("deg", M_PI / 180.0),
    ANGLE("degree", M_PI / 180.0),
    ANGLE(DEGREE_SIGN, M_PI / 180.0),
};

const Unit *unit_of(Word cell)
{
    while (cell.length && strchr(" _([/", *cell.text))
        cell = (Word){cell.text + 1, cell.length - 1};
    while (cell.length && strchr(")]", cell.text[cell.length - 1]))
        cell.length--;
    bool plural = cell.length > 3 && (cell.text[cell.length - 1] | ' ') == 's';
    for (const Unit *unit = units; cell.length && unit < units + COUNT_OF(units); unit++)
        if ((*cell.text | ' ') == (*unit->name | ' ') &&
            (word_is(cell, unit->name) || (plural && word_is((Word){cell.text, cell.length - 1}, unit->name))))
            return unit;
    return NULL;
}

Naming cell_naming(Word cell, const char *spellings, const Unit **unit)
{
    Naming naming = NOT_NAMED;
    for (int length; *spellings; spellings += length + (spellings[length] == '|')) {
        length = (int)strcspn(spellings, "|");
        if (length > cell.length || strncasecmp(cell.text, spellings, (size_t)length) != 0)
            continue;
        Word rest = {cell.text + length, cell.length - length};
        if (rest.length && !strchr(" _([/", *rest.text))
            continue;
        *unit = unit_of(rest);
        if (*unit || !rest.length)
            return NAMED;
        naming = NAMED_WITH_UNKNOWN_ENDING;
    }
    return naming;
}

/* The next run of letters, or a unit that is written with a sign. */
static Word next_word(const char *at, const char *end)
{
    for (; at < end && !isalpha((unsigned char)*at); at++) {
        if (strncmp(at, DEGREE_SIGN, 2) == 0 && at[2] != 'C' && at[2] != 'F')
            return (Word){at, 2};
        if (strncmp(at, MICROMETRE, 3) == 0)
            return (Word){at, 3};
    }
    Word word = {at, 0};
    while (at + word.length < end && isalpha((unsigned char)at[word.length]))
        word.length++;
    return word;
}

const Unit *next_unit_in(Word *text, bool *after_number)
{
    const char *start = text->text, *end = start + text->length;
    for (Word before = {start, 0}, word; (word = next_word(before.text + before.length, end)).length; before = word) {
        const Unit *unit = unit_of(word);
        if (!unit || unit->factor == 1.0)
            continue;
        const char *after = word.text + word.length, *previous = word.text - (word.text > start);
        bool announced = word_is(before, "in") || word_is(before, "unit") || word_is(before, "units"),
             bracketed = strchr("([_", *previous) && (after == end || strchr(")],; \t\r", *after));
        if (unit->is_also_a_word && !bracketed && !(announced && !next_word(after, end).length))
            continue;
        *after_number = isdigit((unsigned char)previous[-(*previous == ' ' && previous > start)]);
        *text = (Word){after, (int)(end - after)};
        return unit;
    }
    return NULL;
}
