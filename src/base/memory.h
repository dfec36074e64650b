/* Host memory and reference counts. Whatever allocates here returns NULL or false when it cannot. */
#pragma once

#include "cpu/prefetch.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

static inline size_t round_up(size_t value, size_t unit)
{
    return (value + unit - 1) / unit * unit;
}

/* Zeroed. A count of zero is not a failure. */
#define NEW_ARRAY(Type, count) ((Type *)calloc((size_t)(count) + ((count) == 0), sizeof(Type)))
#define NEW(Type) ((Type *)calloc(1, sizeof(Type)))

/* Not zeroed; starts on a cache line. Release it with free. */
void *allocate_aligned(size_t bytes);

char *text_copy(const char *text);

/* An array that grows: typedef LIST(int) Ints; Ints list = {0}; ... free(list.items); */
#define LIST(Type)          \
    struct {                \
        Type *items;        \
        size_t count, room; \
    }

bool list_grow(void *items_address, size_t *room, size_t wanted, size_t item_bytes);

#define LIST_RESERVE(list, wanted) \
    ((wanted) <= (list)->room || list_grow(&(list)->items, &(list)->room, wanted, sizeof(__typeof__(*(list)->items))))
#define LIST_PUSH(list, ...) \
    (LIST_RESERVE(list, (list)->count + 1) && ((list)->items[(list)->count++] = (__VA_ARGS__), true))

typedef atomic_long References;

static inline void reference_add(References *references)
{
    atomic_fetch_add_explicit(references, 1, memory_order_relaxed);
}

/* Returns whether that was the last. */
static inline bool reference_drop(References *references)
{
    return atomic_fetch_sub_explicit(references, 1, memory_order_acq_rel) == 1;
}
