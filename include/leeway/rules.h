/* Who may touch what, and what a robot holds, by name. Part of <leeway/leeway.h>. */
#ifndef LEEWAY_RULES_H
#define LEEWAY_RULES_H

#include <leeway/base.h>

LW_BEGIN_C

/* ---- Pair rules ---- */

/* Rules and held objects belong to a world's environments. They are edits like any other: they reach queries at the
 * next lw_world_commit, and are undone, duplicated and saved. A robot query fails if the world names a link that the
 * robot lacks. */

/* Whether a pair is checked. */
typedef enum LwVerdict {
    LW_RULE_ALLOW = 1,  /* the two may touch, so they are not checked */
    LW_RULE_FORBID = 2, /* they are checked, even if the robot's SRDF or a held object's touch links say otherwise */
    LW_RULE_DEFAULT = 3 /* as if there were no verdict */
} LwVerdict;

/* What a name in a rule stands for. */
typedef enum LwNameKind {
    LW_NAME_ANY = 0, /* an obstacle or a held object if there is one of that name, and else a link */
    LW_NAME_LINK = 1,
    LW_NAME_OBSTACLE = 2 /* or a held object */
} LwNameKind;

/* Bits of LwRuleDef.flags: the field is meant, although it is 0. */
typedef enum LwRuleFlag { LW_RULE_MARGIN_GIVEN = 1, LW_RULE_PADDING_GIVEN = 2 } LwRuleFlag;

/* A rule about a pair, or about one link, obstacle or held object. A verdict, margin or padding that is left at 0 stays
 * as it was. The name "box" also stands for the obstacles "box/0", "box/1" ..., as a MoveIt object's parts are named.
 */
typedef struct LwRuleDef {
    size_t size;
    const char *a;
    /* NULL for a rule about `a` alone. Its verdict holds for each pair with `a` that has no verdict of its own. There,
     * LW_RULE_FORBID only outranks the other's LW_RULE_ALLOW, and not the SRDF or touch links. */
    const char *b;
    uint32_t verdict; /* LwVerdict */
    float margin;     /* a pair: metres taken off its distance, on top of any padding */
    float padding;    /* `a` alone: metres taken off distances between the robot, with what it holds, and obstacles */
    uint32_t flags;   /* LwRuleFlag bits */

    /* The names of links are checked against this robot at once. Without one, the next query checks them. */
    const LwRobot *robot;
    /* [env_count]. The default is every environment that has the obstacles named; a rule that names only links then
     * holds in environments that are added or read later too. */
    const int32_t *envs;
    int64_t env_count;
    uint32_t a_kind, b_kind; /* LwNameKind */
} LwRuleDef;

/* Makes or changes a rule. It lasts as long as the obstacles that it names, whether they are held or not. */
LW_API LwStatus lw_world_set_rule(LwWorld *world, const LwRuleDef *def, LwError *error);
/* Fills `rule`, whose `size` the caller has set, with an environment's next rule, and returns the `place` to pass for
 * the one after; start from 0. Returns -1 if there are no more. The names are lent until the environment changes. An
 * obstacle's padding and touch links are not listed: they are in its LwObstacleDef. With
 * lw_world_env_count(world) as `env`, it lists the rules that a new environment starts with. */
LW_API int64_t lw_world_next_rule(const LwWorld *world, int32_t env, int64_t place, LwRuleDef *rule);

/* ---- Pick and place ---- */

/* An object that a robot takes or lets go of, and where the robot is at that moment. */
typedef struct LwGraspDef {
    size_t size;
    LwRobot *robot;
    const char *name;               /* of the obstacle; as in LwRuleDef, it also stands for its parts */
    const char *link;               /* lw_world_attach: the link that takes it */
    const char *const *touch_links; /* lw_world_attach: [touch_link_count] links that may touch it while it is held */
    int64_t touch_link_count;

    /* [config_count, joints], in host memory: one for all, or one for each of `envs` or of the world's environments */
    const float *configs;
    int64_t config_count; /* default 1 */
    const int32_t *envs;  /* [env_count]; default every environment that has the object */
    int64_t env_count;
    const float *base_poses; /* as in LwRobotBufferDef, in host memory */
    int64_t base_count;
} LwGraspDef;

/* Turns an obstacle into a held object, just where it is. It keeps its name, slot, padding and rules. It is checked
 * against the obstacles, other held objects and the robot, except for its touch links and whatever is fixed to its
 * link. In results, the link index `link_count + slot` stands for it. An object that is held already changes hands. */
LW_API LwStatus lw_world_attach(LwWorld *world, const LwGraspDef *def, LwError *error);
/* Turns a held object back into an obstacle, where the robot has carried it. */
LW_API LwStatus lw_world_detach(LwWorld *world, const LwGraspDef *def, LwError *error);

LW_END_C

#endif
