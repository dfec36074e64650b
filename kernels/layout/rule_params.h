/* An environment's pair rules, padding and held objects as kernels read them, through robot/rules.h.
 *
 * A world serves any robot, so a link is known by the hash of its name. Each party to a rule, a link or an obstacle,
 * has a 64-bit key, and pair_key makes a pair's from those. One hash table holds both kinds of entry. */
#pragma once

#include "layout/world_params.h"

/* As LwVerdict. */
typedef enum RuleVerdict { RULE_DEFAULT, RULE_ALLOW, RULE_FORBID } RuleVerdict;

typedef struct LW_ALIGN(16) RuleEntry {
    uint64_t key;     /* 0 marks an empty place */
    float length;     /* metres: a party's padding, or a pair's margin */
    uint32_t verdict; /* RuleVerdict; a party's is for those of its pairs that have none of their own */
} RuleEntry;

/* An enabled held object. Its record is in no table, and its proxy is posed in the link's frame. */
typedef struct LW_ALIGN(16) HeldEntry {
    uint64_t link;
    uint32_t proxy;   /* byte offset from the EnvParams */
    uint32_t checker; /* CHECKER_PRIM or CHECKER_MESH */
} HeldEntry;

/* Two links that a rule forbids to touch. */
typedef struct LW_ALIGN(16) ForbiddenLinks {
    uint64_t a, b;
} ForbiddenLinks;

/* Followed by its arrays, the first of which is the hash table. The offsets are bytes from here. */
typedef struct LW_ALIGN(16) RulesParams {
    uint32_t place_mask; /* the table has one more place than this, a power of two, and is at most half full */
    uint32_t extras;     /* WORLD_ bits */
    float most_padding;  /* of any obstacle that is not held */
    float most_margin;   /* of any pair */
    uint32_t held, held_count;
    uint32_t forbidden, forbidden_count;
    uint32_t links, link_count; /* the key of every link that is named here, once each */
    float most_link_padding;
    uint32_t tightens_self; /* a rule forbids two links to touch, or gives them a margin */
    uint32_t unused[2];
    uint64_t self_digest; /* of the rules that name only links, but not their padding; 0 for none */
} RulesParams;

static_assert(sizeof(RuleEntry) == 16 && sizeof(HeldEntry) == 16 && sizeof(RulesParams) == 64, "whole 16-byte loads");

/* NULL if the environment has no rules, padding or held objects. */
LW_INLINE const RulesParams *env_rules(const EnvParams *env)
{
    uint32_t offset = lw_ldg(&env->rules);
    return offset ? AT_OFFSET(const RulesParams, env, offset) : NULL;
}

/* Of an obstacle or a held object. */
LW_INLINE uint64_t slot_key(int32_t slot)
{
    uint64_t key = ((uint64_t)(uint32_t)slot + 1) * 0x9e3779b97f4a7c15u;
    key = (key ^ key >> 32) * 0xd6e8feb86659fd93u;
    return key ^ key >> 29;
}

/* The same either way round, and `a` if `b` is 0. The product breaks up the patterns in the hashes of similar names. */
LW_INLINE uint64_t pair_key(uint64_t a, uint64_t b)
{
    return a * b + a + b;
}

/* The key's entry, or the empty one where it belongs. */
LW_INLINE const RuleEntry *rule_place(const RulesParams *rules, uint64_t key)
{
    const RuleEntry *entries = (const RuleEntry *)(rules + 1);
    uint32_t mask = lw_ldg(&rules->place_mask), place = (uint32_t)key & mask;
    for (uint64_t found; (found = lw_ldg(&entries[place].key)) != key && found;)
        place = (place + 1) & mask;
    return entries + place;
}

/* An empty place is all zeros, which reads as no length and no verdict. */
LW_INLINE RuleEntry rule_entry(const RulesParams *rules, uint64_t key)
{
    return lw_ldg(rule_place(rules, key));
}
