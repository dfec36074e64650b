/* What a world's committed environments ask of a query: the links that its robot must have, and the WORLD_ bits that
 * its kernel must deal with. It changes only while the world's gate is closed. */
#pragma once

#include "layout/rule_params.h"
#include "world/env.h"

typedef struct NamedLink {
    char *name;
    uint64_t key;
    int32_t env_count; /* that name it; it stays in the list at 0 */
} NamedLink;

typedef struct NamedLinks {
    LIST(NamedLink) links;
    uint64_t digest; /* the sum of the keys that are in use, so a robot that was checked need not be checked again */
    int32_t envs_with_extra[WORLD_EXTRA_COUNT];
} NamedLinks;

/* Gets the memory that named_links_count will need for the environment. Returns false if there is none. */
bool named_links_reserve(NamedLinks *named, const Env *env);
/* Adds a committed environment's rules for a `change` of 1, or takes them away for -1. `rules` may be NULL. */
void named_links_count(NamedLinks *named, const RulesParams *rules, int32_t change);
uint32_t named_links_extras(const NamedLinks *named);
void named_links_free(NamedLinks *named);
