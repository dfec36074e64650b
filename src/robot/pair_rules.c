#include "robot/pair_rules.h"

LwStatus pair_rules_read(const LwModel *model, PairRules *rules, LwError *error)
{
    size_t links = model->links.count;
    *rules = (PairRules){NEW_ARRAY(uint8_t, (links * links)), links};
    if (!rules->rules)
        return FAIL_MEMORY(error);
    for (size_t i = 0; i < model->enabled.count; i++)
        *pair_rule(rules, model->enabled.items[i].a, model->enabled.items[i].b) = PAIR_ENABLED;
    for (size_t i = 0; i < model->ignored.count; i++)
        *pair_rule(rules, model->ignored.items[i].a, model->ignored.items[i].b) = PAIR_IGNORED;
    return LW_OK;
}

static bool list_pairs(const PairRules *rules, PairRule rule, LinkPairs *pairs)
{
    for (int32_t a = 0; a < (int32_t)rules->links; a++)
        for (int32_t b = a + 1; b < (int32_t)rules->links; b++)
            if (*pair_rule(rules, a, b) == rule && !LIST_PUSH(pairs, (LinkPair){a, b}))
                return false;
    return true;
}

LwStatus pair_rules_write(const PairRules *rules, LwModel *model, LwError *error)
{
    LinkPairs ignored = {0}, enabled = {0};
    bool listed = list_pairs(rules, PAIR_IGNORED, &ignored) && list_pairs(rules, PAIR_ENABLED, &enabled);
    free(listed ? model->ignored.items : ignored.items);
    free(listed ? model->enabled.items : enabled.items);
    if (!listed)
        return FAIL_MEMORY(error);
    model->ignored = ignored;
    model->enabled = enabled;
    return LW_OK;
}

LwStatus layout_build_unchosen(const LwModel *model, Layout *layout, LwError *error)
{
    LwModel unchosen = *model;
    unchosen.has_chosen = false;
    return layout_build(&unchosen, layout, error);
}

static void name_overlaps(const LwModel *model, const bool *always, LwWarn *warn, void *warn_context)
{
    size_t links = model->links.count;
    for (size_t a = 0; a < links; a++) {
        for (size_t b = a + 1; b < links; b++) {
            if (!always[a * links + b])
                continue;
            LwError warning;
            error_write(&warning, LW_OK,
                        "the spheres of the links \"%s\" and \"%s\" overlap in every sampled configuration. The pair "
                        "is still checked, so the robot will always collide with itself; fit with less bulge, or "
                        "disable the pair in the SRDF if the real links cannot collide",
                        model->links.items[a].name, model->links.items[b].name);
            warn(warn_context, warning.message);
        }
    }
}

LwStatus model_warn_of_overlaps(const LwModel *model, LwWarn *warn, void *warn_context, LwError *error)
{
    if (!warn)
        return LW_OK;
    LwModel saved = *model;
    saved.checks_neighbours = model_lists_neighbours(model);
    Layout layout;
    /* A model that is not yet one tree has no configurations to sample; lw_robot_create says what is wrong. */
    LwStatus status = layout_build_unchosen(&saved, &layout, NULL);
    bool *always = status == LW_OK ? layout_always_overlapping(&saved, &layout) : NULL;
    if (always)
        name_overlaps(model, always, warn, warn_context);
    bool out_of_memory = status == LW_ERROR_MEMORY || (status == LW_OK && !always);
    free(always);
    layout_free(&layout);
    return out_of_memory ? FAIL_MEMORY(error) : LW_OK;
}
