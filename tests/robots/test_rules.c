#include "test_rules.h"

#include <stdio.h>

static bool one_in(int count)
{
    return random_below(count) == 0;
}

/* NULL if the environment has no such party. */
static const char *name_of(const RobotCase *robot_case, int32_t env, int party)
{
    if (party < MOST_LINKS)
        return party < robot_case->test_robot->link_count ? robot_case->test_robot->parts[party].def.name : NULL;
    for (int i = 0; i < robot_case->scene.count; i++)
        if (robot_case->scene.obstacles[i].env == env && robot_case->scene.obstacles[i].slot == party - MOST_LINKS)
            return robot_case->scene.obstacles[i].def.name;
    return NULL;
}

/* `b` is at least `a`. Few pairs of links are forbidden, since neighbours often overlap and would decide every answer.
 */
static void draw_rule(TestRules *rules, int a, int b, RuleSorts sorts)
{
    bool of_links = b < MOST_LINKS, of_two_links = of_links && a != b;
    uint8_t verdict = one_in(a == b ? 6 : 3) ? LW_RULE_ALLOW : one_in(of_links ? 8 : 3) ? LW_RULE_FORBID : 0;
    float length = one_in(3) ? (float)random_in(0, 0.05) : 0;
    if (of_two_links && sorts < RULES_ANYWHERE) {
        verdict = verdict == LW_RULE_ALLOW ? verdict : 0;
        length = 0;
    }
    rules->verdicts[a][b] = rules->verdicts[b][a] = of_links && sorts == RULES_IN_WORLD ? 0 : verdict;
    rules->lengths[a][b] = rules->lengths[b][a] = length;
}

void add_random_rules(RobotCase *robot_case, RuleSorts sorts)
{
    for (TestObstacle *obstacle = robot_case->scene.obstacles;
         obstacle < robot_case->scene.obstacles + robot_case->scene.count; obstacle++) {
        cr_assert(obstacle->slot < MOST_RULED_SLOTS);
        char *name = ARRAY(char, 24);
        snprintf(name, 24, "thing%d", obstacle->slot);
        obstacle->def.name = name;
    }
    int envs = robot_case->scene.env_count;
    TestRules *rules = ARRAY(TestRules, envs);
    for (int env = 0; env < (envs > 1 ? envs - 1 : 1); env++)
        for (int a = 0; a < PARTIES; a++)
            for (int b = a; b < PARTIES && name_of(robot_case, env, a); b++)
                if (name_of(robot_case, env, b))
                    draw_rule(rules + env, a, b, sorts);
    robot_case->rules = rules;
}

void set_test_rules(LwWorld *world, const RobotCase *robot_case)
{
    for (int32_t env = 0; robot_case->rules && env < robot_case->scene.env_count; env++)
        for (int a = 0; a < PARTIES; a++)
            for (int b = a; b < PARTIES; b++) {
                const TestRules *rules = robot_case->rules + env;
                if (!rules->verdicts[a][b] && rules->lengths[a][b] == 0)
                    continue;
                LwRuleDef def = {sizeof def,
                                 name_of(robot_case, env, a),
                                 a == b ? NULL : name_of(robot_case, env, b),
                                 rules->verdicts[a][b],
                                 .envs = &env,
                                 .env_count = 1};
                *(a == b ? &def.padding : &def.margin) = rules->lengths[a][b];
                OK(lw_world_set_rule(world, &def, &last_error));
            }
    OK(lw_world_commit(world, &last_error));
}

/* A held sphere has no name, which is party -1. */
static int party_of(const Ball *ball)
{
    return ball->may_touch ? -1 : ball->link;
}

static double length_for(const TestRules *rules, int a, int b, bool checked_by_default)
{
    int own = a < 0 || b < 0 ? 0 : rules->verdicts[a][b];
    int of_a = a < 0 ? 0 : rules->verdicts[a][a], of_b = b < 0 ? 0 : rules->verdicts[b][b];
    bool either_allows = of_a == LW_RULE_ALLOW || of_b == LW_RULE_ALLOW;
    bool either_forbids = of_a == LW_RULE_FORBID || of_b == LW_RULE_FORBID;
    bool checked = own ? own == LW_RULE_FORBID : checked_by_default && (either_forbids || !either_allows);
    return !checked ? INFINITY : a < 0 || b < 0 ? 0 : rules->lengths[a][b];
}

double exact_length_in_world(const RobotCase *robot_case, const Ball *ball, const TestObstacle *obstacle)
{
    if (!robot_case->rules)
        return 0;
    const TestRules *rules = robot_case->rules + obstacle->env;
    int other = MOST_LINKS + obstacle->slot;
    return length_for(rules, party_of(ball), other, true) + rules->lengths[ball->link][ball->link] +
           rules->lengths[other][other];
}

double exact_length_in_self(const RobotCase *robot_case, int32_t env, const Ball *a, const Ball *b)
{
    bool checked = exact_is_checked(robot_case->test_robot, a, b);
    if (!robot_case->rules || a->link == b->link || a->radius < 0 || b->radius < 0)
        return checked ? 0 : INFINITY;
    return length_for(robot_case->rules + env, party_of(a), party_of(b), checked);
}
