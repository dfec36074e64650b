/* What every part of the benchmarks needs: ending on a failure, memory, and seeded numbers. */
#pragma once

#include "base/error.h"
#include "base/pose.h"

#include <time.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

/* Passed to every call of the library, for must() and must_have() to report. */
extern LwError last_error;

PRINTF_LIKE(2) _Noreturn void quit(int exit_status, const char *format, ...);
void must(LwStatus status);
void *must_have(void *handle);

/* Zeroed. */
void *allocate(int64_t count, size_t bytes_each);
void *duplicate(const void *items, int64_t count, size_t bytes_each);

double seconds_on(clockid_t clock);

typedef struct Random {
    uint64_t state;
} Random;

double random_between(Random *random, double low, double high);
int64_t random_below(Random *random, int64_t count);
/* Any rotation, anywhere within `reach` of the origin along each axis. */
Pose random_pose(Random *random, double reach);

Pose pose_about_z(double angle);
/* Writes the point (x, y, z) of the frame `pose` as three floats. */
void place_point(Pose pose, double x, double y, double z, float *into);
