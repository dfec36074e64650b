/* A world's rules as plain tables, from which both the library's rules and the brute force are made. */
#pragma once

#include "test_robot.h"

/* A party is a link, or MOST_LINKS + the slot of an obstacle. */
enum { MOST_RULED_SLOTS = 16, PARTIES = MOST_LINKS + MOST_RULED_SLOTS };

/* Of one environment. What is said of one party alone is on the diagonal, with its padding as the length. */
struct TestRules {
    uint8_t verdicts[PARTIES][PARTIES]; /* LwVerdict, or 0 */
    float lengths[PARTIES][PARTIES];
};

/* Each sort is answered by other code, and takes in those before it. */
typedef enum RuleSorts { RULES_IN_WORLD, RULES_ALLOWING_SELF, RULES_ANYWHERE } RuleSorts;

/* Names the obstacles, and gives each environment but the last rules of every kind. */
void add_random_rules(RobotCase *robot_case, RuleSorts sorts);
/* Sets the case's rules, if it has any, and commits them. */
void set_test_rules(LwWorld *world, const RobotCase *robot_case);

/* What is taken off the distance of a pair, or infinity if it is not checked. Masks and switches are left out. */
double exact_length_in_world(const RobotCase *robot_case, const Ball *ball, const TestObstacle *obstacle);
double exact_length_in_self(const RobotCase *robot_case, int32_t env, const Ball *a, const Ball *b);
