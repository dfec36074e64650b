/* Disjoint sets (union-find), in which each member knows whether it must be turned to agree with its set's root. */
#pragma once

#include "base/memory.h"

typedef struct SetLink {
    uint32_t parent : 31;
    uint32_t turned : 1;
} SetLink;

/* Each member starts alone. NULL if memory ran out. */
static inline SetLink *sets_create(size_t count)
{
    SetLink *links = NEW_ARRAY(SetLink, count);
    for (uint32_t i = 0; links && i < count; i++)
        links[i].parent = i;
    return links;
}

/* The root is the set's first member. */
static inline SetLink set_root(SetLink *links, uint32_t member)
{
    uint32_t turned = 0;
    while (links[member].parent != member) {
        SetLink up = links[links[member].parent];
        links[member] = (SetLink){up.parent, links[member].turned ^ up.turned};
        turned ^= links[member].turned;
        member = links[member].parent;
    }
    return (SetLink){member, turned};
}

static inline void sets_join(SetLink *links, uint32_t a, uint32_t b, bool disagree)
{
    SetLink first = set_root(links, a), second = set_root(links, b);
    uint32_t turned = first.turned ^ second.turned ^ disagree;
    if (first.parent < second.parent)
        links[second.parent] = (SetLink){first.parent, turned};
    else if (second.parent < first.parent)
        links[first.parent] = (SetLink){second.parent, turned};
}
