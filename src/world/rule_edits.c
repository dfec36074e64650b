#include "world/rule_edits.h"

#include "base/def.h"

/* ---- Definitions ---- */

static bool rule_def_has_margin(const LwRuleDef *def)
{
    return def->margin != 0.0f || def->flags & LW_RULE_MARGIN_GIVEN;
}

LwStatus rule_def_check(const LwRuleDef *def, LwError *error)
{
    if (!def->a || !*def->a || (def->b && !*def->b))
        return FAIL_ARGUMENT(error, "a rule needs the name of a link, an obstacle or a held object");
    if (def->verdict > LW_RULE_DEFAULT || def->a_kind > LW_NAME_OBSTACLE || def->b_kind > LW_NAME_OBSTACLE ||
        def->flags & ~(uint32_t)(LW_RULE_MARGIN_GIVEN | LW_RULE_PADDING_GIVEN))
        return FAIL_ARGUMENT(error, "verdict, flags, a_kind or b_kind has a value that leeway %s does not know",
                             lw_version());
    if (!(def->margin >= 0.0f && def->margin < LARGEST_LENGTH))
        return FAIL_ARGUMENT(error, "margin is %g; it must be finite and not negative", def->margin);
    if (!(def->padding >= 0.0f && def->padding < LARGEST_LENGTH))
        return FAIL_ARGUMENT(error, "padding is %g; it must be finite and not negative", def->padding);
    if (def->b ? rule_def_pads(def) : rule_def_has_margin(def))
        return FAIL_ARGUMENT(error, "a margin is for a pair of names, and padding for one name");
    if (!def->verdict && !rule_def_has_margin(def) && !rule_def_pads(def))
        return FAIL_ARGUMENT(error, "the rule says nothing; give it a verdict, a margin or padding");
    return LW_OK;
}

static LwStatus resolve_name(const char *name, uint32_t *kind, const Env *envs, size_t env_count,
                             const LwRobotInfo *links, LwError *error)
{
    bool is_obstacle = false, is_link = *kind != LW_NAME_OBSTACLE && links && robot_info_link(links, name) >= 0;
    for (size_t env = 0; *kind != LW_NAME_LINK && !is_obstacle && env < env_count; env++)
        is_obstacle = env_next_named(envs + env, name, -1) >= 0;
    if (is_link && is_obstacle)
        return FAIL_ARGUMENT(error, "\"%.100s\" is both a link and an obstacle; say which is meant, or rename one",
                             name);
    if (is_link || is_obstacle || (!links && *kind != LW_NAME_OBSTACLE)) {
        *kind = is_obstacle ? LW_NAME_OBSTACLE : LW_NAME_LINK;
        return LW_OK;
    }
    Suggestion suggestion = {name};
    suggest_links(&suggestion, *kind == LW_NAME_OBSTACLE ? NULL : links);
    for (size_t env = 0; *kind != LW_NAME_LINK && env < env_count; env++)
        suggest_obstacles(&suggestion, envs + env);
    const char *const kinds[] = {"link, obstacle or held object", "link", "obstacle or held object"};
    return fail_with_suggestion(&suggestion, kinds[*kind], error);
}

LwStatus rule_def_resolve(LwRuleDef *def, const Env *envs, size_t env_count, const LwRobotInfo *links, LwError *error)
{
    TRY(resolve_name(def->a, &def->a_kind, envs, env_count, links, error));
    if (!def->b)
        return LW_OK;
    TRY(resolve_name(def->b, &def->b_kind, envs, env_count, links, error));
    if (def->a_kind == def->b_kind && strcmp(def->a, def->b) == 0)
        return FAIL_ARGUMENT(error, "the rule names \"%.100s\" twice; nothing is checked against itself", def->a);
    return LW_OK;
}

