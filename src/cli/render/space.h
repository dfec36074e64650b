/* Points, boxes and the camera. */
#pragma once

#include "cli/cli.h"

#include <math.h>

typedef struct Point {
    float x, y, z;
} Point;

static inline Point point_along(Point from, Point direction, float length)
{
    return (Point){from.x + length * direction.x, from.y + length * direction.y, from.z + length * direction.z};
}

static inline Point point_at(const float *xyz)
{
    return (Point){xyz[0], xyz[1], xyz[2]};
}

static inline float point_dot(Point a, Point b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

/* Zero stays zero. */
static inline Point point_unit(Point point)
{
    return point_along((Point){0}, point, 1.0f / (sqrtf(point_dot(point, point)) + 1e-30f));
}

static inline float unit_clamp(float value)
{
    return fminf(fmaxf(value, 0.0f), 1.0f);
}

/* At right angles to each other. */
typedef struct Axes {
    Point right, up, back;
} Axes;

#define WORLD_AXES ((Axes){{1.0f, 0.0f, 0.0f}, {0.0f, 1.0f, 0.0f}, {0.0f, 0.0f, 1.0f}})

/* Along some axes. */
typedef struct Box {
    float low[3], high[3];
} Box;

#define EMPTY_BOX ((Box){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}})

static inline bool box_is_empty(const Box *box)
{
    return box->low[0] > box->high[0];
}

/* Its rays are parallel, so a length is the same number of pixels anywhere in the picture. */
typedef struct Camera {
    Axes axes;
    Point corner; /* the picture's top left */
    float pixel;  /* metres */
} Camera;

static inline Point camera_point(const Camera *camera, float column, float row)
{
    Point top = point_along(camera->corner, camera->axes.right, column * camera->pixel);
    return point_along(top, camera->axes.up, -row * camera->pixel);
}

/* The column as x, the row as y, and pixels towards the viewer as z. */
static inline Point camera_project(const Camera *camera, Point point)
{
    Point offset = point_along(point, camera->corner, -1.0f);
    return (Point){point_dot(offset, camera->axes.right) / camera->pixel,
                   -point_dot(offset, camera->axes.up) / camera->pixel,
                   point_dot(offset, camera->axes.back) / camera->pixel};
}

/* Of a viewer at these angles, in degrees, with z up. */
Axes axes_from(float azimuth, float elevation);

void box_add_ball(Box *box, Axes axes, Point centre, float radius);
/* Those that are enabled, but for planes, which have no bounds. */
void box_add_obstacles(Box *box, Axes axes, LwWorld *world, int32_t env);
Point pose_apply(const float pose[7], Point point);

/* Fits the box, which is along these axes, into a picture of this many pixels. */
Camera camera_fit(Axes axes, Box box, int width, int height);
/* The least of 1, 2 or 5 times a power of ten that is not under `length`. */
float round_length(float length);
