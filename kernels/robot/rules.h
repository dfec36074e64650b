/* What a robot kernel asks of an environment's rules: whether a pair is checked, by how much its distance shrinks, and
 * what the robot holds. `rules` comes from env_rules, and may be NULL everywhere here. A lookup is a few loads, so make
 * it for a pair of bodies whose bounds are near, rather than for each pair of their spheres or triangles. */
#pragma once

#include "layout/robot_params.h"
#include "layout/rule_params.h"

/* A link, a held object or an obstacle, with what the rules say of it alone. */
typedef struct Party {
    uint64_t key;     /* 0 for a party that no rule can name */
    float padding;    /* counts between the robot, with what it holds, and obstacles */
    uint32_t verdict; /* RuleVerdict */
} Party;

LW_INLINE Party party_of(const RulesParams *rules, uint64_t key)
{
    RuleEntry entry = {0, 0.0f, RULE_DEFAULT};
    if (rules)
        entry = rule_entry(rules, key);
    Party party = {key, entry.length, entry.verdict};
    return party;
}

LW_INLINE Party link_party(const RulesParams *rules, const RobotParams *robot, int32_t link)
{
    return party_of(rules, rules ? lw_ldg(&robot->links[link].name_hash) : 0);
}

/* Of an obstacle or a held object. */
LW_INLINE Party slot_party(const RulesParams *rules, int32_t slot)
{
    return party_of(rules, slot_key(slot));
}

/* A sphere of LwAttachments has no name. It has its link's padding, but not its link's right to touch things. */
LW_INLINE Party attachment_party(const RulesParams *rules, const RobotParams *robot, int32_t link)
{
    Party party = {0, link_party(rules, robot, link).padding, RULE_DEFAULT};
    return party;
}

LW_INLINE Party group_party(const RulesParams *rules, const RobotParams *robot, const SphereGroup *group)
{
    return group->first < (uint32_t)robot->sphere_count ? link_party(rules, robot, group->link)
                                                        : attachment_party(rules, robot, group->link);
}

/* What the rules say of a pair. With RULE_ALLOW it is skipped. With RULE_FORBID it is checked even if the robot alone
 * would skip it. */
typedef struct Ruling {
    uint32_t verdict; /* RuleVerdict */
    float length;     /* metres to take off the distance; never negative */
} Ruling;

/* Between two of the robot's links or held objects. */
LW_INLINE Ruling ruling_in_self(const RulesParams *rules, Party a, Party b)
{
    RuleEntry pair = {0, 0.0f, RULE_DEFAULT};
    if (rules && a.key && b.key)
        pair = rule_entry(rules, pair_key(a.key, b.key));
    Ruling ruling = {pair.verdict, pair.length};
    /* A party that may touch anything may still not touch a party that may touch nothing. */
    if (pair.verdict == RULE_DEFAULT && (a.verdict | b.verdict) == RULE_ALLOW)
        ruling.verdict = RULE_ALLOW;
    return ruling;
}

LW_INLINE Ruling ruling_for_groups(const RulesParams *rules, const RobotParams *robot, const SphereGroup *a,
                                   const SphereGroup *b)
{
    return ruling_in_self(rules, group_party(rules, robot, a), group_party(rules, robot, b));
}

/* The same for two environments whose rules say the same of every pair of links. */
LW_INLINE uint64_t self_rules_digest(const RulesParams *rules)
{
    return rules ? lw_ldg(&rules->self_digest) : 0;
}

/* Between a link or a held object, and the obstacle in this slot. */
LW_INLINE Ruling ruling_in_world(const RulesParams *rules, Party own, int32_t slot)
{
    Party obstacle = slot_party(rules, slot);
    Ruling ruling = ruling_in_self(rules, own, obstacle);
    ruling.length += own.padding + obstacle.padding;
    return ruling;
}

LW_INLINE float most_obstacle_padding(const RulesParams *rules)
{
    return rules ? lw_ldg(&rules->most_padding) : 0.0f;
}

/* For culling: no Ruling of this party with an obstacle has a greater length. */
LW_INLINE float most_length_in_world(const RulesParams *rules, Party own)
{
    return rules ? own.padding + lw_ldg(&rules->most_padding) + lw_ldg(&rules->most_margin) : 0.0f;
}

