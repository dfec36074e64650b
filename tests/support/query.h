/* Asks the library about spheres, and holds its answers against the brute force. */
#pragma once

#include "support/devices.h"
#include "support/exact.h"

typedef enum Question { ASK_DISTANCE, ASK_COST, ASK_COLLIDE, QUESTIONS } Question;

/* The combined output, then each checker's own. */
enum { VIEWS = 5 };

/* Sizes and outputs are filled in on the way to the library. */
typedef struct Ask {
    LwBufferDef input;
    LwQueryDef query;
    bool per_checker;
    /* Where several points of a move are equally near, only the sum of its two gradients has one valid range. */
    bool sum_gradients;
} Ask;

typedef struct Answers {
    LwOutput view[VIEWS];
    int64_t count;
} Answers;

Ask ask_about(const float *spheres, int64_t count);
/* `spheres` is [batch, horizon, per_step, 4]. */
Ask ask_swept(const float *spheres, int batch, int horizon, int per_step);
/* Centres at whole multiples of `spacing`, up to `steps` of them from the origin along each axis. */
Ask ask_lattice(int steps, float spacing);
int64_t ask_count(const Ask *ask);
/* Its input, copied into the device's own memory. */
LwBufferDef resident_input(const LwDevice *device, const Ask *ask);

LwStatus put_question(const LwWorld *world, LwCollisionBuffer *buffer, Question question, const LwQueryDef *def);
/* It also checks that nothing is written past the arrays. */
Answers answers_to(const LwWorld *world, const Ask *ask, Question question);
float distance_at(const LwWorld *world, float x, float y, float z);
bool same_bits(const Answers *a, const Answers *b);

/* Every mode, with and without each checker's own output: values, obstacles, and gradients against finite
 * differences of the brute force. */
void check_world(const LwWorld *world, const char *device_name, const Room *room, Ask ask);
/* Likewise on every device. */
void check_room(const Room *room, Ask ask);
/* A shape's own distance has a gradient of length 1 everywhere. */
void check_unit_gradients(const Room *room, Ask ask);
/* Saves the world, and checks what loads from the files. */
void check_saved(LwWorld *world, const Devices *on, const Room *room, Ask ask);
