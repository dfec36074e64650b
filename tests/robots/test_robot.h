/* A robot as plain data, from which both the library's robot and the brute force are made. */
#pragma once

#include "support/query.h"

enum { MOST_PARTS = 80, MOST_BALLS = 1100 };

typedef struct Part {
    LwLinkDef def;
    int parent;
    int column; /* of its joint, or of the one that it mimics; -1 if it is fixed or locked */
    double locked_at;
    bool ignores[MOST_PARTS];
} Part;

typedef struct Figure {
    Part parts[MOST_PARTS];
    int part_count, joint_count, sphere_count;
} Figure;

/* Names it, and gives a joint that mimics none the next column. */
Part *figure_add(Figure *figure, int parent, LwLinkDef def);
/* A tree with joints of every type, about a metre across. Links that always overlap ignore each other. */
Figure *random_figure(int joint_count, int spheres_per_link);
LwModel *figure_model(const Figure *figure);
/* Releases the model. */
LwRobot *robot_from(LwDevice *device, LwModel *model);
/* [batch, horizon, joints]: each step is within `stride` of the one before. */
float *random_configs(const Figure *figure, int batch, int horizon, double stride);

/* A question about configurations. Sizes and outputs are filled in on the way to the library. */
typedef struct Trial {
    const Figure *figure;
    Room room;
    LwRobotBufferDef input;
    LwRobotQueryDef query;
} Trial;

Trial trial_of(const Figure *figure, Room room, int batch, int horizon);

/* The library's side of a trial on one device. */
typedef struct Run {
    LwWorld *world;
    LwRobotBuffer *buffer;
    const LwRobotOutput *out;
} Run;

Run run_start(LwDevice *device, const Trial *trial, uint64_t want);
void run_question(const Run *run, const Trial *trial, Question question);
void run_end(Run run);

/* ---- The brute force ---- */

typedef struct Stance {
    double q[MOST_PARTS];
} Stance;

typedef struct Ball {
    Point centre;
    double radius;
    int link;
    const uint8_t *may_touch; /* NULL for the robot's own spheres */
} Ball;

/* [world, self] each. */
typedef struct Verdict {
    Range distance[2], cost[2];
} Verdict;

Stance stance_at(const Trial *trial, int64_t row);
int32_t env_of(const Trial *trial, int64_t row);
void exact_links(const Trial *trial, int32_t env, const Stance *stance, Motion links[MOST_PARTS]);
/* The robot's own, then those that it holds. Returns their number. */
int exact_balls(const Trial *trial, int32_t env, const Stance *stance, Ball *balls);
/* `next` is NULL where the spheres stand still. `only`, unless NULL, is a world contact and then a self contact,
 * and nothing else counts. */
Verdict exact_verdict(const Trial *trial, int64_t row, const Stance *stance, const Stance *next, const int32_t *only);
/* Every mode on every device: values, contacts, and gradients against finite differences. */
void check_trial(const Trial *trial);
/* Gives each environment but the last a base pose, and three spheres to hold, of which some are off. */
void trial_furnish(Trial *trial);
