/* Units of length and angle, as tables write them. */
#pragma once

#include "base/text.h"

typedef enum Quantity { QUANTITY_NONE, QUANTITY_LENGTH, QUANTITY_ANGLE } Quantity;

typedef struct Unit {
    const char *name;
    Quantity quantity;
    double factor;       /* into metres or radians */
    bool is_also_a_word; /* as "in", or "ft" for force-torque */
} Unit;

/* The unit that the whole cell is, such as "mm" or "[deg]"; NULL if it is none. */
const Unit *unit_of(Word cell);

typedef enum Naming { NOT_NAMED, NAMED_WITH_UNKNOWN_ENDING, NAMED } Naming;

/* Whether a header's cell is one of the spellings, which have '|' between them, alone or with a unit as in "x (mm)"
 * and "x_mm". *unit is NULL without one. */
Naming cell_naming(Word cell, const char *spellings, const Unit **unit);

/* Finds the next unit other than metres and radians in free text, and moves `text` past it. Sets *after_number if it
 * belongs to a measurement, as in "85 mm". Returns NULL if there is no more. */
const Unit *next_unit_in(Word *text, bool *after_number);
