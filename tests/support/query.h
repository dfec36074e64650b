/* Asks the library about spheres, and holds its answers against the brute force. */
#pragma once

#include "support/devices.h"
#include "support/exact.h"

typedef enum QueryMode { QUERY_DISTANCE, QUERY_COST, QUERY_COLLIDE, QUERY_MODES } QueryMode;

/* The combined output, then each checker's own. */
enum { VIEWS = 5 };

/* Sizes and outputs are filled in on the way to the library. */
typedef struct SphereQuery {
    LwBufferDef input;
    LwQueryDef query;
    bool per_checker;
    /* Where several points of a move are equally near, only the sum of its two gradients has one valid range. */
    bool sum_gradients;
} SphereQuery;

typedef struct QueryResults {
    LwOutput view[VIEWS];
    int64_t count;
} QueryResults;

SphereQuery query_of_spheres(const float *spheres, int64_t count);
/* `spheres` is [batch, horizon, per_step, 4]. */
SphereQuery query_swept(const float *spheres, int batch, int horizon, int per_step);
/* Centres at whole multiples of `spacing`, up to `steps` of them from the origin along each axis. */
SphereQuery query_lattice(int steps, float spacing);
int64_t query_count(const SphereQuery *query);
/* Its input, copied into the device's own memory. */
LwBufferDef resident_input(const LwDevice *device, const SphereQuery *query);

LwStatus run_query(const LwWorld *world, LwCollisionBuffer *buffer, QueryMode mode, const LwQueryDef *def);
/* It also checks that nothing is written past the arrays. */
QueryResults query_results(const LwWorld *world, const SphereQuery *query, QueryMode mode);
float distance_at(const LwWorld *world, float x, float y, float z);
bool same_bits(const QueryResults *a, const QueryResults *b);

/* Every mode, with and without each checker's own output: values, obstacles, and gradients against finite
 * differences of the brute force. */
void check_world(const LwWorld *world, const char *device_name, const TestScene *scene, SphereQuery query);
/* Likewise on every device. */
void check_scene(const TestScene *scene, SphereQuery query);
/* A shape's own distance has a gradient of length 1 everywhere. */
void check_unit_gradients(const TestScene *scene, SphereQuery query);
/* Saves the world, and checks what loads from the files. */
void check_saved(LwWorld *world, const Devices *on, const TestScene *scene, SphereQuery query);
