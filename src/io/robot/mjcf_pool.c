#include "io/robot/mjcf_document.h"

#include <search.h>

enum { MOST_STEPS = 1 << 21 };

void *mjcf_keep(MjcfPool *pool, void *pointer, MjcfRelease *release)
{
    if (!pointer || LIST_PUSH(&pool->kept, (MjcfKept){pointer, release}))
        return pointer;
    release(pointer);
    return NULL;
}

void mjcf_pool_free(MjcfPool *pool)
{
    for (size_t i = pool->kept.count; i-- > 0;)
        pool->kept.items[i].release(pool->kept.items[i].pointer);
    free(pool->kept.items);
}

LwStatus mjcf_count_steps(MjcfPool *pool, const Element *element, size_t steps, LwError *error)
{
    if ((pool->steps += steps) <= MOST_STEPS)
        return LW_OK;
    return FAIL_AT(element, error, "with its copies, the model has more than the limit of %d elements", MOST_STEPS);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const MjcfNamed *)a)->name, ((const MjcfNamed *)b)->name);
}

LwStatus mjcf_add_name(MjcfNames *names, MjcfNamed named, const Element *element, LwError *error)
{
    if (mjcf_find_name(names, named.name))
        return FAIL_AT(element, error, "the name \"%.100s\" is repeated", named.name);
    MjcfNamed *copy = NEW(MjcfNamed);
    if (copy)
        *copy = named;
    if (copy && tsearch(copy, &names->tree, compare_names))
        return LW_OK;
    free(copy);
    return FAIL_MEMORY(error);
}

const MjcfNamed *mjcf_find_name(const MjcfNames *names, const char *name)
{
    const MjcfNamed *const *found = tfind(&(MjcfNamed){name}, &names->tree, compare_names);
    return found ? *found : NULL;
}

const char *mjcf_unused_name(MjcfPool *pool, const MjcfNames *names, const char *name)
{
    while (name && mjcf_find_name(names, name))
        name = MJCF_TEXT(pool, "%s_", name);
    return name;
}

void mjcf_names_free(MjcfNames *names)
{
    tdestroy(names->tree, free);
    names->tree = NULL;
}
