/* Which pairs of links a model checks against each other, as a table that is quick to edit. */
#pragma once

#include "robot/model.h"

typedef enum PairRule { PAIR_DEFAULT, PAIR_ENABLED, PAIR_IGNORED } PairRule;

typedef struct PairRules {
    uint8_t *rules; /* [links, links] of PairRule, of which only the entries with row < column are used */
    size_t links;
} PairRules;

/* Copies the model's ignored and enabled pairs. The caller frees rules->rules. */
LwStatus pair_rules_read(const LwModel *model, PairRules *rules, LwError *error);
/* Replaces the model's ignored and enabled pairs, or fails and leaves them. */
LwStatus pair_rules_write(const PairRules *rules, LwModel *model, LwError *error);

static inline uint8_t *pair_rule(const PairRules *rules, int32_t a, int32_t b)
{
    return rules->rules + (size_t)(a < b ? a : b) * rules->links + (size_t)(a < b ? b : a);
}

/* Whether the model's files say which neighbouring links to skip. A saved SRDF then adds no neighbours of its own. */
static inline bool model_lists_neighbours(const LwModel *model)
{
    return model->checks_neighbours && (model->ignored.count || model->enabled.count);
}

/* As layout_build, for a model whose joints need not all be chosen or locked yet. */
LwStatus layout_build_unchosen(const LwModel *model, Layout *layout, LwError *error);

/* Names each pair of links that a saved copy of the model checks although their spheres always overlap. */
LwStatus model_warn_of_overlaps(const LwModel *model, LwWarn *warn, void *warn_context, LwError *error);