/* Goes through what one name of a rule stands for. Start with *cursor at -1. */
static bool next_subject(const Env *env, const char *name, uint32_t kind, ptrdiff_t *cursor, Subject *subject)
{
    if (!name || kind == LW_NAME_LINK) {
        *subject = (Subject){name, -1, 0};
        return ++*cursor == 0;
    }
    if ((*cursor = env_next_named(env, name, *cursor)) < 0)
        return false;
    *subject = (Subject){NULL, env->obstacles.items[*cursor].slot, env->obstacles.items[*cursor].identity};
    return true;
}

bool rule_def_changes(const LwRuleDef *def, const Env *env, RuleList *changes)
{
    bool has_length = def->b ? rule_def_has_margin(def) : def->a_kind == LW_NAME_LINK && rule_def_pads(def);
    Rule change = {.length = def->b ? def->margin : def->padding,
                   .verdict = def->verdict == LW_RULE_DEFAULT ? 0 : (uint16_t)def->verdict,
                   .changes = (def->verdict ? CHANGES_VERDICT : 0) | (has_length ? CHANGES_LENGTH : 0)};
    for (ptrdiff_t a = -1; change.changes && next_subject(env, def->a, def->a_kind, &a, &change.a);)
        for (ptrdiff_t b = -1; next_subject(env, def->b, def->b_kind, &b, &change.b);)
            if ((change.a.slot < 0 || change.a.slot != change.b.slot) && !LIST_PUSH(changes, change))
                return false;
    return true;
}

static const char *subject_name(const Env *env, Subject subject, uint32_t *kind)
{
    *kind = subject.link ? LW_NAME_LINK : subject.slot >= 0 ? LW_NAME_OBSTACLE : LW_NAME_ANY;
    return subject.slot >= 0 ? env->obstacles.items[env_find_slot(env, subject.slot)].name : subject.link;
}

LwRuleDef rule_def_of(const Env *env, const Rule *rule)
{
    LwRuleDef def = {.size = sizeof def, .verdict = rule->verdict};
    def.a = subject_name(env, rule->a, &def.a_kind);
    def.b = subject_name(env, rule->b, &def.b_kind);
    *(def.b ? &def.margin : &def.padding) = rule->length;
    return def;
}

int64_t lw_world_next_rule(const LwWorld *world, int32_t index, int64_t place, LwRuleDef *rule)
{
    if (!world || (size_t)index > world->envs.count || place < 0 || !rule ||
        def_check_size(DEF_TYPE(LwRuleDef), rule->size, NULL) != LW_OK)
        return -1;
    const Env unmade = {.rules = world->link_rules};
    const Env *env = (size_t)index < world->envs.count ? world->envs.items + index : &unmade;
    size_t cursor = (size_t)place;
    const Rule *next = env_next_rule(env, &cursor);
    if (!next)
        return -1;
    LwRuleDef full = rule_def_of(env, next);
    full.size = rule->size;
    memcpy(memset(rule, 0, full.size), &full, full.size < sizeof full ? full.size : sizeof full);
    return (int64_t)cursor;
}

/* ---- Edits of several environments ---- */

LwStatus world_choose_envs(const LwWorld *world, const int32_t *envs, int64_t count, EnvChoice *choice, LwError *error)
{
    if (count < 0 || count > INT32_MAX || !envs != !count)
        return FAIL_ARGUMENT(error, "envs must hold env_count environments; leave both at 0 for all");
    for (int64_t i = 0; i < count; i++)
        TRY(world_check_env(world, envs[i], error));
    *choice = (EnvChoice){envs, envs ? (size_t)count : world->envs.count};
    return LW_OK;
}

LwStatus world_need_obstacle(const LwWorld *world, EnvChoice choice, const char *name, LwError *error)
{
    uint32_t kind = LW_NAME_OBSTACLE;
    if (!choice.listed)
        return resolve_name(name, &kind, world->envs.items, choice.count, NULL, error);
    for (size_t i = 0; i < choice.count; i++) {
        if (resolve_name(name, &kind, world->envs.items + choice.listed[i], 1, NULL, error) != LW_OK) {
            error_add_place(error, "environment %d", choice.listed[i]);
            return LW_ERROR_ARGUMENT;
        }
    }
    return LW_OK;
}

