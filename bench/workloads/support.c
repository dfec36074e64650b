#include "workloads/support.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

LwError last_error;

void quit(int exit_status, const char *format, ...)
{
    char message[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    fflush(stdout);
    fprintf(stderr, "leeway-bench: %s\n", message);
    _Exit(exit_status);
}

void must(LwStatus status)
{
    if (status != LW_OK)
        quit(status == LW_ERROR_INPUT || status == LW_ERROR_ARGUMENT ? 2 : 1, "%s", last_error.message);
}

void *must_have(void *handle)
{
    if (handle)
        return handle;
    must(last_error.status);
    quit(1, "out of memory");
}

void *allocate(int64_t count, size_t bytes_each)
{
    void *items = calloc(count > 0 ? (size_t)count : 1, bytes_each);
    if (!items)
        quit(1, "out of memory");
    return items;
}

void *duplicate(const void *items, int64_t count, size_t bytes_each)
{
    return memcpy(allocate(count, bytes_each), items, (size_t)count * bytes_each);
}

double seconds_on(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* In [0, 1), from the high bits of a linear congruential generator. */
static double random_unit(Random *random)
{
    random->state = random->state * 6364136223846793005u + 1442695040888963407u;
    return (double)(random->state >> 11) * 0x1p-53;
}

double random_between(Random *random, double low, double high)
{
    return low + (high - low) * random_unit(random);
}

int64_t random_below(Random *random, int64_t count)
{
    return (int64_t)(random_unit(random) * (double)count);
}

Pose random_pose(Random *random, double reach)
{
    double v[7];
    for (int i = 0; i < 7; i++)
        v[i] = random_between(random, -1.0, 1.0);
    return pose_normalised((Pose){reach * v[0], reach * v[1], reach * v[2], v[3], v[4], v[5], v[6]});
}

Pose pose_about_z(double angle)
{
    return (Pose){.qw = cos(angle / 2), .qz = sin(angle / 2)};
}

void place_point(Pose pose, double x, double y, double z, float *into)
{
    Pose point = pose_times(pose, pose_at(x, y, z));
    into[0] = (float)point.x;
    into[1] = (float)point.y;
    into[2] = (float)point.z;
}
