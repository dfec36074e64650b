/* Going through a document's values, and saying in a message which one was wrong. */
#pragma once

#include "io/text/document.h"

/* Goes through the items of a list or the members of an object. `parent` may be NULL. */
#define EACH_ITEM(item, parent) for (const cJSON *item = first_item(parent); item; (item) = (item)->next)

static inline const cJSON *first_item(const cJSON *parent)
{
    return parent ? parent->child : NULL;
}

/* Puts `place` before the message of a failure. */
static inline LwStatus within(const char *place, LwStatus status, LwError *error)
{
    if (status != LW_OK)
        error_add_place(error, "%.100s", place);
    return as_input_error(status, error);
}
