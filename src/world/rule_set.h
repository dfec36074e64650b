/* An environment's pair rules as edits see them. A set never changes, so environments and the undo log share it. */
#pragma once

#include "base/memory.h"

/* One side of a rule: a link, an obstacle (which may be held), or anything. */
typedef struct Subject {
    const char *link;  /* NULL unless it is a link */
    int32_t slot;      /* -1 unless it is an obstacle */
    uint32_t identity; /* the Obstacle's, so that the rule does not pass to a later one in the slot */
} Subject;

#define SUBJECT_ANYTHING ((Subject){NULL, -1, 0})

static inline bool subject_is_anything(Subject subject)
{
    return !subject.link && subject.slot < 0;
}

/* The bits of Rule.changes. */
enum { CHANGES_VERDICT = 1, CHANGES_LENGTH = 2 };

typedef struct Rule {
    Subject a, b;     /* only `b` may be anything */
    float length;     /* the pair's margin; with anything, the padding of a link */
    uint16_t verdict; /* LwVerdict */
    uint16_t changes; /* for rule_set_change: which of those two to set */
} Rule;

/* NULL stands for an empty set. The names of links follow the rules, in the same allocation. */
typedef struct RuleSet {
    size_t references, count;
    Rule items[]; /* sorted by their subjects */
} RuleSet;

static inline size_t rule_count(const RuleSet *set)
{
    return set ? set->count : 0;
}

RuleSet *rule_set_retain(RuleSet *set);
void rule_set_release(RuleSet *set);

typedef struct Env Env;

/* The environment's next live rule, or NULL. Start with *cursor at 0. A rule is live until an obstacle that it names
 * leaves the environment. It then stays in the set, without effect, so that undoing the removal brings it back. */
const Rule *env_next_rule(const Env *env, size_t *cursor);

/* Makes a new set of the live rules of `set`, with the changes made in order. `env` may be NULL if no rule names an
 * obstacle. Returns false if memory ran out. */
bool rule_set_change(const RuleSet *set, const Env *env, const Rule *changes, size_t count, RuleSet **changed);
