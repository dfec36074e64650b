#include "base/memory.h"

#include <sys/mman.h>

enum { HUGE_PAGE = 2 << 20 };

void *allocate_aligned(size_t bytes)
{
    if (bytes > SIZE_MAX / 2)
        return NULL;
    size_t alignment = bytes >= 2 * (size_t)HUGE_PAGE ? HUGE_PAGE : CACHE_LINE;
    void *memory = aligned_alloc(alignment, round_up(bytes + (bytes == 0), alignment));
    /* Trees and worlds are read at random, which small pages make slow. It is only advice. */
    if (memory && alignment == HUGE_PAGE)
        madvise(memory, bytes / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
    return memory;
}

char *text_copy(const char *text)
{
    size_t bytes = strlen(text) + 1;
    char *copy = malloc(bytes);
    return copy ? memcpy(copy, text, bytes) : NULL;
}

bool list_grow(void *items_address, size_t *room, size_t wanted, size_t item_bytes)
{
    size_t grown = *room + *room / 2 + 1, count = wanted > grown ? wanted : grown;
    if (count > SIZE_MAX / 2 / item_bytes)
        return false;
    void *items;
    memcpy(&items, items_address, sizeof items);
    items = realloc(items, count * item_bytes);
    if (!items)
        return false;
    memcpy(items_address, &items, sizeof items);
    *room = count;
    return true;
}
