#include "world/hold.h"

#include "world/kinds.h"

enum { MOST_TOUCH_LINKS = 4096 };

static const char *link_at(const LwObstacleDef *def, size_t index)
{
    return index ? def->touch_links[index - 1] : def->link;
}

static LwStatus check_hold(const LwObstacleDef *def, LwError *error)
{
    const Kind *kind = kind_of(def->kind);
    if (!def->link)
        return FAIL_ARGUMENT(error, "it has touch_links, but no link that holds it");
    if (!(kind->info.traits & LW_TRAIT_BOUNDED) || (kind->checker != CHECKER_PRIM && kind->checker != CHECKER_MESH))
        return FAIL_ARGUMENT(error, "a %s cannot be held; hold a mesh, a convex hull or a bounded primitive",
                             kind->name);
    if (def->touch_link_count < 0 || def->touch_link_count > MOST_TOUCH_LINKS ||
        (def->touch_link_count && !def->touch_links))
        return FAIL_ARGUMENT(error, "touch_links must hold touch_link_count names, at most %d", MOST_TOUCH_LINKS);
    for (size_t i = 0; i <= (size_t)def->touch_link_count; i++)
        if (!link_at(def, i) || !*link_at(def, i))
            return FAIL_ARGUMENT(error, "%s has no name", i ? "a touch link" : "the link that holds it");
    return LW_OK;
}

LwStatus hold_create(const LwObstacleDef *def, Hold **result, LwError *error)
{
    *result = NULL;
    if (!def->link && !def->touch_link_count)
        return LW_OK;
    TRY(check_hold(def, error));
    size_t count = 1 + (size_t)def->touch_link_count, bytes = sizeof(Hold) + count * sizeof(char *);
    for (size_t i = 0; i < count; i++)
        bytes += strlen(link_at(def, i)) + 1;
    Hold *hold = malloc(bytes);
    if (!hold)
        return FAIL_MEMORY(error);
    hold->references = 1;
    hold->touch_count = count - 1;
    char *text = (char *)(hold->links + count);
    for (size_t i = 0; i < count; i++) {
        hold->links[i] = text;
        text = stpcpy(text, link_at(def, i)) + 1;
    }
    *result = hold;
    return LW_OK;
}

void hold_retain(Hold *hold)
{
    if (hold)
        hold->references++;
}

void hold_release(Hold *hold)
{
    if (hold && --hold->references == 0)
        free(hold);
}
