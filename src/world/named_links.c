#include "world/named_links.h"

#include "base/hash.h"
#include "world/pack.h"

static NamedLink *find_link(const NamedLinks *named, uint64_t key)
{
    for (size_t i = 0; i < named->links.count; i++)
        if (named->links.items[i].key == key)
            return named->links.items + i;
    return NULL;
}

static bool add_link(void *context, const char *name)
{
    NamedLinks *named = context;
    if (find_link(named, hash_text(name)))
        return true;
    char *copy = text_copy(name);
    if (copy && LIST_PUSH(&named->links, (NamedLink){copy, hash_text(name), 0}))
        return true;
    free(copy);
    return false;
}

bool named_links_reserve(NamedLinks *named, const Env *env)
{
    return env_each_link_name(env, add_link, named);
}

void named_links_count(NamedLinks *named, const RulesParams *rules, int32_t change)
{
    if (!rules)
        return;
    for (uint32_t i = 0; i < rules->link_count; i++) {
        NamedLink *link = find_link(named, AT_OFFSET(const uint64_t, rules, rules->links)[i]);
        named->digest -= link->env_count ? link->key : 0;
        link->env_count += change;
        named->digest += link->env_count ? link->key : 0;
    }
    EACH_BIT(bit, rules->extras)
        named->envs_with_extra[bit] += change;
}

uint32_t named_links_extras(const NamedLinks *named)
{
    uint32_t extras = 0;
    for (int bit = 0; bit < WORLD_EXTRA_COUNT; bit++)
        extras |= (uint32_t)(named->envs_with_extra[bit] > 0) << bit;
    return extras;
}

void named_links_free(NamedLinks *named)
{
    for (size_t i = 0; i < named->links.count; i++)
        free(named->links.items[i].name);
    free(named->links.items);
}