LwStatus world_end_call(LwWorld *world, LwStatus status)
{
    (status == LW_OK ? lw_world_keep_edits : lw_world_undo_edits)(world, NULL);
    return status;
}

static LwStatus pad_obstacles(LwWorld *world, int32_t env, const LwRuleDef *def, LwError *error)
{
    Env *edited = world->envs.items + env;
    for (ptrdiff_t index = -1; (index = env_next_named(edited, def->a, index)) >= 0;) {
        TRY(undo_save_slot(world, env, edited->obstacles.items[index].slot, error));
        env_pad(edited, (size_t)index, def->padding);
        world_mark_changed(world, env);
    }
    return LW_OK;
}

/* For an environment, or for ALL_ENVS the world's link_rules. */
static LwStatus change_rules(LwWorld *world, int32_t index, const LwRuleDef *def, LwError *error)
{
    const Env *env = index == ALL_ENVS ? NULL : world->envs.items + index;
    TRY(undo_reserve_rules(world, 1, error));
    RuleList changes = {0};
    RuleSet *changed = NULL;
    bool made = rule_def_changes(def, env, &changes) &&
                (!changes.count ||
                 rule_set_change(env ? env->rules : world->link_rules, env, changes.items, changes.count, &changed));
    if (made && changes.count)
        undo_take_rules(world, index, world_swap_rules(world, index, changed));
    free(changes.items);
    return made ? LW_OK : FAIL_MEMORY(error);
}

static LwStatus apply_rule(LwWorld *world, const LwRuleDef *def, EnvChoice choice, LwError *error)
{
    if (!choice.listed && def->a_kind == LW_NAME_LINK && (!def->b || def->b_kind == LW_NAME_LINK))
        TRY(change_rules(world, ALL_ENVS, def, error));
    for (size_t i = 0; i < choice.count; i++) {
        int32_t env = index_at(choice.listed, (int32_t)i);
        if (def->a_kind == LW_NAME_OBSTACLE && rule_def_pads(def))
            TRY(pad_obstacles(world, env, def, error));
        TRY(change_rules(world, env, def, error));
    }
    return LW_OK;
}

/* Of two obstacles that each environment may or may not have. */
static LwStatus check_some_env_has_both(const LwWorld *world, const LwRuleDef *def, LwError *error)
{
    for (const Env *env = world->envs.items; env < world->envs.items + world->envs.count; env++)
        if (env_next_named(env, def->a, -1) >= 0 && env_next_named(env, def->b, -1) >= 0)
            return LW_OK;
    return FAIL_ARGUMENT(error, "no environment has both \"%.100s\" and \"%.100s\"", def->a, def->b);
}

LwStatus world_set_rule(LwWorld *world, LwRuleDef def, const LwRobotInfo *links, LwError *error)
{
    EnvChoice choice;
    TRY(rule_def_check(&def, error));
    TRY(world_choose_envs(world, def.envs, def.env_count, &choice, error));
    TRY(rule_def_resolve(&def, world->envs.items, world->envs.count, links, error));
    bool a_is_obstacle = def.a_kind == LW_NAME_OBSTACLE, b_is_obstacle = def.b && def.b_kind == LW_NAME_OBSTACLE;
    if (a_is_obstacle)
        TRY(world_need_obstacle(world, choice, def.a, error));
    if (b_is_obstacle)
        TRY(world_need_obstacle(world, choice, def.b, error));
    if (a_is_obstacle && b_is_obstacle)
        TRY(check_some_env_has_both(world, &def, error));
    TRY(lw_world_begin_edits(world, error));
    return world_end_call(world, apply_rule(world, &def, choice, error));
}
