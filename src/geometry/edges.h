/* Which faces meet at each edge. */
#pragma once

#include "geometry/mesh.h"

/* One face's use of an edge. */
typedef struct EdgeUse {
    int32_t low, high; /* the edge's vertices */
    int32_t opposite;  /* the face's third vertex */
    uint32_t face : 31;
    uint32_t rising : 1; /* the face runs from low to high */
} EdgeUse;

/* Sorted by low, high, opposite and face. A face with a repeated vertex has none. */
typedef struct EdgeUses {
    EdgeUse *items;
    size_t count;
} EdgeUses;

bool edge_uses_find(const Surface *surface, EdgeUses *uses);

/* One past the last use of the same edge as `first`. */
static inline size_t edge_uses_end(const EdgeUses *uses, size_t first)
{
    size_t end = first + 1;
    while (end < uses->count && uses->items[end].low == uses->items[first].low &&
           uses->items[end].high == uses->items[first].high)
        end++;
    return end;
}
