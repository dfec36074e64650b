/* A collision buffer: a query's arrays, bound and checked once. */
#pragma once

#include "collision/arrays.h"

enum { OUTPUT_ARRAYS = 4, OUTPUTS = 1 + CHECKER_COUNT };

struct LwCollisionBuffer {
    LwDevice *device;
    LwMemory memory;
    QueryArgs args; /* all but what a query and its world bring */
    Scratch *scratch;
    LwOutput outputs[OUTPUTS]; /* the combined one, then each checker's; size 0 if it is not wanted */
    Owned owned[OUTPUTS * OUTPUT_ARRAYS];
};
