/* Points and rigid motions in double precision. */
#pragma once

#include <math.h>

typedef struct Point {
    double x, y, z;
} Point;

/* A unit quaternion (w, v), then a shift. */
typedef struct Motion {
    Point shift;
    double w;
    Point v;
} Motion;

static inline Point point_at(const float *xyz)
{
    return (Point){xyz[0], xyz[1], xyz[2]};
}

static inline Point plus(Point a, Point b)
{
    return (Point){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline Point minus(Point a, Point b)
{
    return (Point){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline Point times(Point a, double factor)
{
    return (Point){a.x * factor, a.y * factor, a.z * factor};
}

static inline Point between(Point a, Point b, double fraction)
{
    return plus(a, times(minus(b, a), fraction));
}

static inline double dot(Point a, Point b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline Point cross(Point a, Point b)
{
    return (Point){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double norm(Point a)
{
    return sqrt(dot(a, a));
}

static inline Point turned(Motion motion, Point point)
{
    Point twice = times(cross(motion.v, point), 2);
    return plus(point, plus(times(twice, motion.w), cross(motion.v, twice)));
}

static inline Point moved(Motion motion, Point point)
{
    return plus(turned(motion, point), motion.shift);
}

static inline Motion inverse(Motion motion)
{
    Motion back = {{0, 0, 0}, motion.w, times(motion.v, -1)};
    back.shift = turned(back, times(motion.shift, -1));
    return back;
}

/* `inner` first. */
static inline Motion chained(Motion outer, Motion inner)
{
    return (Motion){moved(outer, inner.shift), outer.w * inner.w - dot(outer.v, inner.v),
                    plus(plus(times(inner.v, outer.w), times(outer.v, inner.w)), cross(outer.v, inner.v))};
}

/* As in the API, a quaternion of zeros turns nothing. */
static inline Motion motion_at(const float pose[7])
{
    double length = hypot(pose[3], norm(point_at(pose + 4)));
    if (length == 0)
        return (Motion){point_at(pose), 1};
    return (Motion){point_at(pose), pose[3] / length, times(point_at(pose + 4), 1 / length)};
}
