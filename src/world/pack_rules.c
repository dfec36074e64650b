/* Writes an environment's rules, padding and held objects as layout/rule_params.h describes. */
#define LW_MOST_LANES 1

#include "base/hash.h"
#include "layout/rule_params.h"
#include "world/kinds.h"
#include "world/sections.h"

#include <leeway/rules.h>

static_assert((int)RULE_ALLOW == LW_RULE_ALLOW && (int)RULE_FORBID == LW_RULE_FORBID, "a Rule's verdict is copied");

/* The next obstacle that is enabled, and held or padded; NULL at the end. Start with *cursor at 0. */
static const Obstacle *next_marked(const Env *env, size_t *cursor)
{
    while (env->marked_count && *cursor < env->obstacles.count) {
        const Obstacle *obstacle = env->obstacles.items + (*cursor)++;
        if (obstacle_is_marked(obstacle) && !(obstacle->flags & LW_OBSTACLE_DISABLED))
            return obstacle;
    }
    return NULL;
}

bool env_each_link_name(const Env *env, bool (*visit)(void *context, const char *name), void *context)
{
    const Obstacle *obstacle;
    const Rule *rule;
    for (size_t cursor = 0; (obstacle = next_marked(env, &cursor));)
        for (size_t i = 0; obstacle->hold && i <= obstacle->hold->touch_count; i++)
            if (!visit(context, obstacle->hold->links[i]))
                return false;
    for (size_t cursor = 0; (rule = env_next_rule(env, &cursor));)
        if ((rule->a.link && !visit(context, rule->a.link)) || (rule->b.link && !visit(context, rule->b.link)))
            return false;
    return true;
}

static bool forbids_links(const Rule *rule)
{
    return rule->verdict == RULE_FORBID && rule->a.link && rule->b.link;
}

static bool count_name(void *count, const char *name)
{
    (void)name;
    ++*(size_t *)count;
    return true;
}

/* Fills the offsets, and returns the size with the arrays; 0 if there is nothing to write. */
static size_t lay_out_rules(const Env *env, RulesParams *rules)
{
    size_t entries = 0, held = 0, forbidden = 0, names = 0;
    const Obstacle *obstacle;
    const Rule *rule;
    for (size_t cursor = 0; (obstacle = next_marked(env, &cursor));) {
        entries += 1 + (obstacle->hold ? obstacle->hold->touch_count : 0);
        held += obstacle->hold != NULL;
    }
    for (size_t cursor = 0; (rule = env_next_rule(env, &cursor));) {
        entries++;
        forbidden += forbids_links(rule);
    }
    if (!entries)
        return 0;
    env_each_link_name(env, count_name, &names);
    size_t places = hash_table_size(entries), end = sizeof *rules + places * sizeof(RuleEntry);
    *rules = (RulesParams){.place_mask = (uint32_t)(places - 1), .held = (uint32_t)end};
    rules->forbidden = (uint32_t)(end += held * sizeof(HeldEntry));
    rules->links = (uint32_t)(end += forbidden * sizeof(ForbiddenLinks));
    return round_up(end + names * sizeof(uint64_t), ENV_UNIT);
}

size_t env_rules_bytes(const Env *env)
{
    RulesParams rules;
    return lay_out_rules(env, &rules);
}

static uint64_t subject_key(Subject subject)
{
    return subject.link ? hash_text(subject.link) : subject.slot >= 0 ? slot_key(subject.slot) : 0;
}

static RuleEntry *add_entry(RulesParams *rules, uint64_t key)
{
    RuleEntry *entry = (RuleEntry *)rule_place(rules, key);
    entry->key = key;
    return entry;
}

static bool list_link(void *context, const char *name)
{
    RulesParams *rules = context;
    uint64_t *keys = AT_OFFSET(uint64_t, rules, rules->links), key = hash_text(name);
    uint32_t index = 0;
    while (index < rules->link_count && keys[index] != key)
        index++;
    keys[index] = key;
    rules->link_count += index == rules->link_count;
    return true;
}

