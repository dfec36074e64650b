/* The robot's spheres, and the spheres that it holds, against the world and each other under a world's rules. */
#include "cpu/robot/check.h"

/* The variant with what the loops test most often as constants. */
#define SPECIALISED(variant, is_swept, is_edge) \
    ((KernelVariant){(is_edge) ? MODE_COLLIDE : (variant).mode, is_swept, is_edge})

/* ---- Against the world ---- */

static void check_group(const RobotBatch *batch, KernelVariant variant, const Visit *visit, const Ruled *ruled,
                        const SphereGroup *group, ContactAccumulator *accumulator)
{
    if (variant.swept)
        check_group_in_world(batch, SPECIALISED(variant, true, variant.edge), visit, ruled, group, accumulator);
    else
        check_group_in_world(batch, SPECIALISED(variant, false, false), visit, ruled, group, accumulator);
}

/* Returns false if a held sphere is unusable. */
static bool check_in_env(const RobotBatch *batch, KernelVariant variant, const Visit *visit,
                         ContactAccumulator *accumulator)
{
    const RobotArgs *args = batch->args;
    Ruled ruled = {env_rules(visit->params), visit->members};
    int32_t end = args->robot.group_count + held_in(args, visit->env);
    for (int32_t index = variant.only_held ? args->robot.group_count : 0; index < end; index++) {
        SphereGroup group = group_in(args, visit->env, index);
        if (group.link < 0)
            return false;
        if (group.first == group.end || is_settled(batch, variant, accumulator))
            continue;
        ruled.own = group_party(ruled.rules, &args->robot, &group);
        group.link = group_name(args, &group);
        check_group(batch, variant, visit, &ruled, &group, accumulator);
    }
    return true;
}

void ISA_NAME(check_ruled_in_world)(RobotBatch *batch, KernelVariant variant, float width,
                                    ContactAccumulator *accumulator)
{
    const QueryArgs *query = &batch->args->query;
    for (uint32_t waiting = WHOLE_LANE_GROUP; waiting;) {
        Visit visit = {.width = width};
        visit.members = lane_group_next_env(batch->envs, &waiting, &visit.env);
        visit.params = query_env(query, lw_ldg(query->world), visit.env);
        if (!visit.params || !check_in_env(batch, variant, &visit, accumulator))
            batch->bad = batch->bad | lane_group_mask(visit.members);
    }
}

/* ---- Against itself ---- */

typedef struct SelfCheck {
    const RobotBatch *batch;
    KernelVariant variant;
    float width;
    ContactAccumulator *accumulator;
    Ruled ruled;
} SelfCheck;

/* For a pair that the robot does not list. */
static void check_two_groups(const SelfCheck *check, SphereGroup a, SphereGroup b, float margin)
{
    const RobotArgs *args = check->batch->args;
    ChordBound chord = {0.0f, 0.0f};
    if (check->variant.edge)
        chord =
            group_chord_seen_from(check->batch, &a, b.body, common_body_of(&args->robot, a.body, b.body), check->width);
    a.self_margin += margin;
    a.link = group_name(args, &a);
    b.link = group_name(args, &b);
    check_group_pair(check->batch, check->variant, &a, &b, chord, lane_group_mask(check->ruled.lanes),
                     check->accumulator);
}

static void check_held_spheres(const SelfCheck *check, int32_t env)
{
    const RobotArgs *args = check->batch->args;
    for (int32_t index = args->robot.group_count; index < args->robot.group_count + held_in(args, env); index++) {
        SphereGroup held = group_in(args, env, index);
        for (int32_t before = 0; held.first < held.end && before < index; before++) {
            SphereGroup other = group_in(args, env, before);
            if (held_is_checked(args, env, &held, &other) &&
                ruling_for_groups(check->ruled.rules, &args->robot, &held, &other).verdict != RULE_ALLOW)
                check_two_groups(check, held, other, 0.0f);
        }
    }
}

static void check_forbidden_links(const SelfCheck *check, TwoLinks links)
{
    const RobotParams *robot = &check->batch->args->robot;
    const SphereGroup *end = robot->groups + (robot->solids.spheres_for_world ? 0 : robot->group_count);
    for (const SphereGroup *a = robot->groups; a < end; a++)
        for (const SphereGroup *b = a + 1; b < end && (a->link == links.a || a->link == links.b); b++)
            if (b->link == links.a + links.b - a->link)
                check_two_groups(check, *a, *b, ruling_for_groups(check->ruled.rules, robot, a, b).length);
}

static void check_own_spheres(const SelfCheck *check)
{
    const RulesParams *rules = check->ruled.rules;
    if (check->variant.edge)
        check_self(check->batch, SPECIALISED(check->variant, true, true), check->width, &check->ruled,
                   check->accumulator);
    else
        check_self(check->batch, SPECIALISED(check->variant, false, false), 0.0f, &check->ruled, check->accumulator);
    for (uint32_t index = 0; index < forbidden_link_count(rules); index++)
        check_forbidden_links(check, forbidden_links(rules, &check->batch->args->robot, index));
}

void ISA_NAME(check_ruled_in_self)(const RobotBatch *batch, KernelVariant variant, float width,
                                   ContactAccumulator *accumulator)
{
    SelfCheck check = {batch, variant, width, accumulator};
    /* Environments mostly say the same of the robot's links, and their lanes are then checked together. */
    Ruled alike[LW_LANES];
    int alike_count = 0;
    for (uint32_t waiting = lane_group_vote(mask_not(batch->bad)); waiting;) {
        int32_t env;
        check.ruled.lanes = lane_group_next_env(batch->envs, &waiting, &env);
        check.ruled.rules = env_rules(world_env(lw_ldg(batch->args->query.world), env));
        check_held_spheres(&check, env);
        int index = 0;
        while (index < alike_count && self_rules_digest(alike[index].rules) != self_rules_digest(check.ruled.rules))
            index++;
        if (index == alike_count)
            alike[alike_count++] = check.ruled;
        alike[index].lanes |= check.ruled.lanes;
    }
    if (variant.only_held)
        return;
    for (int moment = 0; moment <= (int)variant.edge; moment++)
        place_groups(batch, moment);
    for (int index = 0; index < alike_count; index++) {
        check.ruled = alike[index];
        check_own_spheres(&check);
    }
}
