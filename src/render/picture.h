/* A picture while it is drawn, and the steps of drawing it. */
#pragma once

#include "render/canvas.h"
#include "render/probe.h"

#define DEFAULT_CLEARANCE_SCALE 0.2f /* metres */

/* A sphere, or a solid of the robot. */
typedef struct DrawnShape {
    /* The sphere; or for a solid, a small ball around its nearest contact, or else around its middle. */
    Float3 centre;
    float radius, clearance;
    bool measured; /* the clearance has the obstacles in it */
    int32_t solid; /* an index into Picture.solids, or -1 */
} DrawnShape;

typedef struct Picture {
    const LwRenderDef *def;
    LwWorld *source; /* the caller's, which lends the held objects' meshes */
    bool has_rules;  /* or padding, in the environment that is drawn */
    LwWorld *world;  /* a copy of the caller's environment, as environment 0, which drawing changes */
    Probe *probe;
    LIST(DrawnShape) shapes;    /* those that are on and finite */
    LIST(LwObstacleDef) solids; /* posed in the world */
    Canvas canvas;
    Camera camera;
    LwRenderReport report;
} Picture;

/* Takes the definition's spheres, places its robot, and measures each shape's clearance. */
LwStatus picture_add_shapes(Picture *picture, LwError *error);
LwStatus picture_add_robot(Picture *picture, LwError *error);
LwStatus picture_add_sphere(Picture *picture, const float sphere[4], float clearance, bool measured, LwError *error);
/* `place` is that of its nearest contact, or NaN. */
LwStatus picture_add_solid(Picture *picture, const LwObstacleDef *solid, float clearance, Float3 place, LwError *error);
/* Sets the camera to take in the obstacles and the shapes. */
void picture_frame(Picture *picture, Basis axes);
/* Tells the caller's LwProgress, and fails if that cancels. */
LwStatus picture_progress(const Picture *picture, double fraction, LwError *error);

LwStatus draw_view(Picture *picture, LwError *error);
LwStatus draw_slice(Picture *picture, LwError *error);