static void write_marked(const Packer *packer, RulesParams *rules, const Obstacle *obstacle)
{
    uint64_t key = slot_key(obstacle->slot);
    if (obstacle->padding > 0.0f)
        add_entry(rules, key)->length = obstacle->padding;
    const Hold *hold = obstacle->hold;
    if (!hold) {
        rules->most_padding = larger(rules->most_padding, obstacle->padding);
        rules->extras |= WORLD_RULED | WORLD_PADDED;
        return;
    }
    for (size_t i = 1; i <= hold->touch_count; i++)
        add_entry(rules, pair_key(key, hash_text(hold->links[i])))->verdict = RULE_ALLOW;
    uint32_t record = packer->env->poses.items[obstacle - packer->env->obstacles.items].record;
    HeldEntry *held = AT_OFFSET(HeldEntry, rules, rules->held);
    held[rules->held_count++] =
        (HeldEntry){hash_text(hold->links[0]), packer->params->proxies + record * (uint32_t)sizeof(ObstacleProxy),
                    kind_of(obstacle->kind)->checker};
    rules->extras |= WORLD_HOLDS;
}

static bool is_held(const Env *env, Subject subject)
{
    return subject.slot >= 0 && env->obstacles.items[env_find_slot(env, subject.slot)].hold;
}

/* After write_marked: a rule's verdict outranks a touch link, and a rule without one leaves it. */
static void write_rule(const Env *env, RulesParams *rules, const Rule *rule)
{
    uint64_t a = subject_key(rule->a), b = subject_key(rule->b);
    RuleEntry *entry = add_entry(rules, pair_key(a, b));
    entry->verdict = rule->verdict ? rule->verdict : entry->verdict;
    entry->length += rule->length;
    float margin = subject_is_anything(rule->b) ? 0.0f : rule->length;
    rules->most_margin = larger(rules->most_margin, margin);
    rules->most_link_padding = larger(rules->most_link_padding, rule->length - margin);
    /* The other rules matter only to held objects, whose loops always look for them. */
    if ((rule->a.link || subject_is_anything(rule->b)) && !is_held(env, rule->a) && !is_held(env, rule->b))
        rules->extras |= WORLD_RULED;
    if (rule->a.link && rule->b.slot < 0 && (rule->verdict || margin > 0.0f))
        rules->self_digest =
            hash_bytes(hash_add(hash_add(rules->self_digest, entry->key), rule->verdict), &margin, sizeof margin);
    rules->tightens_self |= forbids_links(rule) || (rule->b.link && margin > 0.0f);
    if (forbids_links(rule)) {
        ForbiddenLinks *pairs = AT_OFFSET(ForbiddenLinks, rules, rules->forbidden);
        pairs[rules->forbidden_count++] = (ForbiddenLinks){a, b};
    }
}

void env_write_rules(const Packer *packer)
{
    Env *env = packer->env;
    RulesParams laid_out;
    size_t bytes = lay_out_rules(env, &laid_out);
    env->packed.bytes = env->packed.rules_offset + bytes;
    LW_ASSERT(env->packed.bytes <= env->packed.room);
    packer->params->rules = bytes ? (uint32_t)env->packed.rules_offset : 0;
    note_written(packer, packer->params, sizeof *packer->params);
    if (!bytes)
        return;
    RulesParams *rules = memset(AT_OFFSET(RulesParams, packer->params, packer->params->rules), 0, bytes);
    *rules = laid_out;
    const Obstacle *obstacle;
    const Rule *rule;
    for (size_t cursor = 0; (obstacle = next_marked(env, &cursor));)
        write_marked(packer, rules, obstacle);
    for (size_t cursor = 0; (rule = env_next_rule(env, &cursor));)
        write_rule(env, rules, rule);
    env_each_link_name(env, list_link, rules);
    note_written(packer, rules, bytes);
}
