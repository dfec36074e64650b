/* What `leeway render` draws, and its two ways of drawing it. */
#pragma once

#include "cli/render/canvas.h"
#include "cli/render/probe.h"
#include "cli/robot.h"

typedef struct RenderOptions {
    RobotOptions base;
    const char *robot, *size, *view, *slice;
    Texts hidden;
    int64_t env;
    float scale, zoom;
} RenderOptions;

typedef struct Ball {
    Point centre;
    float radius, clearance;
} Ball;

typedef struct Picture {
    const RenderOptions *options;
    LwWorld *world;
    int32_t env;
    Probe *probe;
    LIST(Ball) balls; /* the spheres that are on and finite */
    int64_t unusable; /* spheres or configurations that are not finite */
    Canvas canvas;
    Camera camera;
} Picture;

/* Reads the spheres, or places the robot, and measures each sphere's clearance. */
LwStatus picture_read_balls(Picture *picture, LwError *error);
/* Sets the camera to take in the obstacles and the balls. */
void picture_frame(Picture *picture, Axes axes);

/* Angles are in degrees; an azimuth of NaN is chosen to show the most balls. It spoils the world. */
LwStatus draw_view(Picture *picture, float azimuth, float elevation, LwError *error);
/* The signed distance on the plane where coordinate `axis` is `place`. */
LwStatus draw_slice(Picture *picture, int axis, float place, LwError *error);
