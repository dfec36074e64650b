/* Which pairs of geoms MuJoCo tests: its filters, and the model's <pair> and <exclude> elements. */
#include "io/robot/mjcf.h"

static int compare_pairs(const void *first, const void *second)
{
    const LinkPair *a = first, *b = second;
    return a->a != b->a ? a->a - b->a : a->b - b->b;
}

static LinkPair ordered(int32_t a, int32_t b)
{
    return a < b ? (LinkPair){a, b} : (LinkPair){b, a};
}

static void sort_pairs(LinkPairs *pairs)
{
    if (!pairs->count)
        return;
    qsort(pairs->items, pairs->count, sizeof(LinkPair), compare_pairs);
    size_t kept = 1;
    for (size_t i = 1; i < pairs->count; i++)
        if (compare_pairs(pairs->items + i, pairs->items + kept - 1) != 0)
            pairs->items[kept++] = pairs->items[i];
    pairs->count = kept;
}

static bool has_pair(const LinkPairs *pairs, int32_t a, int32_t b)
{
    LinkPair pair = ordered(a, b);
    return pairs->count && bsearch(&pair, pairs->items, pairs->count, sizeof pair, compare_pairs);
}

bool mjcf_tests_bodies(const Mjcf *mjcf, int32_t a, int32_t b)
{
    const MjcfBody *bodies = mjcf->bodies.items;
    int32_t weld_a = bodies[a].weld, weld_b = bodies[b].weld;
    if (weld_a == weld_b || (!bodies[a].moves && !bodies[b].moves))
        return false;
    /* What is welded to the world is nobody's parent here, so a fixed base is tested against the first link. */
    bool are_neighbours =
        weld_a && weld_b &&
        (bodies[bodies[weld_a].parent].weld == weld_b || bodies[bodies[weld_b].parent].weld == weld_a);
    return !(are_neighbours && mjcf->document->filters_parents) && !has_pair(&mjcf->excludes, a, b);
}

bool mjcf_tests_geoms(const Mjcf *mjcf, int32_t a, int32_t b)
{
    const MjcfGeom *first = mjcf->geoms.items + a, *second = mjcf->geoms.items + b;
    bool match = (first->type & second->affinity) || (second->type & first->affinity);
    return (match && mjcf_tests_bodies(mjcf, first->body, second->body)) || has_pair(&mjcf->pairs, a, b);
}

/* In a copy, a name stands for the copy's own element, or else for one further out. *index is -1 if there is none. */
static LwStatus resolve(const MjcfInstance *instance, const MjcfNames *names, const char *name, int32_t *index,
                        LwError *error)
{
    for (*index = -1; instance && *index < 0; instance = instance->outer) {
        char *whole = text_format("%s%s%s", instance->prefix, name, instance->suffix);
        if (!whole)
            return FAIL_MEMORY(error);
        const MjcfNamed *found = mjcf_find_name(names, whole);
        *index = found ? found->index : -1;
        free(whole);
    }
    return LW_OK;
}

/* Adds the element's pair once for each instance of its document that has both ends. An attached part may lack them. */
static LwStatus read_pair(Mjcf *mjcf, const MjcfDocument *document, const Element *element, LwError *error)
{
    bool is_pair = is_tag(element, "pair");
    const char *ends[2] = {mjcf_text(ALONE(element), is_pair ? "geom1" : "body1"),
                           mjcf_text(ALONE(element), is_pair ? "geom2" : "body2")};
    if (!ends[0] || !ends[1] || strlen(ends[0]) > MOST_NAME_BYTES || strlen(ends[1]) > MOST_NAME_BYTES)
        return FAIL_AT(element, error, "it needs the names %s", is_pair ? "geom1 and geom2" : "body1 and body2");
    bool applies = false, is_known[2] = {false, false}; /* so far in one attachment, with its copies */
    for (size_t i = 0; i < mjcf->instances.count; i++) {
        const MjcfInstance *instance = mjcf->instances.items[i];
        TRY(mjcf_count_steps(&mjcf->pool, element, 1, error));
        if (instance->document != document)
            continue;
        if (!instance->outer && is_known[0] && is_known[1] && !applies)
            break;
        if (!instance->outer)
            applies = is_known[0] = is_known[1] = false;
        int32_t found[2] = {-1, -1};
        for (int end = 0; end < 2; end++) {
            TRY(resolve(instance, is_pair ? &mjcf->geom_names : &mjcf->body_names, ends[end], found + end, error));
            if (found[end] < 0 && !is_pair && strcmp(ends[end], "world") == 0)
                found[end] = 0; /* an attached model's world, unless that was attached as a body */
            is_known[end] |= found[end] >= 0;
        }
        if (found[0] < 0 || found[1] < 0)
            continue;
        applies = true;
        if (found[0] != found[1] && !LIST_PUSH(is_pair ? &mjcf->pairs : &mjcf->excludes, ordered(found[0], found[1])))
            return FAIL_MEMORY(error);
    }
    if (is_known[0] && is_known[1] && !applies)
        return FAIL_AT(element, error,
                       "its ends are in different <replicate> elements, which is not read; " USE_MJMODEL);
    return applies || document != mjcf->document
               ? LW_OK
               : FAIL_AT(element, error, "there is no %s \"%.100s\"", is_pair ? "geom" : "body", ends[is_known[0]]);
}

/* With fusestatic, MuJoCo merges a body that has no joint into its parent, unless something else names it. */
static void warn_of_fusing(const Mjcf *mjcf)
{
    for (size_t i = 0; mjcf->document->fuses_static && i < mjcf->geoms.count; i++) {
        const MjcfGeom *geom = mjcf->geoms.items + i;
        if (mjcf->excludes.count && geom->body && !mjcf->bodies.items[geom->body].joint_count &&
            mjcf_can_collide(geom)) {
            warn(&mjcf->document->load, "fusestatic is not applied, so an <exclude> covers the two bodies that it "
                                        "names, and not those that MuJoCo fuses into them");
            return;
        }
    }
}

LwStatus mjcf_read_pairs(Mjcf *mjcf, LwError *error)
{
    for (size_t i = 0; i < mjcf->instances.count; i++) {
        MjcfDocument *document = mjcf->instances.items[i]->document;
        if (document->has_read_pairs)
            continue;
        document->has_read_pairs = true;
        EACH_CHILD(contact, document->root, "contact")
            for (const Element *child = contact->first_child; child; child = child->next)
                if (!is_tag(child, "include"))
                    TRY(read_pair(mjcf, document, child, error));
    }
    sort_pairs(&mjcf->pairs);
    sort_pairs(&mjcf->excludes);
    for (size_t i = 0; i < mjcf->pairs.count; i++)
        mjcf->geoms.items[mjcf->pairs.items[i].a].is_paired = mjcf->geoms.items[mjcf->pairs.items[i].b].is_paired =
            true;
    warn_of_fusing(mjcf);
    return LW_OK;
}
