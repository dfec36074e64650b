/* A robot as plain data, from which both the library's robot and the brute force are made. */
#pragma once

#include "support/query.h"

enum { MOST_LINKS = 80, MOST_BALLS = 1100 };

typedef struct TestLink {
    LwLinkDef def;
    int parent;
    int column; /* of its joint, or of the one that it mimics; -1 if it is fixed or locked */
    double locked_at;
    bool ignores[MOST_LINKS];
} TestLink;

typedef struct TestRobot {
    TestLink parts[MOST_LINKS];
    int link_count, joint_count, sphere_count;
} TestRobot;

/* Names it, and gives a joint that mimics none the next column. */
TestLink *test_robot_add(TestRobot *test_robot, int parent, LwLinkDef def);
/* A tree with joints of every type, about a metre across. Links that always overlap ignore each other. */
TestRobot *random_test_robot(int joint_count, int spheres_per_link);
/* A bead on an arm 1 m long, which turns about z. */
TestRobot *pointer_robot(float radius);
LwModel *test_robot_model(const TestRobot *test_robot);
/* Releases the model. */
LwRobot *robot_from(LwDevice *device, LwModel *model);
/* [batch, horizon, joints]: each step is within `stride` of the one before. */
float *random_configs(const TestRobot *test_robot, int batch, int horizon, double stride);

typedef struct TestRules TestRules;

/* A query about configurations. Sizes and outputs are filled in on the way to the library. */
typedef struct RobotCase {
    const TestRobot *test_robot;
    TestScene scene;
    LwRobotBufferDef input;
    LwRobotQueryDef query;
    const TestRules *rules; /* [environments], or NULL; see test_rules.h */
} RobotCase;

RobotCase robot_case_of(const TestRobot *test_robot, TestScene scene, int batch, int horizon);

/* The library's side of a case on one device. */
typedef struct Run {
    LwWorld *world;
    LwRobotBuffer *buffer;
    const LwRobotOutput *out;
} Run;

Run run_start(LwDevice *device, const RobotCase *robot_case, uint64_t want);
void run_robot_query(const Run *run, const RobotCase *robot_case, QueryMode mode);
void run_end(Run run);

/* ---- The brute force ---- */

typedef struct Configuration {
    double q[MOST_LINKS];
} Configuration;

typedef struct Ball {
    Point centre;
    double radius;
    int link;
    const uint8_t *may_touch; /* NULL for the robot's own spheres */
} Ball;

/* [world, self] each. */
typedef struct ExpectedValues {
    Range distance[2], cost[2];
} ExpectedValues;

Configuration configuration_at(const RobotCase *robot_case, int64_t row);
int32_t env_of(const RobotCase *robot_case, int64_t row);
void exact_links(const RobotCase *robot_case, int32_t env, const Configuration *configuration,
                 Motion links[MOST_LINKS]);
/* The robot's own, then those that it holds. Returns their number. */
int exact_balls(const RobotCase *robot_case, int32_t env, const Configuration *configuration, Ball *balls);
bool exact_is_checked(const TestRobot *test_robot, const Ball *a, const Ball *b);
/* `next` is NULL where the spheres stand still. `only`, unless NULL, is a world contact and then a self contact,
 * and nothing else counts. */
ExpectedValues exact_values(const RobotCase *robot_case, int64_t row, const Configuration *configuration,
                            const Configuration *next, const int32_t *only);
/* Every mode on every device: values, contacts, and gradients against finite differences. */
void check_robot_case(const RobotCase *robot_case);
/* Gives each environment but the last a base pose, and three spheres to hold, of which some are off. */
void add_bases_and_attachments(RobotCase *robot_case);
