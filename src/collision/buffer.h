/* A collision buffer: the arrays of a query of spheres, bound and checked once. */
#pragma once

#include "collision/batch.h"

enum { OUTPUTS = 1 + CHECKER_COUNT };

struct LwCollisionBuffer {
    Batch batch;
    QueryArgs args;            /* all but what a query and its world bring */
    LwOutput outputs[OUTPUTS]; /* the combined one, then each checker's; size 0 if it is not wanted */
};
