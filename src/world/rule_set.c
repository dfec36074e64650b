#include "world/rule_set.h"

#include "world/env.h"

RuleSet *rule_set_retain(RuleSet *set)
{
    if (set)
        set->references++;
    return set;
}

void rule_set_release(RuleSet *set)
{
    if (set && --set->references == 0)
        free(set);
}

static bool subject_is_live(const Env *env, Subject subject)
{
    if (subject.slot < 0)
        return true;
    ptrdiff_t index = env ? env_find_slot(env, subject.slot) : -1;
    return index >= 0 && env->obstacles.items[index].identity == subject.identity;
}

static bool rule_is_live(const Env *env, const Rule *rule)
{
    return subject_is_live(env, rule->a) && subject_is_live(env, rule->b);
}

const Rule *env_next_rule(const Env *env, size_t *cursor)
{
    while (*cursor < rule_count(env->rules))
        if (rule_is_live(env, env->rules->items + (*cursor)++))
            return env->rules->items + *cursor - 1;
    return NULL;
}

/* Links by name, then obstacles by slot, then anything. */
static int compare_subjects(Subject a, Subject b)
{
    if (a.link || b.link)
        return a.link && b.link ? strcmp(a.link, b.link) : a.link ? -1 : 1;
    return ((uint32_t)a.slot > (uint32_t)b.slot) - ((uint32_t)a.slot < (uint32_t)b.slot);
}

static int compare_pairs(const Rule *a, const Rule *b)
{
    int order = compare_subjects(a->a, b->a);
    return order ? order : compare_subjects(a->b, b->b);
}

typedef struct NumberedRule {
    Rule rule;
    size_t number; /* among rules for the same pair, the highest counts */
} NumberedRule;

static int by_pair_then_number(const void *first, const void *second)
{
    const NumberedRule *a = first, *b = second;
    int order = compare_pairs(&a->rule, &b->rule);
    return order ? order : (a->number > b->number) - (a->number < b->number);
}

/* Leaves one rule for each pair of the sorted list, or none if it says nothing. Returns how many are left. */
static size_t fold_changes(NumberedRule *list, size_t count)
{
    size_t kept = 0;
    for (size_t next = 0; next < count;) {
        Rule folded = {list[next].rule.a, list[next].rule.b, .changes = CHANGES_VERDICT | CHANGES_LENGTH};
        for (; next < count && compare_pairs(&list[next].rule, &folded) == 0; next++) {
            const Rule *change = &list[next].rule;
            folded.verdict = change->changes & CHANGES_VERDICT ? change->verdict : folded.verdict;
            folded.length = change->changes & CHANGES_LENGTH ? change->length : folded.length;
        }
        if (folded.verdict || folded.length != 0.0f)
            list[kept++].rule = folded;
    }
    return kept;
}

static size_t name_bytes(Subject subject)
{
    return subject.link ? strlen(subject.link) + 1 : 0;
}

static void move_name(Subject *subject, char **names)
{
    size_t bytes = name_bytes(*subject);
    if (bytes)
        subject->link = memcpy(*names, subject->link, bytes);
    *names += bytes;
}

static RuleSet *set_of(const NumberedRule *list, size_t count)
{
    size_t bytes = sizeof(RuleSet) + count * sizeof(Rule);
    for (size_t i = 0; i < count; i++)
        bytes += name_bytes(list[i].rule.a) + name_bytes(list[i].rule.b);
    RuleSet *set = malloc(bytes);
    if (!set)
        return NULL;
    set->references = 1;
    set->count = count;
    char *names = (char *)(set->items + count);
    for (size_t i = 0; i < count; i++) {
        set->items[i] = list[i].rule;
        move_name(&set->items[i].a, &names);
        move_name(&set->items[i].b, &names);
    }
    return set;
}

bool rule_set_change(const RuleSet *set, const Env *env, const Rule *changes, size_t count, RuleSet **changed)
{
    size_t old_count = rule_count(set), listed = 0;
    NumberedRule *list = NEW_ARRAY(NumberedRule, old_count + count);
    if (!list)
        return false;
    for (size_t i = 0; i < old_count + count; i++) {
        Rule rule = i < old_count ? set->items[i] : changes[i - old_count];
        if (compare_subjects(rule.a, rule.b) > 0)
            rule = (Rule){rule.b, rule.a, rule.length, rule.verdict, rule.changes};
        if (rule_is_live(env, &rule))
            list[listed++] = (NumberedRule){rule, i};
    }
    qsort(list, listed, sizeof *list, by_pair_then_number);
    listed = fold_changes(list, listed);
    *changed = listed ? set_of(list, listed) : NULL;
    free(list);
    return *changed || !listed;
}