/* Likewise for any pair of the robot's links and held objects. */
LW_INLINE float most_length_in_self(const RulesParams *rules)
{
    return rules ? lw_ldg(&rules->most_margin) : 0.0f;
}

/* ---- Links by their keys ---- */

/* -1 if the robot has no such link. */
LW_INLINE int32_t link_with_key(const RobotParams *robot, uint64_t key)
{
    int32_t link = robot->link_count - 1;
    while (link >= 0 && lw_ldg(&robot->links[link].name_hash) != key)
        link--;
    return link;
}

/* Whether the robot has this worker's share, of `stride`, of the links that the rules name. The host refuses a query
 * for which that is not so, but it does not see a graph's replays, whose rows must then read as bad input. */
LW_INLINE bool robot_has_named_links(const RulesParams *rules, const RobotParams *robot, uint32_t worker,
                                     uint32_t stride)
{
    bool has = true;
    for (uint32_t index = worker; rules && index < lw_ldg(&rules->link_count); index += stride)
        has &= link_with_key(robot, lw_ldg(AT_OFFSET(const uint64_t, rules, lw_ldg(&rules->links)) + index)) >= 0;
    return has;
}

/* The pairs of links with RULE_FORBID. The robot may or may not list such a pair itself, so a kernel goes through the
 * robot's pairs that have RULE_DEFAULT, and then through these. */
LW_INLINE uint32_t forbidden_link_count(const RulesParams *rules)
{
    return rules ? lw_ldg(&rules->forbidden_count) : 0;
}

typedef struct TwoLinks {
    int32_t a, b; /* they differ; -1 for one that the robot lacks */
} TwoLinks;

LW_INLINE TwoLinks forbidden_links(const RulesParams *rules, const RobotParams *robot, uint32_t index)
{
    ForbiddenLinks keys = lw_ldg(AT_OFFSET(const ForbiddenLinks, rules, lw_ldg(&rules->forbidden)) + index);
    TwoLinks links = {link_with_key(robot, keys.a), link_with_key(robot, keys.b)};
    return links;
}

/* ---- Held objects ---- */

/* Masks and groups play no part in a held object's pairs. In results, it is the link `link_count + slot`. */
typedef struct HeldObject {
    const ObstacleProxy *proxy; /* posed in the link's frame; proxy_detail has the rest */
    Checker checker;            /* CHECKER_PRIM, but never a plane, or CHECKER_MESH */
    int32_t link;               /* -1 if the robot lacks it or the pose is unusable: the row is then bad input */
    int32_t slot;
    bool enabled; /* the buffer's switches leave it on; if not, skip it */
} HeldObject;

LW_INLINE uint32_t held_object_count(const RulesParams *rules)
{
    return rules ? lw_ldg(&rules->held_count) : 0;
}

/* They are in the order of their slots. `env` is environment number `env_index`. */
LW_INLINE HeldObject held_object(const RobotArgs *args, const EnvParams *env, int32_t env_index, uint32_t index)
{
    const RulesParams *rules = env_rules(env);
    HeldEntry entry = lw_ldg(AT_OFFSET(const HeldEntry, rules, lw_ldg(&rules->held)) + index);
    const ObstacleProxy *proxy = AT_OFFSET(const ObstacleProxy, env, entry.proxy);
    float x = lw_ldg(&proxy->x_axis.w);
    int32_t slot = lw_ldg(&proxy_detail(proxy)->slot);
    HeldObject held = {proxy, (Checker)entry.checker, x == x ? link_with_key(&args->robot, entry.link) : -1, slot,
                       !args->query.enable_obs_env || query_enables(&args->query, env_index, slot)};
    return held;
}

/* Whether an object that `link` holds is checked against `other_link`, or against an object that `other_link` holds.
 * `ruling` is from ruling_in_self, and covers the touch links. */
LW_INLINE bool held_object_is_checked(const RobotParams *robot, int32_t link, int32_t other_link, Ruling ruling)
{
    return ruling.verdict == RULE_FORBID ||
           (ruling.verdict == RULE_DEFAULT &&
            lw_ldg(&robot->links[link].rigid_root) != lw_ldg(&robot->links[other_link].rigid_root));
}
