/* Holds a GPU's outputs against the CPU's. */
#pragma once

#include "query.h"

/* Whether these outputs, in any memory, are right from `first_row` on. They are like the first `count` outputs of
 * `expected`, which has run on the CPU. Prints what differs, as the fault of `who`. */
bool outputs_agree(const char *who, const Output *outputs, int count, int64_t first_row, const Query *expected);

/* Likewise for all that a query has written. */
static inline bool queries_agree(const char *who, const Query *query, int64_t first_row, const Query *expected)
{
    return outputs_agree(who, query->outputs, query->output_count, first_row, expected);
}
