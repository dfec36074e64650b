/* Looks at an environment through distance queries, a batch at a time, so every kind of obstacle is drawn alike. */
#pragma once

#include "cli/render/space.h"

enum { PROBE_SIZE = 16384 };

typedef struct Ray {
    Point origin;
    float at, end; /* metres along it */
    int32_t slot;  /* of what it met, or -1 */
    Point normal;  /* there */
    float opening; /* the least clearance / `at` on the way: how wide a cone passes */
} Ray;

typedef struct Probe {
    LwWorld *world;
    int32_t env;
    LwCollisionBuffer *buffer;
    float spheres[PROBE_SIZE][4];
    float distances[PROBE_SIZE], gradients[PROBE_SIZE][3];
    int32_t slots[PROBE_SIZE];
    int32_t marching[PROBE_SIZE]; /* which rays are still on their way */
} Probe;

/* It borrows the world. */
Probe *probe_create(LwWorld *world, int32_t env, LwError *error);
void probe_release(Probe *probe);

static inline void probe_put(Probe *probe, int index, Point centre, float radius)
{
    memcpy(probe->spheres[index], (float[4]){centre.x, centre.y, centre.z, radius}, sizeof probe->spheres[index]);
}

/* Answers the first `count` spheres. */
LwStatus probe_measure(Probe *probe, int count, float max_distance, LwError *error);

/* The part of a ray, from `start` on, that is in a box along the world's axes. */
Ray ray_through(const Box *box, Point origin, Point direction, float start);
/* Moves up to PROBE_SIZE parallel rays on, each by its clearance, until they come within `touch` of something. */
LwStatus probe_march(Probe *probe, Ray *rays, int count, Point direction, float touch, LwError *error);
