/* Looks at an environment through distance queries, a batch at a time, so every kind of obstacle is drawn alike. */
#pragma once

#include "render/camera.h"

enum { PROBE_SIZE = 16384 };

typedef struct Ray {
    Float3 origin;
    float at, end; /* metres along it */
    int32_t slot;  /* of what it met, or -1 */
    Float3 normal; /* there */
    float opening; /* the least clearance / `at` on the way: how wide a cone passes */
} Ray;

typedef struct Probe {
    LwWorld *world;
    LwCollisionBuffer *buffer;
    float spheres[PROBE_SIZE][4];
    float distances[PROBE_SIZE], gradients[PROBE_SIZE][3];
    int32_t slots[PROBE_SIZE];
    int32_t marching[PROBE_SIZE]; /* which rays are still on their way */
} Probe;

/* The probe borrows the world, and looks at its environment 0. Release it even if this fails. */
LwStatus probe_create(LwWorld *world, Probe **probe, LwError *error);
void probe_release(Probe *probe);

static inline void probe_put(Probe *probe, int index, Float3 centre, float radius)
{
    memcpy(probe->spheres[index], (float[4]){centre.x, centre.y, centre.z, radius}, sizeof probe->spheres[index]);
}

/* Finds the distances, gradients and slots of the first `count` spheres. */
LwStatus probe_measure(Probe *probe, int count, float max_distance, LwError *error);

/* The part of a ray, from `start` on, that is in a box along the world's axes. */
Ray ray_through(Aabb box, Float3 origin, Float3 direction, float start);
/* Moves up to PROBE_SIZE parallel rays on, each by its clearance, until they come within `touch` of something. */
LwStatus probe_march(Probe *probe, Ray *rays, int count, Float3 direction, float touch, LwError *error);
